"""The command `brief`."""

import time

import click

from cogniz_hooks import agents
from cogniz_hooks.capture.branches import note_checkout
from cogniz_hooks.capture.off_record import is_saving
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import examples, json_option, print_json, say
from cogniz_hooks.importers.git_log import take_in
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.project.personal import personal_store
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.brief import Brief
from cogniz_hooks.recall.instructions import Instructions
from cogniz_hooks.recall.render import Quoted
from cogniz_hooks.recall.rules import STANDING, fit_in_brief, rules_in, worded
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import Session


@click.command(epilog=examples("brief"))
@click.option(
    "--agent",
    type=click.Choice(agents.AGENTS),
    default=agents.DEFAULT_AGENT,
    help="The agent to brief. Default: claude.",
)
@json_option
def brief(agent: str, as_json: bool) -> None:
    """Print what the next session here would be told."""
    with opened() as (workspace, store):
        quoted = next_brief(workspace, store, agent)
    if as_json:
        records = [summary_of(each.lead) | {"freshness": each.freshness or None} for each in quoted.records]
        print_json({"text": quoted.text, "memories": records})
    elif quoted.text:
        click.echo(quoted.text)
    else:
        say("There is nothing to tell yet.")


def next_brief(workspace: Workspace, store: Store, agent: str = agents.DEFAULT_AGENT) -> Quoted:
    """What a session that started now would be told."""
    with personal_store(say) as personal:
        entries = rules_in(store, personal)
    fit = fit_in_brief(entries, Instructions(agents.instruction_files(agent, workspace.place)))
    coming = Brief(workspace, store, Session(""))
    if is_saving(workspace):
        with store.writing():
            note_checkout(workspace, store, time.time())
        take_in(workspace, store, coming.ids_to_take_in())
    return worded(fit.shown, STANDING, left_out=len(fit.left_out), before=coming.quote())
