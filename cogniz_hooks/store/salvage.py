"""Set a damaged store aside, and carry what can be read of it into a new one. Nothing is deleted."""

import json
import os
import re
import time
from pathlib import Path
from typing import Any

from cogniz_hooks.model.memory import AUDIENCES, ID_PATTERN, KINDS, Memory
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.evidence import EvidenceTable
from cogniz_hooks.store.pages import rows_in

_DAMAGED, _SALVAGED = ".damaged-", ".salvaged-"
_TABLES = ("memories", "evidence", "tombstones", "remotes", "outbox", "copies", "state")
# The rest of the state says how far imports have come, and they must now fill the gaps.
_KEPT_STATE = ("document:", "markdown:")
_NOT_YET_PULLED = {"memo": "{}", "pulled_at": 0, "fault": "", "retry_at": 0}
_TYPES: dict[str, type | tuple[type, ...]] = {"TEXT": str, "INTEGER": int, "REAL": (int, float)}

Rows = list[dict[str, Any]]


def set_aside(path: str) -> None:
    _move(Path(path), Path(f"{path}{_DAMAGED}{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"))


def files_set_aside(path: str, *, only_unread: bool = False) -> list[Path]:
    marks = [_DAMAGED] if only_unread else [_DAMAGED, _SALVAGED]
    found = (each for mark in marks for each in Path(path).parent.glob(f"{Path(path).name}{mark}*"))
    return sorted(each for each in found if not each.name.endswith(("-wal", "-shm")))


def salvage(store: Store, damaged: Path) -> tuple[int, Path]:
    """How many memories were saved, and where the file now is. It can be run again after a kill."""
    tables, database = _tables_in(damaged, store), store.db
    with store.writing():
        for row in tables["tombstones"]:
            # An index of times has the same shape, but not with ids.
            if row["is_only_here"] in (0, 1) and row["id"] not in KINDS:
                store.memories.bury(row["id"], row["forgotten_at"], only_here=row["is_only_here"])
        saved = sum(_add(store, row) for row in sorted(tables["memories"], key=lambda row: row["row"]))
        ids = {row["row"]: row["id"] for row in tables["memories"]}
        for row in tables["evidence"]:
            if row["row"] in ids and isinstance(marks := _parsed(row["marks"]), dict):
                EvidenceTable(database).put(ids[row["row"]], marks)
        kept = {
            "remotes": [row | _NOT_YET_PULLED for row in tables["remotes"]],
            "outbox": [row | {"number": None, "may_have_arrived": 1} for row in tables["outbox"]],
            "copies": tables["copies"],
            "state": [
                row for row in tables["state"] if row["key"].startswith(_KEPT_STATE) and _parsed(row["value"])
            ],
        }
        for table, rows in kept.items():
            for row in rows:
                marks = ", ".join("?" * len(row))
                database.execute(f"INSERT OR REPLACE INTO {table} VALUES ({marks})", list(row.values()))
    _move(damaged, done := damaged.with_name(damaged.name.replace(_DAMAGED, _SALVAGED)))
    return saved, done


def _tables_in(path: Path, store: Store) -> dict[str, Rows]:
    """A page does not say whose it is, so each row goes to the table whose columns it fits."""
    shapes = {table: store.db.execute(f"PRAGMA table_info({table})").fetchall() for table in _TABLES}
    found: dict[str, Rows] = {table: [] for table in _TABLES}
    for rowid, values in rows_in(path):
        if rowid is not None and values[:1] == [None]:
            values[0] = rowid
        for table, columns in shapes.items():
            pairs = list(zip(columns, values, strict=False))
            if len(columns) == len(values) and all(
                isinstance(value, _TYPES[column[2]]) for column, value in pairs
            ):
                found[table].append({column[1]: value for column, value in pairs})
    return found


def _add(store: Store, row: dict[str, Any]) -> bool:
    files = _parsed(row["files"])
    is_sound = row["kind"] in KINDS and row["audience"] in AUDIENCES and re.fullmatch(ID_PATTERN, row["id"])
    if not is_sound or not isinstance(files, list) or "\0" in row["text"]:
        return False
    derived = ("row", "updated_at", "is_bare", "is_hidden", "disputed_by")
    fields = {name: value for name, value in row.items() if name not in derived}
    fields["files"] = list(map(str, files))
    return store.memories.add(Memory(**fields))


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def _move(source: Path, target: Path) -> None:
    """The log first, so that a new store never meets the old one's."""
    for ending in ("-wal", "-shm", ""):
        if os.path.exists(f"{source}{ending}"):
            os.rename(f"{source}{ending}", f"{target}{ending}")
