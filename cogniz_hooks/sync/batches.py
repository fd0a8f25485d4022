"""Empty the outbox in batches, for a back end on which sending twice does no harm."""

import json
import time
from collections.abc import Callable

from cogniz_hooks.capture.uploads import outgoing_text
from cogniz_hooks.store.outbox import FORGET, STORE, Entry
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, Outgoing, OverQuota, Receipt, Refused, Unreachable
from cogniz_hooks.sync.link import Link, describe
from cogniz_hooks.sync.pull import take_tombstone

_BATCH_BYTES = 900_000  # Reverse proxies often stop at a megabyte.

Batch = list[tuple[Entry, Outgoing]]


def push_in_batches(link: Link, between: Callable[[], None]) -> None:
    while link.store.outbox.due(link.remote.url, time.time(), 1):
        between()
        if not (batch := _next_batch(link)):
            continue
        sent_before = link.sent
        try:
            _send(link, batch)
        except (Unreachable, BadKey, OverQuota):
            with link.store.writing():
                for entry, _ in batch if link.sent == sent_before else ():
                    link.store.outbox.update(entry, may_have_arrived=entry.may_have_arrived)
            raise


def queue_again(link: Link) -> None:
    """All that the back end had from this user, for it may have lost any of it."""
    store, url = link.store, link.remote.url
    with store.writing():
        for copy in link.copies.at(url):
            if not store.outbox.holds(url, copy.memory_id):
                action = FORGET if copy.is_tombstone else STORE
                store.outbox.add(url, copy.memory_id, action, audience=copy.audience, may_have_arrived=True)
            link.copies.drop(copy)
        link.save_memo()


def _next_batch(link: Link) -> Batch:
    batch: Batch = []
    outbox, size = link.store.outbox, 0
    with link.store.writing():
        for entry in outbox.due(link.remote.url, time.time(), link.backend.batch_size):
            if not (record := _record(link, entry)):
                outbox.remove(entry)
                continue
            size += len(json.dumps([record.text, record.metadata]))
            if batch and size > _BATCH_BYTES:
                break
            # Noted beforehand, because this process may die before it hears the answer.
            outbox.update(entry, may_have_arrived=True)
            batch.append((entry, record))
    return batch


def _record(link: Link, entry: Entry) -> Outgoing | None:
    if entry.action != STORE:
        return wire.tombstone(entry.memory_id, entry.audience)
    memory = link.store.memories.get(entry.memory_id)
    text = outgoing_text(memory, link.connection) if memory else ""
    return wire.outgoing(memory, text, link.remote.origin) if memory and text else None


def _send(link: Link, batch: Batch) -> None:
    try:
        receipts = link.backend.store_batch([record for _, record in batch])
    except Refused as refusal:
        if len(batch) > 1:  # Halving finds the record at fault, or a size that gets through.
            _send(link, batch[: len(batch) // 2])
            _send(link, batch[len(batch) // 2 :])
            return
        receipts = [Receipt(refusal=str(refusal))]
    with link.store.writing():
        for (entry, record), receipt in zip(batch, receipts, strict=True):
            _settle(link, entry, record, receipt)
        link.save_memo()


def _settle(link: Link, entry: Entry, record: Outgoing, receipt: Receipt) -> None:
    if receipt.refusal:
        link.store.outbox.update(entry, refusal=describe(link.workspace, receipt.refusal))
        return
    link.sent += 1
    link.store.outbox.remove(entry)
    text = None if receipt.is_forgotten else record.text
    link.copies.note(link.copy_at(receipt.remote_id, entry.memory_id, record.audience, text))
    if receipt.is_forgotten:
        take_tombstone(link, entry.memory_id)
