"""What of a memory may leave this machine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import AGENT_NOTES, COMMIT, LOCAL, TEAM, TURN, Memory

if TYPE_CHECKING:
    from cogniz_hooks.config.settings import Connection
    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.store.database import Store


def outgoing_text(memory: Memory, connection: Connection) -> str:
    """Empty if nothing of it may go."""
    if memory.audience == LOCAL or memory.kind == COMMIT or not memory.sealed or memory.is_a_teammates:
        return ""
    if memory.audience == TEAM:
        return memory.text
    is_captured_talk = memory.kind != TURN and memory.source in ("session", AGENT_NOTES)
    if is_captured_talk and not connection.uploads_turns:
        return ""
    if memory.kind == TURN and not connection.uploads_turns:
        return changes_in(memory.text)
    return memory.text


def changes_in(text: str) -> str:
    return turn.render(turn.labelled(turn.parse(text), turn.CHANGED))


def queue_upload(workspace: Workspace, store: Store, memory: Memory, *, happened_at: float) -> None:
    connection = workspace.connection
    if not connection or not outgoing_text(memory, connection):
        return
    if happened_at >= store.remotes.connect(connection.url, happened_at).connected_at:
        store.outbox.add(connection.url, memory.id)


def queue_everything(store: Store, connection: Connection) -> None:
    """Also what is older than the connection."""
    from cogniz_hooks.store.copies import Copies

    url, copies = connection.url, Copies(store.db)
    with store.writing():
        store.outbox.drop_slips(url)
        for memory in store.memories.every():
            is_there = any(copy.serves(memory.audience) for copy in copies.of(memory.id, url))
            if not is_there and not store.outbox.holds(url, memory.id) and outgoing_text(memory, connection):
                store.outbox.add(url, memory.id)
