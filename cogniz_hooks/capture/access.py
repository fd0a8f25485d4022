"""Open a workspace's store, and save into it or, failing that, beside it."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from cogniz_hooks.capture.recorder import Recorder
from cogniz_hooks.capture.steps import Step
from cogniz_hooks.store import spool
from cogniz_hooks.store.database import FILE_NAME, Store
from cogniz_hooks.system.files import remove_if_present

if TYPE_CHECKING:
    from cogniz_hooks.project.workspace import Workspace

PATIENT_WAIT = 20.0
# In the state: the project's name, and a folder that leads to it.
PLACE = "place"


def open_store(workspace: Workspace, wait: float = PATIENT_WAIT) -> Store:
    return Store(workspace.data_path(FILE_NAME), wait)


def spool_step(workspace: Workspace, step: Step) -> None:
    spool.put(workspace.data_path(spool.FOLDER_NAME), vars(step))


def spooled(workspace: Workspace) -> list[str]:
    return spool.waiting(workspace.data_path(spool.FOLDER_NAME))


def catch_up(workspace: Workspace, store: Store, *, now: float = 0, limit: int | None = None) -> None:
    """Note where the project is and a newly configured back end, and apply the saves that had to wait."""
    folder = workspace.place.main_directory if workspace.project.directories else workspace.place.main_root
    if store.state.get(PLACE) != [workspace.project.name, folder]:
        store.state.set(PLACE, [workspace.project.name, folder])
    if workspace.connection:
        remote = store.remotes.connect(workspace.connection.url, now or time.time())
        if remote.is_ahead_of(time.time()):
            store.remotes.rewind(remote, now or time.time())
    if not spooled(workspace):
        return
    with store.writing():
        paths = spooled(workspace)[:limit]
        # The files go only after the commit, so another process may meet them again.
        applied = store.state.get("spool:applied", [])
        for path in paths:
            if path not in applied and (fields := spool.read(path)):
                Recorder(workspace, store).record(Step(**fields))
        store.state.set("spool:applied", paths)
    for path in paths:
        remove_if_present(path)
