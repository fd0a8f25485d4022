"""Open a workspace's store, and save into it or, failing that, into the spool beside it."""

import time
from dataclasses import asdict

from cogniz_hooks.capture import erasing
from cogniz_hooks.capture.inheriting import take_over_tombstones
from cogniz_hooks.capture.recorder import Recorder
from cogniz_hooks.capture.steps import Step
from cogniz_hooks.model import turn
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store import spool
from cogniz_hooks.store.database import FILE_NAME, Store
from cogniz_hooks.system.files import remove_if_present
from cogniz_hooks.system.json_fields import JsonObject

PATIENT_WAIT = 20.0
# In the state: the project's name, and a folder that leads to it.
PLACE = "place"
_APPLIED = "spool:applied"


def open_store(workspace: Workspace, wait: float = PATIENT_WAIT, *, is_hurried: bool = False) -> Store:
    return Store(workspace.data_path(FILE_NAME), wait, is_hurried=is_hurried)


def spool_step(workspace: Workspace, step: Step) -> None:
    spool.put(workspace.data_path(spool.FOLDER_NAME), asdict(step))


def spooled(workspace: Workspace) -> list[str]:
    return spool.waiting(workspace.data_path(spool.FOLDER_NAME))


def catch_up(workspace: Workspace, store: Store, *, now: float = 0, limit: int | None = None) -> None:
    """Note where the project is and a newly configured back end, and finish what had to wait."""
    folder = workspace.place.main_directory if workspace.project.directories else workspace.place.main_root
    if store.state.get(PLACE) != [workspace.project.name, folder]:
        store.state.set(PLACE, [workspace.project.name, folder])
    take_over_tombstones(workspace.project.store_id, store)
    erasing.resume(store)
    for connection in workspace.connections:
        remote = store.remotes.connect(connection.url, now or time.time())
        if remote.is_ahead_of(time.time()):
            store.remotes.rewind(remote, now or time.time())
    if spooled(workspace):
        _apply_spooled(workspace, store, limit)


def _apply_spooled(workspace: Workspace, store: Store, limit: int | None) -> None:
    with store.writing():
        paths = spooled(workspace)[:limit]
        # The files go only after the commit, so another process may meet them again.
        applied = store.state.get(_APPLIED, [])
        for path in paths:
            if path not in applied and (fields := spool.read(path)):
                Recorder(workspace, store).record(_step_from(fields))
        store.state.set(_APPLIED, paths)
    for path in paths:
        remove_if_present(path)


def _step_from(fields: JsonObject) -> Step:
    if label := fields.pop("label", ""):  # A save that waited beside a store of format 1.
        fields["kind"] = turn.KINDS_BY_LABEL.get(label, label)
    return Step(**fields)
