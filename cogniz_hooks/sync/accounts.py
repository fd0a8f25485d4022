"""Another account at the same address is another destination. What was one's must not go to the other."""

import time

from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.link import Link

_COPIES_SOUGHT = 3


def follow_account(link: Link) -> bool:
    """True if the key now leads to another account, whose own state has taken the former one's place."""
    store, remote, user = link.store, link.remote, link.backend.user
    mark = link.connection.key_mark
    if (remote.key_mark, remote.user) == (mark, user):
        return False
    is_same = not remote.key_mark or (user == remote.user if user or remote.user else _still_has_copies(link))
    with store.writing():
        if not is_same:
            _hand_over(link, user, user or mark)
        store.remotes.update(store.remotes.connect(remote.url, time.time()), key_mark=mark, user=user)
    remote.key_mark, remote.user = mark, user
    return not is_same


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
    store.remotes.move(former.url, _parked(former.url, former.user or former.key_mark))
    store.remotes.move(_parked(former.url, account), former.url)


def _parked(url: str, account: str) -> str:
    return f"{url}{',' if '#' in url else '#cogniz,'}account={account}"
