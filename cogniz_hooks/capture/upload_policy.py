"""What of a memory may leave this machine. Only its origin and its audience decide."""

from dataclasses import replace

from cogniz_hooks.config.settings import Connection
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import LOCAL, TEAM, TURN, Memory, Origin
from cogniz_hooks.model.rule import Rule, RuleState
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store


def uploadable(memory: Memory, *, uploads_turns: bool) -> Memory | None:
    """The memory as it may be sent, or None if nothing of it may go."""
    if memory.audience == LOCAL or memory.origin is Origin.GIT:
        return None
    if not memory.sealed or memory.is_a_teammates:
        return None
    if memory.rule:
        return _rule_to_upload(memory, memory.rule)
    if memory.origin is not Origin.CAPTURE or memory.audience == TEAM or uploads_turns:
        return memory
    changes = only_the_changes(memory)
    return changes if memory.kind == TURN and changes.parts else None


def _rule_to_upload(memory: Memory, rule: Rule) -> Memory | None:
    """The words that it rests on are talk from a session, and stay here."""
    if rule.state in (RuleState.PROPOSED, RuleState.REJECTED):
        return None
    return replace(memory, rule=rule._replace(sources=()))


def only_the_changes(memory: Memory) -> Memory:
    """Fields that we do not know may hold talk, so they stay behind too."""
    return replace(memory, parts=turn.of_kind(memory.parts, turn.CHANGED), extra={})


def is_only_changes(memory: Memory) -> bool:
    return all(part.kind == turn.CHANGED for part in memory.parts)


def takes(connection: Connection, memory: Memory) -> bool:
    if connection.is_for_the_team_only and memory.audience != TEAM:
        return False
    return uploadable(memory, uploads_turns=connection.uploads_turns) is not None


def queue_upload(workspace: Workspace, store: Store, memory: Memory, *, happened_at: float) -> None:
    """What happened before a back end was connected waits for `sync --all`."""
    for connection in workspace.connections:
        if not takes(connection, memory):
            continue
        if happened_at >= store.remotes.connect(connection.url, happened_at).connected_at:
            store.outbox.add(connection.url, memory.id)


def queue_everything(store: Store, *connections: Connection) -> None:
    """Also what is older than the connections."""
    with store.writing():
        store.outbox.drop_mistyped_addresses([connection.url for connection in connections])
        for connection in connections:
            for memory_id in never_sent(store, connection):
                store.outbox.add(connection.url, memory_id)


def never_sent(store: Store, connection: Connection) -> list[str]:
    """The ids of what it would take, and neither has nor awaits."""
    ids, url = [], connection.url
    for memory in store.memories.every():
        if not takes(connection, memory) or store.outbox.holds(url, memory.id):
            continue
        if not any(copy.serves(memory.audience) for copy in store.copies.of(memory.id, url)):
            ids.append(memory.id)
    return ids


def what_travels(connection: Connection) -> str:
    """For the user: what is sent to this back end."""
    if connection.is_for_the_team_only:
        return "only `team` memories: notes and rules that you write, and what you `share`"
    if connection.uploads_turns:
        return "notes and whole turns: your requests, changes, commands and their errors, and the answers"
    return "notes and the code changes of each turn, without its request, failing command or next step"
