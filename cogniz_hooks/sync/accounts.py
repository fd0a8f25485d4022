"""Another account at the same address is another destination. What was one's must not go to the other."""

import time

from cogniz_hooks.config.backends import parked_address
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.link import Link
from cogniz_hooks.sync.naming import move_with_former_remotes

_COPIES_SOUGHT = 3


def follow_account(link: Link) -> bool:
    """True if the key now leads to another account, whose own state has taken the former one's place."""
    store, remote, user = link.store, link.remote, link.backend.user
    key_digest = link.connection.key_digest
    if (remote.key_digest, remote.user) == (key_digest, user):
        return False
    is_same = _is_same_account(link)
    with store.writing():
        if not is_same:
            _hand_over(link, user, user or key_digest)
        store.remotes.update(store.remotes.connect(remote.url, time.time()), key_digest=key_digest, user=user)
    remote.key_digest, remote.user = key_digest, user
    return not is_same


def _is_same_account(link: Link) -> bool:
    if not link.remote.key_digest:  # No key has been used here yet.
        return True
    if link.backend.user or link.remote.user:
        return link.backend.user == link.remote.user
    return _still_has_copies(link)


def _still_has_copies(link: Link) -> bool:
    """Where no user is proven, a new key for the same account is known by what it can see."""
    ids = [copy.memory_id for copy in link.store.copies.at(link.remote.url) if not copy.is_tombstone]
    if not ids or not link.backend.can_list:
        return True
    for records in link.backend.arrivals(everything=True):
        if any(link.store.copies.of(wire.received(record).memory_id, link.remote.url) for record in records):
            return True
    return any(map(link.backend.find, ids[:_COPIES_SOUGHT]))


def _hand_over(link: Link, user: str, account: str) -> None:
    store, former = link.store, link.remote
    if former.user:
        ids = [copy.memory_id for copy in link.store.copies.at(former.url)]
        ids += [entry.memory_id for entry in store.outbox.oldest(former.url, -1)]
        theirs = [memory for memory in map(store.memories.get, ids) if memory and not memory.is_a_teammates]
        store.memories.change_owner(theirs, former.user)
    if user:
        store.memories.change_owner(store.memories.owned_by(user), "")
    parked = parked_address(former.url, "account", former.user or former.key_digest)
    move_with_former_remotes(store, former.url, parked)
    move_with_former_remotes(store, parked_address(former.url, "account", account), former.url)
