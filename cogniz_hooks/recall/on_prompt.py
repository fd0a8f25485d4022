"""What is recalled for a prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model.memory import SOLUTION, TURN
from cogniz_hooks.search import gate
from cogniz_hooks.search.find import Hit, search

if TYPE_CHECKING:
    from collections.abc import Mapping

    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.recall.render import Quoted, Record
    from cogniz_hooks.store.database import Store
    from cogniz_hooks.store.sessions import Session

CANDIDATES = 20
_SHARES = (3.0, 2.0, 1.5, 1.0, 1.0)
_MOST_TURNS = 12
_MARKED_WRONG = "marked wrong"
_SAME_SUBJECT, _SAME_SUBJECT_IN_TALK = 0.6, 0.85


class Recall:
    """A search on behalf of one session, which leaves out what that session already has."""

    def __init__(self, workspace: Workspace, store: Store, session: Session) -> None:
        self._workspace = workspace
        self._rules = workspace.settings.search_memories
        self._store = store
        self._told = store.injections.told(session)
        self._known_rows = self._told.rows | store.sessions.rows_in_context(session)

    def hits(self, query: str, bar: float, similarities: Mapping[int, float] | None = None) -> list[Hit]:
        found = search(self._store, query, CANDIDATES, skip_rows=self._known_rows, similarities=similarities)
        passing = gate.passing([hit.match for hit in found], bar)
        return [hit for hit in found if hit.match in passing]

    def quote(self, hits: list[Hit], *, limit: int = 0, budget: int = 0) -> Quoted:
        """By default, as many and as long as suit a prompt."""
        from cogniz_hooks.recall.render import PROMPT_BUDGET, quote

        records = self._best_records(hits, limit or self._rules.search_limit)
        for record, share in zip(records, _SHARES, strict=False):
            record.share = share
        _put_later_first(records)
        each = None if budget else self._rules.context_length
        return quote(records, budget or PROMPT_BUDGET, each=each, shown=self._told.shown)

    def _best_records(self, hits: list[Hit], limit: int) -> list[Record]:
        from cogniz_hooks.recall.freshness import UNDONE, WEIGHTS, Freshness

        groups: dict[str, list[Hit]] = {}
        for hit in hits:
            groups.setdefault((hit.memory.kind == TURN and hit.memory.session) or hit.memory.id, []).append(
                hit
            )
        freshness = Freshness(self._workspace, self._store)
        scored: list[tuple[float, Record]] = []
        # Looking at the code takes time, so it stops as soon as no further match could get a place.
        for group in list(groups.values())[: limit + 2]:
            score = group[0].match.score
            if len(scored) >= limit and score <= scored[limit - 1][0]:
                break
            record = self._record(group)
            record.freshness = freshness.label(record.memories)
            record.is_undone = record.freshness == UNDONE
            scored.append((score * WEIGHTS.get(record.freshness, 1), record))
            scored.sort(key=lambda pair: -pair[0])
        return [record for _, record in scored[:limit]]

    def _record(self, hits: list[Hit]) -> Record:
        from cogniz_hooks.recall.render import Record

        lead = hits[0].memory
        terms = {term: weight for hit in reversed(hits) for term, weight in hit.match.terms.items()}
        turns = self._store.memories.turns_of(lead.session) if lead.kind == TURN and lead.session else []
        turns = [memory for memory in turns if memory.row not in self._known_rows]
        # In a long session, what settles a matter follows soon after it was raised.
        at = next((at for at, memory in enumerate(turns) if memory.id == lead.id), 0)
        start = max(min(at - _MOST_TURNS // 4, len(turns) - _MOST_TURNS), 0)
        matched = [hit.memory.id for hit in hits]
        record = Record(lead, memories=turns[start : start + _MOST_TURNS], terms=terms, matched=matched)
        if hits[0].match.is_marked_wrong:
            record.remarks.append(_MARKED_WRONG)
        record.follows = {session for hit in hits for session in hit.match.amends}
        return record


def _put_later_first(records: list[Record]) -> None:
    """Two records on one subject may disagree, and then the later one is what still holds."""
    for at in range(1, len(records)):
        if older := _overtaken_by(records[at], records[:at]):
            records.insert(records.index(older[0]), records.pop(at))
    for at, record in enumerate(records):
        if older := _overtaken_by(record, records[at + 1 :]):
            ids = ", ".join(other.lead.short_id for other in older)
            record.remarks.append(f"later than {ids}: where they differ, this one holds")


def _overtaken_by(record: Record, others: list[Record]) -> list[Record]:
    if record.is_undone or _MARKED_WRONG in record.remarks:
        return []
    time = record.memories[-1].created_at
    return [
        other for other in others if other.memories[-1].created_at < time and _share_a_subject(record, other)
    ]


def _share_a_subject(one: Record, other: Record) -> bool:
    if other.lead.session in one.follows:
        return True
    # A fix is for an error, and overrules nothing.
    if SOLUTION in (one.lead.kind, other.lead.kind) and one.lead.kind != other.lead.kind:
        return False
    # A conversation has so many words that it holds some of any question's.
    is_talk = len(one.memories) > 1 or len(other.memories) > 1
    return all(
        sum(weight for term, weight in first.terms.items() if term in second.terms)
        >= (_SAME_SUBJECT_IN_TALK if is_talk else _SAME_SUBJECT) * sum(first.terms.values())
        > 0
        for first, second in ((one, other), (other, one))
    )
