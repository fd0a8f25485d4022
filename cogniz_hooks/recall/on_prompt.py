"""What is recalled for a prompt: a quotation of each record that is sure, and a headline for the others."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import COMMIT, SOLUTION, TURN, Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall import freshness
from cogniz_hooks.recall.render import PROMPT_BUDGET, Quoted, Record, quote
from cogniz_hooks.search import weights
from cogniz_hooks.search.find import Hit, search
from cogniz_hooks.search.gate import Occasion, passing
from cogniz_hooks.search.lexicon import names_a_topic
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.store.terms import terms_of

CANDIDATES = 20

_SLASH_COMMAND = r"\A/[\w:-]+(?!\S)"  # Its name says what to do, and only its arguments say what about.
_UNSURE = "Perhaps related:"
_MARKED_WRONG = "marked wrong"
_SPARE_RECORDS = 2  # To take the place of those that prove outdated.
_TURNS_BEFORE, _TURNS_AFTER = 3, 8


@dataclass(eq=False)
class _Candidate:
    record: Record
    score: float
    amends: set[str]  # The sessions whose subject it takes up.


class Recall:
    """A search on behalf of one session, which leaves out what that session already has."""

    def __init__(self, workspace: Workspace, store: Store, session: Session) -> None:
        self._workspace = workspace
        self._rules = workspace.settings.search_memories
        self._store = store
        self._told = store.injections.already_shown(session)
        self._known_rows = self._told.rows | store.sessions.rows_in_context(session)

    def hits(
        self, query: str, occasion: Occasion, similarities: Mapping[int, float] | None = None
    ) -> list[Hit]:
        """Those that pass the gate. An order such as "commit and push" needs none."""
        if occasion is not Occasion.ASKED:
            query = re.sub(_SLASH_COMMAND, "", query)
            if is_chore(query):
                return []
        found = search(self._store, query, CANDIDATES, skip_rows=self._known_rows, similarities=similarities)
        passed = passing([hit.match for hit in found], occasion)
        return [hit for hit in found if hit.match in passed]

    def quote(self, hits: list[Hit], *, is_asked: bool = True, limit: int = 0, budget: int = 0) -> Quoted:
        """By default, as many and as long as suit a prompt."""
        candidates = self._best(hits, limit or self._rules.search_limit, is_asked=is_asked)
        sure = [each for each in candidates if not each.record.is_one_line]
        # A headline that was told keeps its place, or each prompt would bring a weaker one.
        unsure = [each.record for each in candidates if each.record.is_one_line and self._is_new(each.record)]
        for candidate, share in zip(sure, weights.SHARES, strict=False):
            candidate.record.share = share
        each = None if budget else self._rules.context_length
        return quote(_later_first(sure) + unsure, budget or PROMPT_BUDGET, each=each, shown=self._told.shown)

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
            # Looking at the code takes time, so it stops as soon as no further match could get a place.
            if len(best) >= limit and score <= best[limit - 1].score:
                break
            record = self._record(group)
            task = [memory for memory in record.memories if memory.task == record.lead.task]
            record.freshness = checker.label(task if record.is_one_line else record.memories)
            if _is_a_chore(task) or freshness.is_long_gone(record.lead, record.freshness):
                if not is_asked:
                    continue
                record.is_one_line = True
            if record.is_one_line:
                record.heading = _UNSURE
            amends = {session for hit in group for session in hit.match.amends}
            best.append(_Candidate(record, score * freshness.WEIGHTS.get(record.freshness, 1), amends))
            best.sort(key=lambda candidate: -candidate.score)
        return best[:limit]

    def _is_new(self, record: Record) -> bool:
        return not any(memory.id in self._told.shown for memory in record.memories)

    def _record(self, hits: list[Hit]) -> Record:
        lead = hits[0].memory
        record = Record(lead, memories=self._turns_around(lead), is_one_line=not hits[0].match.is_sure)
        included = {memory.id for memory in record.memories}
        nearby = [hit for hit in hits if hit.memory.id in included]
        record.terms = {term: weight for hit in reversed(nearby) for term, weight in hit.match.terms.items()}
        record.matched = [hit.memory.id for hit in nearby]
        if hits[0].match.is_marked_wrong:
            record.remarks.append(_MARKED_WRONG)
        return record

    def _turns_around(self, lead: Memory) -> list[Memory]:
        """The turn that began its task, and the nearest others. What settles a matter follows soon after."""
        if lead.kind != TURN or not lead.session:
            return [lead]
        turns = self._store.memories.turns_of(lead.session)
        at = next((at for at, memory in enumerate(turns) if memory.id == lead.id), None)
        if at is None:
            return [lead]
        before = _on_the_subject(lead, turns[:at][::-1][:_TURNS_BEFORE], weights.TALK_BEFORE)[::-1]
        after = _on_the_subject(lead, turns[at + 1 :][:_TURNS_AFTER], weights.TALK_AFTER)
        included = {memory.id for memory in (*before, *after)} | {lead.task}
        around = [each for each in turns if each.id in included and each.row not in self._known_rows]
        return sorted({each.id: each for each in (*around, lead)}.values(), key=lambda each: each.created_at)


def _on_the_subject(lead: Memory, turns: list[Memory], characters: int) -> list[Memory]:
    """Of the turns next to the lead, nearest first, those up to so much text or up to other work."""
    kept = []
    for memory in turns:
        characters -= len(memory.text)
        if characters < 0 or (memory.task != lead.task and len(memory.text) > weights.LONGEST_REMARK):
            break
        kept.append(memory)
    return kept


def _is_a_chore(task: list[Memory]) -> bool:
    """A commit such as "fix lint", or a task such as "commit and push". "Go on" may begin real work."""
    first = task[0]
    if first.kind == COMMIT:
        return is_chore(first.text.partition("\n")[0]) and len(first.text) < weights.SHORT_COMMIT
    requests = turn.of_kind(first.parts, turn.ASKED)
    if not requests or len(task) > 1:
        return False
    request = requests[0].text
    is_an_order_to_commit = request.lower().startswith(("commit ", "push ")) and "\n" not in request
    return is_an_order_to_commit or (is_chore(request) and not first.files)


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
    ours, theirs = _topics(record.lead), _topics(other.lead)
    return 2 * len(ours & theirs) > weights.SAME_TOPICS * (len(ours) + len(theirs))


def _topics(memory: Memory) -> set[str]:
    """Without numbers, which are what an amendment changes."""
    return {term for term in terms_of(memory.text[:2000]) if names_a_topic(term) and not term.isdigit()}
