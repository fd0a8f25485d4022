"""The command `sync`."""

import time

import click

from cogniz_hooks.capture.recorder import Recorder
from cogniz_hooks.capture.upload_policy import queue_everything
from cogniz_hooks.cli.embedding import finish_embedding
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import examples, say
from cogniz_hooks.operations.opening import sync_now
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.splits import Splits
from cogniz_hooks.sync import launch
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted


@click.command(epilog=examples("sync", "sync --all"))
@click.option("--all", "everything", is_flag=True, help="Also upload what is older than the connection.")
def sync(everything: bool) -> None:
    """Push and pull now. Exits 1 while anything is undelivered."""
    with opened() as (workspace, store):
        with store.writing():
            Recorder(workspace, store).seal_untouched_since(time.time())
        if not (connection := workspace.connection):
            finish_embedding(workspace, store)
            _explain_missing_backend(workspace, store)
            return
        if everything:
            queue_everything(store, connection)
        outcome = sync_now(workspace, store, by_hand=True)
        finish_embedding(workspace, store)
        waiting = store.outbox.count_by_url().get(connection.url, 0)
        click.echo(f"Sent {outcome.sent}, received {outcome.received}, {waiting} undelivered.")
        for entry in store.outbox.set_aside(connection.url):
            say(f"{entry.memory_id} is set aside: {entry.refusal}")
        splits = Splits(store.state, store.remotes.connect(connection.url, time.time())).warnings()
    if outcome.fault or waiting:
        raise Fault(outcome.fault or "not everything was delivered; see `cogniz-hooks status`")
    if splits:
        raise Fault(splits[0])


def _explain_missing_backend(workspace: Workspace, store: Store) -> None:
    if faults := launch.faults(workspace, store):
        _, message = faults[0]
        raise Fault(message)
    if waiting := sum(store.outbox.count_by_url().values()):
        raise Fault(f"{counted(waiting, 'record')} undelivered, and no back end; run `cogniz-hooks login`")
    click.echo("No back end is set up, so memories stay on this machine. `cogniz-hooks login` adds one.")
