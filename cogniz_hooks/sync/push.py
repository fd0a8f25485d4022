"""Empty the outbox a record at a time: each record exactly once, and no bad one in the way of the rest."""

import time
from collections.abc import Callable

from cogniz_hooks.capture.uploads import outgoing_text
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.outbox import FORGET, STORE, Entry
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import BadKey, Outgoing, OverQuota, Refused, Troubled, Unreachable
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
    memory = store.memories.get(entry.memory_id)
    if memory and (text := outgoing_text(memory, link.connection)):
        if not any(copy.serves(memory.audience) for copy in link.copies.of(memory.id, url)):
            _send(link, entry, wire.outgoing(memory, text, link.remote.origin))
        # A memory that was shared leaves its earlier copy behind.
        _delete(link, [copy for copy in link.copies.of(memory.id, url) if not copy.serves(memory.audience)])
    store.outbox.remove(entry)


def _erase(link: Link, entry: Entry) -> None:
    # Without a listing, no other machine would ever see a tombstone.
    needs_tombstone = entry.action == FORGET and link.backend.can_list
    if entry.may_have_arrived:
        found = link.backend.find(entry.memory_id)
        take_in(link, found)
        needs_tombstone &= wire.Received(entry.memory_id, None) not in map(wire.received, found)
    # The tombstone goes first: other machines then drop the text even if deleting is refused.
    if needs_tombstone:
        _send(link, entry, wire.tombstone(entry.memory_id, entry.audience))
    _delete(link, link.copies.of(entry.memory_id, link.remote.url))
    link.store.outbox.remove(entry)


def _send(link: Link, entry: Entry, record: Outgoing) -> None:
    outbox = link.store.outbox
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
        link.copies.note(link.copy_at(remote_id, record.memory_id, record.audience, record.text or None))
        link.save_memo()


def _delete(link: Link, copies: list[Copy]) -> None:
    for copy in copies:
        link.backend.delete(copy.remote_id)
        link.copies.drop(copy)
