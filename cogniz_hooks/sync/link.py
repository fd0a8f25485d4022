"""One project's open connection to its back end."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cogniz_hooks.capture.forgetting import forget
from cogniz_hooks.capture.notes import make_safe
from cogniz_hooks.config.keys import read_key
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.store.outbox import DELETE
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync import wire
from cogniz_hooks.sync.backend import Backend, Incoming, connect
from cogniz_hooks.text import clip


@dataclass
class Link:
    workspace: Workspace
    store: Store
    connection: Connection
    remote: Remote
    backend: Backend
    sent: int = 0
    received: int = 0

    def take_in(self, records: list[Incoming], *, was_listed: bool = False) -> None:
        store, url = self.store, self.remote.url
        arrivals = [(record.remote_id, wire.received(record)) for record in records]
        has_erased, received_before = False, self.received
        with store.writing():
            for remote_id, arrival in arrivals:
                memory, memory_id = arrival.memory, arrival.memory_id
                is_foreign = bool(arrival.origin and self.remote.origin not in ("", arrival.origin))
                is_copy = memory is not None and not is_foreign
                store.remotes.note_copy(url, remote_id, memory_id if is_copy else "", was_listed=was_listed)
                if memory is None and not store.memories.is_forgotten(memory_id):
                    has_erased |= store.memories.is_known(memory_id)
                    forget(store, memory_id, tombstone_at=url)
                elif is_copy and store.memories.is_forgotten(memory_id):
                    if all(entry.url != url for entry in store.outbox.entries_for(memory_id)):
                        store.outbox.add(url, memory_id, DELETE)
                elif memory and is_copy and not store.memories.is_known(memory_id):
                    make_safe(self.workspace, memory)
                    self.received += bool(memory.text) and store.memories.add(memory)
        if has_erased:
            store.erase_remains()
        if has_erased or self.received > received_before:
            store.jobs.add(UPKEEP, "", time.time())

    def describe(self, error: Exception) -> str:
        """A server's message may repeat what it was sent, the key included."""
        return clip(self.workspace.label(str(error)), 300)


@contextmanager
def open_link(workspace: Workspace, store: Store, connection: Connection, remote: Remote) -> Iterator[Link]:
    with connect(connection.backend, connection.url, read_key(connection.key)) as backend:
        yield Link(workspace, store, connection, remote, backend)
