"""The command `feedback`."""

import click

from cogniz_hooks.cli.opening import id_argument, opened
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.operations import changing
from cogniz_hooks.operations.opening import find_memory, store_holding


@click.command(epilog=examples("feedback 3f2a91c0 helpful", 'feedback 3f2a91c0 wrong "the cap is 30 s"'))
@id_argument
@click.argument("verdict", type=click.Choice(("helpful", "wrong")))
@click.argument("reason", default="")
def feedback(memory_id: str, verdict: str, reason: str) -> None:
    """Move a memory up or down in the ranking. If you mark a teammate's as wrong, the team is told."""
    with opened() as project, store_holding(*project, memory_id) as (workspace, store):
        memory = find_memory(store, memory_id)
        said = changing.rate(workspace, store, memory, is_helpful=verdict == "helpful", reason=reason)
    click.echo("\n".join(said))
