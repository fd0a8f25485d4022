"""Take in what the hooks did not see, and embed what is new."""

import os
from collections import deque

from cogniz_hooks.agents.past import past_imports
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.recall.semantic import Meanings
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP


def import_what_is_new(workspace: Workspace, store: Store) -> None:
    settings = workspace.settings
    if settings.history.enabled and settings.auto_save.enabled and not settings.disabled:
        for items in past_imports(workspace, store, only_new=True).values():
            deque(items, maxlen=0)


def embed_what_is_new(store: Store) -> None:
    """Stops early when there is newer work, or when the store has been deleted."""
    meanings = Meanings(store)
    for _ in meanings.embed(meanings.backlog()):
        if store.jobs.waiting(UPKEEP) or not os.path.exists(store.path):
            return
