"""Fetch the model for search by meaning, and embed what is new, while the user watches."""

from cogniz_hooks.cli.terminal import say, with_progress
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.search import sentence_model
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.store.database import Store
from cogniz_hooks.sync.launch import UPKEEP_LOCK
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.lock import Lock

_WAIT_FOR_THE_WORKER = 5


def fetch_model() -> None:
    if sentence_model.has_libraries() and not sentence_model.model_folder():
        say(f"Fetching {sentence_model.REPOSITORY} (90 MB) for search by meaning ...")
        try:
            sentence_model.download()
        except Fault as fault:
            say(f"{fault}. Everything works without it, searching by words.")


def finish_embedding(workspace: Workspace, store: Store) -> None:
    fetch_model()
    embeddings = Embeddings(store)
    if not embeddings.backlog():
        return
    # The lock only spares a worker the same work, so a busy one is not waited for long.
    with Lock(workspace.data_path(UPKEEP_LOCK), _WAIT_FOR_THE_WORKER):
        rows = embeddings.backlog()[::-1]
        for _ in with_progress(embeddings.embed(rows), "Embedding", len(rows)):
            pass
    if embeddings.fault:
        say(f"{embeddings.fault}. Searching goes by words.")
