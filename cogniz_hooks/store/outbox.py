"""What still has to reach a back end. An entry names a memory and holds none of its text."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

# FORGET deletes the copies and leaves a tombstone; DELETE only deletes, since a tombstone is there.
STORE, FORGET, DELETE = "store", "forget", "delete"

_SELECT = "SELECT number, url, memory_id, action, may_have_arrived, strikes, refusal FROM outbox"


class Entry:
    def __init__(
        self, number: int, url: str, memory_id: str, action: str, unsure: int, strikes: int, refusal: str
    ) -> None:
        self.number = number
        self.url = url
        self.memory_id = memory_id
        self.action = action
        self.may_have_arrived = bool(unsure)
        self.strikes = strikes
        self.refusal = refusal  # Why it was set aside, if it was.


class Outbox:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def add(self, url: str, memory_id: str, action: str = STORE, *, may_have_arrived: bool = False) -> None:
        """Takes the place, under a new number, of an entry for the same memory."""
        self._db.execute(
            "INSERT OR REPLACE INTO outbox (url, memory_id, action, may_have_arrived) VALUES (?, ?, ?, ?)",
            (url, memory_id, action, may_have_arrived),
        )

    def due(self, url: str, now: float, limit: int = -1) -> list[Entry]:
        condition = "url = ? AND refusal = '' AND retry_at <= ? ORDER BY strikes, number LIMIT ?"
        return self._where(condition, url, now, limit)

    def entries_for(self, memory_id: str) -> list[Entry]:
        return self._where("memory_id = ?", memory_id)

    def set_aside(self, url: str) -> list[Entry]:
        return self._where("url = ? AND refusal != '' ORDER BY number", url)

    def count_by_url(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT url, count(*) FROM outbox GROUP BY url"))

    def update(self, entry: Entry, **fields: object) -> bool:
        """False if the entry is gone, as after a `forget`."""
        assignments = ", ".join(f"{name} = ?" for name in fields)
        query = f"UPDATE outbox SET {assignments} WHERE number = ?"
        return bool(self._db.execute(query, (*fields.values(), entry.number)).rowcount)

    def remove(self, entry: Entry) -> None:
        self._db.execute("DELETE FROM outbox WHERE number = ?", (entry.number,))

    def retry_now(self, url: str) -> None:
        self._db.execute("UPDATE outbox SET retry_at = 0, refusal = '' WHERE url = ?", (url,))

    def _where(self, condition: str, *arguments: object) -> list[Entry]:
        return [Entry(*row) for row in self._db.execute(f"{_SELECT} WHERE {condition}", arguments)]
