"""Write, share, rate and forget a memory. Each returns sentences for the user."""

import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path

from cogniz_hooks.capture import erasing, forgetting, notes
from cogniz_hooks.config.backends import backend_in, shown_address
from cogniz_hooks.config.settings import GIT
from cogniz_hooks.model.memory import COMMIT, HANDOFF, LOCAL, ME, PROBLEM, TEAM, TURN, Memory, Origin, Route
from cogniz_hooks.operations.opening import after_a_change, opened_personal, sync_now
from cogniz_hooks.project.workspace import Workspace, has_personal_store
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.store.salvage import files_set_aside
from cogniz_hooks.sync.backends.base import backend_class
from cogniz_hooks.system.errors import Fault

_WAIT_FOR_ANOTHER_STORE = 5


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
    origin: Origin = Origin.USER,
) -> tuple[Memory, list[str]]:
    memory = notes.remember(
        workspace,
        store,
        text,
        kind=kind,
        files=files,
        audience=audience,
        supersedes=supersedes,
        agent=agent,
        origin=origin,
    )
    store.jobs.add(UPKEEP, "", memory.created_at)
    said = []
    if memory.text.count("[redacted]") > text.count("[redacted]"):
        said.append("A secret in the text was replaced by [redacted].")
    if memory.text.count("[private]") > text.count("[private]"):
        said.append("What was marked <private> was left out.")
    if supersedes and supersedes.audience == TEAM and memory.audience == ME:
        said.append(f"The team sees the old text until the user runs `cogniz-hooks share {memory.short_id}`.")
    return memory, said + after_a_change(workspace, store)


def check_can_share(store: Store, memory: Memory) -> None:
    if store.memories.is_hidden(memory.id):
        standing = store.memories.standing_version(memory, memory.owner)
        raise Fault(f"{memory.short_id} has been corrected; share {standing.short_id} instead")
    if memory.rule and not memory.rule.is_in_force:
        raise Fault(
            f"{memory.short_id} is not in force; `cogniz-hooks rules accept {memory.short_id}` comes first"
        )
    if memory.origin is Origin.GIT:
        raise Fault("commits and switches of branch are never uploaded, since every clone has its own")
    if memory.is_a_teammates:
        raise Fault(f"only {memory.owner} can share {memory.short_id}")
    if not memory.sealed:
        raise Fault(f"{memory.short_id} is a turn still under way; `cogniz-hooks sync` ends it")


def share(workspace: Workspace, store: Store, memory: Memory) -> list[str]:
    """All of its text goes, whatever `cogniz.upload` says. Show it to the user first."""
    check_can_share(store, memory)
    if workspace.is_personal:
        notes.personal_audience(TEAM)
    personal = workspace.settings.personal_connection
    url = workspace.connection.url if workspace.connection else ""
    url = url or store.remotes.last_reached_url(other_than=personal.url if personal else "")
    with store.writing():
        if store.memories.is_forgotten(memory.id):
            raise Fault(f"{memory.short_id} has been forgotten meanwhile")
        memory.audience = TEAM
        store.memories.update(memory, memory.created_at)
        if url:
            store.outbox.add(url, memory.id)
        if personal:
            store.outbox.add(personal.url, memory.id)
    said = [f"{memory.short_id} is now for the team."]
    if not url:
        said.append("No team gets it until `cogniz-hooks login` and `sync --all`.")
    elif not workspace.connection:
        said.append(f"It is sent when you are logged in to {url} again.")
    return said + after_a_change(workspace, store)


def keep_everywhere(workspace: Workspace, memory: Memory) -> list[str]:
    """Copy a note or a fix to the personal store. It keeps its id, so that forgetting it reaches both."""
    if memory.rule:
        raise Fault(f"for a rule, run `cogniz-hooks rules accept {memory.short_id} --everywhere`")
    if memory.kind in (TURN, COMMIT, HANDOFF) or memory.is_a_teammates:
        raise Fault("only a note or a fix of your own can be kept for all your projects")
    with opened_personal(workspace) as (personal, store):
        audience = LOCAL if memory.audience == LOCAL else ME
        copy = Memory(
            id=memory.id,
            kind=memory.kind,
            parts=memory.parts,
            created_at=time.time(),
            origin=Origin.USER,
            author=personal.author(),
            audience=audience,
        )
        notes.add_and_queue(personal, store, copy)
        store.jobs.add(UPKEEP, "", copy.created_at)
        return [f"{memory.short_id} is now kept for all your projects.", *after_a_change(personal, store)]


