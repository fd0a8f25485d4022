"""Empty the outbox: each record exactly once, and no bad one in the way of the rest."""

import time
from collections.abc import Callable

from cogniz_hooks.capture.uploads import outgoing_text
from cogniz_hooks.store.outbox import FORGET, STORE, Entry
from cogniz_hooks.sync import wire
from cogniz_hooks.sync.backend import BadKey, Outgoing, OverQuota, Refused, Troubled, Unreachable
from cogniz_hooks.sync.link import Link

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
                outbox.update(entry, refusal=link.describe(refusal))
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
    refusal = link.describe(trouble) if strikes >= _MOST_STRIKES else ""
    link.store.outbox.update(entry, strikes=strikes, refusal=refusal, retry_at=time.time() + strikes)


def _deliver(link: Link, entry: Entry) -> None:
    if entry.action == STORE:
        _store(link, entry)
    else:
        _erase(link, entry)


def _store(link: Link, entry: Entry) -> None:
    store, url = link.store, link.remote.url
    if entry.may_have_arrived:
        link.take_in(link.backend.search(link.remote.project, wire.search_term(entry.memory_id)))
    memory = store.memories.get(entry.memory_id)
    text = outgoing_text(memory, link.connection) if memory else ""
    remote_id = ""
    if memory and text and not _copies(link, entry):
        remote_id = _send(link, entry, wire.outgoing(memory, text, link.remote.origin))
    with store.writing():
        if remote_id:
            store.remotes.note_copy(url, remote_id, entry.memory_id)
        store.outbox.remove(entry)


def _erase(link: Link, entry: Entry) -> None:
    store, url = link.store, link.remote.url
    needs_tombstone = entry.action == FORGET
    if entry.may_have_arrived:
        found = link.backend.search(link.remote.project, wire.search_term(entry.memory_id))
        link.take_in(found)
        needs_tombstone &= wire.Received(entry.memory_id, None) not in map(wire.received, found)
    # The tombstone goes first: other machines then drop the text even if deleting is refused.
    if needs_tombstone and (remote_id := _send(link, entry, wire.tombstone(entry.memory_id))):
        store.remotes.note_copy(url, remote_id, "")
    for remote_id in _copies(link, entry):
        link.backend.delete(remote_id)
        store.remotes.drop_copy(url, remote_id)
    store.outbox.remove(entry)


def _send(link: Link, entry: Entry, record: Outgoing) -> str:
    """The remote id; empty if the entry was withdrawn meanwhile."""
    outbox = link.store.outbox
    # Noted beforehand, because this process may die before it hears the answer.
    if not outbox.update(entry, may_have_arrived=True):
        return ""
    try:
        remote_id = link.backend.store(link.remote.project, link.workspace.project.title, record)
    except (Unreachable, BadKey, OverQuota, Refused):
        outbox.update(entry, may_have_arrived=entry.may_have_arrived)
        raise
    link.sent += 1
    return remote_id


def _copies(link: Link, entry: Entry) -> list[str]:
    copies = link.store.remotes.copies_of(entry.memory_id)
    return [remote_id for url, remote_id in copies if url == link.remote.url]
