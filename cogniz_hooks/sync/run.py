"""What one run of syncing works with: a project, its store, and the open connection to its back end."""

import json
import os
from dataclasses import dataclass
from functools import cached_property

from cogniz_hooks.capture.upload_policy import is_only_changes, takes, uploadable
from cogniz_hooks.config.backends import url_in
from cogniz_hooks.config.key_pointers import read_key
from cogniz_hooks.config.paths import GIT_CLONES
from cogniz_hooks.config.settings import GIT, Connection
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import Job
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync.backends.base import Backend, Target
from cogniz_hooks.sync.repository import Repository, repository_of
from cogniz_hooks.system.text import clip, digest


@dataclass
class SyncRun:
    workspace: Workspace
    store: Store
    connection: Connection
    remote: Remote
    backend: Backend
    sent: int = 0
    received: int = 0

    @cached_property
    def repository(self) -> Repository:
        return repository_of(self.workspace, self.store)

    def uploadable(self, memory_id: str) -> Memory | None:
        memory = self.store.memories.get(memory_id)
        # Elsewhere, what was queued before there was a personal back end is still delivered.
        if not memory or (self.connection.backend == GIT and not takes(self.connection, memory)):
            return None
        return uploadable(memory, uploads_turns=self.connection.uploads_turns)

    def jobs(self, kind: str) -> list[Job]:
        return self.store.jobs.waiting(self.connection.job(kind))

    def copies_of(self, memory_id: str) -> list[Copy]:
        return self.store.copies.of(memory_id, self.remote.url)

    def note_copy(
        self, remote_id: str, memory_id: str, audience: str, held: Memory | None, *, was_listed: bool = False
    ) -> None:
        """`held` is the memory as the back end has it, or None for a tombstone."""
        is_whole = held is not None and not is_only_changes(held)
        copy = Copy(self.remote.url, remote_id, memory_id, audience, held is None, is_whole)
        self.store.copies.note(copy, was_listed=was_listed)

    def save_memo(self) -> None:
        """In the transaction that stores what the memo speaks of."""
        if (memo := json.dumps(self.backend.target.memo)) != self.remote.memo:
            self.store.remotes.update(self.remote, memo=memo)


def target_of(workspace: Workspace, connection: Connection, remote: Remote | None = None) -> Target:
    return Target(
        url=url_in(connection.url),
        key=read_key(connection.key),
        project=(remote.project if remote else "") or workspace.project.name,
        title=workspace.project.title,
        options=connection.options,
        memo=json.loads(remote.memo) if remote else {},
        checkout=workspace.checkout,
        cache=workspace.data_path(cache_name(connection)),
    )


def cache_name(connection: Connection) -> str:
    """In the project's folder."""
    return os.path.join(GIT_CLONES, digest(connection.url, length=12))


def describe(workspace: Workspace, said: object) -> str:
    """A server's message, made safe to store and show. It may repeat what it was sent, the key included."""
    return clip(workspace.redact_line(str(said)), 300)