def rate(
    workspace: Workspace,
    store: Store,
    memory: Memory,
    *,
    is_helpful: bool,
    reason: str = "",
    origin: Origin = Origin.USER,
) -> list[str]:
    """Moves its rank here. Where a teammate's memory is wrong, it also writes an objection."""
    said = [f"{memory.short_id} now ranks {'higher' if is_helpful else 'lower'}."]
    with store.writing():
        store.injections.add_verdict(memory.row, is_helpful=is_helpful)
        has_objected = any(not each.owner for each in store.memories.corrections_of(memory.id))
        if not is_helpful and memory.audience == TEAM:
            if not memory.owner:
                said.append("Others still see it as it is: supersede it, or forget it.")
            elif memory.is_a_teammates and not has_objected:
                said.append(_object_to(workspace, store, memory, reason, origin))
    return said + after_a_change(workspace, store)


def _object_to(workspace: Workspace, store: Store, memory: Memory, reason: str, origin: Origin) -> str:
    text = f"Memory {memory.short_id} is wrong" + (f": {reason}" if reason.strip() else ".")
    objection = notes.remember(workspace, store, text, kind=PROBLEM, supersedes=memory, origin=origin)
    if objection.audience == TEAM:
        return f"The team is shown your objection, {objection.short_id}, beside it."
    return f"The team sees the objection once the user runs `cogniz-hooks share {objection.short_id}`."


def is_blocking(store: Store, memory_id: str) -> bool:
    """Whether it is a rule that blocks, which no agent may forget."""
    memory = store.memories.get(memory_id)
    return bool(memory and memory.rule and memory.rule.blocks and memory.rule.is_in_force)


def forget(workspace: Workspace | None, store: Store, memory_id: str) -> list[str]:
    """Without a workspace there is no key to delete a copy with, so the deletion stays queued."""
    memory = store.memories.get(memory_id)
    corrected_ids = memory.corrected_ids if memory else []
    hidden_ids = [each for each in corrected_ids if store.memories.is_hidden(each)]
    with erasing.about_to_delete(store), store.writing():
        forgotten = forgetting.forget(store, memory_id)
        if memory:
            forgetting.keep_its_lines_out(store, memory)
    is_erased = erasing.erase(store)
    said = [f"Forgot {memory_id}."]
    for derived in forgotten.derived:
        said.append(f"Forgot {derived.id} too, a {derived.kind} that was made from it.")
    for old_id in hidden_ids:
        if store.memories.get(old_id) and not store.memories.is_hidden(old_id):
            said.append(f"{old_id}, which it corrected, stands again.")
    if workspace:
        said += _deliver_now(workspace, store, forgotten.urls)
    refusals = {entry.url: entry.refusal for entry in store.outbox.entries_for(memory_id)}
    for url in sorted(forgotten.urls):
        said += _fate_of_the_copy(workspace, url, refusals.get(url))
    if not is_erased:
        said.append("Nothing can recall it now. Its last traces are being erased from the store's files.")
    for path in files_set_aside(store.path):
        said.append(f"A copy may survive in {path}, which was set aside as damaged.")
    if memory:
        if memory.is_a_teammates and not forgotten.urls:
            said.append(f"The team still has it. Ask {memory.owner} to forget it too, as nobody else can.")
        elif memory.is_a_teammates:
            said.append("The machine that wrote it keeps its own copy until it is forgotten there too.")
        if not (workspace and workspace.is_personal):
            said += _forget_in_the_personal_store([memory, *forgotten.derived])
        said += _forget_in_other_stores(store, memory)
        if original := _original_of(memory):
            said.append(f"The original survives in {original}. It will not be imported again.")
    if workspace:
        said += after_a_change(workspace, store)
    return list(dict.fromkeys(said))


def _deliver_now(workspace: Workspace, store: Store, urls: set[str]) -> list[str]:
    # A git remote that the project has left is served along with its successor.
    has_former_git = any(backend_in(url) == GIT and not _is_connected(workspace, url) for url in urls)
    try:
        for connection in workspace.connections:
            if connection.url in urls or has_former_git:
                sync_now(workspace, store, connection, by_hand=False)
    except Fault as fault:
        return [f"{fault}."]
    return []


