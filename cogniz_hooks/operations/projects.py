"""All the stores on this machine."""

import os
import shutil
import sqlite3
from dataclasses import dataclass

from cogniz_hooks.capture.access import PLACE
from cogniz_hooks.capture.off_record import PAST_PAUSES, PAUSED
from cogniz_hooks.config import ledger
from cogniz_hooks.config.paths import in_home
from cogniz_hooks.project.locate import starting_at
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import FILE_NAME, Store, explain
from cogniz_hooks.sync.launch import SYNC_LOCK
from cogniz_hooks.system.errors import Fault, StoreFault
from cogniz_hooks.system.files import names_in, remove_if_present
from cogniz_hooks.system.lock import Lock

_LOCK_WAIT = 3


@dataclass
class Listed:
    id: str
    name: str
    folder: str = ""  # Where it was last used.
    memories: int = 0
    undelivered: int = 0
    bytes: int = 0
    last_memory_at: float | None = None
    fault: str = ""

    @property
    def path(self) -> str:
        return in_home("projects", self.id, FILE_NAME)


def all_projects() -> list[Listed]:
    """The most recently used first."""
    found = [Listed(name, name) for name in names_in(in_home("projects"))]
    described = [_described(each) for each in found if os.path.exists(each.path)]
    return sorted(described, key=lambda each: -(each.last_memory_at or 0))


def find_project(name: str) -> Listed:
    projects = all_projects()
    found = [each for each in projects if each.id == name] or [each for each in projects if each.name == name]
    if len(found) > 1:
        raise Fault(f"several projects are named {name}; give one of {', '.join(each.id for each in found)}")
    if not found:
        raise Fault(f"no project is named {name!r}; `cogniz-hooks projects` lists them")
    return found[0]


def workspace_of(project: Listed) -> Workspace | None:
    """None if its folder is gone, or now belongs to another project."""
    if not os.path.isdir(project.folder):
        return None
    workspace = Workspace(starting_at(project.folder))
    return workspace if workspace.project.store_id == project.id else None


def remove_project(project: Listed) -> None:
    """Its store and its kept key. Back ends keep their copies."""
    folder = os.path.dirname(project.path)
    with Lock(os.path.join(folder, SYNC_LOCK), _LOCK_WAIT) as acquired:
        if not acquired:
            raise Fault(f"{project.name} is being synced; try again shortly")
    # A pause outlives the store, or a new one would import what was to stay out.
    for name in set(names_in(folder)) - {PAUSED, PAST_PAUSES}:
        path = os.path.join(folder, name)
        (shutil.rmtree if os.path.isdir(path) else remove_if_present)(path)
    if not names_in(folder):
        os.rmdir(folder)
    with ledger.editing(ledger.LOGINS) as logins:
        logins.pop(project.id, None)


def _described(project: Listed) -> Listed:
    project.bytes = os.path.getsize(project.path)
    try:
        with Store(project.path, _LOCK_WAIT) as store:
            project.name, project.folder = store.state.get(PLACE, (project.name, ""))
            project.memories = store.memories.count()
            project.undelivered = sum(store.outbox.count_by_url().values())
            project.last_memory_at = next((each.created_at for each in store.memories.newest(1)), None)
    except (sqlite3.Error, OSError) as error:
        project.fault = str(explain(error))
    except StoreFault as fault:
        project.fault = str(fault)
    return project
