"""What passes from one project to another when a folder changes projects, and what its user is told."""

import json
import os
import sqlite3
import time
from contextlib import closing, suppress
from typing import Any

from cogniz_hooks.config import ledger
from cogniz_hooks.config.paths import PAST_PAUSES, PAUSED, in_project
from cogniz_hooks.store.database import FILE_NAME
from cogniz_hooks.system.files import create_private_file, names_in, remove_if_present, write_atomically

# Folders beside a store. Each file in the first is named after a project whose tombstones are still due.
_INHERITANCES, _NOTICES = "inheritances", "notices"


def has_store(store_id: str) -> bool:
    return os.path.exists(in_project(store_id, FILE_NAME))


def inherit(source_id: str, heir_id: str, *, goes_on_paused: bool = True) -> None:
    """Pass on the pauses now. The tombstones follow when the heir's store is next opened for writing."""
    pauses = _read(heir_id, PAST_PAUSES) or []
    inherited = _read(source_id, PAST_PAUSES) or []
    if pause := _read(source_id, PAUSED):
        own_pause = _read(heir_id, PAUSED)
        if not goes_on_paused:
            inherited.append([pause["since"], time.time()])
        elif not own_pause or pause["since"] < own_pause["since"]:
            write_atomically(in_project(heir_id, PAUSED), json.dumps(pause))
            leave_notice(heir_id, "pause", "capture is still paused; `cogniz-hooks resume` ends that")
    if new_pauses := [each for each in inherited if each not in pauses]:
        write_atomically(in_project(heir_id, PAST_PAUSES), json.dumps(pauses + new_pauses))
    for store_id in (source_id, *inheritances(source_id)):
        if store_id != heir_id and has_store(store_id):
            create_private_file(in_project(heir_id, _INHERITANCES, store_id))


def inheritances(store_id: str) -> list[str]:
    """The projects whose tombstones this one has yet to take over."""
    return names_in(in_project(store_id, _INHERITANCES))


def finish_inheritance(source_id: str, heir_id: str) -> None:
    remove_if_present(in_project(heir_id, _INHERITANCES, source_id))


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
    os.replace(draft, path)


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


def _read(store_id: str, *names: str) -> Any:
    try:
        with open(in_project(store_id, *names), "rb") as file:
            return json.load(file)
    except FileNotFoundError:
        return None
