"""The git remotes that a project has left: follow one that has only moved, and erase from the others."""

import time
from contextlib import closing, suppress

from cogniz_hooks.config.backends import backend_in, options_in, url_in
from cogniz_hooks.config.settings import GIT, IS_PERSONAL, Connection
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.outbox import STORE, OutboxEntry
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync import naming
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import RemoteFault
from cogniz_hooks.sync.backends.git import Git
from cogniz_hooks.sync.backends.git_address import is_same_repository, own_remote_at
from cogniz_hooks.sync.run import SyncRun, target_of
from cogniz_hooks.system.clock import HOUR


def follow_move(run: SyncRun) -> bool:
    """True if a new remote proves to be a former one, whose state and outbox have then become its own."""
    if run.connection.backend != GIT or run.remote.reached_at:
        return False
    for former in _left_for(run.workspace, run.store, run.connection):
        if options_in(former.url) == options_in(run.remote.url) and _has_moved_here(run, former):
            with run.store.writing():
                naming.move_with_former_remotes(run.store, former.url, run.remote.url)
            return True
    return False


def deliver_deletions(workspace: Workspace, store: Store, successor: Connection) -> None:
    """Git needs no key, so `forget` can still reach a former remote. Nothing else is pushed there."""
    for former in _left_for(workspace, store, successor):
        deletions = [entry for entry in store.outbox.due(former.url, time.time()) if entry.action != STORE]
        if not deletions:
            continue
        for entry in deletions:  # A remote that is gone must not hold up every sync.
            store.outbox.update(entry, retry_at=time.time() + HOUR)
        connection = Connection(GIT, former.url, options=options_in(former.url))
        with closing(Git(target_of(workspace, connection, former))) as backend:
            with suppress(RemoteFault):
                for entry in deletions:
                    _erase(backend, store, entry)
            backend.drop_cache()


def _left_for(workspace: Workspace, store: Store, successor: Connection) -> list[Remote]:
    """The git remotes that had the same part, personal or the project's, and are no longer in use."""
    in_use = set()
    for connection in workspace.connections:
        in_use |= {connection.url, *(each.url for each in naming.former_remotes(store, connection.url))}
    found = []
    for remote in store.remotes.starting_with(""):
        has_same_part = (IS_PERSONAL in options_in(remote.url)) == successor.is_personal
        if backend_in(remote.url) == GIT and has_same_part and remote.url not in in_use:
            found.append(remote)
    return found


def _has_moved_here(run: SyncRun, former: Remote) -> bool:
    """It has if only the spelling differs, or if the new ref has all that the old is known to have had."""
    former_url, checkout = url_in(former.url), run.workspace.checkout
    if is_same_repository(former_url, url_in(run.remote.url)):
        return True
    if not former.reached_at or (checkout and own_remote_at(checkout, former_url)):
        return False
    with closing(Git(target_of(run.workspace, run.connection, former))) as backend:
        has_all = backend.has_all([copy.remote_id for copy in run.store.copies.at(former.url)])
        backend.drop_cache()
    return has_all


def _erase(backend: Git, store: Store, entry: OutboxEntry) -> None:
    if backend.has_trace_of(entry.memory_id):  # A ref that has been deleted is not made again.
        [receipt] = backend.store_batch([wire.tombstone(entry.memory_id, entry.audience)])
        if receipt.refusal:
            return
    with store.writing():
        store.outbox.remove(entry)
        for copy in store.copies.of(entry.memory_id, entry.url):
            store.copies.drop(copy)
