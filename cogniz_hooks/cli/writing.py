"""remember, share, feedback and forget."""

import os

import click

from cogniz_hooks.cli.project import opened
from cogniz_hooks.cli.reading import print_whole
from cogniz_hooks.cli.terminal import (
    TAKES_ANY_TEXT,
    KindChoice,
    confirm,
    examples,
    id_argument,
    read_stdin,
    say,
    yes_option,
)
from cogniz_hooks.model.memory import AUDIENCES, MAX_TEXT_LENGTH, WRITTEN_KINDS
from cogniz_hooks.operations import changing
from cogniz_hooks.operations.project import find_id_to_forget, find_memory
from cogniz_hooks.system.errors import Fault


@click.command(
    context_settings=TAKES_ANY_TEXT,
    epilog=examples(
        'remember "Totals are integer cents" --kind decision --file cart.py',
        'remember "Retries stop after 30 s" --supersedes 3f2a91c0',
    ),
)
@click.argument("text")
@click.option("--kind", type=KindChoice(WRITTEN_KINDS), help="Default: note.")
@click.option("--file", "files", multiple=True, type=click.Path(), help="A file that it concerns.")
@click.option("--audience", type=click.Choice(AUDIENCES), help="Default: team, or me for a handoff.")
@click.option("--supersedes", metavar="ID", help="The memory that this one corrects.")
def remember(
    text: str, kind: str | None, files: tuple[str, ...], audience: str | None, supersedes: str | None
) -> None:
    """Write a memory and print its id. With - as TEXT, read it from stdin."""
    if text == "-":
        text = read_stdin(4 * MAX_TEXT_LENGTH + 4)
    with opened() as (workspace, store):
        memory, said = changing.remember(
            workspace,
            store,
            text,
            kind=kind,
            files=[os.path.abspath(path) for path in files],
            audience=audience,
            supersedes=None if supersedes is None else find_memory(store, supersedes),
        )
    click.echo(memory.id)
    say(*said)


@click.command(epilog=examples("share 3f2a91c0"))
@id_argument
@yes_option
def share(memory_id: str, yes: bool) -> None:
    """Show a memory, and then give all of it to the team."""
    with opened() as (workspace, store):
        memory = find_memory(store, memory_id)
        changing.check_can_share(store, memory)
        print_whole(workspace, store, memory)
        if not confirm("\nShare all of this with the team?", yes=yes):
            raise Fault("nothing was shared; agree on a terminal, or give --yes")
        click.echo("\n".join(["", *changing.share(workspace, store, memory)]))


@click.command(epilog=examples("feedback 3f2a91c0 helpful", 'feedback 3f2a91c0 wrong "the cap is 30 s"'))
@id_argument
@click.argument("verdict", type=click.Choice(("helpful", "wrong")))
@click.argument("reason", default="")
def feedback(memory_id: str, verdict: str, reason: str) -> None:
    """Move a memory up or down in the ranking. The team hears if a teammate's is wrong."""
    with opened() as (workspace, store):
        memory = find_memory(store, memory_id)
        said = changing.rate(workspace, store, memory, is_helpful=verdict == "helpful", reason=reason)
    click.echo("\n".join(said))


@click.command(epilog=examples("forget 3f2a91c0"))
@id_argument
def forget(memory_id: str) -> None:
    """Erase a memory, here and on the back end. It does not ask."""
    with opened() as (workspace, store):
        click.echo("\n".join(changing.forget(workspace, store, find_id_to_forget(store, memory_id))))
