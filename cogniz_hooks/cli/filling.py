"""Fill the store from the project's past, and make it searchable by meaning."""

import time

from cogniz_hooks.agents import unread
from cogniz_hooks.capture.branches import note_checkout
from cogniz_hooks.capture.inheriting import take_over_tombstones
from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.cli.terminal import say, with_progress
from cogniz_hooks.operations.past import past_imports
from cogniz_hooks.project.tenancy import Tenancy, tell_of_skipped
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.search import sentence_model
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.store.database import Store
from cogniz_hooks.sync.launch import UPKEEP_LOCK
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.lock import Lock
from cogniz_hooks.system.text import counted

_WAIT_FOR_THE_WORKER = 5


def import_the_past(
    workspace: Workspace, store: Store, commits: int | None = None, *, claim: bool = False
) -> dict[str, int]:
    """How many of each kind were new."""
    if is_paused(workspace):
        raise Fault("capture is paused; run `cogniz-hooks resume` first")
    if claim:
        Tenancy(workspace, store).claim_all()
        take_over_tombstones(workspace.project.store_id, store)
    with store.writing():
        note_checkout(workspace, store, time.time())
    imports = past_imports(workspace, store, commits=commits, only_new=False)
    counts = {name: sum(with_progress(items, f"Importing {name}s")) for name, items in imports.items()}
    if workspace.git_fault:
        say(f"Warning: {workspace.git_fault}.")
    if skipped := tell_of_skipped(workspace, store):
        say(f"Note: {skipped}.")
    if unread_ones := unread.tell(workspace, store):
        say(f"Warning: {unread_ones}.")
    return counts


def in_words(counts: dict[str, int]) -> str:
    return "Imported " + ", ".join(counted(count, name) for name, count in counts.items()) + "."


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
