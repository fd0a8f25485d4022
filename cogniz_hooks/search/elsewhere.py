"""Search a further store, so that its hits rank with the project's own."""

import math
from collections.abc import Collection

from cogniz_hooks.search import weights
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit, search
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import NarrowedIndex, Selection


def search_elsewhere(
    own: Store,
    other: Store,
    name: str,
    query: str,
    limit: int,
    *,
    by_meaning: bool,
    skip_rows: Collection[int] = (),
    among: Selection | None = None,
) -> list[Hit]:
    """The hits in `other`, marked with its name, without what `own` has too or has forgotten."""
    similarities = Embeddings(other).similarities(query) if by_meaning else None
    index = NarrowedIndex(other.db, among) if among and among != Selection() else None
    hits = search(other, query, limit, skip_rows=skip_rows, similarities=similarities, index=index)
    for hit in hits:
        hit.match.store = name
        hit.match.multiply("size of its store", _chance(own) / _chance(other))
    return [hit for hit in hits if not own.memories.is_known(hit.memory.id)]


def ranked_together(own: list[Hit], others: list[Hit]) -> list[Hit]:
    if not others:
        return own
    return sorted(own + others, key=lambda hit: -round(hit.match.score, 9))


def _chance(store: Store) -> float:
    """A rare word scores more in a large store, by about this."""
    return math.log(store.index.totals()[0] + weights.CHANCE_MEMORIES)
