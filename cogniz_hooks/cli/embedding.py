"""Fetch the model for search by meaning, and embed what is new."""

import os
import time
from contextlib import suppress

from cogniz_hooks.cli.terminal import say, with_progress
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.search import sentence_model
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.sync.launch import UPKEEP_LOCK
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.lock import Lock

_WAIT_FOR_THE_WORKER = 5
_MOST_THREADS = 4


def fetch_model() -> None:
    weights_path = sentence_model.find_weights() or ""
    if not sentence_model.has_libraries() or weights_path.endswith(sentence_model.WEIGHTS):
        return
    if weights_path:  # The larger model of version 0.1 serves until the download succeeds.
        with suppress(Fault):
            sentence_model.download()
        return
    say(f"Fetching {sentence_model.REPOSITORY} (24 MB) for search by meaning ...")
    try:
        sentence_model.download()
    except Fault as fault:
        say(f"{fault}. Everything works without it, searching by words.")


def queue_embedding(store: Store) -> None:
    """Leave it to the background work that the caller starts."""
    fetch_model()
    if Embeddings(store).backlog():
        store.jobs.add(UPKEEP, "", time.time())


def finish_embedding(workspace: Workspace, store: Store) -> None:
    fetch_model()
    embeddings = Embeddings(store)
    if not embeddings.backlog():
        return
    # The lock only spares upkeep the same work, so a busy one is not waited for long.
    with Lock(workspace.data_path(UPKEEP_LOCK), _WAIT_FOR_THE_WORKER):
        rows = embeddings.backlog()
        threads = min(os.cpu_count() or 1, _MOST_THREADS)
        for _ in with_progress(embeddings.embed(rows, threads), "Embedding", len(rows)):
            pass
    if embeddings.fault:
        say(f"{embeddings.fault}. Searching goes by words.")
