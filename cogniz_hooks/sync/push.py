"""Empty the outbox a record at a time: each record exactly once, and no bad one in the way of the rest."""

import time
from collections.abc import Callable

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.outbox import FORGET, STORE, Entry
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, OverQuota, Refused, Troubled, Unreachable
from cogniz_hooks.sync.link import Link, describe
from cogniz_hooks.sync.pull import take_in

# A failure counts triple against a record when others went through beside it.
_MOST_STRIKES, _STRIKE_AMONG_SUCCESSES = 9, 3
_TROUBLES_THAT_MEAN_AN_OUTAGE = 3


def push(link: Link, between: Callable[[], None]) -> None:
    """`between` runs before each record, for work that someone is waiting on."""
    outbox = link.store.outbox
    troubled: list[tuple[Entry, Troubled]] = []
    in_a_row, sent_before = 0, link.sent
    try:
        for entry in outbox.due(link.remote.url, time.time()):
            between()
            try:
                _deliver(link, entry)
                in_a_row = 0
            except Refused as refusal:
                outbox.update(entry, refusal=describe(link.workspace, refusal))
            except Troubled as trouble:
                troubled.append((entry, trouble))
                in_a_row += 1
                if in_a_row == _TROUBLES_THAT_MEAN_AN_OUTAGE:
                    raise
        if troubled and link.sent == sent_before:
            raise troubled[-1][1]
    finally:
        for entry, cause in troubled:
            _strike(link, entry, cause, among_successes=link.sent > sent_before)


def _strike(link: Link, entry: Entry, trouble: Troubled, *, among_successes: bool) -> None:
    """Strikes send a record to the back of the queue. An outage alone never sets one aside."""
    if not among_successes:
        link.store.outbox.update(entry, strikes=max(entry.strikes, min(entry.strikes + 1, _MOST_STRIKES - 4)))
        return
    strikes = entry.strikes + _STRIKE_AMONG_SUCCESSES
    refusal = describe(link.workspace, trouble) if strikes >= _MOST_STRIKES else ""
    link.store.outbox.update(entry, strikes=strikes, refusal=refusal, retry_at=time.time() + strikes)


def _deliver(link: Link, entry: Entry) -> None:
    if entry.action == STORE:
        _store(link, entry)
    else:
        _erase(link, entry)


def _store(link: Link, entry: Entry) -> None:
    store, url = link.store, link.remote.url
    if entry.may_have_arrived:
        take_in(link, link.backend.find(entry.memory_id))
    if memory := link.uploadable(entry.memory_id):
        if not any(copy.serves(memory.audience) for copy in link.store.copies.of(memory.id, url)):
            _send(link, entry, memory)
        # A memory that was shared leaves its earlier copy behind.
        _delete(
            link, [copy for copy in link.store.copies.of(memory.id, url) if not copy.serves(memory.audience)]
        )
    store.outbox.remove(entry)


def _erase(link: Link, entry: Entry) -> None:
    # Without a listing, no other machine would ever see a tombstone.
    needs_tombstone = entry.action == FORGET and link.backend.can_list
    if entry.may_have_arrived:
        found = link.backend.find(entry.memory_id)
        take_in(link, found)
        if wire.Received(entry.memory_id, None) in map(wire.received, found):
            needs_tombstone = False
    # The tombstone goes first: other machines then drop the text even if deleting is refused.
    if needs_tombstone:
        _send(link, entry, None)
    _delete(link, link.store.copies.of(entry.memory_id, link.remote.url))
    link.store.outbox.remove(entry)


def _send(link: Link, entry: Entry, memory: Memory | None) -> None:
    """Send the memory, or with None a tombstone."""
    outbox = link.store.outbox
    if memory:
        record = wire.outgoing(memory, link.remote.origin)
    else:
        record = wire.tombstone(entry.memory_id, entry.audience)
    # Noted beforehand, because this process may die before it hears the answer.
    if not outbox.update(entry, may_have_arrived=True):
        return  # It was withdrawn meanwhile.
    try:
        remote_id = link.backend.store(record)
    except (Unreachable, BadKey, OverQuota, Refused):
        outbox.update(entry, may_have_arrived=entry.may_have_arrived)
        raise
    link.sent += 1
    with link.store.writing():
        link.note_copy(remote_id, record.memory_id, record.audience, memory)
        link.save_memo()


def _delete(link: Link, copies: list[Copy]) -> None:
    for copy in copies:
        link.backend.delete(copy.remote_id)
        link.store.copies.drop(copy)
