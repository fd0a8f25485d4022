"""The command `share`."""

import click

from cogniz_hooks.cli.opening import id_argument, opened
from cogniz_hooks.cli.show import print_whole
from cogniz_hooks.cli.terminal import confirm, examples, yes_option
from cogniz_hooks.model.memory import TEAM
from cogniz_hooks.operations import changing
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.opening import find_memory
from cogniz_hooks.system.errors import Fault


@click.command(epilog=examples("share 3f2a91c0"))
@id_argument
@click.option("--everywhere", is_flag=True, help="Keep it for all your own projects, and not for the team.")
@yes_option
def share(memory_id: str, everywhere: bool, yes: bool) -> None:
    """Show a memory, and then give all of it to the team."""
    with opened() as (workspace, store):
        memory = find_memory(store, memory_id)
        if everywhere:
            check_is_the_user(store, "keep a note for all projects")
            click.echo("\n".join(changing.keep_everywhere(workspace, memory)))
            return
        if workspace.settings.mcp_audience != TEAM:
            check_is_the_user(store, "share a memory with the team")
        changing.check_can_share(store, memory)
        print_whole(workspace, store, memory)
        if not confirm("\nShare all of this with the team?", yes=yes):
            raise Fault("nothing was shared; agree on a terminal, or give --yes")
        click.echo("\n".join(["", *changing.share(workspace, store, memory)]))
