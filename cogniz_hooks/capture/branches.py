"""Notice that a checkout has moved, whoever moved it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model.memory import LOCAL, PROGRESS, Memory, new_id
from cogniz_hooks.store.jobs import UPKEEP

if TYPE_CHECKING:
    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.store.database import Store


def note_checkout(workspace: Workspace, store: Store, at: float) -> None:
    """Records a switch of branch, and has the worker read new commits. Call it inside a transaction."""
    checkout = workspace.checkout
    if not checkout or checkout.is_detached() or not workspace.settings.history.enabled:
        return
    seen = store.state.checkout(checkout.root)
    now = {**seen, "branch": workspace.branch(), "head": checkout.head()}
    if now == seen:
        return
    if seen and seen["branch"] != now["branch"]:
        switch = Memory(
            id=new_id(),
            kind=PROGRESS,
            text=f"Switched from branch {seen['branch']} to {now['branch']}",
            created_at=at,
            branch=now["branch"],
            audience=LOCAL,
            supersedes=seen.get("switch", ""),
            source="git",
        )
        store.memories.add(switch)
        now["switch"] = switch.id
    store.state.note_checkout(checkout.root, now)
    if now["head"]:
        store.jobs.add(UPKEEP, "", at)