def what_forgetting_leaves(workspace: Workspace | None, store: Store, memory: Memory) -> list[str]:
    """For a user who is about to forget it: what will become of its copies."""
    urls = sorted({copy.url for copy in store.copies.of(memory.id)})
    said = []
    for url in urls:
        backend = backend_class(backend_in(url))
        remote = store.remotes.get(url)
        if _is_connected(workspace, url) and not (remote and remote.fault):
            said.append(f"Its copy at {shown_address(url)} is {_removed_by(url)} too.")
        else:
            said.append(f"Its copy at {shown_address(url)} stays for now: {_when_removed(workspace, url)}.")
        if backend.keeps_after_forgetting:
            said.append(backend.keeps_after_forgetting)
    if memory.is_a_teammates and not urls:
        said.append(
            f"The team keeps it, as only {memory.owner} can delete it there. "
            "If it is wrong, correct it instead, which the team is shown beside it."
        )
    return said


def _is_connected(workspace: Workspace | None, url: str) -> bool:
    return workspace is not None and any(each.url == url for each in workspace.connections)


def _removed_by(url: str) -> str:
    return "deleted" if backend_class(backend_in(url)).can_delete else "hidden"


def _when_removed(workspace: Workspace | None, url: str) -> str:
    if _is_connected(workspace, url):
        return f"it is {_removed_by(url)} at the next sync with it"
    if workspace and workspace.connection and backend_in(url) == GIT:
        return "it is deleted if a later sync can still push there"
    if workspace:
        return f"you are logged out of it, and it is {_removed_by(url)} only after `cogniz-hooks login`"
    return f"it is {_removed_by(url)} only once this project can sync again"


def _fate_of_the_copy(workspace: Workspace | None, url: str, refusal: str | None) -> list[str]:
    """`refusal` is None once the back end has been told."""
    backend, address = backend_class(backend_in(url)), shown_address(url)
    if refusal is not None:
        said = [f"A copy survives at {address}: {refusal or _when_removed(workspace, url)}."]
    elif backend.can_delete:
        said = [f"Deleted at {address}. Other machines drop it when they next sync."]
    else:
        said = [f"A copy survives at {address}."]
    if backend.keeps_after_forgetting:
        said.append(backend.keeps_after_forgetting)
    return said


def _forget_in_the_personal_store(memories: list[Memory]) -> list[str]:
    """It may hold a copy of one, a rule that was moved there, or a rule that quotes one."""
    if not has_personal_store():
        return []
    said = []
    try:
        with opened_personal() as (personal, store):
            for memory in memories:
                forgetting.erase_sources(store, memory)
                moved = store.memories.derived_from(memory.id) if memory.rule else []
                for copy in filter(None, [store.memories.get(memory.id), *moved]):
                    _, *about_copies = forget(personal, store, copy.id)
                    said += [f"Forgot {copy.short_id} in your personal store too.", *about_copies]
            if store.has_deleted_text():
                erasing.erase(store)
    except (sqlite3.Error, OSError, Fault):
        said.append("Your personal store could not be checked for a copy.")
    return said


def _forget_in_other_stores(store: Store, memory: Memory) -> list[str]:
    """A turn that worked in several repositories is in the store of each. Other copies are only named."""
    said = []
    for path in map(Path, erasing.other_stores(store)):
        try:
            with Store(str(path), _WAIT_FOR_ANOTHER_STORE) as other:
                if not other.memories.get(memory.id):
                    continue
                if memory.kind == TURN:
                    with erasing.about_to_delete(other):
                        forgetting.forget(other, memory.id)
                    erasing.erase(other)
                    said.append(f"Forgot the same turn in {path.parent.name}.")
                else:
                    said.append(f"A copy survives in the project {path.parent.name}; forget it there too.")
        except (sqlite3.Error, OSError, Fault):
            said.append(f"{path} could not be checked for a copy.")
    return said


def _original_of(memory: Memory) -> str:
    if memory.kind == TURN:
        return "the agent's own transcript"
    if memory.kind == COMMIT:
        return "the git history"
    if memory.route is Route.FILE:
        return "the file that it was imported from"
    if memory.origin is Origin.CAPTURE and not memory.session:
        return "the agent's own notes"
    return ""
