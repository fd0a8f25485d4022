"""The detached process that hooks start. It syncs, keeps the store current, and is gone."""

import faulthandler
import os

from cogniz_hooks.capture.erasing import erase_patiently
from cogniz_hooks.capture.store_access import PATIENT_WAIT, catch_up, open_store
from cogniz_hooks.config.paths import home
from cogniz_hooks.project.locate import Place
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import FILE_NAME, Store
from cogniz_hooks.store.jobs import ROUTINE, UPKEEP
from cogniz_hooks.sync import launch
from cogniz_hooks.sync.engine import sync_what_is_due
from cogniz_hooks.system.clock import HOUR
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.git import checkout_at
from cogniz_hooks.system.lock import Lock

# Hooks hold a lock for an instant to see whether it is free.
_LOCK_WAIT = 0.05


def main(directory: str, root: str) -> None:
    _detach()
    place = Place(directory, root, checkout_at(root))
    workspace = Workspace(place)
    if not os.path.exists(workspace.data_path(FILE_NAME)):
        return
    with open_store(workspace) as store:
        catch_up(workspace, store)
        while sync_what_is_due(workspace, store) or _keep_up_if_due(workspace, store):
            if not os.path.exists(store.path):
                return
            workspace = Workspace(place)
            if workspace.data_path(FILE_NAME) != store.path:
                return


def erase(store_path: str) -> None:
    """A process of its own, which waits for no sync or import and needs no folder or configuration."""
    _detach()
    if os.path.exists(store_path):
        with Store(store_path, PATIENT_WAIT) as store:
            erase_patiently(store)


def _detach() -> None:
    # Whatever hangs, this process ends. Its work is in the store, for the next one.
    faulthandler.dump_traceback_later(HOUR, exit=True)
    # It must keep neither a pipe of the agent's open nor a folder of the user's in use.
    os.closerange(3, 1024)
    if os.environ.get("COGNIZ_HOME"):  # It may be relative.
        os.environ["COGNIZ_HOME"] = home()
    os.chdir(os.path.abspath(os.sep))


def _keep_up_if_due(workspace: Workspace, store: Store) -> bool:
    if not (jobs := store.jobs.waiting(UPKEEP)):
        return False
    with Lock(workspace.data_path(launch.UPKEEP_LOCK), _LOCK_WAIT) as acquired:
        if not acquired:
            return False
        # Its importers are slow to load, and a prompt may be waiting for this process to sync.
        from cogniz_hooks.worker.upkeep import keep_up

        with store.writing(is_durable=False):  # After a power cut, it would only be done again.
            store.jobs.finish(jobs)
        try:
            keep_up(workspace, store, is_thorough=any(job.argument != ROUTINE for job in jobs))
            fault = ""
        except Exception as error:
            fault = workspace.redact_line(str(error) if isinstance(error, Fault) else repr(error))
        if fault != store.state.get(launch.UPKEEP_FAULT, ""):
            store.state.set(launch.UPKEEP_FAULT, fault)
        return True
