"""Empty the outbox: each record arrives exactly once, and no bad one stands in the way of the rest."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from cogniz_hooks.model.memory import ME, Memory
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.outbox import FORGET, STORE, OutboxEntry
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import (
    BadKey,
    Outgoing,
    OverQuota,
    Receipt,
    Refused,
    UnclearFault,
    Unreachable,
)
from cogniz_hooks.sync.pull import take_in, take_tombstone
from cogniz_hooks.sync.run import SyncRun, describe

_BATCH_BYTES = 900_000  # Reverse proxies often stop at a megabyte.
_FAULTS_THAT_MEAN_AN_OUTAGE = 3

# A record's failure score sends it to the back of the queue. A failure counts for more when other records
# went through beside it, and an outage alone never sets a record aside.
_SCORE_AMONG_SUCCESSES = 3
_HIGHEST_SCORE_IN_AN_OUTAGE = 5
_SCORE_THAT_SETS_ASIDE = 9


@dataclass
class _Upload:
    entry: OutboxEntry
    record: Outgoing
    memory: Memory | None  # None for a tombstone.


def push(run: SyncRun, between: Callable[[], None] = lambda: None) -> None:
    """`between` runs before each request, for work that someone is waiting on."""
    if run.backend.is_idempotent:
        while run.store.outbox.due(run.remote.url, time.time(), 1):
            between()
            _push_batch(run)
    else:
        _push_singly(run, between)


def queue_again(run: SyncRun) -> None:
    """Queue all that the back end had from this user, for it may have lost any of it."""
    store, url = run.store, run.remote.url
    with store.writing():
        for copy in store.copies.at(url):
            if not store.outbox.holds(url, copy.memory_id):
                action = FORGET if copy.is_tombstone else STORE
                store.outbox.add(url, copy.memory_id, action, audience=copy.audience, may_have_arrived=True)
            store.copies.drop(copy)
        run.save_memo()


def _upload_of(run: SyncRun, entry: OutboxEntry, memory: Memory | None) -> _Upload:
    if memory is None:
        record = wire.tombstone(entry.memory_id, entry.audience)
    else:
        has_footer = not run.backend.is_idempotent
        record = wire.outgoing(memory, run.remote.origin, run.repository.history, has_footer=has_footer)
    if run.connection.is_personal and run.backend.tells_users_apart:
        record.audience = ME  # That server's other users need not be this project's team.
    return _Upload(entry, record, memory)


def _note_sending(run: SyncRun, entry: OutboxEntry) -> bool:
    """Noted beforehand, as this process may die before the answer. False if the entry was withdrawn."""
    return run.store.outbox.update(entry, may_have_arrived=True)


def _note_not_sent(run: SyncRun, entry: OutboxEntry) -> None:
    run.store.outbox.update(entry, may_have_arrived=entry.may_have_arrived)


def _note_arrival(run: SyncRun, upload: _Upload, receipt: Receipt) -> None:
    run.sent += 1
    memory_id, audience = upload.entry.memory_id, (upload.memory or upload.record).audience
    if receipt.is_forgotten:
        run.note_copy(receipt.remote_id, memory_id, audience, None)
        if upload.memory:
            take_tombstone(run, memory_id)
    else:
        run.note_copy(receipt.remote_id, memory_id, audience, upload.memory)


def _set_aside(run: SyncRun, entry: OutboxEntry, reason: object) -> None:
    run.store.outbox.update(entry, refusal=describe(run.workspace, reason))


# Where sending twice does no harm, records go in batches and nothing is looked up.


def _push_batch(run: SyncRun) -> None:
    batch = _next_batch(run)
    sent_before = run.sent
    try:
        if batch:
            _send_batch(run, batch)
    except (Unreachable, BadKey, OverQuota):
        if run.sent == sent_before:  # Nothing of it can have arrived.
            with run.store.writing():
                for upload in batch:
                    _note_not_sent(run, upload.entry)
        raise


def _next_batch(run: SyncRun) -> list[_Upload]:
    batch: list[_Upload] = []
    size = 0
    with run.store.writing():
        for entry in run.store.outbox.due(run.remote.url, time.time(), run.backend.batch_size):
            if entry.action != STORE:
                upload = _upload_of(run, entry, None)
            elif memory := run.uploadable(entry.memory_id):
                upload = _upload_of(run, entry, memory)
            else:
                run.store.outbox.remove(entry)
                continue
            size += len(json.dumps([upload.record.text, upload.record.metadata]))
            if batch and size > _BATCH_BYTES:
                break
            _note_sending(run, entry)
            batch.append(upload)
    return batch


def _send_batch(run: SyncRun, batch: list[_Upload]) -> None:
    try:
        receipts = run.backend.store_batch([upload.record for upload in batch])
    except Refused as refusal:
        if len(batch) > 1:  # Halving finds the record at fault, or a size that gets through.
            _send_batch(run, batch[: len(batch) // 2])
            _send_batch(run, batch[len(batch) // 2 :])
            return
        receipts = [Receipt(refusal=str(refusal))]
    with run.store.writing():
        for upload, receipt in zip(batch, receipts, strict=True):
            if receipt.refusal:
                _set_aside(run, upload.entry, receipt.refusal)
            else:
                run.store.outbox.remove(upload.entry)
                _note_arrival(run, upload, receipt)
        run.save_memo()


# Elsewhere a record that may have arrived is looked for first, and old copies are deleted one by one.


def _push_singly(run: SyncRun, between: Callable[[], None]) -> None:
    failed: list[tuple[OutboxEntry, UnclearFault]] = []
    faults_in_a_row, sent_before = 0, run.sent
    try:
        for entry in run.store.outbox.due(run.remote.url, time.time()):
            between()
            try:
                _deliver(run, entry)
                faults_in_a_row = 0
            except Refused as refusal:
                _set_aside(run, entry, refusal)
            except UnclearFault as fault:
                failed.append((entry, fault))
                faults_in_a_row += 1
                if faults_in_a_row == _FAULTS_THAT_MEAN_AN_OUTAGE:
                    raise
        if failed and run.sent == sent_before:
            raise failed[-1][1]
    finally:
        for entry, cause in failed:
            _note_failure(run, entry, cause, among_successes=run.sent > sent_before)


def _note_failure(run: SyncRun, entry: OutboxEntry, cause: UnclearFault, *, among_successes: bool) -> None:
    if among_successes:
        score = entry.failure_score + _SCORE_AMONG_SUCCESSES
        run.store.outbox.update(entry, failure_score=score, retry_at=time.time() + score)
        if score >= _SCORE_THAT_SETS_ASIDE:
            _set_aside(run, entry, cause)
    elif entry.failure_score < _HIGHEST_SCORE_IN_AN_OUTAGE:
        run.store.outbox.update(entry, failure_score=entry.failure_score + 1)


def _deliver(run: SyncRun, entry: OutboxEntry) -> None:
    found = []
    if entry.may_have_arrived:
        found = run.backend.find(entry.memory_id)
        take_in(run, found)
    if entry.action != STORE:
        has_tombstone = wire.Received(entry.memory_id, None) in map(wire.received, found)
        # Without a listing, no other machine would ever see a tombstone. It goes before the deletion, so
        # that other machines drop the text even if deleting is refused.
        if entry.action == FORGET and run.backend.can_list and not has_tombstone:
            _send_one(run, _upload_of(run, entry, None))
        for copy in run.copies_of(entry.memory_id):
            _delete(run, copy)
    elif memory := run.uploadable(entry.memory_id):
        if not any(copy.serves(memory.audience) for copy in run.copies_of(memory.id)):
            _send_one(run, _upload_of(run, entry, memory))
        for copy in run.copies_of(memory.id):
            if not copy.serves(memory.audience):  # It is from before the memory was shared.
                _delete(run, copy)
    run.store.outbox.remove(entry)


def _send_one(run: SyncRun, upload: _Upload) -> None:
    if not _note_sending(run, upload.entry):
        return
    try:
        receipt = Receipt(run.backend.store(upload.record))
    except (Unreachable, BadKey, OverQuota, Refused):
        _note_not_sent(run, upload.entry)
        raise
    with run.store.writing():
        _note_arrival(run, upload, receipt)
        run.save_memo()


def _delete(run: SyncRun, copy: Copy) -> None:
    run.backend.delete(copy.remote_id)
    run.store.copies.drop(copy)
