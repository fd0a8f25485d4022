"""What each session has been told, and what was said of the memories afterwards."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cogniz_hooks.store.sessions import Session

_QUOTED = "injections JOIN quotations ON injection = number"
_STRONGEST_VERDICT = 3


@dataclass(eq=False, repr=False)
class AlreadyShown:
    """What a session's context already holds."""

    settled: set[str] = field(default_factory=set)  # Ids that need no second mention.
    rows: set[int] = field(default_factory=set)  # The same, as rows.
    shown: dict[str, str] = field(default_factory=dict)  # By id, the text that was quoted.


class Quotation(NamedTuple):
    rowid: int
    row: int  # The memory's.
    shown: str
    injection: int


class Passage(NamedTuple):
    """A stretch of the exact text that an agent was given: one record, or our own words between records."""

    text: str  # Empty once one of its sources has been forgotten.
    sources: Sequence[str] = ()  # The ids of the memories that it draws on, here or in another store.


class Injection(NamedTuple):
    """One time that an agent was given memories, by a hook or through MCP."""

    session: str
    agent: str
    reason: str
    size: int  # In characters.
    at: float
    turn_id: str = ""  # The prompt is kept only in its turn, where `forget` finds it.
    event: str = ""  # Tells a hook's event that is delivered again.
    prompt_digest: str = ""  # Tells which of the turn's messages it answered, if it answered one.
    number: int = 0


class Injections:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def already_shown(self, session: Session) -> AlreadyShown:
        found = AlreadyShown()
        for memory_id, row, is_settled, shown in self._db.execute(
            f"""SELECT id, row, is_settled, shown FROM {_QUOTED} JOIN memories USING (row)
            WHERE injections.session = ? AND at >= ?""",
            (session.id, session.compacted_at),
        ):
            found.shown[memory_id] = f"{found.shown.get(memory_id, '')}\n{shown}"
            if is_settled:
                found.settled.add(memory_id)
                found.rows.add(row)
        return found

    def ever_shown(self, session_id: str) -> str:
        """Also to its subagents, whose ids follow the session's after a slash."""
        is_its_own = "session = ?1 OR (session > ?1 || '/' AND session < ?1 || '0')"
        found = self._db.execute(f"SELECT shown FROM {_QUOTED} WHERE {is_its_own}", (session_id,))
        return "\n".join(shown for (shown,) in found)

    def has_answered(self, session: Session, event: str, *, since: float) -> bool:
        query = "SELECT 1 FROM injections WHERE session = ? AND at >= ? AND event = ?"
        return bool(self._db.execute(query, (session.id, max(session.compacted_at, since), event)).fetchone())

    def add(
        self, injection: Injection, quotations: list[tuple[str, bool, str]], passages: Sequence[Passage] = ()
    ) -> None:
        """Each quotation is a memory's id, whether it needs no second mention, and what was shown of it."""
        insert = """INSERT INTO injections (session, agent, turn_id, event, at, reason, size, prompt_digest)
            VALUES (:session, :agent, :turn_id, :event, :at, :reason, :size, :prompt_digest)"""
        number = self._db.execute(insert, injection._asdict()).lastrowid or 0
        self.keep_passages(number, passages)
        self._db.executemany(
            "INSERT INTO quotations SELECT ?1, row, ?3, ?4 FROM memories WHERE id = ?2",
            [(number, *quotation) for quotation in quotations],
        )

    def withdraw(self, session_id: str, fingerprint: str, *, since: float) -> set[str]:
        """Remove those made for the event with this fingerprint, and return their reasons."""
        query = "SELECT number, reason FROM injections WHERE session = ? AND at >= ? AND instr(event, ?) = 1"
        found = self._db.execute(query, (session_id, since, fingerprint)).fetchall()
        for number, _ in found:
            self._db.execute("DELETE FROM quotations WHERE injection = ?", (number,))
            self._db.execute("DELETE FROM passage_sources WHERE injection = ?", (number,))
            self._db.execute("DELETE FROM injections WHERE number = ?", (number,))
        return {reason for _, reason in found}

    def passages(self, number: int) -> list[Passage]:
        """Joined, they are the injection's exact text. Version 0.1 kept none."""
        (stored,) = self._db.execute("SELECT passages FROM injections WHERE number = ?", (number,)).fetchone()
        return [Passage(text, sources) for text, sources in json.loads(stored)]

    def keep_passages(self, number: int, passages: Sequence[Passage]) -> None:
        self._write_passages(number, passages)
        for memory_id in {source for passage in passages for source in passage.sources}:
            self._db.execute("INSERT OR IGNORE INTO passage_sources VALUES (?, ?)", (memory_id, number))
            # It may have been forgotten since it was read.
            if self._db.execute("SELECT 1 FROM tombstones WHERE id = ?", (memory_id,)).fetchone():
                self.erase_passages(memory_id, only_in=number)

    def erase_passages(self, memory_id: str, *, only_in: int = 0) -> None:
        """Empty those that draw on the memory, in every injection or only in the one of that number."""
        listed = "FROM passage_sources WHERE memory_id = ?1 AND ?2 IN (0, injection)"
        for (number,) in self._db.execute(f"SELECT injection {listed}", (memory_id, only_in)).fetchall():
            passages = self.passages(number)
            for place, passage in enumerate(passages):
                if memory_id in passage.sources:
                    passages[place] = passage._replace(text="")
            self._write_passages(number, passages)
        self._db.execute(f"DELETE {listed}", (memory_id, only_in))

    def borrowed_among(self, memory_ids: Collection[str]) -> list[str]:
        """Those that were quoted here out of another store."""
        query = """SELECT DISTINCT memory_id FROM passage_sources
            WHERE memory_id IN (SELECT value FROM json_each(?))
            AND NOT EXISTS (SELECT 1 FROM memories WHERE id = memory_id)"""
        return [memory_id for (memory_id,) in self._db.execute(query, (json.dumps(list(memory_ids)),))]

    def _write_passages(self, number: int, passages: Sequence[Passage]) -> None:
        stored = json.dumps(passages, ensure_ascii=False)
        self._db.execute("UPDATE injections SET passages = ? WHERE number = ?", (stored, number))

    def quotations_from(self, session_id: str) -> list[Quotation]:
        """Of the memories that this session made."""
        query = """SELECT quotations.rowid, row, shown, injection FROM memories JOIN quotations USING (row)
            WHERE session = ? AND session != ''"""
        return [Quotation(*values) for values in self._db.execute(query, (session_id,))]

    def rewrite(self, quotation: Quotation, shown: str) -> None:
        self._db.execute("UPDATE quotations SET shown = ? WHERE rowid = ?", (shown, quotation.rowid))

    def rows_ever_quoted(self) -> set[int]:
        return {row for (row,) in self._db.execute("SELECT DISTINCT row FROM quotations")}

    def verdicts(self) -> dict[int, int]:
        """By row: above zero for a memory found helpful, below for one found wrong."""
        return dict(self._db.execute("SELECT row, score FROM feedback"))

    def add_verdict(self, row: int, *, is_helpful: bool) -> None:
        """The latest verdict decides the sign, and repeating it adds weight."""
        step = 1 if is_helpful else -1
        weight = min(max(self.verdicts().get(row, 0) * step, 0) + 1, _STRONGEST_VERDICT)
        self._db.execute("REPLACE INTO feedback VALUES (?, ?)", (row, weight * step))
