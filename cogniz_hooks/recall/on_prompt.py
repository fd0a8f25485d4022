"""What is recalled for a prompt: a quotation of each record that is sure, and a headline for the others."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.model.memory import SOLUTION, TURN, Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall import freshness
from cogniz_hooks.recall.quotable import deserves_a_quotation, is_a_chore, turns_around
from cogniz_hooks.recall.render import PROMPT_BUDGET, Quoted, Record, quote, remark_on_store
from cogniz_hooks.search import weights
from cogniz_hooks.search.elsewhere import ranked_together, search_elsewhere
from cogniz_hooks.search.find import Hit, search
from cogniz_hooks.search.gate import Occasion, least_confidence, passing
from cogniz_hooks.search.lexicon import topics_of
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.injections import AlreadyShown
from cogniz_hooks.store.selection import NarrowedIndex, Selection
from cogniz_hooks.store.sessions import Session

CANDIDATES = 20

_SLASH_COMMAND = r"\A/[\w:-]+(?!\S)"  # Its name says what to do, and only its arguments say what about.
# Every link to the project's issues and pull requests begins alike, and says nothing until its last steps.
_REPOSITORY_IN_A_LINK = (
    r"https?://\S{1,100}?/(?:-/)?(?:issues|pull|merge_requests|actions|security|commit|blob)/"
)
_UNSURE = "Perhaps related:"
_MARKED_WRONG = "marked wrong"
_SPARE_RECORDS = 2  # To take the place of those that prove outdated.


@dataclass(eq=False, repr=False)
class _Candidate:
    record: Record
    score: float
    amends: set[str]  # The sessions whose subject it takes up.


class Recall:
    """A search on behalf of one session, which leaves out what that session already has."""

    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        session: Session,
        among: Selection | None = None,
        personal: Store | None = None,
    ) -> None:
        self._workspace = workspace
        self._index = NarrowedIndex(store.db, among) if among else None
        self._rules = workspace.settings.search_memories
        self._store = store
        self._told = store.injections.already_shown(session)
        self._personal = personal
        self._told_of_personal = personal.injections.already_shown(session) if personal else AlreadyShown()
        self._told.shown |= self._told_of_personal.shown
        self._known_rows = self._told.rows | store.sessions.rows_in_context(session)

    def hits(
        self, query: str, occasion: Occasion, similarities: Mapping[int, float] | None = None
    ) -> list[Hit]:
        """Those that pass the gate. An order such as "commit and push" needs none."""
        if occasion is not Occasion.ASKED:
            query = re.sub(_SLASH_COMMAND, "", query)
            if is_chore(query):
                return []
        query = re.sub(_REPOSITORY_IN_A_LINK, "", query)
        personal = []
        if self._personal:
            personal = search_elsewhere(
                self._store,
                self._personal,
                PERSONAL,
                query,
                CANDIDATES,
                by_meaning=occasion is Occasion.ASKED and similarities is not None,
                skip_rows=self._told_of_personal.rows,
            )
        needed_confidence = least_confidence(occasion)
        if any(hit.match.confidence >= needed_confidence for hit in personal):
            needed_confidence = 0  # The project's weaker matches may pass as its runners-up.
        own = search(
            self._store,
            query,
            CANDIDATES,
            skip_rows=self._known_rows,
            similarities=similarities,
            is_asked=occasion is Occasion.ASKED,
            index=self._index,
            needed_confidence=needed_confidence,
        )
        found = ranked_together(own, personal)
        passed = passing([hit.match for hit in found], query, occasion, by_meaning=bool(similarities))
        return [hit for hit in found if hit.match in passed]

    def quote(self, hits: list[Hit], *, is_asked: bool = True, limit: int = 0, budget: int = 0) -> Quoted:
        """By default, as many and as long as suit a prompt."""
        best_score = max((hit.match.score for hit in hits), default=0) or 1
        quotations = []
        headlines = []
        for candidate in self._best(hits, limit or self._rules.search_limit, is_asked=is_asked):
            record = candidate.record
            if not record.is_one_line:
                record.share = 1 + weights.BEST_SHARE * (candidate.score / best_score) ** 2
                quotations.append(candidate)
            # A headline that was told has kept its place, or each prompt would bring a weaker one.
            elif not any(memory.id in self._told.shown for memory in record.memories):
                record.heading = _UNSURE
                headlines.append(record)
        records = _later_first(quotations) + headlines
        each = None if budget else self._rules.context_length
        return quote(records, budget or PROMPT_BUDGET, each=each, shown=self._told.shown)

    def _best(self, hits: list[Hit], limit: int, *, is_asked: bool) -> list[_Candidate]:
        """A record for each conversation or other memory, best first once the code is taken into account."""
        groups: dict[str, list[Hit]] = {}
        for hit in hits:
            session = hit.memory.session if hit.memory.kind == TURN else ""
            groups.setdefault(session or hit.memory.id, []).append(hit)
        checker = freshness.Freshness(self._workspace, self._store)
        best: list[_Candidate] = []
        for group in list(groups.values())[: limit + _SPARE_RECORDS]:
            score = group[0].match.score
            amends = {session for hit in group for session in hit.match.amends}
            # Looking at the code takes time, so it is skipped for a match that could get no place.
            if len(best) >= limit and score <= best[limit - 1].score and not amends:
                continue
            record = self._record(group)
            task = [memory for memory in record.memories if memory.task == record.lead.task]
            if not group[0].match.store:  # This working tree says nothing of another project's files.
                record.freshness = checker.label(task if record.is_one_line else _on_the_subject(record))
            score *= freshness.WEIGHTS.get(record.freshness, 1)
            amended = next((each for each in best if each.record.lead.session in amends), None)
            if all(map(is_a_chore, task)) or freshness.is_long_gone(record.lead, record.freshness):
                if not is_asked:
                    continue
                record.is_one_line = True
            elif amended:
                # A rule is not told without its amendment, which takes the place right behind it.
                record.is_one_line = amended.record.is_one_line
                score = max(score, amended.score)
            elif not is_asked:
                is_among_the_best = score >= weights.NEAR_THE_BEST * hits[0].match.score
                record.is_one_line |= not deserves_a_quotation(record, is_among_the_best=is_among_the_best)
            best.append(_Candidate(record, score, amends))
            best.sort(key=lambda candidate: -candidate.score)
        return best[:limit]

    def _record(self, hits: list[Hit]) -> Record:
        """Of a conversation's turns, a chore leads only if no other matched."""
        lead = next((hit.memory for hit in hits if not is_a_chore(hit.memory)), hits[0].memory)
        elsewhere = hits[0].match.store
        session = self._store.memories.turns_of(lead.session) if lead.kind == TURN and not elsewhere else []
        memories = turns_around(lead, [memory for memory in session if memory.row not in self._known_rows])
        record = Record(lead, memories=memories, is_one_line=not hits[0].match.is_sure)
        included = {memory.id for memory in memories}
        nearby = [hit for hit in hits if hit.memory.id in included]
        record.terms = {term: weight for hit in reversed(nearby) for term, weight in hit.match.terms.items()}
        record.matched = [hit.memory.id for hit in nearby]
        if elsewhere:
            record.remarks.append(remark_on_store(elsewhere))
        if hits[0].match.is_marked_wrong:
            record.remarks.append(_MARKED_WRONG)
        return record


