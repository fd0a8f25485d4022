"""Open a project's store for one operation, and leave it in order afterwards."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cogniz_hooks.capture.store_access import catch_up, open_store
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations.export_markdown import keep_pages_current
from cogniz_hooks.operations.rules_file import drop_ended_rules
from cogniz_hooks.project.workspace import Workspace, has_personal_store, open_workspace, personal_workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.sync import launch
from cogniz_hooks.sync.engine import SyncResult, synchronise
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.lock import Lock

_SHORTEST_PREFIX = 4
_WAIT_FOR_THE_WORKER = 60


def current_workspace() -> Workspace:
    return open_workspace(os.getcwd())


@contextmanager
def opened(
    workspace: Workspace | None = None, warn: Callable[[str], None] = lambda message: None
) -> Iterator[tuple[Workspace, Store]]:
    workspace = workspace or current_workspace()
    with open_store(workspace) as store:
        try:
            catch_up(workspace, store)
        except sqlite3.OperationalError as error:
            warn(f"Some saves are still kept aside: {error}.")  # Reading must work all the same.
        yield workspace, store


@contextmanager
def opened_personal(project: Workspace | None = None) -> Iterator[tuple[Workspace, Store]]:
    """The user's own store, made if there is none. The keys of `project` are redacted in it too."""
    personal = personal_workspace()
    if project:
        personal.keys().extend(project.keys())
    with opened(personal) as both:
        yield both


@contextmanager
def store_holding(workspace: Workspace, store: Store, prefix: str) -> Iterator[tuple[Workspace, Store]]:
    """The project's, unless only the personal store has a memory with that id."""
    if _is_personal_id(store, prefix):
        with opened_personal(workspace) as personal:
            yield personal
    else:
        yield workspace, store


@contextmanager
def holder_of(workspace: Workspace, store: Store, prefix: str) -> Iterator[tuple[Workspace, Store, Memory]]:
    with store_holding(workspace, store, prefix) as (home, holder):
        yield home, holder, find_memory(holder, prefix)


def _is_personal_id(store: Store, prefix: str) -> bool:
    prefix = prefix.strip().strip("[]")
    if store.memories.starting_with(prefix, 1) or not has_personal_store():
        return False
    with opened_personal() as (_, personal):
        return bool(personal.memories.starting_with(prefix, 1))


def find_memory(store: Store, prefix: str) -> Memory:
    """By its id or the start of it, with or without the brackets that it is shown in."""
    prefix = prefix.strip().strip("[]")
    if memory := store.memories.get(prefix):
        return memory
    found = store.memories.starting_with(prefix, 4) if len(prefix) >= _SHORTEST_PREFIX else []
    if len(found) > 1:
        raise Fault(f"{prefix} starts several ids ({', '.join(each.id for each in found)}); give more of it")
    if not found:
        raise Fault(f"no memory has the id {prefix!r}; `cogniz-hooks list` shows ids")
    return found[0]


def find_id_to_forget(store: Store, prefix: str) -> str:
    """Also the id of a memory that is gone from this store but still on a back end."""
    prefix = prefix.strip().strip("[]")
    held_ids = store.copies.ids_starting_with(prefix) if len(prefix) >= _SHORTEST_PREFIX else []
    if len(held_ids) == 1 and not store.memories.starting_with(prefix, 1):
        return held_ids[0]
    return find_memory(store, prefix).id


def start_background_work(workspace: Workspace, store: Store) -> None:
    if launch.has_work(workspace, store):
        launch.start_worker(workspace)


def after_a_change(workspace: Workspace, store: Store) -> list[str]:
    """Returns what the user should be told."""
    start_background_work(workspace, store)
    said = []
    try:
        keep_pages_current(workspace, store)
    except Fault as fault:
        said.append(f"The Markdown export is out of date: {fault}.")
    try:
        if not workspace.is_personal:
            drop_ended_rules(workspace, store)
    except (Fault, OSError) as fault:
        said.append(f"The rules in AGENTS.md may be out of date: {fault}.")
    return said


def sync_now(workspace: Workspace, store: Store, connection: Connection, *, by_hand: bool) -> SyncResult:
    """Sync in this process, once any worker is done."""
    with syncing_alone(workspace):
        return synchronise(workspace, store, connection, by_hand=by_hand)


@contextmanager
def syncing_alone(workspace: Workspace) -> Iterator[None]:
    with Lock(workspace.data_path(launch.SYNC_LOCK), _WAIT_FOR_THE_WORKER) as acquired:
        if not acquired:
            raise Fault("another sync is still running; try again shortly")
        yield
