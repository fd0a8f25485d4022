"""The commands `pause` and `resume`."""

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.operations import pausing
from cogniz_hooks.operations.opening import current_workspace


@click.command(epilog=examples("pause"))
def pause() -> None:
    """Capture nothing in this project until `resume`, neither now nor by a later import."""
    workspace = current_workspace()
    state = "is paused" if pausing.pause(workspace) else "was already paused"
    click.echo(f"Capture {state} in {workspace.project.name}. Recall goes on; `cogniz-hooks resume` ends it.")


@click.command(epilog=examples("resume"))
def resume() -> None:
    """End a pause."""
    with opened() as (workspace, store):
        state = "is on again" if pausing.resume(workspace, store) else "was not paused"
    click.echo(f"Capture {state} in {workspace.project.name}.")
