"""Erase a memory here, and arrange for its copies to go."""

import time

from cogniz_hooks.memory import COMMIT, Memory
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.outbox import DELETE, FORGET
from cogniz_hooks.text import digest


def forget(store: Store, memory_id: str, *, tombstone_at: str = "") -> list[str]:
    """Returns the URLs that may hold a copy. Follow it with `Store.erase_remains`.

    `tombstone_at` is the back end that told us of the forgetting, if one did.
    """
    with store.writing():
        urls = {url for url, _ in store.remotes.copies_of(memory_id)}
        unsure = set()
        for entry in store.outbox.entries_for(memory_id):
            store.outbox.remove(entry)
            if entry.may_have_arrived:
                unsure.add(entry.url)
        for url in urls | unsure:
            action = DELETE if url == tombstone_at else FORGET
            store.outbox.add(url, memory_id, action, may_have_arrived=url in unsure)
        if (memory := store.memories.get(memory_id)) and memory.kind == COMMIT:
            store.memories.bury(lasting_id(memory), time.time())
        store.memories.bury(memory_id, time.time())
    return sorted(urls | unsure)


def lasting_id(commit: Memory) -> str:
    """What a commit is known by after a rebase has given it a new hash."""
    return digest(COMMIT, int(commit.created_at), commit.text)
