"""The command `sync`."""

import time

import click

from cogniz_hooks.capture.recorder import Recorder
from cogniz_hooks.capture.upload_policy import queue_everything
from cogniz_hooks.cli.embedding import finish_embedding
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import examples, say
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.operations.git_login import split_warnings
from cogniz_hooks.operations.opening import current_workspace, sync_now
from cogniz_hooks.project.handover import take_notices
from cogniz_hooks.project.workspace import Workspace, personal_workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.splits import Splits
from cogniz_hooks.sync import launch
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted


@click.command(epilog=examples("sync", "sync --all"))
@click.option("--all", "everything", is_flag=True, help="Also upload what is older than the connection.")
@click.option("--personal", is_flag=True, help="Sync only your personal store.")
def sync(everything: bool, personal: bool) -> None:
    """Push and pull now. Exits 1 while anything is undelivered."""
    faults = []
    own = personal_workspace()
    if not personal:
        faults += _sync_store(current_workspace(), everything=everything)
    if personal or own.connection:
        faults += _sync_store(own, everything=everything)
    if faults:
        raise Fault("; ".join(dict.fromkeys(faults)))


def _sync_store(workspace: Workspace, *, everything: bool) -> list[str]:
    """Returns what went wrong. One back end's fault does not keep another from being served."""
    faults = []
    with opened(workspace) as (_, store):
        with store.writing():
            Recorder(workspace, store).seal_untouched_since(time.time())
        if everything and workspace.connections:
            queue_everything(store, *workspace.connections)
        for connection in workspace.connections:
            outcome = sync_now(workspace, store, connection, by_hand=True)
            waiting = store.outbox.count_by_url().get(connection.url, 0)
            summary = f"Sent {outcome.sent}, received {outcome.received}, {waiting} undelivered."
            click.echo(_label(workspace, connection) + summary)
            for entry in store.outbox.set_aside(connection.url):
                say(f"{entry.memory_id} is set aside: {entry.refusal}")
            if outcome.fault or waiting:
                faults.append(outcome.fault or "not everything was delivered; see `cogniz-hooks status`")
        if not workspace.is_personal:  # It would try to fetch the model a second time.
            finish_embedding(workspace, store)
        for notice in take_notices(workspace.project.store_id):
            say(f"Note: {notice}.")
        for connection, remote in launch.remotes_of(workspace, store):
            faults += Splits(store.state, remote).warnings(is_personal=connection.is_personal)
        if not workspace.connections:
            _explain_missing_backend(workspace, store)
        elif not workspace.connection:
            faults += workspace.project.warnings
    return faults + split_warnings(workspace)


def _label(workspace: Workspace, connection: Connection) -> str:
    if workspace.is_personal:
        return "Kept for all projects: "
    if connection.is_personal:
        return "Personal: "
    return "Team: " if workspace.settings.personal_connection else ""


def _explain_missing_backend(workspace: Workspace, store: Store) -> None:
    if workspace.is_personal:
        raise Fault("there is no personal back end; `cogniz-hooks login --personal` adds one")
    if faults := launch.faults(workspace, store):
        _, message = faults[0]
        raise Fault(message)
    if waiting := sum(store.outbox.count_by_url().values()):
        raise Fault(f"{counted(waiting, 'record')} undelivered, and no back end; run `cogniz-hooks login`")
    click.echo("No back end is set up, so memories stay on this machine. `cogniz-hooks login` adds one.")
