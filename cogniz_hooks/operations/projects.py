"""List, remove and merge the projects on this machine."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from cogniz_hooks.capture.inheriting import forget_all, take_over_tombstones
from cogniz_hooks.capture.store_access import PATIENT_WAIT, PLACE
from cogniz_hooks.config import ledger
from cogniz_hooks.config.backends import parked_address
from cogniz_hooks.config.paths import PERSONAL, SNAPSHOT_LOCK, in_home, in_project
from cogniz_hooks.project import handover, registry
from cogniz_hooks.project.locate import starting_at
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store import spool
from cogniz_hooks.store.database import FILE_NAME, Store, explain
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.store.merge import merge_stores
from cogniz_hooks.sync import naming
from cogniz_hooks.sync.launch import SYNC_LOCK, UPKEEP_LOCK
from cogniz_hooks.system.errors import Fault, StoreFault
from cogniz_hooks.system.files import (
    make_private_folder,
    move,
    names_in,
    remove_tree,
    wait_until_closed,
)
from cogniz_hooks.system.lock import Lock

_LOCK_WAIT = 3


@dataclass
class ProjectSummary:
    id: str
    name: str
    folder: str = ""  # Where it was last used.
    remotes: list[str] = field(default_factory=list)  # Of its repositories.
    memories: int = 0
    undelivered: int = 0
    bytes: int = 0
    last_memory_at: float | None = None
    fault: str = ""

    @property
    def path(self) -> str:
        return in_project(self.id, FILE_NAME)


def all_projects() -> list[ProjectSummary]:
    """The most recently used first."""
    known = registry.read()
    store_ids = [each for each in names_in(in_home("projects")) if each != PERSONAL]
    found = [_described(each, known) for each in store_ids if handover.has_store(each)]
    return sorted(found, key=lambda project: project.last_memory_at or 0, reverse=True)


def find_project(name_or_id: str) -> ProjectSummary:
    projects = all_projects()
    for project in projects:
        if project.id == name_or_id:
            return project
    found = [project for project in projects if project.name == name_or_id]
    if len(found) > 1:
        ids = ", ".join(project.id for project in found)
        raise Fault(f"several projects are named {name_or_id}; give one of {ids}")
    if not found:
        raise Fault(f"no project is named {name_or_id!r}; `cogniz-hooks projects` lists them")
    return found[0]


def workspace_of(project: ProjectSummary) -> Workspace | None:
    """None if its folder is gone, or now belongs to another project."""
    if not os.path.isdir(project.folder):
        return None
    workspace = Workspace(starting_at(project.folder))
    return workspace if workspace.project.store_id == project.id else None


def remove_project(project: ProjectSummary) -> None:
    """Its store and its kept key. Back ends keep their copies."""
    with _locked(project, SYNC_LOCK, _LOCK_WAIT):
        handover.keep_forgotten_ids(project.id)
    _delete(project)


def merge_projects(source: ProjectSummary, target: ProjectSummary) -> None:
    """The source's store goes last, so that after a kill nothing is lost and the merge can be run again."""
    if source.id == target.id:
        raise Fault(f"{source.name} is given twice; name two projects")
    with (
        _locked(source, SYNC_LOCK, PATIENT_WAIT),
        _locked(source, UPKEEP_LOCK, PATIENT_WAIT),
        _locked(target, SYNC_LOCK, PATIENT_WAIT),
        Store(source.path, PATIENT_WAIT) as source_store,
        Store(target.path, PATIENT_WAIT) as target_store,
    ):
        take_over_tombstones(source.id, source_store)
        take_over_tombstones(target.id, target_store)
        _copy_contents(source, source_store, target, target_store)
        handover.inherit(source.id, target.id)
        handover.copy_login(source.id, target.id)
        _merge_aliases(source, target)
        _copy_contents(
            source, source_store, target, target_store
        )  # What hooks saved before they knew of the merge.
        target_store.jobs.add(UPKEEP, "", time.time())
        target_store.purge_deleted_text()
    for path in spool.waiting(in_project(source.id, spool.FOLDER_NAME)):
        make_private_folder(in_project(target.id, spool.FOLDER_NAME))
        move(path, in_project(target.id, spool.FOLDER_NAME, os.path.basename(path)))
    handover.drop_notice(target.id, source.id)
    handover.keep_forgotten_ids(source.id)  # For any other project that has yet to inherit them.
    _delete(source)


def _copy_contents(
    source: ProjectSummary, source_store: Store, target: ProjectSummary, target_store: Store
) -> None:
    forget_all(target_store, handover.tombstones_of(source.id))
    forget_all(source_store, handover.tombstones_of(target.id))
    # Where the two sync with one server, the target's id and account there are the ones that go on.
    for remote in source_store.remotes.starting_with(""):
        kept = target_store.remotes.get(remote.url)
        if not kept or not kept.project or not remote.project:
            continue
        if remote.user != kept.user:
            parked = parked_address(remote.url, "account", remote.user or remote.key_digest)
            with source_store.writing():
                naming.move_with_former_remotes(source_store, remote.url, parked)
        elif remote.project != kept.project:
            naming.leave_remote_project(source_store, remote)
    merge_stores(source_store, target_store)


def _merge_aliases(source: ProjectSummary, target: ProjectSummary) -> None:
    # The lock keeps a hook from writing a snapshot that it worked out before the merge.
    with Lock(in_home(*SNAPSHOT_LOCK), PATIENT_WAIT), registry.editing() as known:
        for project in (source, target):  # Version 0.1 kept no record of named projects.
            known.projects.setdefault(project.id, registry.ProjectEntry(given_name=project.name))
        known.merge(source.id, target.id)


def _delete(project: ProjectSummary) -> None:
    """Pauses and forgotten ids outlive the store, or a new one would import what was to stay out."""
    wait_until_closed(project.path)
    with ledger.editing(ledger.LOGINS) as logins:
        logins.pop(project.id, None)
    folder = in_project(project.id)
    for name in names_in(folder):
        if name not in handover.OUTLIVE_A_STORE:
            remove_tree(os.path.join(folder, name))
    if not names_in(folder):
        os.rmdir(folder)


@contextmanager
def _locked(project: ProjectSummary, lock_name: str, wait: float) -> Iterator[None]:
    with Lock(in_project(project.id, lock_name), wait) as acquired:
        if not acquired:
            raise Fault(f"{project.name} is being synced or updated; try again shortly")
        yield


def _described(store_id: str, known: registry.Registry) -> ProjectSummary:
    project = ProjectSummary(store_id, store_id)
    project.bytes = os.path.getsize(project.path)
    project.remotes = sorted(
        {each.remote for each in known.members_of(store_id) if each.remote and each.location}
    )
    try:
        with Store(project.path, _LOCK_WAIT) as store:
            project.name, project.folder = store.state.get(PLACE, (project.name, ""))
            project.memories = store.memories.count()
            project.undelivered = sum(store.outbox.count_by_url().values())
            for memory in store.memories.newest(1):
                project.last_memory_at = memory.created_at
    except (sqlite3.Error, OSError) as error:
        project.fault = str(explain(error))
    except StoreFault as fault:
        project.fault = str(fault)
    if store_id in known.projects:
        project.name = known.projects[store_id].name or project.name
    return project
