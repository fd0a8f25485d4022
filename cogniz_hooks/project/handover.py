"""What passes from one project to another when a folder changes projects, and what its user is told."""

import json
import os
import sqlite3
import time
from contextlib import closing, suppress
from typing import Any

from cogniz_hooks.config import ledger
from cogniz_hooks.config.paths import PAST_PAUSES, PAUSED, PAUSED_LINES, in_project
from cogniz_hooks.store.database import FILE_NAME
from cogniz_hooks.system.files import create_private_file, move, names_in, remove_if_present, write_atomically

# Folders beside a store. Each file in the first is named after a project whose tombstones are still due.
_INHERITANCES, _NOTICES = "inheritances", "notices"
_FORGOTTEN = "forgotten.json"  # The ids that a removed store had forgotten.
OUTLIVE_A_STORE = (PAUSED, PAST_PAUSES, PAUSED_LINES, _FORGOTTEN)


def has_store(store_id: str) -> bool:
    return os.path.exists(in_project(store_id, FILE_NAME))


def inherit(source_id: str, heir_id: str, *, goes_on_paused: bool = True) -> None:
    """Pass on the pauses now. The tombstones follow when the heir's store is next opened for writing."""
    _add_to_list(heir_id, PAST_PAUSES, _read(source_id, PAST_PAUSES) or [])
    _add_to_list(heir_id, PAUSED_LINES, _read(source_id, PAUSED_LINES) or [])
    if pause := _read(source_id, PAUSED):
        own_pause = _read(heir_id, PAUSED)
        if not goes_on_paused:
            _add_to_list(heir_id, PAST_PAUSES, [[pause["since"], time.time()]])
        elif not own_pause or pause["since"] < own_pause["since"]:
            write_atomically(in_project(heir_id, PAUSED), json.dumps(pause))
            leave_notice(heir_id, "pause", "capture is still paused; `cogniz-hooks resume` ends that")
    for store_id in (source_id, *inheritances(source_id)):
        if store_id != heir_id and os.path.isdir(in_project(store_id)):
            create_private_file(in_project(heir_id, _INHERITANCES, store_id))


def inheritances(store_id: str) -> list[str]:
    """The projects whose tombstones this one has yet to take over. After a removal, it is among them."""
    sources = names_in(in_project(store_id, _INHERITANCES))
    if os.path.exists(in_project(store_id, _FORGOTTEN)):
        sources.append(store_id)
    return sources


def finish_inheritance(source_id: str, heir_id: str) -> None:
    if source_id == heir_id:
        remove_if_present(in_project(heir_id, _FORGOTTEN))
    else:
        remove_if_present(in_project(heir_id, _INHERITANCES, source_id))


def tombstones_of(store_id: str) -> dict[str, bool]:
    """For each id, whether it was forgotten everywhere, rather than only cleared from this machine."""
    tombstones = {}
    if has_store(store_id):
        # Every format has this table, so no hook has to wait for the other store's migration.
        with closing(sqlite3.connect(in_project(store_id, FILE_NAME), timeout=1)) as db:
            tombstones = dict(db.execute("SELECT id, NOT is_only_here FROM tombstones"))
    return tombstones | dict.fromkeys(_read(store_id, _FORGOTTEN) or [], True)


def keep_forgotten_ids(store_id: str) -> None:
    """Call it before the store is deleted."""
    with suppress(sqlite3.DatabaseError):  # A damaged store can be deleted too.
        ids = [memory_id for memory_id, is_everywhere in tombstones_of(store_id).items() if is_everywhere]
        _add_to_list(store_id, _FORGOTTEN, ids)


def copy_project(source_id: str, copy_id: str) -> None:
    """Its store, pauses and login."""
    inherit(source_id, copy_id)
    copy_login(source_id, copy_id)
    if not has_store(source_id):
        return
    path = in_project(copy_id, FILE_NAME)
    draft = f"{path}.tmp"
    create_private_file(draft)
    original = in_project(source_id, FILE_NAME)
    with closing(sqlite3.connect(original)) as source, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
    move(draft, path)


def copy_login(source_id: str, heir_id: str) -> None:
    """A login that the heir has already stays."""
    with ledger.editing(ledger.LOGINS) as logins:
        if source_id in logins:
            logins.setdefault(heir_id, logins[source_id])


def leave_notice(store_id: str, subject: str, notice: str) -> None:
    """For the next hook or command that can show it. It replaces any other on that subject."""
    write_atomically(in_project(store_id, _NOTICES, f"{subject}.json"), json.dumps(notice))


def drop_notice(store_id: str, subject: str) -> None:
    remove_if_present(in_project(store_id, _NOTICES, f"{subject}.json"))


def take_notices(store_id: str) -> list[str]:
    """Each is returned once."""
    notices = []
    for name in names_in(in_project(store_id, _NOTICES)):
        if name.endswith(".json") and (notice := _read(store_id, _NOTICES, name)):
            with suppress(OSError):  # Another process has taken it.
                os.remove(in_project(store_id, _NOTICES, name))
                notices.append(notice)
    return notices


def _add_to_list(store_id: str, name: str, items: list[Any]) -> None:
    held = _read(store_id, name) or []
    present = set(map(repr, held))
    if new := [item for item in items if repr(item) not in present]:
        write_atomically(in_project(store_id, name), json.dumps(held + new))


def _read(store_id: str, *names: str) -> Any:
    try:
        with open(in_project(store_id, *names), "rb") as file:
            return json.load(file)
    except FileNotFoundError:
        return None
