"""The hook's side of syncing: start the worker, wait for it briefly, and read what went wrong."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.config.settings import GIT, Connection
from cogniz_hooks.project.locate import Place
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import INDEX, PULL, SEARCH, UPKEEP
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.store.splits import Splits
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.lock import is_free
from cogniz_hooks.system.process import start_detached

SYNC_LOCK, UPKEEP_LOCK = "sync.lock", "upkeep.lock"
QUOTA = "quota"
UPKEEP_FAULT = "upkeep:fault"
# In the state: the number of the last search by meaning, and the ids that the back end answered with.
NEAREST = "remote:nearest"

_FRESH_SECONDS, _FRESH_SECONDS_WITHOUT_QUOTA = 5 * MINUTE, 20
_SLOW_SECONDS = MINUTE
_WORKER = (
    "import sys; sys.path.insert(0, sys.argv[1]); from cogniz_hooks.worker import main; main(*sys.argv[2:])"
)

_collected: ContextVar[list[Place] | None] = ContextVar("collected", default=None)


@contextmanager
def collecting_work() -> Iterator[list[Place]]:
    """Inside this block `leave_to_worker` only lists the places, for a caller that forks its workers."""
    places: list[Place] = []
    token = _collected.set(places)
    try:
        yield places
    finally:
        _collected.reset(token)


def leave_to_worker(workspace: Workspace) -> None:
    """For work that nobody waits for."""
    places = _collected.get()
    if places is None:
        start_worker(workspace)
    elif is_free(workspace.data_path(SYNC_LOCK)):
        places.append(workspace.place)


class Request(NamedTuple):
    """A job that has been left for a back end."""

    connection: Connection
    remote: Remote
    number: int

    def is_worth_a_wait(self) -> bool:
        return (
            bool(self.connection.remote_wait)
            and not self.remote.fault
            and self.remote.slow_until <= time.time()
        )


def start_worker(workspace: Workspace) -> None:
    """A worker that holds the lock looks for work again after unlocking, so none is missed."""
    if is_free(workspace.data_path(SYNC_LOCK)):
        folders = (PRODUCT_ROOT, workspace.place.directory, workspace.root)
        start_detached([sys.executable, "-I", "-X", "utf8", "-c", _WORKER, *folders], dict(os.environ))


def has_work(workspace: Workspace, store: Store) -> bool:
    is_upkeep_due = bool(store.jobs.waiting(UPKEEP)) and is_free(workspace.data_path(UPKEEP_LOCK))
    return is_upkeep_due or has_remote_work(workspace, store)


def has_remote_work(workspace: Workspace, store: Store) -> bool:
    return any(has_work_for(store, connection) for connection in workspace.connections)


def has_work_for(store: Store, connection: Connection) -> bool:
    remote, now = store.remotes.get(connection.url), time.time()
    if not remote or remote.retry_at > now:
        return False
    has_jobs = any(store.jobs.waiting(connection.job(kind)) for kind in (PULL, SEARCH, INDEX))
    return has_jobs or bool(store.outbox.due(remote.url, now, 1))


def remotes_of(workspace: Workspace, store: Store) -> list[tuple[Connection, Remote]]:
    """Each back end in use, with what the store knows of it."""
    found = []
    for connection in workspace.connections:
        if remote := store.remotes.get(connection.url):
            found.append((connection, remote))
    return found


def refresh(workspace: Workspace, store: Store, *, waits: bool) -> None:
    pulls = request_pulls(workspace, store)
    if waits:
        wait_for(workspace, store, pulls)


def request_pulls(workspace: Workspace, store: Store) -> list[Request]:
    """At the start of a session: pull unless that was just done, and give a failing back end a new try."""
    now, pulls = time.time(), []
    for connection, remote in remotes_of(workspace, store):
        if remote.fault_kind == QUOTA and remote.retry_at > now:
            continue
        if remote.retry_at:
            store.remotes.update(remote, retry_at=0)
        has_quota = not remote.user and connection.backend != GIT
        if not 0 <= now - remote.pulled_at < (_FRESH_SECONDS if has_quota else _FRESH_SECONDS_WITHOUT_QUOTA):
            pulls.append(Request(connection, remote, store.jobs.add(connection.job(PULL), "", now)))
    return pulls


def note_session_boundary(workspace: Workspace, store: Store) -> None:
    for connection, remote in remotes_of(workspace, store):
        if remote.indexes_later:
            store.jobs.add(connection.job(INDEX), "", time.time())


def faults(workspace: Workspace, store: Store) -> list[tuple[str, str]]:
    """What stops syncing: for each fault, a key that stays the same while it lasts, and a message."""
    project = workspace.project
    found = [(warning, warning) for warning in project.warnings]
    found += [
        (token, f"not in use until `cogniz-hooks install` or `login` approves it: {question}")
        for question, token in project.questions
    ]
    if fault := store.state.get(UPKEEP_FAULT):
        found.append((fault, f"background work failed: {fault}"))
    for connection, remote in remotes_of(workspace, store):
        if remote.fault:
            what = "sync with your personal back end" if connection.is_personal else "sync"
            key = f"{project.store_id} {remote.fault_kind} {remote.failing_since}"
            found.append((key, f"{what} is failing: {remote.fault}. Saves are kept here and sent later"))
        for warning in Splits(store.state, remote).warnings(is_personal=connection.is_personal):
            found.append((warning, warning))
        for entry in store.outbox.set_aside(remote.url)[-1:]:
            message = (
                f"the back end refused {entry.memory_id[:8]}: {entry.refusal}. See `cogniz-hooks status`"
            )
            found.append((f"{project.store_id} refused {entry.number}", message))
    return found


def wait_for(workspace: Workspace, store: Store, requests: list[Request]) -> list[Request]:
    """Returns those that were done in time. A back end that is failing or slow is not waited for."""
    started, done = time.monotonic(), []
    awaited = [each for each in requests if each.is_worth_a_wait()]
    if awaited:
        start_worker(workspace)
    for request in awaited:
        while not store.jobs.is_done(request.number):
            if time.monotonic() > started + request.connection.remote_wait:
                store.remotes.update(request.remote, slow_until=time.time() + _SLOW_SECONDS)
                break
            time.sleep(0.02)
        else:
            done.append(request)
    return done
