"""The commands `remember` and `handoff`."""

import os
from contextlib import ExitStack

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import TAKES_ANY_TEXT, KindChoice, examples, read_stdin, say
from cogniz_hooks.model.memory import (
    AUDIENCES,
    HANDOFF,
    MAX_TEXT_LENGTH,
    RULE,
    TEAM,
    WRITTEN_KINDS,
    Memory,
    Origin,
)
from cogniz_hooks.operations import changing, rules
from cogniz_hooks.operations.agent_rules import caller_in_this_shell, check_is_the_user, keep_if_said
from cogniz_hooks.operations.opening import holder_of, opened_personal
from cogniz_hooks.operations.rule_drafts import as_pattern
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault


@click.command(
    context_settings=TAKES_ANY_TEXT,
    epilog=examples(
        'remember "Totals are integer cents" --kind decision --file cart.py',
        'remember "Retries stop after 30 s" --supersedes 3f2a91c0',
        'remember "Use uv, never pip" --kind rule --everywhere --command "pip install"',
    ),
)
@click.argument("text")
@click.option("--kind", type=KindChoice(WRITTEN_KINDS), help="Default: note.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(),
    help="A file that it concerns; for a rule, also a pattern.",
)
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
    with opened() as (workspace, store), ExitStack() as stack:
        home, holder, corrected = workspace, store, None
        if supersedes is not None:
            home, holder, corrected = stack.enter_context(holder_of(workspace, store, supersedes))
        is_for_own_rule = corrected and corrected.rule and not corrected.is_a_teammates
        if kind == RULE or (not kind and (commands or block or is_for_own_rule)):
            everywhere = everywhere or home.is_personal
            patterns = [as_pattern(workspace, each, everywhere=everywhere) for each in files]
            draft = rules.Draft(text, commands, patterns, block, everywhere)
            memory, said = _remember_rule(workspace, store, draft, audience, corrected)
        elif commands or block:
            raise Fault("--command and --block are only for --kind rule")
        else:
            if everywhere and not home.is_personal:
                check_is_the_user(store, "keep a note for all projects")
                if corrected:
                    raise Fault("a correction stays where the memory is; `share ID --everywhere` copies one")
                home, holder = stack.enter_context(opened_personal(workspace))
            paths = [os.path.abspath(path) for path in files]
            caller = caller_in_this_shell(store)
            memory, said = changing.remember(
                home,
                holder,
                text,
                kind=kind,
                files=paths,
                audience=audience,
                supersedes=corrected,
                agent=caller.agent if caller else "",
                origin=Origin.AGENT if caller else Origin.USER,
            )
            if audience == TEAM and memory.audience != TEAM:
                said.append(f"The team gets it once the user runs `cogniz-hooks share {memory.short_id}`.")
    click.echo(memory.id)
    say(*said)


def _remember_rule(
    workspace: Workspace, store: Store, draft: rules.Draft, audience: str | None, corrected: Memory | None
) -> tuple[Memory, list[str]]:
    replaces = None
    if corrected:
        replaces = rules.Entry(corrected, everywhere=not store.memories.get(corrected.id))
        if corrected.rule:
            replaces = rules.find_rule(workspace, store, corrected.id)
        if replaces.everywhere != draft.everywhere and (corrected.is_a_teammates or not corrected.rule):
            raise Fault(f"{corrected.short_id} cannot be replaced by a rule for all your projects")
        old = replaces.draft()
        if not draft.commands and not draft.files:
            draft = draft._replace(commands=old.commands, files=old.files, blocks=draft.blocks or old.blocks)
    if caller := caller_in_this_shell(store):
        outcome = keep_if_said(workspace, store, draft, caller, replaces)
    else:
        outcome = rules.keep(workspace, store, draft, audience=audience, replaces=replaces)
    return outcome.entry.memory, outcome.said


@click.command(
    context_settings=TAKES_ANY_TEXT, epilog=examples('handoff "Tax report half done; refunds are next"')
)
@click.argument("text")
@click.pass_context
def handoff(context: click.Context, text: str) -> None:
    """Say where work stands on this branch. The next session's brief opens with it."""
    context.invoke(remember, text=text, kind=HANDOFF)
