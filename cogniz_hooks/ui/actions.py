"""Correct, share and forget."""

from cogniz_hooks.capture import forgetting
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations import changing
from cogniz_hooks.store.database import Store
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json
from cogniz_hooks.ui.stores import Opened


def correct(project: Opened, given: inputs.Correction) -> Json:
    old = project.memory(given.id)
    new, said = changing.remember(project.needed_workspace(), project.store, given.text, supersedes=old)
    effect = "replaces" if project.store.memories.is_hidden(old.id) else "is shown beside"
    return {"id": new.id, "said": [f"Your correction, {new.short_id}, {effect} {old.short_id}.", *said]}


def share(project: Opened, given: inputs.OneMemory) -> Json:
    return {"said": changing.share(project.needed_workspace(), project.store, project.memory(given.id))}


def forget(project: Opened, given: inputs.OneMemory) -> Json:
    memory = project.memory(given.id)
    if project.workspace:
        return {"said": changing.forget(project.workspace, project.store, memory)}
    return {"said": _forget_only_here(project.store, memory)}


def _forget_only_here(store: Store, memory: Memory) -> list[str]:
    """Without the project's configuration there is no key to delete a copy with, so that stays queued."""
    urls = forgetting.forget(store, memory.id)
    said = [f"Forgot {memory.id}."]
    said += [f"A copy survives at {url} until this project syncs again." for url in urls]
    if not store.erase_remains():
        said.append("A copy survives in the store's log, until the process that is reading it ends.")
    return [*said, "Whatever it was made from, such as a transcript or a commit, is untouched."]
