"""The one search that hooks and commands share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.search.duplicates import says_no_more
from cogniz_hooks.search.match import Match
from cogniz_hooks.search.rank import rank
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.search_index import SearchIndex

_MOST_OBJECTIONS = 2


@dataclass(eq=False, repr=False)
class Hit:
    memory: Memory
    match: Match
    freshness: str = ""


def search(
    store: Store,
    query: str,
    limit: int,
    *,
    skip_rows: Collection[int] = (),
    similarities: Mapping[int, float] | None = None,
    is_asked: bool = True,
    index: SearchIndex | None = None,
    needed_confidence: float = 0,
) -> list[Hit]:
    """The hits, best first. Where a teammate has corrected a memory, one side brings the other along."""
    with store.reading():
        matches = rank(
            index or store.index,
            query,
            limit=limit,
            skip_rows=skip_rows,
            similarities=similarities,
            is_asked=is_asked,
            verdicts=store.injections.verdicts(),
            needed_confidence=needed_confidence,
        )
        memories = store.memories.at_rows([match.row for match in matches])
    hits: dict[int, Hit] = {}
    for match in matches:
        memory = memories.get(match.row)
        if not memory:
            continue
        twin = memories.get(match.repeated_row)
        if twin and not says_no_more(memory.text, twin.text):
            match.repeated_row = 0
        hits.setdefault(match.row, Hit(memory, match))
        for other in _other_sides(store, memory):
            if other.row not in skip_rows:
                parts = {"other side of a dispute": match.score}
                hits.setdefault(
                    other.row, Hit(other, Match(match.document, match.terms, parts, match.confidence))
                )
    return list(hits.values())


def _other_sides(store: Store, memory: Memory) -> list[Memory]:
    sides = []
    if memory.disputed_by:
        sides = store.memories.corrections_of(memory.id)[-_MOST_OBJECTIONS:]
    if memory.supersedes and (corrected := store.memories.get(memory.supersedes)):
        sides.append(corrected)
    return [each for each in sides if each.owner != memory.owner and not store.memories.is_hidden(each.id)]
