"""What the store knows about each back end: its project, its health, and how far syncing has come."""

import sqlite3
from dataclasses import dataclass

_PAST_TIMES = ("connected_at", "reached_at", "pulled_at", "failing_since")


@dataclass(eq=False, repr=False)
class Remote:
    url: str
    connected_at: float  # What happened before this is uploaded only by `sync --all`.
    project: str  # Fixed at the first sync.
    origin: str  # Tells this repository's records from those of a namesake; empty to take all.
    reached_at: float
    pulled_at: float
    memo: str  # JSON, which the back end's module keeps for itself.
    key_digest: str  # Tells when the key has changed.
    user: str  # Where the back end proves one.
    has_foreign_records: bool  # Its project also holds those of another repository.
    indexes_later: bool  # It has work to do when a session starts or ends.
    fault_kind: str
    fault: str
    failing_since: float
    retry_at: float
    slow_until: float

    def is_ahead_of(self, now: float) -> bool:
        return any(getattr(self, name) > now for name in _PAST_TIMES)


class Remotes:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, url: str) -> Remote | None:
        cursor = self._db.execute("SELECT * FROM remotes WHERE url = ?", (url,))
        rows = cursor.fetchall()
        names = (column[0] for column in cursor.description)
        return Remote(**dict(zip(names, rows[0], strict=True))) if rows else None

    def connect(self, url: str, at: float) -> Remote:
        """The back end at `url`, noted as new if it is."""
        while not (remote := self.get(url)):
            self._db.execute("INSERT OR IGNORE INTO remotes (url, connected_at) VALUES (?, ?)", (url, at))
        return remote

    def last_reached_url(self, *, other_than: str) -> str:
        """Of the back end that the project last synced with; empty if it never has."""
        query = "SELECT url FROM remotes WHERE reached_at AND url != ? ORDER BY reached_at DESC LIMIT 1"
        found = self._db.execute(query, (other_than,)).fetchone()
        return found[0] if found else ""

    def rewind(self, remote: Remote, now: float) -> None:
        """After the clock was set back, new saves would pass for older than the connection."""
        times = {name: min(getattr(remote, name), now) for name in _PAST_TIMES}
        self.update(remote, retry_at=0, slow_until=0, **times)

    def move(self, url: str, new_url: str) -> None:
        """With its copies and all that waits for it."""
        for table in ("remotes", "outbox", "copies"):
            self._db.execute(f"UPDATE OR REPLACE {table} SET url = ? WHERE url = ?", (new_url, url))

    def starting_with(self, prefix: str) -> list[Remote]:
        urls = self._db.execute("SELECT url FROM remotes WHERE substr(url, 1, length(?1)) = ?1", (prefix,))
        return [remote for (url,) in urls.fetchall() if (remote := self.get(url))]

    def update(self, remote: Remote, **fields: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in fields)
        self._db.execute(f"UPDATE remotes SET {assignments} WHERE url = ?", (*fields.values(), remote.url))
        for name, value in fields.items():
            setattr(remote, name, value)
