"""Correct, share and forget."""

from cogniz_hooks.operations import changing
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
    return {"said": changing.forget(project.workspace, project.store, project.memory(given.id).id)}
