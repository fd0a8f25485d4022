"""Set a damaged store aside, and carry what can be read of it into a new one. Nothing is deleted."""

import json
import os
import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from cogniz_hooks.model.memory import AUDIENCES, ID_PATTERN, KINDS, Memory
from cogniz_hooks.store.backup import copied_tombstones
from cogniz_hooks.store.damaged_file import Value, rows_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.migrations import MIGRATIONS
from cogniz_hooks.store.rows import from_row
from cogniz_hooks.system.files import move, wait_until_closed

_DAMAGED, _SALVAGED = ".damaged-", ".salvaged-"
_TABLES = ("memories", "evidence", "tombstones", "remotes", "outbox", "copies", "state")
# The rest of the state says how far imports have come, and they must now fill the gaps.
_KEPT_STATE = ("document:", "markdown:")
_NOT_YET_PULLED: dict[str, Value] = {"memo": "{}", "pulled_at": 0, "fault": "", "retry_at": 0}
_TYPES: dict[str, type | tuple[type, ...]] = {"TEXT": str, "INTEGER": int, "REAL": (int, float)}


def set_aside(path: str) -> None:
    _move(Path(path), Path(f"{path}{_DAMAGED}{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"))


def files_set_aside(path: str, *, only_unread: bool = False) -> list[Path]:
    store = Path(path)
    found = list(store.parent.glob(f"{store.name}{_DAMAGED}*"))
    if not only_unread:
        found += store.parent.glob(f"{store.name}{_SALVAGED}*")
    return sorted(each for each in found if not each.name.endswith(("-wal", "-shm")))


def salvage(store: Store, damaged: Path) -> tuple[int, Path]:
    """Returns how many memories were saved, and where the file now is. It can be run again after a kill."""
    with closing(_readable_part(damaged)) as found, store.writing():
        for row in found.execute("SELECT * FROM tombstones WHERE is_only_here IN (0, 1)"):
            if row["id"] not in KINDS:  # An index of times has the same shape, but not with ids.
                store.memories.replace_with_tombstone(
                    row["id"], row["forgotten_at"], only_here=row["is_only_here"]
                )
        for memory_id, forgotten_at, only_here in copied_tombstones(store.path):
            store.memories.replace_with_tombstone(memory_id, forgotten_at, only_here=only_here)
        saved = 0
        for row in found.execute("SELECT * FROM memories ORDER BY row"):
            memory = _sound_memory(row)
            if memory and store.memories.add(memory):
                saved += 1
        for row in found.execute("SELECT * FROM remotes"):
            _insert(store.db, "remotes", dict(row) | _NOT_YET_PULLED)
        for row in found.execute("SELECT * FROM outbox"):
            _insert(store.db, "outbox", dict(row) | {"number": None, "may_have_arrived": 1})
        for row in found.execute("SELECT * FROM copies"):
            _insert(store.db, "copies", dict(row))
        for row in found.execute("SELECT * FROM state WHERE json_valid(value)"):
            if row["key"].startswith(_KEPT_STATE):
                store.state.set(row["key"], json.loads(row["value"]))
    kept_as = damaged.with_name(damaged.name.replace(_DAMAGED, _SALVAGED))
    _move(damaged, kept_as)
    return saved, kept_as


def _readable_part(path: Path) -> sqlite3.Connection:
    """The file's readable rows as a database in memory, migrated to the current format.

    The header may be lost, so the file's format is taken to be the one that most memories fit.
    """
    rows = list(rows_in(path))
    candidates = [(_as_format(number, rows), number) for number in range(1, len(MIGRATIONS) + 1)]
    db, number = max(candidates, key=lambda each: each[0].execute("SELECT count(*) FROM memories").fetchone())
    for migration in MIGRATIONS[number:]:
        migration(db)
    db.row_factory = sqlite3.Row
    return db


def _as_format(number: int, rows: list[tuple[int | None, list[Value]]]) -> sqlite3.Connection:
    """A page does not say whose it is, so each row goes to the table whose columns it fits."""
    db = sqlite3.connect(":memory:")
    for migration in MIGRATIONS[:number]:
        migration(db)
    for table in _TABLES:
        columns = dict(db.execute("SELECT name, type FROM pragma_table_info(?)", (table,)))
        for rowid, values in rows:
            if not columns or len(values) != len(columns):
                continue
            if values[0] is None:  # SQLite keeps an integer key only as the rowid.
                values = [rowid, *values[1:]]
            row = dict(zip(columns, values, strict=True))
            if all(isinstance(row[name], _TYPES[type_name]) for name, type_name in columns.items()):
                _insert(db, table, row)
    return db


def _sound_memory(row: sqlite3.Row) -> Memory | None:
    try:
        memory = from_row(dict(row))
    except sqlite3.DatabaseError:
        return None
    if memory.audience not in AUDIENCES or not re.fullmatch(ID_PATTERN, memory.id) or "\0" in memory.text:
        return None
    memory.disputed_by = ""
    return memory


def _insert(db: sqlite3.Connection, table: str, row: dict[str, Value]) -> None:
    placeholders = ", ".join("?" * len(row))
    db.execute(
        f"INSERT OR REPLACE INTO {table} ({', '.join(row)}) VALUES ({placeholders})", list(row.values())
    )


def _move(source: Path, target: Path) -> None:
    """The log first, so that a new store never meets the old one's."""
    wait_until_closed(str(source))
    for ending in ("-wal", "-shm", ""):
        if os.path.exists(f"{source}{ending}"):
            move(f"{source}{ending}", f"{target}{ending}")
