"""Put what a back end sent into the store."""

import time

from cogniz_hooks.capture.forgetting import erase_quotations, forget
from cogniz_hooks.capture.notes import make_safe
from cogniz_hooks.capture.upload_policy import is_only_changes
from cogniz_hooks.model.memory import TEAM, Memory, Origin, Route
from cogniz_hooks.store.outbox import DELETE
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Incoming, Proof
from cogniz_hooks.sync.link import Link


def take_in(link: Link, records: list[Incoming], *, was_listed: bool = False) -> list[str]:
    """Returns their ids here, in order."""
    arrivals = [wire.received(record) for record in records]
    with link.store.writing():
        for record, arrival in zip(records, arrivals, strict=True):
            is_foreign = bool(arrival.repository) and link.remote.origin not in ("", arrival.repository)
            if is_foreign and not link.remote.has_foreign_records:
                link.store.remotes.update(link.remote, has_foreign_records=True)
            if record.proof and not record.proof.is_mine:
                if not is_foreign:
                    _take_teammates(link, arrival, record.proof)
                continue
            memory_id = "" if is_foreign else arrival.memory_id
            link.note_copy(
                record.remote_id, memory_id, arrival.audience, arrival.memory, was_listed=was_listed
            )
            if not is_foreign:
                _take_own(link, arrival, record.proof)
        if was_listed:
            link.save_memo()
    return [arrival.memory_id for arrival in arrivals]


def take_tombstone(link: Link, memory_id: str) -> None:
    if not link.store.memories.is_forgotten(memory_id):
        forget(link.store, memory_id, tombstone_at=link.remote.url)


def _take_own(link: Link, arrival: wire.Received, proof: Proof | None) -> None:
    """Where users cannot be told apart, all that the key reaches counts as the key holder's own."""
    store, memory_id = link.store, arrival.memory_id
    if arrival.memory is None:
        take_tombstone(link, memory_id)
    elif not store.memories.is_forgotten_everywhere(memory_id):
        _keep(link, arrival.memory, proof)
    elif not store.outbox.holds(link.remote.url, memory_id):
        store.outbox.add(link.remote.url, memory_id, DELETE, audience=arrival.audience)


def _take_teammates(link: Link, arrival: wire.Received, proof: Proof) -> None:
    """Whatever id it claims, it changes nothing that is not its author's."""
    held = link.store.memories.get(arrival.memory_id)
    if held and not (held.is_a_teammates and held.owner == _name(link, proof)):
        return
    if arrival.memory:
        _keep(link, arrival.memory, proof)
        return
    link.store.state.note_withdrawn(arrival.memory_id)
    if held:
        link.store.memories.bury(held.id, time.time(), only_here=True)
        erase_quotations(link.store, held)


def _keep(link: Link, memory: Memory, proof: Proof | None) -> None:
    held = link.store.memories.get(memory.id)
    is_edited = bool(proof and proof.is_edited)
    if held and held.origin is Origin.TOOL and not proof:  # Other tools edit their memories in place.
        make_safe(link.workspace, memory)
        is_edited = memory.text != held.text
    is_shared_since = held is not None and memory.audience == TEAM and held.audience != TEAM
    if link.store.memories.is_known(memory.id) and not (held and (is_edited or is_shared_since)):
        return
    make_safe(link.workspace, memory)
    if proof:
        memory.owner = "" if proof.is_mine else _name(link, proof)
    if memory.owner and memory.session:  # So that it cannot join a conversation of someone else's.
        memory.session = f"{memory.owner}/{memory.session}"
    if not memory.text:
        return
    if not held:
        link.store.memories.add(memory)
        link.received += 1
        return
    if is_edited or held.route is Route.REMOTE:
        held.parts = memory.parts
    # Another machine may have shared only the changes of a turn, whose words are then still private.
    if is_shared_since and (held.text == memory.text or not is_only_changes(memory)):
        held.audience = TEAM
    link.store.memories.update(held, held.created_at)


def _name(link: Link, proof: Proof) -> str:
    return link.workspace.redact_line(proof.author)[:200] or "unknown"
