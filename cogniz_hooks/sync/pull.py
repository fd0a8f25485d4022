"""Put what a back end sent into the store."""

import time

from cogniz_hooks.capture.forgetting import erase_quotations, forget
from cogniz_hooks.capture.notes import make_safe
from cogniz_hooks.capture.upload_policy import is_only_changes
from cogniz_hooks.model.memory import TEAM, Memory, Origin, Route
from cogniz_hooks.store.outbox import DELETE
from cogniz_hooks.sync import meeting
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Incoming, Proof
from cogniz_hooks.sync.run import SyncRun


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
            if record.proof and not record.proof.is_mine:
                if not is_foreign and not run.workspace.is_personal:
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


def take_tombstone(run: SyncRun, memory_id: str) -> None:
    if not run.store.memories.is_forgotten(memory_id):
        forget(run.store, memory_id, tombstone_at=run.remote.url)


def _take_own(run: SyncRun, arrival: wire.Received, proof: Proof | None) -> None:
    """Where users cannot be told apart, all that the key reaches counts as the key holder's own."""
    store, memory_id = run.store, arrival.memory_id
    if arrival.memory is None:
        take_tombstone(run, memory_id)
    elif not store.memories.is_forgotten_everywhere(memory_id):
        _keep(run, arrival.memory, proof)
    elif not store.outbox.holds(run.remote.url, memory_id):
        store.outbox.add(run.remote.url, memory_id, DELETE, audience=arrival.audience)


def _take_teammates(run: SyncRun, arrival: wire.Received, proof: Proof) -> None:
    """Whatever id it claims, it changes nothing that is not its author's."""
    held = run.store.memories.get(arrival.memory_id)
    if held and not (held.is_a_teammates and held.owner == _name(run, proof)):
        return
    if arrival.memory:
        _keep(run, arrival.memory, proof)
        return
    run.store.state.note_withdrawn(arrival.memory_id)
    if held:
        run.store.memories.replace_with_tombstone(held.id, time.time(), only_here=True)
        erase_quotations(run.store, held)


def _keep(run: SyncRun, memory: Memory, proof: Proof | None) -> None:
    held = run.store.memories.get(memory.id)
    is_edited = bool(proof and proof.is_edited)
    # Other tools edit their memories in place.
    if held and held.route is Route.REMOTE and memory.origin is Origin.TOOL and not proof:
        make_safe(run.workspace, memory)
        is_edited = memory.text != held.text
    is_shared_since = held is not None and memory.audience == TEAM and held.audience != TEAM
    if run.store.memories.is_known(memory.id) and not (held and (is_edited or is_shared_since)):
        return
    proven_owner = None
    if proof:
        proven_owner = "" if proof.is_mine else _name(run, proof)
    make_safe(run.workspace, memory, proven_owner)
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


def _name(run: SyncRun, proof: Proof) -> str:
    return run.workspace.redact_line(proof.author)[:200] or "unknown"
