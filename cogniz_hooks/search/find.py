"""The one search that hooks and commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.search.duplicates import says_no_more
from cogniz_hooks.search.rank import Match, rank

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from cogniz_hooks.model.memory import Memory
    from cogniz_hooks.store.database import Store
    from cogniz_hooks.store.search_index import SearchIndex


class Hit:
    def __init__(self, memory: Memory, match: Match) -> None:
        self.memory = memory
        self.match = match
        self.freshness = ""


def search(
    store: Store,
    query: str,
    limit: int,
    *,
    skip_rows: Collection[int] = (),
    similarities: Mapping[int, float] | None = None,
    index: SearchIndex | None = None,
) -> list[Hit]:
    verdicts = store.injections.verdicts()
    matches = rank(
        index or store.index,
        query,
        limit=limit,
        skip_rows=skip_rows,
        similarities=similarities,
        verdicts=verdicts,
    )
    memories = store.memories.at_rows([match.row for match in matches])
    hits = [Hit(memories[match.row], match) for match in matches if match.row in memories]
    for hit in hits:
        twin = memories.get(hit.match.repeated_row)
        if twin and not says_no_more(hit.memory.text, twin.text):
            hit.match.repeated_row = 0
    if any(hit.memory.disputed_by or hit.memory.supersedes for hit in hits):
        from cogniz_hooks.search.disputes import with_both_sides

        return with_both_sides(store, hits, skip_rows)
    return hits
