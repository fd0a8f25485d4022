"""What a user says of a memory afterwards: that the team should have it, that it helped, that it is wrong."""

from cogniz_hooks.capture.notes import remember
from cogniz_hooks.model.memory import COMMIT, PROBLEM, TEAM, Memory
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault


def check_can_share(store: Store, memory: Memory) -> None:
    if store.memories.is_hidden(memory.id):
        correction = store.memories.corrections_of(memory.id)[-1]
        raise Fault(f"{memory.short_id} has been corrected; share {correction.short_id} instead")
    if memory.kind == COMMIT:
        raise Fault("commits are never uploaded, since every clone has them")
    if memory.is_a_teammates:
        raise Fault(f"only {memory.owner} can share {memory.short_id}")
    if not memory.sealed:
        raise Fault(f"{memory.short_id} is a turn still under way; `cogniz-hooks sync` ends it")


def share(workspace: Workspace, store: Store, memory: Memory) -> None:
    """All of its text goes, whatever `cogniz.upload` says. Show it to the user first."""
    check_can_share(store, memory)
    with store.writing():
        if store.memories.is_forgotten(memory.id):
            raise Fault(f"{memory.short_id} has been forgotten meanwhile")
        memory.audience = TEAM
        store.memories.revise(memory)
        if workspace.connection:
            store.outbox.add(workspace.connection.url, memory.id)


def give_feedback(
    workspace: Workspace, store: Store, memory: Memory, *, is_helpful: bool, reason: str = ""
) -> Memory | None:
    """Moves its rank here. Returns the objection that tells the team, if a teammate's memory is wrong."""
    with store.writing():
        store.injections.add_verdict(memory.row, is_helpful=is_helpful)
        has_objected = any(not each.owner for each in store.memories.corrections_of(memory.id))
        if is_helpful or has_objected or not memory.is_a_teammates or memory.audience != TEAM:
            return None
        text = f"Memory {memory.short_id} is wrong" + (f": {reason}" if reason.strip() else ".")
        return remember(workspace, store, text, kind=PROBLEM, supersedes=memory)
