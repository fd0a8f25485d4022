"""The commands `install` and `uninstall`, and the plugin's `warm-up`."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import click

from cogniz_hooks.agents import AGENTS, DEFAULT_AGENT
from cogniz_hooks.agents.descriptor import Agent, all_agents, describe
from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.cli import team_setup
from cogniz_hooks.cli.approvals import ask_for_approvals
from cogniz_hooks.cli.brief import next_brief
from cogniz_hooks.cli.embedding import fetch_model
from cogniz_hooks.cli.import_ import import_the_past, summary_of_the_past
from cogniz_hooks.cli.moving_in import offer_to_move_in
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import confirm, examples, yes_option
from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.install import exclusions, git_hooks, registration, shared, trial
from cogniz_hooks.install.changes import FileChange
from cogniz_hooks.install.commands import Commands
from cogniz_hooks.operations import proposals
from cogniz_hooks.operations.opening import start_background_work
from cogniz_hooks.project import installed
from cogniz_hooks.project.locate import Place, starting_at
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.errors import ConfigFault, Fault
from cogniz_hooks.system.files import is_within
from cogniz_hooks.system.shells import Shell

user_option = click.option("--user", is_flag=True, help="For all of this user's projects.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show how agents' settings would change.")
_AGENT = click.Choice(AGENTS)
_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


@click.command(
    epilog=examples("install", "install --agent codex --dry-run", "install --user", "install --shared")
)
@user_option
@click.option("--shared", "is_shared", is_flag=True, help="Write a set-up that your team can commit.")
@click.option("--agent", "names", multiple=True, type=_AGENT, help="Default: claude, and all that are found.")
@click.option(
    "--git-hooks", "with_git_hooks", is_flag=True, help="Also add post-commit and post-checkout hooks."
)
@dry_run_option
@yes_option
def install(
    user: bool, is_shared: bool, names: tuple[str, ...], with_git_hooks: bool, dry_run: bool, yes: bool
) -> None:
    """Register the hooks in this project, try them, and show the next session's brief."""
    place = starting_at(os.getcwd())
    is_in_a_project = place.root != PRODUCT_ROOT and (not user or place.checkout is not None)
    if not is_in_a_project and not user:
        raise Fault("this is the cogniz-hooks clone itself; run this from your project, or give --user")
    if with_git_hooks and not (is_in_a_project and place.checkout):
        raise Fault("--git-hooks needs a git repository; run this from your project")
    if user and is_shared:
        raise Fault("--shared is for one repository, and --user for all; give one of them")
    agents = _named(names) or [agent for agent in all_agents() if _is_in_use(agent, place)]
    if is_shared:
        _make(team_setup.plan_sharing(agents, place), dry_run=dry_run)
        if dry_run:
            return
    try:
        faults = _for_each(agents, lambda agent: _register(agent, place, user=user, dry_run=dry_run, yes=yes))
    finally:
        if is_in_a_project and not dry_run:
            for file in exclusions.exclude(place):
                click.echo(f"Added lines to {file}, which keep keys and the clone out of what you build.")
    if not dry_run and len(faults) < len(agents):
        _try_the_hooks(agents, place, user=user)
        if place.checkout and (with_git_hooks or git_hooks.are_installed(place.checkout)):
            click.echo(f"Added post-commit and post-checkout hooks in {git_hooks.install(place.checkout)}.")
        fetch_model()
        if is_in_a_project:
            team_setup.offer_the_teams_memory(ask_for_approvals(Workspace(place), yes=yes), yes=yes)
            _fill_and_brief(Workspace(place), yes=yes)
    if is_shared:
        team_setup.say_what_to_commit(agents, place)
    if faults:
        raise Fault(f"{'; '.join(faults)}. That agent's files are untouched; mend this and install again")


@click.command(epilog=examples("uninstall", "uninstall --agent kimi"))
@user_option
@click.option("--shared", "is_shared", is_flag=True, help="Also take out the set-up that the team commits.")
@click.option("--agent", "names", multiple=True, type=_AGENT, help="Default: all.")
@dry_run_option
def uninstall(user: bool, is_shared: bool, names: tuple[str, ...], dry_run: bool) -> None:
    """Take the hooks and the MCP server out of the agents' settings. Memories are kept."""
    place = starting_at(os.getcwd())
    removed = []
    faults = _for_each(
        _named(names) or all_agents(),
        lambda agent: removed.append(_unregister(agent, place, user=user, dry_run=dry_run)),
    )
    if is_shared:
        planned = team_setup.plan_unsharing(_named(names) or all_agents(), place, with_team_file=not names)
        _make(planned, dry_run=dry_run)
        removed.append(bool(planned))
        if planned and not dry_run:
            click.echo("The team's set-up is taken out of this clone's files. Commit that for everyone.")
    if not dry_run:
        click.echo("Memories are kept." if any(removed) else "Nothing was registered.")
    if not user and not dry_run:
        exclusions.release(place)
        if not names:
            _remove_git_hooks_and_link(place)
    if faults:
        raise Fault(f"{'; '.join(faults)}. That agent's files are untouched")


@click.command("warm-up", hidden=True)
def warm_up() -> None:
    """Called when the plugin's environment is ready."""
    with opened() as (workspace, store):
        store.jobs.add(UPKEEP, "", time.time())
        start_background_work(workspace, store)
    fetch_model()


def _named(names: tuple[str, ...]) -> list[Agent]:
    return [describe(name) for name in dict.fromkeys(names)]


def _is_in_use(agent: Agent, place: Place) -> bool:
    if registration.is_present(agent):
        return True
    return bool(registration.registered_hooks(registration.project_entries(agent, place)))


