"""Empty the outbox in batches, for a back end on which sending twice does no harm."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.store.outbox import FORGET, STORE, Entry
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, Outgoing, OverQuota, Receipt, Refused, Unreachable
from cogniz_hooks.sync.link import Link, describe
from cogniz_hooks.sync.pull import take_tombstone

_BATCH_BYTES = 900_000  # Reverse proxies often stop at a megabyte.


@dataclass
class Item:
    entry: Entry
    record: Outgoing
    memory: Memory | None  # None for a tombstone.


def push_in_batches(link: Link, between: Callable[[], None]) -> None:
    """`between` runs before each batch, for work that someone is waiting on."""
    outbox = link.store.outbox
    while outbox.due(link.remote.url, time.time(), 1):
        between()
        batch = _next_batch(link)
        sent_before = link.sent
        try:
            if batch:
                _send(link, batch)
        except (Unreachable, BadKey, OverQuota):
            if link.sent == sent_before:  # Nothing of it can have arrived.
                with link.store.writing():
                    for item in batch:
                        outbox.update(item.entry, may_have_arrived=item.entry.may_have_arrived)
            raise


def queue_again(link: Link) -> None:
    """All that the back end had from this user, for it may have lost any of it."""
    store, url = link.store, link.remote.url
    with store.writing():
        for copy in link.store.copies.at(url):
            if not store.outbox.holds(url, copy.memory_id):
                action = FORGET if copy.is_tombstone else STORE
                store.outbox.add(url, copy.memory_id, action, audience=copy.audience, may_have_arrived=True)
            link.store.copies.drop(copy)
        link.save_memo()


def _next_batch(link: Link) -> list[Item]:
    batch: list[Item] = []
    outbox, size = link.store.outbox, 0
    with link.store.writing():
        for entry in outbox.due(link.remote.url, time.time(), link.backend.batch_size):
            if entry.action != STORE:
                item = Item(entry, wire.tombstone(entry.memory_id, entry.audience), None)
            elif memory := link.uploadable(entry.memory_id):
                item = Item(entry, wire.outgoing(memory, link.remote.origin, has_footer=False), memory)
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


def _send(link: Link, batch: list[Item]) -> None:
    try:
        receipts = link.backend.store_batch([item.record for item in batch])
    except Refused as refusal:
        if len(batch) > 1:  # Halving finds the record at fault, or a size that gets through.
            _send(link, batch[: len(batch) // 2])
            _send(link, batch[len(batch) // 2 :])
            return
        receipts = [Receipt(refusal=str(refusal))]
    with link.store.writing():
        for item, receipt in zip(batch, receipts, strict=True):
            _settle(link, item, receipt)
        link.save_memo()


def _settle(link: Link, item: Item, receipt: Receipt) -> None:
    if receipt.refusal:
        link.store.outbox.update(item.entry, refusal=describe(link.workspace, receipt.refusal))
        return
    link.sent += 1
    link.store.outbox.remove(item.entry)
    held = None if receipt.is_forgotten else item.memory
    link.note_copy(receipt.remote_id, item.entry.memory_id, item.record.audience, held)
    if receipt.is_forgotten:
        take_tombstone(link, item.entry.memory_id)
