"""What still has to reach a back end. An entry names a memory and holds none of its text."""

import json
import sqlite3
import time
from typing import NamedTuple

# FORGET deletes the copies and leaves a tombstone; DELETE only deletes, since a tombstone is there.
STORE, FORGET, DELETE = "store", "forget", "delete"


class OutboxEntry(NamedTuple):
    number: int
    url: str
    memory_id: str
    action: str
    audience: str  # Who must hear of a deletion.
    queued_at: float
    may_have_arrived: bool
    failure_score: int  # Grows with each failure that may be this record's fault.
    retry_at: float
    refusal: str  # Why it was set aside, if it was.


class Outbox:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(
        self,
        url: str,
        memory_id: str,
        action: str = STORE,
        *,
        audience: str = "",
        may_have_arrived: bool = False,
    ) -> None:
        """Takes the place, under a new number, of an entry for the same memory."""
        self._db.execute(
            """INSERT OR REPLACE INTO outbox (url, memory_id, action, audience, queued_at, may_have_arrived)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6 OR
                EXISTS (SELECT 1 FROM outbox WHERE url = ?1 AND memory_id = ?2 AND may_have_arrived))""",
            (url, memory_id, action, audience, time.time(), may_have_arrived),
        )

    def due(self, url: str, now: float, limit: int = -1) -> list[OutboxEntry]:
        condition = "url = ? AND refusal = '' AND retry_at <= ? ORDER BY failure_score, number LIMIT ?"
        return self._where(condition, url, now, limit)

    def oldest(self, url: str, limit: int) -> list[OutboxEntry]:
        return self._where("url = ? ORDER BY number LIMIT ?", url, limit)

    def after(self, number: int, limit: int, *, refused: bool) -> list[OutboxEntry]:
        """For any back end, oldest first: those that were set aside, or else the others."""
        return self._where(
            "number > ? AND (refusal != '') = ? ORDER BY number LIMIT ?", number, refused, limit
        )

    def entries_for(self, memory_id: str) -> list[OutboxEntry]:
        return self._where("memory_id = ?", memory_id)

    def holds(self, url: str, memory_id: str) -> bool:
        return bool(self._where("url = ? AND memory_id = ?", url, memory_id))

    def has_deletions(self, url: str) -> bool:
        return bool(self._where("url = ? AND action != ? LIMIT 1", url, STORE))

    def set_aside(self, url: str) -> list[OutboxEntry]:
        return self._where("url = ? AND refusal != '' ORDER BY number", url)

    def count_by_url(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT url, count(*) FROM outbox GROUP BY url"))

    def update(self, entry: OutboxEntry, **fields: object) -> bool:
        """False if the entry is gone, as after a `forget`."""
        assignments = ", ".join(f"{name} = ?" for name in fields)
        query = f"UPDATE outbox SET {assignments} WHERE number = ?"
        return bool(self._db.execute(query, (*fields.values(), entry.number)).rowcount)

    def remove(self, entry: OutboxEntry) -> None:
        self._db.execute("DELETE FROM outbox WHERE number = ?", (entry.number,))

    def retry_now(self, url: str) -> None:
        self._db.execute("UPDATE outbox SET retry_at = 0, refusal = '' WHERE url = ?", (url,))

    def drop_mistyped_addresses(self, urls_in_use: list[str]) -> None:
        """Drop what waits for any other address that has never answered, and cannot have arrived there."""
        mistyped = (
            "SELECT url FROM remotes WHERE NOT reached_at AND url NOT IN (SELECT value FROM json_each(?))"
        )
        query = f"DELETE FROM outbox WHERE NOT may_have_arrived AND url IN ({mistyped})"
        self._db.execute(query, (json.dumps(urls_in_use),))

    def _where(self, condition: str, *arguments: object) -> list[OutboxEntry]:
        cursor = self._db.execute(f"SELECT * FROM outbox WHERE {condition}", arguments)
        names = [column[0] for column in cursor.description]
        return [OutboxEntry(**dict(zip(names, row, strict=True))) for row in cursor]
