"""Where each session stands, and what it has been told."""

from __future__ import annotations

from cogniz_hooks.text import digest

TYPE_CHECKING = False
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
    ) -> None:
        self.id = id
        self.turn = turn  # The turn under way, if any.
        self.prompts = prompts
        self.compacted_at = compacted_at
        self.is_failing = bool(is_failing)  # Some command has failed and not passed since.
        self.head = head  # The commit that was checked out at its last event.
        self.visited = visited  # A line each: the repositories below its folder that this turn worked in.


class Told:
    """What a session's context already holds."""

    def __init__(self) -> None:
        self.settled: set[str] = set()  # Ids that need no second mention.
        self.rows: set[int] = set()  # The same, as rows.
        self.shown: dict[str, str] = {}  # By id, the part that was quoted.


class Sessions:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def get(self, session_id: str) -> Session:
        found = self._db.execute("SELECT * FROM sessions WHERE id = ?", (session_id,)).fetchone()
        return Session(*found or (session_id,))

    def save(self, session: Session) -> None:
        self._db.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)", tuple(vars(session).values()))

    def claim_turn(self, session_id: str, turn: str, prompt: str) -> bool:
        """False if the turn is another session's, as the copied history of a fork is."""
        key = digest(turn, prompt)
        self._db.execute("INSERT OR IGNORE INTO turn_owners VALUES (?, ?)", (key, session_id))
        query = "SELECT 1 FROM turn_owners WHERE turn = ? AND session = ?"
        return bool(self._db.execute(query, (key, session_id)).fetchone())

    def told(self, session: Session) -> Told:
        told = Told()
        for memory_id, row, is_settled, shown in self._db.execute(
            """SELECT memory_id, row, is_settled, shown FROM injections JOIN memories ON id = memory_id
            WHERE injections.session = ? AND at >= ?""",
            (session.id, session.compacted_at),
        ):
            told.shown[memory_id] = f"{told.shown.get(memory_id, '')}\n{shown}"
            if is_settled:
                told.settled.add(memory_id)
                told.rows.add(row)
        return told

    def ever_told(self, session_id: str) -> str:
        found = self._db.execute("SELECT shown FROM injections WHERE session = ?", (session_id,))
        return "\n".join(shown for (shown,) in found)

    def rows_in_context(self, session: Session) -> set[int]:
        """The session's own turns since its last compaction."""
        query = """SELECT row FROM memories WHERE session = ? AND session != '' AND created_at >= ?
            AND +kind IN ('turn', 'handoff')"""
        return {row for (row,) in self._db.execute(query, (session.id, session.compacted_at))}

    def note_injection(
        self, session_id: str, memory_id: str, *, at: float, reason: str, is_settled: bool, shown: str
    ) -> None:
        self._db.execute(
            "INSERT INTO injections SELECT ?, id, ?, ?, ?, ? FROM memories WHERE id = ?",
            (session_id, at, reason, is_settled, shown, memory_id),
        )
