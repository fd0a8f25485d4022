"""Put what a back end sent into the store."""

import time

from cogniz_hooks.capture.forgetting import erase_quotations, forget
from cogniz_hooks.capture.notes import make_safe
from cogniz_hooks.capture.upload_policy import is_only_changes
from cogniz_hooks.config.settings import GIT
from cogniz_hooks.model.memory import TEAM, Memory, Origin, Route
from cogniz_hooks.project.handover import leave_notice
from cogniz_hooks.store.outbox import DELETE
from cogniz_hooks.sync import meeting
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Incoming, Proof
from cogniz_hooks.sync.run import SyncRun
from cogniz_hooks.system.text import digest


def take_in(run: SyncRun, records: list[Incoming], *, was_listed: bool = False) -> list[str]:
    """Returns their ids here, in order."""
    arrivals = [wire.received(record) for record in records]
    with run.store.writing():
        for record, arrival in zip(records, arrivals, strict=True):
            known = run.store.copies.memory_id_of(run.remote.url, record.remote_id)
            if record.may_be_cut and known not in ("", arrival.memory_id):
                arrival.memory_id = known  # It has lost our id, and would pass for another tool's.
                continue
            is_foreign = meeting.is_a_signpost(run, arrival) or meeting.is_foreign(run, arrival)
            if run.backend.has_claimed_authors:
                if not is_foreign:
                    _take_claimed(run, record.remote_id, arrival)
                continue
            if record.proof and not record.proof.is_mine:
                if not is_foreign and not run.connection.is_personal:
                    _take_teammates(run, arrival, record.proof)
                continue
            memory_id = "" if is_foreign else arrival.memory_id
            run.note_copy(
                record.remote_id, memory_id, arrival.audience, arrival.memory, was_listed=was_listed
            )
            if not is_foreign:
                _take_own(run, arrival, record.proof)
        if was_listed:
            run.save_memo()
    return [arrival.memory_id for arrival in arrivals]


def unverified(author: str) -> str:
    """The owner of what a team's git remote has under this user's own name."""
    return f"{author} (unverified)"


def take_tombstone(run: SyncRun, memory_id: str) -> None:
    if run.store.memories.is_forgotten(memory_id):
        return
    if not run.backend.has_claimed_authors:
        forget(run.store, memory_id, tombstone_at=run.remote.url)
    elif (held := run.store.memories.get(memory_id)) and held.audience == TEAM:
        # Anyone who can push could have left it, so it erases nothing of this user's.
        notice = (
            f"{held.short_id} was taken out of the team's memory from another machine. As git cannot prove "
            f"that this was you, it stays here until `cogniz-hooks forget {held.short_id}`"
        )
        leave_notice(run.workspace.project.store_id, digest(memory_id), notice)


def _take_own(run: SyncRun, arrival: wire.Received, proof: Proof | None) -> None:
    """Where users cannot be told apart, all that the key reaches counts as the key holder's own."""
    store, memory_id = run.store, arrival.memory_id
    if arrival.memory is None:
        take_tombstone(run, memory_id)
    elif not store.memories.is_forgotten_everywhere(memory_id):
        owner = "" if proof or run.connection.backend == GIT else None
        held = store.memories.get(memory_id)
        is_own = owner == "" or arrival.memory.author == run.workspace.author()
        if run.connection.is_personal and is_own and held and held.is_a_teammates:
            store.memories.remove(held)  # It came through the team first, and now proves to be the user's.
        _keep(run, arrival.memory, owner, proof)
    else:
        _delete_again(run, arrival)


def _delete_again(run: SyncRun, arrival: wire.Received) -> None:
    if not run.store.outbox.holds(run.remote.url, arrival.memory_id):
        run.store.outbox.add(run.remote.url, arrival.memory_id, DELETE, audience=arrival.audience)


def _take_claimed(run: SyncRun, remote_id: str, arrival: wire.Received) -> None:
    """Whatever name it gives, it does not become this user's, and changes nothing that is."""
    memories, memory = run.store.memories, arrival.memory
    held = memories.get(arrival.memory_id)
    is_own = held is not None and not held.is_a_teammates
    author = _name(run, memory.author if memory else "")
    is_namesake = memory is not None and author.casefold() == run.workspace.author().casefold()
    had_copy = bool(run.copies_of(arrival.memory_id))
    # Noting a copy lets `forget` reach it, also on the user's other machine, where it is only a namesake's.
    if is_namesake or had_copy or (is_own and memory):
        run.note_copy(remote_id, arrival.memory_id, TEAM, memory)
    if memory and memories.is_forgotten_everywhere(memory.id):
        _delete_again(run, arrival)
    elif memory and not held:
        _keep(run, memory, unverified(author) if is_namesake else author)
    elif not memory and not is_own:
        _withdraw(run, arrival.memory_id, held)
    elif not memory and had_copy:
        take_tombstone(run, arrival.memory_id)


def _take_teammates(run: SyncRun, arrival: wire.Received, proof: Proof) -> None:
    """Whatever id it claims, it changes nothing that is not its author's."""
    held = run.store.memories.get(arrival.memory_id)
    if held and not (held.is_a_teammates and held.owner == _name(run, proof.author)):
        return
    if arrival.memory:
        _keep(run, arrival.memory, _name(run, proof.author), proof)
    else:
        _withdraw(run, arrival.memory_id, held)


def _withdraw(run: SyncRun, memory_id: str, held: Memory | None) -> None:
    run.store.state.note_withdrawn(memory_id)
    if held:
        run.store.memories.replace_with_tombstone(held.id, time.time(), only_here=True)
        erase_quotations(run.store, held)


def _keep(run: SyncRun, memory: Memory, owner: str | None, proof: Proof | None = None) -> None:
    """With no `owner`, the author's name decides whose it is."""
    held = run.store.memories.get(memory.id)
    is_edited = bool(proof and proof.is_edited)
    # Other tools edit their memories in place.
    if held and held.route is Route.REMOTE and memory.origin is Origin.TOOL and not proof:
        make_safe(run.workspace, memory)
        is_edited = memory.text != held.text
    is_shared_since = held is not None and memory.audience == TEAM and held.audience != TEAM
    if run.store.memories.is_known(memory.id) and not (held and (is_edited or is_shared_since)):
        return
    make_safe(run.workspace, memory, owner, is_personal=run.connection.is_personal)
    if memory.owner and memory.session:  # So that it cannot join a conversation of someone else's.
        memory.session = f"{memory.owner}/{memory.session}"
    if not memory.text:
        return
    if not held:
        run.store.memories.add(memory)
        run.received += 1
        return
    if is_edited or held.route is Route.REMOTE:
        if held.rule and held.text != memory.text:  # The user accepted other words.
            held.rule = held.rule.without_consent()
        held.parts = memory.parts
    # Another machine may have shared only the changes of a turn, whose words are then still private.
    if is_shared_since and (held.text == memory.text or not is_only_changes(memory)):
        held.audience = TEAM
    run.store.memories.update(held, held.created_at)


def _name(run: SyncRun, author: str) -> str:
    return run.workspace.redact_line(author)[:200] or "unknown"
