"""Empty the outbox a record at a time: each record exactly once, and no bad one in the way of the rest."""

import time
from collections.abc import Callable

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.outbox import FORGET, STORE, OutboxEntry
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, OverQuota, Refused, UnclearFault, Unreachable
from cogniz_hooks.sync.pull import take_in
from cogniz_hooks.sync.run import SyncRun, describe

# A failure counts triple against a record when others went through beside it.
_MOST_STRIKES, _STRIKE_AMONG_SUCCESSES = 9, 3
_TROUBLES_THAT_MEAN_AN_OUTAGE = 3


def push(run: SyncRun, between: Callable[[], None]) -> None:
    """`between` runs before each record, for work that someone is waiting on."""
    outbox = run.store.outbox
    troubled: list[tuple[OutboxEntry, UnclearFault]] = []
    in_a_row, sent_before = 0, run.sent
    try:
        for entry in outbox.due(run.remote.url, time.time()):
            between()
            try:
                _deliver(run, entry)
                in_a_row = 0
            except Refused as refusal:
                outbox.update(entry, refusal=describe(run.workspace, refusal))
            except UnclearFault as trouble:
                troubled.append((entry, trouble))
                in_a_row += 1
                if in_a_row == _TROUBLES_THAT_MEAN_AN_OUTAGE:
                    raise
        if troubled and run.sent == sent_before:
            raise troubled[-1][1]
    finally:
        for entry, cause in troubled:
            _strike(run, entry, cause, among_successes=run.sent > sent_before)


def _strike(run: SyncRun, entry: OutboxEntry, trouble: UnclearFault, *, among_successes: bool) -> None:
    """Strikes send a record to the back of the queue. An outage alone never sets one aside."""
    if not among_successes:
        run.store.outbox.update(
            entry, failure_score=max(entry.failure_score, min(entry.failure_score + 1, _MOST_STRIKES - 4))
        )
        return
    failure_score = entry.failure_score + _STRIKE_AMONG_SUCCESSES
    refusal = describe(run.workspace, trouble) if failure_score >= _MOST_STRIKES else ""
    run.store.outbox.update(
        entry, failure_score=failure_score, refusal=refusal, retry_at=time.time() + failure_score
    )


def _deliver(run: SyncRun, entry: OutboxEntry) -> None:
    if entry.action == STORE:
        _store(run, entry)
    else:
        _erase(run, entry)


def _store(run: SyncRun, entry: OutboxEntry) -> None:
    store, url = run.store, run.remote.url
    if entry.may_have_arrived:
        take_in(run, run.backend.find(entry.memory_id))
    if memory := run.uploadable(entry.memory_id):
        if not any(copy.serves(memory.audience) for copy in run.store.copies.of(memory.id, url)):
            _send(run, entry, memory)
        # A memory that was shared leaves its earlier copy behind.
        _delete(
            run, [copy for copy in run.store.copies.of(memory.id, url) if not copy.serves(memory.audience)]
        )
    store.outbox.remove(entry)


def _erase(run: SyncRun, entry: OutboxEntry) -> None:
    # Without a listing, no other machine would ever see a tombstone.
    needs_tombstone = entry.action == FORGET and run.backend.can_list
    if entry.may_have_arrived:
        found = run.backend.find(entry.memory_id)
        take_in(run, found)
        if wire.Received(entry.memory_id, None) in map(wire.received, found):
            needs_tombstone = False
    # The tombstone goes first: other machines then drop the text even if deleting is refused.
    if needs_tombstone:
        _send(run, entry, None)
    _delete(run, run.store.copies.of(entry.memory_id, run.remote.url))
    run.store.outbox.remove(entry)


def _send(run: SyncRun, entry: OutboxEntry, memory: Memory | None) -> None:
    """Send the memory, or with None a tombstone."""
    outbox = run.store.outbox
    if memory:
        record = wire.outgoing(memory, run.remote.origin)
    else:
        record = wire.tombstone(entry.memory_id, entry.audience)
    # Noted beforehand, because this process may die before it hears the answer.
    if not outbox.update(entry, may_have_arrived=True):
        return  # It was withdrawn meanwhile.
    try:
        remote_id = run.backend.store(record)
    except (Unreachable, BadKey, OverQuota, Refused):
        outbox.update(entry, may_have_arrived=entry.may_have_arrived)
        raise
    run.sent += 1
    with run.store.writing():
        run.note_copy(remote_id, record.memory_id, record.audience, memory)
        run.save_memo()


def _delete(run: SyncRun, copies: list[Copy]) -> None:
    for copy in copies:
        run.backend.delete(copy.remote_id)
        run.store.copies.drop(copy)