def _on_the_subject(record: Record) -> list[Memory]:
    """The turns that its label speaks of. A mere talk does not take the label of other work beside it."""
    matched_tasks = {memory.task for memory in record.memories if memory.id in record.matched}
    matched = [memory for memory in record.memories if memory.task in matched_tasks]
    if any(memory.files for memory in matched):
        return record.memories
    return matched


def _later_first(candidates: list[_Candidate]) -> list[Record]:
    """Two records on one subject may disagree, and then the later one is what still holds."""
    ordered: list[_Candidate] = []
    for candidate in candidates:
        overruled = [at for at, other in enumerate(ordered) if _overrules(candidate, other)]
        ordered.insert(min(overruled, default=len(ordered)), candidate)
    for candidate in ordered:
        ids = [other.record.lead.short_id for other in ordered if _overrules(candidate, other)]
        if ids:
            candidate.record.remarks.append(f"later than {', '.join(ids)}: where they differ, this one holds")
    return [candidate.record for candidate in ordered]


def _overrules(later: _Candidate, earlier: _Candidate) -> bool:
    """Whether it came later, is on the same subject, and is not known to be wrong or abandoned."""
    record, other = later.record, earlier.record
    if record.lead.created_at <= other.lead.created_at:
        return False
    if record.freshness in freshness.LOST or _MARKED_WRONG in record.remarks:
        return False
    if TURN in (record.lead.kind, other.lead.kind):
        # A conversation has so many words that it shares some with any record.
        return other.lead.session in later.amends
    if SOLUTION in (record.lead.kind, other.lead.kind):
        return False  # A fix is for an error, and settles nothing else.
    ours, theirs = topics_of(record.lead.text), topics_of(other.lead.text)
    return 2 * len(ours & theirs) > weights.SAME_TOPICS * (len(ours) + len(theirs))
