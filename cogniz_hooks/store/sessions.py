"""Where each session stands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.system.text import digest

if TYPE_CHECKING:
    import sqlite3


class Session:
    def __init__(
        self,
        id: str,
        turn: str = "",
        prompts: int = 0,
        compacted_at: float = 0,
        is_failing: bool = False,
        head: str = "",
        visited: str = "",
        is_briefed: bool = False,
        last_event: str = "",
    ) -> None:
        self.id = id
        self.turn = turn  # The turn under way, if any.
        self.prompts = prompts
        self.compacted_at = compacted_at
        self.is_failing = bool(is_failing)  # Some command has failed and not passed since.
        self.head = head  # The commit that was checked out at its last event.
        self.visited = visited  # A line each: the repositories below its folder that this turn worked in.
        self.is_briefed = bool(is_briefed)
        self.last_event = last_event


class Sessions:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def get(self, session_id: str) -> Session:
        found = self._db.execute("SELECT * FROM sessions WHERE id = ?", (session_id,)).fetchone()
        return Session(*found or (session_id,))

    def save(self, session: Session) -> None:
        values = tuple(vars(session).values())
        self._db.execute(f"REPLACE INTO sessions VALUES ({', '.join('?' * len(values))})", values)

    def claim_turn(self, session_id: str, turn: str, prompt: str) -> bool:
        """False if the turn is another session's, as the copied history of a fork is."""
        key = digest(turn, prompt)
        self._db.execute("INSERT OR IGNORE INTO turn_owners VALUES (?, ?)", (key, session_id))
        query = "SELECT 1 FROM turn_owners WHERE turn = ? AND session = ?"
        return bool(self._db.execute(query, (key, session_id)).fetchone())

    def rows_in_context(self, session: Session) -> set[int]:
        """The session's own turns since its last compaction."""
        query = """SELECT row FROM memories WHERE session = ? AND session != '' AND created_at >= ?
            AND +kind IN ('turn', 'handoff')"""
        return {row for (row,) in self._db.execute(query, (session.id, session.compacted_at))}

    def claim_call(self, identity: str, at: float) -> bool:
        """False if this call has been delivered before."""
        key = int(digest(identity, length=14), 16)
        return bool(self._db.execute("INSERT OR IGNORE INTO calls VALUES (?, ?)", (key, at)).rowcount)

    def drop_calls_before(self, moment: float) -> None:
        self._db.execute("DELETE FROM calls WHERE at < ?", (moment,))
