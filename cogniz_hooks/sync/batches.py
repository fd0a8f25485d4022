"""Empty the outbox in batches, for a back end on which sending twice does no harm."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.store.outbox import FORGET, STORE, OutboxEntry
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, Outgoing, OverQuota, Receipt, Refused, Unreachable
from cogniz_hooks.sync.pull import take_tombstone
from cogniz_hooks.sync.run import SyncRun, describe

_BATCH_BYTES = 900_000  # Reverse proxies often stop at a megabyte.


@dataclass
class Item:
    entry: OutboxEntry
    record: Outgoing
    memory: Memory | None  # None for a tombstone.


def push_in_batches(run: SyncRun, between: Callable[[], None]) -> None:
    """`between` runs before each batch, for work that someone is waiting on."""
    outbox = run.store.outbox
    while outbox.due(run.remote.url, time.time(), 1):
        between()
        batch = _next_batch(run)
        sent_before = run.sent
        try:
            if batch:
                _send(run, batch)
        except (Unreachable, BadKey, OverQuota):
            if run.sent == sent_before:  # Nothing of it can have arrived.
                with run.store.writing():
                    for item in batch:
                        outbox.update(item.entry, may_have_arrived=item.entry.may_have_arrived)
            raise


def queue_again(run: SyncRun) -> None:
    """All that the back end had from this user, for it may have lost any of it."""
    store, url = run.store, run.remote.url
    with store.writing():
        for copy in run.store.copies.at(url):
            if not store.outbox.holds(url, copy.memory_id):
                action = FORGET if copy.is_tombstone else STORE
                store.outbox.add(url, copy.memory_id, action, audience=copy.audience, may_have_arrived=True)
            run.store.copies.drop(copy)
        run.save_memo()


def _next_batch(run: SyncRun) -> list[Item]:
    batch: list[Item] = []
    outbox, size = run.store.outbox, 0
    with run.store.writing():
        for entry in outbox.due(run.remote.url, time.time(), run.backend.batch_size):
            if entry.action != STORE:
                item = Item(entry, wire.tombstone(entry.memory_id, entry.audience), None)
            elif memory := run.uploadable(entry.memory_id):
                item = Item(entry, wire.outgoing(memory, run.remote.origin, has_footer=False), memory)
            else:
                outbox.remove(entry)
                continue
            size += len(json.dumps([item.record.text, item.record.metadata]))
            if batch and size > _BATCH_BYTES:
                break
            # Noted beforehand, because this process may die before it hears the answer.
            outbox.update(entry, may_have_arrived=True)
            batch.append(item)
    return batch


def _send(run: SyncRun, batch: list[Item]) -> None:
    try:
        receipts = run.backend.store_batch([item.record for item in batch])
    except Refused as refusal:
        if len(batch) > 1:  # Halving finds the record at fault, or a size that gets through.
            _send(run, batch[: len(batch) // 2])
            _send(run, batch[len(batch) // 2 :])
            return
        receipts = [Receipt(refusal=str(refusal))]
    with run.store.writing():
        for item, receipt in zip(batch, receipts, strict=True):
            _settle(run, item, receipt)
        run.save_memo()


def _settle(run: SyncRun, item: Item, receipt: Receipt) -> None:
    if receipt.refusal:
        run.store.outbox.update(item.entry, refusal=describe(run.workspace, receipt.refusal))
        return
    run.sent += 1
    run.store.outbox.remove(item.entry)
    held = None if receipt.is_forgotten else item.memory
    run.note_copy(receipt.remote_id, item.entry.memory_id, item.record.audience, held)
    if receipt.is_forgotten:
        take_tombstone(run, item.entry.memory_id)
