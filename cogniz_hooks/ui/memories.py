"""The view Memories: the timeline, search, and correcting, sharing and forgetting."""

from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations import changing
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.dated_search import DatedQuery
from cogniz_hooks.parsing.periods import read_period
from cogniz_hooks.system.clock import Period
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, card, cards
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import OpenProject
from cogniz_hooks.ui.words import TypedSearch, matching_words

# Shorter ones are also ordinary words and numbers.
_SHORTEST_ID = 6


def timeline(project: OpenProject, given: inputs.Timeline) -> Json:
    among = DatedQuery(given.query, project.selection(given)).among
    rows, rest = project.browsing.timeline(among, given.position(), PAGE_LENGTH)
    return {"items": cards(project, project.memories_at(rows)), "next": inputs.page_after(rest)}


def period(project: OpenProject, given: inputs.Filters) -> str:
    """How the filter When is read."""
    return str(read_period(given.when))


def with_corrections(project: OpenProject, given: inputs.OneMemory) -> Json:
    """That memory first."""
    memory, memories = project.memory(given.id), project.store.memories
    related = [*memories.corrections_of(memory.id), memories.get(memory.supersedes)]
    return {"items": cards(project, [memory, *(each for each in related if each and each.id != memory.id)])}


def search(project: OpenProject, given: inputs.Search) -> Json:
    """A query that is only a date `is_a_listing`, which the timeline gives."""
    named, among = _named_by_id(project, given.query), project.selection(given)
    dated, typing = DatedQuery(given.query, among), TypedSearch(project)
    span = Period(dated.among.since, dated.among.until)
    has_memories = dated.is_a_listing and project.store.memories.newest_among(dated.among, 1)
    hits = [] if has_memories else dated.find(typing, remotely=False)
    if dated.is_a_listing and not hits and not named:
        return {"items": [], "is_a_listing": True, "period": str(span)}
    if hits:  # They may be from any time, if the date was taken as words to look for.
        span = Period(typing.among.since, typing.among.until)
    items = cards(project, named)
    for hit in hits:
        if all(hit.memory.id != memory.id for memory in named):
            marks = matching_words(hit.memory, hit.match.terms)
            items.append(card(project, hit.memory, hit.freshness) | {"marks": marks})
    return {
        "items": items,
        "searched_for": typing.query if hits and not named else given.query,
        "period": str(span) if any(span) and not named else "",
        "is_cut_short": len(hits) >= PAGE_LENGTH,
    }


def correct(project: OpenProject, given: inputs.Correction) -> Json:
    old = project.memory(given.id)
    if project.id == PERSONAL:
        check_is_the_user(project.store, "keep a note for all projects")
    new, said = changing.remember(project.needed_workspace(), project.store, given.text, supersedes=old)
    effect = "replaces" if project.store.memories.is_hidden(old.id) else "is shown beside"
    return {"id": new.id, "said": [f"Your correction, {new.short_id}, {effect} {old.short_id}.", *said]}


def share(project: OpenProject, given: inputs.OneMemory) -> Json:
    return {"said": changing.share(project.needed_workspace(), project.store, project.memory(given.id))}


def forget(project: OpenProject, given: inputs.OneMemory) -> Json:
    memory = project.memory(given.id)
    if memory.rule and memory.rule.blocks:
        check_is_the_user(project.store, "forget a rule that blocks")
    return {"said": changing.forget(project.workspace, project.store, memory.id)}


def _named_by_id(project: OpenProject, query: str) -> list[Memory]:
    """Agents cite memories by the start of their id. An id says what is wanted, so no filter applies."""
    start = query.strip().strip("[]")
    return project.store.memories.starting_with(start, PAGE_LENGTH) if len(start) >= _SHORTEST_ID else []