def _for_each(agents: list[Agent], act: Callable[[Agent], None]) -> list[str]:
    """Returns the faults, so that one agent's broken settings do not hold up the others."""
    faults = []
    for agent in agents:
        try:
            act(agent)
        except ConfigFault as fault:
            faults.append(str(fault))
    return faults


def _register(agent: Agent, place: Place, *, user: bool, dry_run: bool, yes: bool) -> None:
    if not user and agent.name != DEFAULT_AGENT and registration.acts_everywhere(agent):
        click.echo(f"{agent.title}: already registered for all your projects.")
        return
    plan = registration.plan_install(agent, place, for_user=user)
    if dry_run:
        _show(registration.plan_install(agent, place, for_user=user, approves_tools=yes).changes)
        return
    files = " and ".join(dict.fromkeys(str(entry.path) for entry in plan.entries))
    # Bringing hooks up to date needs no second consent.
    if plan.obstacle and not registration.registered_hooks(plan.entries):
        question = f"{plan.obstacle}. Add hooks to {files}? They act only in projects where you install."
        if not confirm(question, yes=yes):
            advice = f"to add hooks to {files}, run install with --yes"
            click.echo(f"{agent.title}: left out. {plan.obstacle}; {advice}.")
            return
    plan = _with_tools_approved(agent, place, plan, user=user, yes=yes)
    for change in plan.changes:
        change.apply()
    if plan.obstacle:
        installed.add(agent.name, place)
    elif not user and shared.has_usable_hooks(agent, place):
        shared.take_part(agent, place)
        files = "the team's committed hooks"
    if not plan.changes:
        click.echo(f"{agent.title}: already registered in {files}.")
        return
    click.echo(f"{agent.title}: registered in {files}.")
    if agent.trust_step and agent.name != DEFAULT_AGENT:
        click.echo(f"  One step is yours: {agent.trust_step}.")


def _with_tools_approved(
    agent: Agent, place: Place, plan: registration.Plan, *, user: bool, yes: bool
) -> registration.Plan:
    """The plan as it is, unless the user agrees."""
    approving = registration.plan_install(agent, place, for_user=user, approves_tools=True)
    if approving.changes == plan.changes:
        return plan
    if confirm(f"Let {agent.title} recall and remember without a dialog? `forget` still asks.", yes=yes):
        click.echo(f"{agent.title}: may recall and remember without a dialog.")
        return approving
    click.echo(f"{agent.title}: will ask before it recalls or remembers; install with --yes to allow that.")
    return plan


def _unregister(agent: Agent, place: Place, *, user: bool, dry_run: bool) -> bool:
    """Returns whether there was anything to remove."""
    changes = registration.plan_uninstall(agent, place, for_user=user)
    was_registered = bool(changes) or installed.is_installed(agent.name, place)
    was_registered = was_registered or (not user and shared.is_taking_part(agent, place))
    if dry_run:
        _show(changes)
    elif was_registered:
        if not user:
            shared.stop_taking_part(agent, place)
        for change in changes:
            change.apply()
        installed.remove(agent.name, place)
        where = " and ".join(str(change.path) for change in changes) or "this project"
        click.echo(f"{agent.title}: removed from {where}.")
    if not user and registration.acts_everywhere(agent):
        click.echo(f"{agent.title}: still registered for all your projects; see `uninstall --user`.")
    return was_registered


def _make(changes: list[FileChange], *, dry_run: bool) -> None:
    if dry_run:
        _show(changes)
        return
    for change in changes:
        change.apply()


def _show(changes: list[FileChange]) -> None:
    for change in changes:
        for line in change.diff():
            click.secho(line, fg=_DIFF_COLOURS.get(line[:1]))


def _try_the_hooks(agents: list[Agent], place: Place, *, user: bool) -> None:
    claude = describe(DEFAULT_AGENT)
    entries = registration.user_entries(claude) if user else registration.project_entries(claude, place)
    for shell in dict.fromkeys(Commands(agent).shell for agent in agents):
        trial.rehearse_in(shell, registration.registered_hooks(entries))
        where = "" if shell is Shell.SH else f" in {shell.value}"
        click.echo(f"A trial save and recall went through the hooks{where}.")


def _remove_git_hooks_and_link(place: Place) -> None:
    if place.checkout:
        git_hooks.uninstall(place.checkout)
    link = Path.home() / ".local" / "bin" / "cogniz-hooks"
    leads_here = link.is_symlink() and is_within(os.readlink(link), sys.prefix)
    # A clone kept elsewhere may serve other projects, so its link stays.
    if leads_here and is_within(PRODUCT_ROOT, place.main_root):
        link.unlink()


def _fill_and_brief(workspace: Workspace, *, yes: bool) -> None:
    with opened(workspace) as (_, store):
        if workspace.settings.history.enabled and not is_paused(workspace):
            click.echo(summary_of_the_past(import_the_past(workspace, store)))
            offer_to_move_in(workspace, store, yes=yes)
        if proposed := proposals.propose_what_is_new(workspace, store):
            click.echo(f"{proposals.invitation(proposed)}.")
        store.jobs.add(UPKEEP, "", time.time())
        told = next_brief(workspace, store).text if workspace.settings.session_start.enabled else ""
        start_background_work(workspace, store)
    urls = " and ".join(shown_address(connection.url) for connection in workspace.connections)
    where = f"synced with {urls}" if urls else "kept on this machine"
    click.echo(f"Project {workspace.project.name}: memories are {where}.\n")
    if told:
        click.echo(f"The next session will be told:\n\n{told}")
    else:
        click.echo("The next session will be told nothing yet.")
