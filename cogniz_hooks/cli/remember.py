"""The commands `remember` and `handoff`."""

import os

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import TAKES_ANY_TEXT, KindChoice, examples, read_stdin, say
from cogniz_hooks.model.memory import AUDIENCES, HANDOFF, MAX_TEXT_LENGTH, RULE, WRITTEN_KINDS
from cogniz_hooks.operations import changing, rules
from cogniz_hooks.operations.agent_rules import caller_in_this_shell, keep_if_said
from cogniz_hooks.operations.opening import find_memory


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
@click.option("--everywhere", is_flag=True, help="Keep it in your personal store, for all your projects.")
@click.option(
    "--command", "commands", metavar="WORDS", multiple=True, help="Show the rule before this command."
)
@click.option("--block", is_flag=True, help="Refuse the rule's commands, and changes to its files.")
def remember(
    text: str,
    kind: str | None,
    files: tuple[str, ...],
    audience: str | None,
    supersedes: str | None,
    everywhere: bool,
    commands: tuple[str, ...],
    block: bool,
) -> None:
    """Write a memory and print its id. With - as TEXT, read it from stdin."""
    if text == "-":
        text = read_stdin(4 * MAX_TEXT_LENGTH + 4)
    with opened() as (workspace, store):
        if kind == RULE:
            draft = rules.Draft(text, commands, files, block, everywhere)
            if caller := caller_in_this_shell(store):
                outcome = keep_if_said(workspace, store, draft, caller)
            else:
                outcome = rules.keep(workspace, store, draft, audience=audience)
            click.echo(outcome.entry.memory.id)
            say(*outcome.said)
            return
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


@click.command(
    context_settings=TAKES_ANY_TEXT, epilog=examples('handoff "Tax report half done; refunds are next"')
)
@click.argument("text")
@click.pass_context
def handoff(context: click.Context, text: str) -> None:
    """Say where work stands on this branch. The next session's brief opens with it."""
    context.invoke(remember, text=text, kind=HANDOFF)
