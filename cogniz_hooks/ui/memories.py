"""The view Memories: the timeline, search, and correcting, sharing and forgetting."""

from cogniz_hooks.operations import changing
from cogniz_hooks.operations.opening import find_memory
from cogniz_hooks.operations.searching import Searcher
from cogniz_hooks.search import find as ranked
from cogniz_hooks.store.selection import NarrowedIndex, Selection
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, card, cards
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import OpenProject
from cogniz_hooks.ui.words import completed, matching_words

# Shorter ones are also ordinary words and numbers.
_SHORTEST_ID = 6


def timeline(project: OpenProject, given: inputs.Timeline) -> Json:
    rows, rest = project.browsing.timeline(
        given.selection(), given.position(), PAGE_LENGTH, session=given.session
    )
    return {"items": cards(project, project.memories_at(rows)), "next": inputs.page_after(rest)}


def with_corrections(project: OpenProject, given: inputs.OneMemory) -> Json:
    """That memory first."""
    memory, memories = project.memory(given.id), project.store.memories
    related = [*memories.corrections_of(memory.id), memories.get(memory.supersedes)]
    return {"items": cards(project, [memory, *(each for each in related if each and each.id != memory.id)])}


def search(project: OpenProject, given: inputs.Search) -> Json:
    items = _named_by_id(project, given.query) if given.selection() == Selection() else []
    named_ids = [each["id"] for each in items]
    query = given.query if items else completed(project, given.query)
    hits = _hits(project, query, given.selection())
    for hit in hits:
        if hit.memory.id not in named_ids:
            marks = matching_words(hit.memory, hit.match.terms)
            items.append(card(project, hit.memory, hit.freshness) | {"marks": marks})
    return {"items": items, "searched_for": query, "is_cut_short": len(hits) >= PAGE_LENGTH}


def correct(project: OpenProject, given: inputs.Correction) -> Json:
    old = project.memory(given.id)
    new, said = changing.remember(project.needed_workspace(), project.store, given.text, supersedes=old)
    effect = "replaces" if project.store.memories.is_hidden(old.id) else "is shown beside"
    return {"id": new.id, "said": [f"Your correction, {new.short_id}, {effect} {old.short_id}.", *said]}


def share(project: OpenProject, given: inputs.OneMemory) -> Json:
    return {"said": changing.share(project.needed_workspace(), project.store, project.memory(given.id))}


def forget(project: OpenProject, given: inputs.OneMemory) -> Json:
    return {"said": changing.forget(project.workspace, project.store, project.memory(given.id).id)}


def _hits(project: OpenProject, query: str, among: Selection) -> list[ranked.Hit]:
    store = project.store
    if not project.workspace:
        return ranked.search(store, query, PAGE_LENGTH, index=NarrowedIndex(store.db, among))
    searcher = Searcher(project.workspace, store, PAGE_LENGTH, by_meaning=False)
    return searcher.find(query, remotely=False, among=among)


def _named_by_id(project: OpenProject, query: str) -> list[Json]:
    """Agents cite memories by the start of their id."""
    try:
        return cards(project, [find_memory(project.store, query)] if len(query) >= _SHORTEST_ID else [])
    except Fault:
        return []
