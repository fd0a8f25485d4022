"""The copy of a store that is made before it is migrated, and the copy of its tombstones."""

import json
import os
import sqlite3
import time
from contextlib import closing

from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.files import create_private_file, move, names_in, remove_if_present, write_atomically

_SUFFIX, _DRAFT = ".backup-of-format-", ".draft"
_TOMBSTONES = ".tombstones"
_KEPT_FOR = 30 * DAY


def make_backup(path: str, format_number: int) -> None:
    """Call it with the store's write lock held. A kill leaves no half copy under the backup's name."""
    backup = f"{path}{_SUFFIX}{format_number}"
    draft = backup + _DRAFT
    remove_if_present(draft)
    create_private_file(draft)
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(draft)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = OFF")
        copy.execute("PRAGMA secure_delete = ON")
        # What agents were told repeats other memories' text, and a restore can do without it.
        copy.execute("UPDATE quotations SET shown = ''")
        if format_number >= 2:
            copy.execute("UPDATE injections SET passages = '[]'")
        copy.commit()
        copy.execute("VACUUM")
        copy.execute("PRAGMA journal_mode = WAL")
    move(draft, backup)


def backups_of(path: str) -> list[str]:
    folder, name = os.path.split(path)
    found = [each for each in names_in(folder) if each.startswith(name + _SUFFIX) and each[-1].isdigit()]
    return [os.path.join(folder, each) for each in found]


def drop_backups_holding(path: str, forgotten_ids: set[str]) -> None:
    for backup in backups_of(path):
        try:
            with closing(sqlite3.connect(backup)) as copy:
                is_clean = forgotten_ids.isdisjoint(row[0] for row in copy.execute("SELECT id FROM memories"))
        except sqlite3.DatabaseError:
            is_clean = False
        if not is_clean:
            remove_if_present(backup)


def drop_old_backups(path: str) -> None:
    for backup in backups_of(path):
        if os.path.getmtime(backup) < time.time() - _KEPT_FOR:
            remove_if_present(backup)


def copy_tombstones(path: str, db: sqlite3.Connection) -> None:
    """If damage took the only copy, the imports after a repair would bring back what was forgotten."""
    rows = db.execute("SELECT id, forgotten_at, is_only_here FROM tombstones").fetchall()
    write_atomically(path + _TOMBSTONES, json.dumps(rows))


def copied_tombstones(path: str) -> list[tuple[str, float, bool]]:
    """Each is an id, when it was forgotten, and whether only here."""
    try:
        with open(path + _TOMBSTONES, "rb") as file:
            return [(memory_id, at, bool(only_here)) for memory_id, at, only_here in json.load(file)]
    except (FileNotFoundError, ValueError):
        return []
