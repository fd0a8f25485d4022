"""An explicit ask: by words, by meaning, and on the back end if the store has no good answer."""

from collections.abc import Callable

from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.search import weights
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit
from cogniz_hooks.store.database import Store
from cogniz_hooks.sync import launch


def ask(
    workspace: Workspace,
    store: Store,
    embeddings: Embeddings,
    query: str,
    search: Callable[[dict[int, float] | None], list[Hit]],
    *,
    remotely: bool,
) -> list[Hit]:
    """`search` is given the rows nearest in meaning to the redacted query."""
    hits = search(embeddings.similarities(query))
    if not remotely or any(hit.match.confidence >= weights.MENTION_AT_FIRST.least for hit in hits):
        return hits
    nearest = launch.search_remotely(workspace, store, query)
    return hits if nearest is None else search(embeddings.similarities(query, vouched_for=nearest))
