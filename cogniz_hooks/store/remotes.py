"""What the store knows about each back end: its health, and which copies it holds."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


class Remote:
    url: str
    connected_at: float  # What happened before this is uploaded only by `sync --all`.
    project: str  # Fixed at the first sync.
    origin: str  # Tells this repository's records from those of a namesake; empty to take all.
    reached_at: float
    pulled_at: float
    listed: int  # How many records the last complete listing had; 0 while one is unfinished.
    fault_kind: str
    fault: str
    failing_since: float
    retry_at: float
    slow_until: float

    def __init__(self, fields: dict[str, object]) -> None:
        self.__dict__.update(fields)


class Remotes:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def get(self, url: str) -> Remote | None:
        cursor = self._db.execute("SELECT * FROM remotes WHERE url = ?", (url,))
        rows = cursor.fetchall()
        names = (column[0] for column in cursor.description)
        return Remote(dict(zip(names, rows[0], strict=True))) if rows else None

    def connect(self, url: str, at: float) -> Remote:
        """The back end at `url`, noted as new if it is."""
        while not (remote := self.get(url)):
            self._db.execute("INSERT OR IGNORE INTO remotes (url, connected_at) VALUES (?, ?)", (url, at))
            # An address that never answered was a slip, so what waits for it was meant for this one.
            slips = "SELECT url FROM remotes WHERE NOT reached_at"
            self._db.execute(f"UPDATE OR IGNORE outbox SET url = ? WHERE url IN ({slips})", (url,))
        return remote

    def update(self, remote: Remote, **fields: object) -> None:
        assignments = ", ".join(f"{name} = ?" for name in fields)
        self._db.execute(f"UPDATE remotes SET {assignments} WHERE url = ?", (*fields.values(), remote.url))
        remote.__dict__.update(fields)

    def note_copy(self, url: str, remote_id: str, memory_id: str, *, was_listed: bool = False) -> None:
        self._db.execute(
            """INSERT INTO copies VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET was_listed = was_listed OR excluded.was_listed""",
            (url, remote_id, memory_id, was_listed),
        )

    def drop_copy(self, url: str, remote_id: str) -> None:
        self._db.execute("DELETE FROM copies WHERE url = ? AND remote_id = ?", (url, remote_id))

    def drop_copies(self, url: str) -> None:
        self._db.execute("DELETE FROM copies WHERE url = ?", (url,))

    def was_listed(self, url: str, remote_id: str) -> bool:
        query = "SELECT 1 FROM copies WHERE url = ? AND remote_id = ? AND was_listed"
        return bool(self._db.execute(query, (url, remote_id)).fetchone())

    def copies_of(self, memory_id: str) -> list[tuple[str, str]]:
        """Pairs of URL and remote id."""
        query = "SELECT url, remote_id FROM copies WHERE memory_id = ?"
        return self._db.execute(query, (memory_id,)).fetchall()
