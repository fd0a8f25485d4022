"""Write, share, rate and forget a memory. Each returns sentences for the user."""

from collections.abc import Sequence

from cogniz_hooks.capture import forgetting, notes, sharing
from cogniz_hooks.model.memory import AGENT_NOTES, COMMIT, HANDOFF, SOLUTION, TEAM, TURN, Memory
from cogniz_hooks.operations.project import after_a_change, sync_now
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.store.salvage import files_set_aside
from cogniz_hooks.system.errors import Fault

_ORIGINALS = {
    TURN: "the agent's own transcript",
    COMMIT: "the git history",
    "file": "the file that it was imported from",
    AGENT_NOTES: "the agent's own notes",
}


def remember(
    workspace: Workspace,
    store: Store,
    text: str,
    *,
    kind: str | None = None,
    files: Sequence[str] = (),
    audience: str | None = None,
    supersedes: Memory | None = None,
    agent: str = "",
) -> tuple[Memory, list[str]]:
    memory = notes.remember(
        workspace, store, text, kind=kind, files=files, audience=audience, supersedes=supersedes, agent=agent
    )
    store.jobs.add(UPKEEP, "", memory.created_at)
    was_redacted = memory.text.count("[redacted]") > text.count("[redacted]")
    said = ["A secret in the text was replaced by [redacted]."] if was_redacted else []
    return memory, said + after_a_change(workspace, store)


def share(workspace: Workspace, store: Store, memory: Memory) -> list[str]:
    sharing.share(workspace, store, memory)
    said = [f"{memory.short_id} is now for the team."]
    if not workspace.connection:
        said.append("It stays on this machine until `cogniz-hooks login` and `sync --all`.")
    return said + after_a_change(workspace, store)


def rate(
    workspace: Workspace, store: Store, memory: Memory, *, is_helpful: bool, reason: str = ""
) -> list[str]:
    objection = sharing.give_feedback(workspace, store, memory, is_helpful=is_helpful, reason=reason)
    said = [f"{memory.short_id} now ranks {'higher' if is_helpful else 'lower'}."]
    if objection:
        said.append(f"The team is shown your objection, {objection.short_id}, beside it.")
    elif not is_helpful and memory.audience == TEAM and not memory.owner:
        said.append("Others still see it as it is: supersede it, or forget it.")
    return said + after_a_change(workspace, store)


def forget(workspace: Workspace, store: Store, memory: Memory) -> list[str]:
    hidden = [each for each in memory.corrected_ids if store.memories.is_hidden(each)]
    urls = forgetting.forget(store, memory.id)
    is_erased = store.erase_remains()
    said = [f"Forgot {memory.id}."]
    said += [
        f"{each}, which it corrected, stands again." for each in hidden if not store.memories.is_hidden(each)
    ]
    if workspace.connection and workspace.connection.url in urls:
        try:
            sync_now(workspace, store, by_hand=False)
        except Fault as fault:
            said.append(f"{fault}.")
    waiting = {entry.url: entry.refusal for entry in store.outbox.entries_for(memory.id)}
    for url in urls:
        said += _fate_of_the_copy(url, waiting.get(url))
    if memory.is_a_teammates and not urls:
        said.append(
            f"The team still has it, as only {memory.owner} can delete it there. You can mark it wrong."
        )
    if not is_erased:
        said.append("A copy survives in the store's log, until the process that is reading it ends.")
    return said + _other_traces(store, memory) + after_a_change(workspace, store)


def _fate_of_the_copy(url: str, refusal: str | None) -> list[str]:
    """`refusal` is None once the back end has been told."""
    from cogniz_hooks.config.backends import backend_in
    from cogniz_hooks.sync.backends.base import backend_class

    service = backend_class(backend_in(url))
    if refusal is not None:
        done = "deleted" if service.can_delete else "hidden"
        fate = f"A copy survives at {url}: {refusal or f'it is {done} at the next sync with it'}."
    elif service.can_delete:
        fate = f"Deleted at {url}. Other machines drop it when they next sync."
    else:
        fate = f"A copy survives at {url}."
    return [fate, service.keeps_after_forgetting] if service.keeps_after_forgetting else [fate]


def _other_traces(store: Store, memory: Memory) -> list[str]:
    said = []
    derived = [
        each for kind in (SOLUTION, HANDOFF) for each in store.memories.of_session(memory.session, kind)
    ]
    if memory.kind == TURN and derived:
        ids = ", ".join(f"{each.short_id} ({each.kind})" for each in derived)
        said.append(f"Parts of it may survive in what the same session left: {ids}.")
    said += [
        f"A copy may survive in {path}, which was set aside as damaged."
        for path in files_set_aside(store.path)
    ]
    if original := _ORIGINALS.get(memory.kind) or _ORIGINALS.get(memory.source):
        said.append(f"The original survives in {original}. It will not be imported again.")
    return said
