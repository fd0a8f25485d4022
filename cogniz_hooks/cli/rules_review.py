"""The commands `rules review` and `rules write`."""

import sys
import time

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import is_interactive, say
from cogniz_hooks.model.memory import Origin
from cogniz_hooks.operations import proposals, rules, rules_file
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.rules import Entry
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted

_KEYS = {"a": "accept", "e": "edit", "w": "everywhere", "n": "never", "s": "skip", "q": "quit"}
_MENU = "[a]ccept  [e]dit  every[w]here  [n]ever  [s]kip  [q]uit: "


@click.command()
def review() -> None:
    """Go through the proposed rules, and accept, edit or reject each with one key.

    Without a terminal it only shows them.
    """
    with opened() as (workspace, store):
        proposals.propose_what_is_new(workspace, store)
        entries = proposals.waiting(workspace, store)
        if not entries:
            say("No rules are proposed.")
        elif is_interactive():
            check_is_the_user(store, "review rules")
        for number, entry in enumerate(entries, 1):
            click.echo(f"\n{number}/{len(entries)}  {entry.memory.short_id}  ", nl=False)
            click.secho(entry.memory.text, bold=True)
            click.echo("\n".join(f"     {line}" for line in _evidence(entry)))
            if is_interactive() and not _settle(workspace, store, entry):
                break
    if entries and not is_interactive():
        say("\nSettle these in a terminal, or with `cogniz-hooks rules accept ID` and `rules reject ID`.")


@click.command()
def write() -> None:
    """Write this project's rules into a marked block of AGENTS.md. Personal and local ones stay out."""
    with opened() as (workspace, store):
        count = rules_file.write_rules(workspace, store)
    say(f"{rules_file.FILE_NAME} has {counted(count, 'rule')} of yours.")


def _evidence(entry: Entry) -> list[str]:
    memory, rule = entry.memory, entry.rule
    lines = []
    if rule.is_tied:
        lines.append("At " + ", ".join(f"`{tie}`" for tie in (*rule.commands, *rule.files)))
    if entry.everywhere:
        lines.append("For all your projects.")
    for source in rule.sources:
        day = time.strftime("%Y-%m-%d", time.localtime(source.at))
        if source.words:
            lines.append(f'{day}  you said "{source.words}"')
        else:
            lines.append(
                f"{day}  {memory.agent} noted it as your feedback: cogniz-hooks show {source.turn[:8]}"
            )
    if not rule.sources:
        writer = memory.agent if memory.origin is Origin.AGENT else ""
        lines.append(f"From {writer or 'elsewhere'}. Nothing that you said was found to support it.")
    return lines


def _settle(workspace: Workspace, store: Store, entry: Entry) -> bool:
    """False if the user quits."""
    while True:
        choice = _read_choice()
        if choice in ("skip", "quit"):
            return choice == "skip"
        if choice == "never":
            say(*rules.reject(workspace, store, entry))
            return True
        draft = entry.draft()
        if choice == "edit":
            draft = draft._replace(text=_edited(draft.text))
        elif choice == "everywhere":
            draft = draft._replace(everywhere=True)
        try:
            outcome = rules.accept(workspace, store, entry, draft)
        except Fault as fault:
            say(f"Not kept: {fault}.")
            continue
        where = "in all your projects" if outcome.entry.everywhere else "in this project"
        say(f"In force {where}: {outcome.entry.memory.text}", *outcome.said)
        return True


def _read_choice() -> str:
    click.echo(_MENU, nl=False)
    while (key := click.getchar().lower()) not in _KEYS:
        if not key:  # The terminal is gone.
            raise click.Abort
    click.echo(_KEYS[key])
    return _KEYS[key]


def _edited(text: str) -> str:
    """The line starts with the text in it, where Python has readline."""
    if sys.platform == "win32":
        return input("Rule: ")
    try:
        import readline
    except ImportError:
        return input("Rule: ")
    readline.set_startup_hook(lambda: readline.insert_text(text))
    try:
        return input("Rule: ")
    finally:
        readline.set_startup_hook()
