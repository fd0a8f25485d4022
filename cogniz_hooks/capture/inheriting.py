"""Forget in one project what was forgotten in another that it has taken over from."""

import sqlite3
import time

from cogniz_hooks.capture.forgetting import forget
from cogniz_hooks.project import handover
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP


def take_over_tombstones(store_id: str, store: Store) -> None:
    """Those that `handover.inherit` has announced."""
    for source_id in handover.inheritances(store_id):
        try:
            tombstones = handover.tombstones_of(source_id)
        except sqlite3.DatabaseError:  # They stay due until that store is repaired.
            continue
        forget_all(store, tombstones)
        handover.finish_inheritance(source_id, store_id)


def forget_all(store: Store, tombstones: dict[str, bool]) -> None:
    with store.writing():
        for memory_id, is_everywhere in tombstones.items():
            if is_everywhere and not store.memories.is_forgotten_everywhere(memory_id):
                forget(store, memory_id)
            elif not store.memories.is_known(memory_id):
                store.memories.replace_with_tombstone(memory_id, time.time(), only_here=True)
        if store.has_deleted_text():
            store.jobs.add(UPKEEP, "", time.time())
