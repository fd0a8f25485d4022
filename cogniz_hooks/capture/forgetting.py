"""Erase a memory here, and arrange for its copies to go."""

import time

from cogniz_hooks.model.memory import COMMIT, ME, TEAM, Memory
from cogniz_hooks.store.copies import Copies
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.outbox import DELETE, FORGET
from cogniz_hooks.system.text import digest


def forget(store: Store, memory_id: str, *, tombstone_at: str = "") -> list[str]:
    """Returns the URLs that may hold a copy. Follow it with `Store.erase_remains`.

    `tombstone_at` is the back end that told us of the forgetting, if one did.
    """
    with store.writing():
        memory, copies = store.memories.get(memory_id), Copies(store.db).of(memory_id)
        unsure = set()
        for entry in store.outbox.entries_for(memory_id):
            store.outbox.remove(entry)
            if entry.may_have_arrived:
                unsure.add(entry.url)
        urls = {copy.url for copy in copies} | unsure
        audience = TEAM if any(each and each.audience == TEAM for each in (memory, *copies)) else ME
        for url in urls:
            action = DELETE if url == tombstone_at else FORGET
            store.outbox.add(url, memory_id, action, audience=audience, may_have_arrived=url in unsure)
        if memory and memory.kind == COMMIT:
            store.memories.bury(lasting_id(memory), time.time())
        store.memories.bury(
            memory_id, time.time(), only_here=bool(memory and memory.is_a_teammates and not urls)
        )
    return sorted(urls)


def lasting_id(commit: Memory) -> str:
    """What a commit is known by after a rebase has given it a new hash."""
    return digest(COMMIT, int(commit.created_at), commit.text)
