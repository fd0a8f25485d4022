"""The command `why`."""

import os

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import LIMIT, examples, json_option, print_json
from cogniz_hooks.operations.sessions import short_session_id
from cogniz_hooks.operations.why import USUAL_LIMIT, Change, account_for, path_meant, split_location
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import local_time


@click.command(epilog=examples("why src/retry.py:42", "why src/retry.py"))
@click.argument("location", metavar="FILE[:LINE]", type=click.Path(readable=False))
@click.option(
    "--limit",
    type=LIMIT,
    metavar="N",
    default=USUAL_LIMIT,
    show_default=True,
    help="How many changes of a file.",
)
@json_option
def why(location: str, limit: int, as_json: bool) -> None:
    """Show the request, the reasoning and the commit behind a line, or a file's changes, newest first."""
    file, line = split_location(location)
    with opened() as (workspace, store):
        account = account_for(workspace, store, path_meant(workspace, os.getcwd(), file), line, limit)
        if as_json:
            print_json(account.as_json())
            return
        paragraphs = [account.doubt, *(_paragraph(store, change) for change in account.changes)]
    click.echo("\n\n".join(filter(None, paragraphs)))


def _paragraph(store: Store, change: Change) -> str:
    lines = [text for _, text in change.lines()]
    if not (memory := change.turn):
        return f"{local_time(change.at)}  {lines[0]}"
    facts = [local_time(change.at), memory.owner, memory.agent, memory.branch]
    if memory.session:
        facts.append(f"session {short_session_id(store, memory.session)}")
    if not change.commit_id:
        lines.append("Commit: none found")
    header = " · ".join(filter(None, [*facts, change.freshness]))
    return "\n  ".join([f"{click.style(memory.short_id, fg='yellow')}  {header}", *lines])
