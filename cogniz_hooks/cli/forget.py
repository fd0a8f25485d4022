"""The command `forget`."""

import click

from cogniz_hooks.cli.opening import id_argument, opened
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.operations import changing
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.opening import find_id_to_forget, store_holding


@click.command(epilog=examples("forget 3f2a91c0"))
@id_argument
def forget(memory_id: str) -> None:
    """Erase a memory, here and on the back end. It does not ask."""
    with opened() as project, store_holding(*project, memory_id) as (workspace, store):
        memory_id = find_id_to_forget(store, memory_id)
        if changing.is_blocking(store, memory_id):
            check_is_the_user(project[1], "forget a rule that blocks")
        click.echo("\n".join(changing.forget(workspace, store, memory_id)))
