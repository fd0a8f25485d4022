"""The command `forget`."""

import click

from cogniz_hooks.cli.opening import id_argument, opened
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.operations import changing
from cogniz_hooks.operations.opening import find_id_to_forget


@click.command(epilog=examples("forget 3f2a91c0"))
@id_argument
def forget(memory_id: str) -> None:
    """Erase a memory, here and on the back end. It does not ask."""
    with opened() as (workspace, store):
        click.echo("\n".join(changing.forget(workspace, store, find_id_to_forget(store, memory_id))))
