"""Where each session stands."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple

from cogniz_hooks.store.selection import Selection
from cogniz_hooks.store.state import State
from cogniz_hooks.system.text import digest


@dataclass(eq=False, repr=False)
class Session:
    id: str
    turn: str = ""  # The turn under way, if any.
    prompts: int = 0
    compacted_at: float = 0
    is_failing: bool = False  # Some command has failed and not passed since.
    head: str = ""  # The commit that was checked out at its last event.
    visited: str = ""  # A line each: the repositories below its folder that this turn worked in.
    is_briefed: bool = False
    nudges: int = 0  # How often its agent was asked to keep a preference.
    has_ended: bool = False
    last_event: str = ""  # A digest of its payload.
    folder: str = ""  # Where it began, which is where its agent can resume it.


# In the state: the sessions that last saved something, newest first, each with whether a script ran it.
_LIVE = "live sessions"
_MOST_LIVE, _TURNS_SCANNED = 30, 200
_COLUMNS = [column.name for column in fields(Session)]


class RecentSession(NamedTuple):
    """A session's work on one branch."""

    session: str
    branch: str
    at: float  # Of its last event there.
    live_rank: int  # 0 for the session that hooks saw last, and so on; -1 if they did not lately.
    is_scripted: bool


class Sessions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, session_id: str) -> Session:
        query = f"SELECT {', '.join(_COLUMNS)} FROM sessions WHERE id = ?"
        found = self._db.execute(query, (session_id,)).fetchone()
        return Session(*found) if found else Session(session_id)

    def save(self, session: Session) -> None:
        placeholders = ", ".join(f":{name}" for name in _COLUMNS)
        self._db.execute(
            f"REPLACE INTO sessions ({', '.join(_COLUMNS)}) VALUES ({placeholders})", vars(session)
        )

    def note_folder(self, session_id: str, folder: str) -> None:
        self._db.execute("UPDATE sessions SET folder = ? WHERE id = ? AND folder = ''", (folder, session_id))

    def note_activity(self, session_id: str, *, is_scripted: bool) -> None:
        state = State(self._db)
        live: dict[str, bool] = state.get(_LIVE, {})
        if next(iter(live), None) != session_id:
            others = [each for each in live.items() if each[0] != session_id]
            state.set(_LIVE, dict([(session_id, is_scripted), *others[:_MOST_LIVE]]))

    def is_scripted(self, session_id: str) -> bool:
        """Known only of the sessions that hooks saw lately."""
        return bool(State(self._db).get(_LIVE, {}).get(session_id))

    def recent(self, branch: str) -> list[RecentSession]:
        """Of this user's latest sessions, those that hooks saw last, and the latest on `branch`."""
        live: dict[str, bool] = State(self._db).get(_LIVE, {})
        own_turns = "SELECT session, branch, updated_at FROM memories WHERE kind = 'turn' AND owner = ''"
        newest = f"ORDER BY created_at DESC LIMIT {_TURNS_SCANNED}"
        found = self._db.execute(f"{own_turns} {newest}").fetchall()
        found += self._db.execute(f"{own_turns} AND branch = ? {newest}", (branch,))
        for session_id in live.keys() - {row[0] for row in found}:
            query = "SELECT session, branch, updated_at FROM memories WHERE session = ? AND session != ''"
            found += self._db.execute(f"{query} AND +kind = 'turn' {newest}", (session_id,))
        latest: dict[tuple[str, str], float] = {}
        for session_id, its_branch, at in found:
            if session_id:
                latest[session_id, its_branch] = max(at, latest.get((session_id, its_branch), 0))
        ranks = {session_id: rank for rank, session_id in enumerate(live)}
        return [
            RecentSession(session_id, its_branch, at, ranks.get(session_id, -1), live.get(session_id, False))
            for (session_id, its_branch), at in latest.items()
        ]

    def ids_among(self, selection: Selection) -> Iterator[str]:
        """Of the sessions with a selected turn, the one with the newest first."""
        condition, arguments = selection._replace(kind="turn").condition()
        query = f"SELECT session FROM memories WHERE {condition} ORDER BY created_at DESC, row DESC"
        seen = {""}
        for (session_id,) in self._db.execute(query, arguments):
            if session_id not in seen:
                seen.add(session_id)
                yield session_id

    def ids_starting_with(self, prefix: str, limit: int) -> list[str]:
        query = """SELECT DISTINCT session FROM memories WHERE session >= ? AND session < ? AND session != ''
            ORDER BY session LIMIT ?"""
        return [session_id for (session_id,) in self._db.execute(query, (prefix, prefix + "\x7f", limit))]

    def branches(self) -> list[str]:
        """Those on which a turn was made."""
        query = "SELECT DISTINCT branch FROM memories INDEXED BY turns_by_branch WHERE kind = 'turn'"
        return [branch for (branch,) in self._db.execute(query)]

    def claim_turn(self, session_id: str, turn: str, prompt: str) -> bool:
        """False if the turn is another session's, as the copied history of a fork is."""
        key = digest(turn, prompt)
        self._db.execute("INSERT OR IGNORE INTO turn_owners VALUES (?, ?)", (key, session_id))
        query = "SELECT 1 FROM turn_owners WHERE turn = ? AND session = ?"
        return bool(self._db.execute(query, (key, session_id)).fetchone())

    def is_known(self, session_id: str) -> bool:
        """Whether a hook or an import has met the session, even if all of it is forgotten since."""
        query = "SELECT 1 FROM sessions WHERE id = ?1 UNION ALL SELECT 1 FROM turn_owners WHERE session = ?1"
        return bool(self._db.execute(query, (session_id,)).fetchone())

    def rows_in_context(self, session: Session) -> set[int]:
        """The session's own turns since its last compaction."""
        query = """SELECT row FROM memories WHERE session = ? AND session != '' AND created_at >= ?
            AND +kind IN ('turn', 'handoff')"""
        return {row for (row,) in self._db.execute(query, (session.id, session.compacted_at))}

    def claim_call(self, identity: str, at: float) -> bool:
        """False if this call has been delivered before."""
        query = "INSERT OR IGNORE INTO calls VALUES (?, ?)"
        return bool(self._db.execute(query, (_call_key(identity), at)).rowcount)

    def has_call(self, identity: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM calls WHERE key = ?", (_call_key(identity),)).fetchone())

    def drop_calls_before(self, moment: float) -> None:
        self._db.execute("DELETE FROM calls WHERE at < ?", (moment,))


def _call_key(identity: str) -> int:
    return int(digest(identity, length=14), 16)
