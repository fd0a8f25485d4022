"""Another account at the same address is another destination. What was one's must not go to the other."""

import time

from cogniz_hooks.config.backends import parked_address
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.naming import move_with_former_remotes
from cogniz_hooks.sync.run import SyncRun

_COPIES_SOUGHT = 3


def follow_account(run: SyncRun) -> bool:
    """True if the key now leads to another account, whose own state has taken the former one's place."""
    store, remote, user = run.store, run.remote, run.backend.user
    key_digest = run.connection.key_digest
    if (remote.key_digest, remote.user) == (key_digest, user):
        return False
    is_same = _is_same_account(run)
    with store.writing():
        if not is_same:
            _hand_over(run, user, user or key_digest)
        store.remotes.update(store.remotes.connect(remote.url, time.time()), key_digest=key_digest, user=user)
    remote.key_digest, remote.user = key_digest, user
    return not is_same


def _is_same_account(run: SyncRun) -> bool:
    if not run.remote.key_digest:  # No key has been used here yet.
        return True
    if run.backend.user or run.remote.user:
        return run.backend.user == run.remote.user
    return _still_has_copies(run)


def _still_has_copies(run: SyncRun) -> bool:
    """Where no user is proven, a new key for the same account is known by what it can see."""
    ids = [copy.memory_id for copy in run.store.copies.at(run.remote.url) if not copy.is_tombstone]
    if not ids or not run.backend.can_list:
        return True
    for records in run.backend.arrivals(everything=True):
        if any(run.copies_of(wire.received(record).memory_id) for record in records):
            return True
    return any(map(run.backend.find, ids[:_COPIES_SOUGHT]))


def _hand_over(run: SyncRun, user: str, account: str) -> None:
    store, former = run.store, run.remote
    if former.user:
        ids = [copy.memory_id for copy in run.store.copies.at(former.url)]
        ids += [entry.memory_id for entry in store.outbox.oldest(former.url, -1)]
        theirs = [memory for memory in map(store.memories.get, ids) if memory and not memory.is_a_teammates]
        store.memories.change_owner(theirs, former.user)
    if user:
        store.memories.change_owner(store.memories.owned_by(user), "")
    parked = parked_address(former.url, "account", former.user or former.key_digest)
    move_with_former_remotes(store, former.url, parked)
    move_with_former_remotes(store, parked_address(former.url, "account", account), former.url)
