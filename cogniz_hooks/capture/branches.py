"""Notice that a checkout has moved, whoever moved it."""

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import LOCAL, PROGRESS, Memory, Origin, new_id
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import ROUTINE, UPKEEP


def note_checkout(workspace: Workspace, store: Store, at: float) -> None:
    """Record a switch of branch, and have the worker read new commits. Call it inside a transaction."""
    checkout = workspace.checkout
    if not checkout or checkout.is_detached():
        return
    seen = store.state.checkout(checkout.root)
    now = {**seen, "branch": workspace.branch(), "head": checkout.head()}
    if now == seen:
        return
    keeps_history = workspace.settings.history.enabled
    if keeps_history and seen and seen["branch"] != now["branch"]:
        switch = Memory(
            id=new_id(),
            kind=PROGRESS,
            parts=turn.plain(f"Switched from branch {seen['branch']} to {now['branch']}"),
            created_at=at,
            branch=now["branch"],
            audience=LOCAL,
            supersedes=seen.get("switch", ""),
            origin=Origin.GIT,
        )
        store.memories.add(switch)
        now["switch"] = switch.id
    store.state.note_checkout(checkout.root, now)
    if keeps_history and now["head"]:
        store.jobs.add(UPKEEP, ROUTINE, at)
