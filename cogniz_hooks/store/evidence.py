"""The marks of each memory's change, and where git has seen code move."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable

    from cogniz_hooks.parsing.fingerprints import Evidence

DELETED = ""
# In the state, for each checkout: the time and commit up to which moves are known.
MOVES_READ_AT = "moves:read at"


class EvidenceTable:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def get(self, row: int) -> Evidence | None:
        found = self._db.execute("SELECT marks FROM evidence WHERE row = ?", (row,)).fetchone()
        return json.loads(found[0]) if found else None

    def put(self, memory_id: str, evidence: Evidence) -> None:
        self._db.execute(
            "INSERT OR REPLACE INTO evidence SELECT row, ? FROM memories WHERE id = ?",
            (json.dumps(evidence), memory_id),
        )

    def unread_commits(self, limit: int) -> list[str]:
        """Ids, newest first."""
        query = """SELECT id FROM memories WHERE kind = 'commit' AND source = 'git'
            AND row NOT IN (SELECT row FROM evidence) ORDER BY created_at DESC LIMIT ?"""
        return [memory_id for (memory_id,) in self._db.execute(query, (limit,))]

    def note_moves(self, moves: Iterable[tuple[str, str]]) -> None:
        """Pairs of a path and where its code went: another path, or DELETED."""
        self._db.executemany("INSERT OR IGNORE INTO moves VALUES (?, ?)", moves)

    def moves_from(self, path: str) -> list[str]:
        return [target for (target,) in self._db.execute("SELECT target FROM moves WHERE path = ?", (path,))]
