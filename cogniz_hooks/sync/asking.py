"""An explicit ask: by words, by meaning, and on the back end if the store has no good answer."""

import json
import time
from collections.abc import Callable

from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.search import weights
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit
from cogniz_hooks.search.query import keywords
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import SEARCH
from cogniz_hooks.sync import launch
from cogniz_hooks.system.text import clip_middle, one_line

_REMOTE_KEYWORDS, _QUESTION_LENGTH = 3, 400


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
    nearest = _search_remotely(workspace, store, query)
    if nearest is None:
        return hits
    return search(embeddings.similarities(query, vouched_for=nearest))


def _search_remotely(workspace: Workspace, store: Store, redacted_query: str) -> list[str] | None:
    """The answer goes into the store. Returns any ids nearest in meaning, or None if it came too late."""
    # Nothing that is said during a pause leaves the machine.
    if not workspace.connections or is_paused(workspace):
        return None
    words = keywords(redacted_query.replace("[redacted]", " ").replace("[private]", " "), _REMOTE_KEYWORDS)
    question = json.dumps([one_line(clip_middle(redacted_query, _QUESTION_LENGTH)), words])
    requests = []
    for connection, remote in launch.remotes_of(workspace, store):
        if words and remote.retry_at <= time.time():
            number = store.jobs.add(connection.job(SEARCH), question, time.time())
            requests.append(launch.Request(connection, remote, number))
    if not (done := launch.wait_for(workspace, store, requests)):
        return None
    nearest = []
    for request in done:
        answered, ids = store.state.get(request.connection.job(launch.NEAREST), (0, []))
        if answered == request.number:
            nearest += ids
    return nearest
