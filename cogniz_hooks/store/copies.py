"""Which of this user's records and tombstones each back end holds."""

import json
import sqlite3
from typing import NamedTuple

from cogniz_hooks.model.memory import TEAM, WRITTEN_KINDS

_SELECT = "SELECT url, remote_id, memory_id, audience, is_tombstone, is_whole FROM copies"


class Copy(NamedTuple):
    url: str
    remote_id: str
    memory_id: str  # Empty for a record that is none of our business.
    audience: str = ""
    is_tombstone: bool = False
    is_whole: bool = True  # Else it holds only the changes of a turn.

    def serves(self, audience: str) -> bool:
        """Whether all who should see a memory of this audience can see this copy."""
        return self.audience == TEAM or audience != TEAM


class Copies:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def note(self, copy: Copy, *, was_listed: bool = False) -> None:
        self._db.execute(
            """INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (url, remote_id) DO UPDATE SET
            audience = iif(audience = 'team', audience, excluded.audience),
            is_whole = is_whole OR excluded.is_whole,
            is_tombstone = excluded.is_tombstone, was_listed = was_listed OR excluded.was_listed""",
            (*copy, was_listed),
        )

    def drop(self, copy: Copy) -> None:
        self._db.execute("DELETE FROM copies WHERE url = ? AND remote_id = ?", (copy.url, copy.remote_id))

    def drop_foreign(self, url: str) -> None:
        self._db.execute("DELETE FROM copies WHERE url = ? AND memory_id = ''", (url,))

    def memory_id_of(self, url: str, remote_id: str) -> str:
        query = "SELECT memory_id FROM copies WHERE url = ? AND remote_id = ?"
        row = self._db.execute(query, (url, remote_id)).fetchone()
        return str(row[0]) if row else ""

    def was_listed(self, url: str, remote_id: str) -> bool:
        query = "SELECT 1 FROM copies WHERE url = ? AND remote_id = ? AND was_listed"
        return bool(self._db.execute(query, (url, remote_id)).fetchone())

    def of(self, memory_id: str, url: str | None = None) -> list[Copy]:
        """Those that hold its text."""
        query = f"{_SELECT} WHERE memory_id = ? AND +url = coalesce(?, url) AND NOT is_tombstone"
        return [Copy(*row) for row in self._db.execute(query, (memory_id, url))]

    def urls_holding(self, memory_ids: list[str]) -> set[str]:
        return {copy.url for memory_id in memory_ids for copy in self.of(memory_id)}

    def ids_starting_with(self, prefix: str) -> list[str]:
        """Of the memories whose text some back end holds."""
        query = "SELECT DISTINCT memory_id FROM copies WHERE memory_id BETWEEN ? AND ? AND NOT is_tombstone"
        return [memory_id for (memory_id,) in self._db.execute(query, (prefix, prefix + "\x7f"))]

    def notes_never_sent(self, url: str, *, for_the_team_only: bool = False) -> int:
        """How many written memories are neither there nor on their way."""
        query = """SELECT count(*) FROM memories WHERE kind IN (SELECT value FROM json_each(?2))
            AND origin IN ('user', 'agent') AND route = 'here' AND audience != 'local' AND NOT is_hidden
            AND (audience = 'team' OR NOT ?3)
            AND NOT EXISTS (SELECT 1 FROM copies WHERE memory_id = id AND +url = ?1)
            AND NOT EXISTS (SELECT 1 FROM outbox WHERE memory_id = id AND url = ?1)"""
        count: int = self._db.execute(query, (url, json.dumps(WRITTEN_KINDS), for_the_team_only)).fetchone()[
            0
        ]
        return count

    def at(self, url: str) -> list[Copy]:
        return [
            Copy(*row) for row in self._db.execute(f"{_SELECT} WHERE url = ? AND memory_id != ''", (url,))
        ]
