"""install and uninstall."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import click

from cogniz_hooks.agents import AGENTS, DEFAULT_AGENT
from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.cli import filling
from cogniz_hooks.cli.handoff import next_brief
from cogniz_hooks.cli.project import ask_for_approvals, opened
from cogniz_hooks.cli.terminal import examples, yes_option
from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.install import git_guard, git_hooks
from cogniz_hooks.operations.project import start_background_work
from cogniz_hooks.project.locate import Place, starting_at
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.errors import ConfigFault, Fault
from cogniz_hooks.system.files import is_within

user_option = click.option("--user", is_flag=True, help="For all of this user's projects.")
dry_run_option = click.option("--dry-run", is_flag=True, help="Only show how agents' settings would change.")
_AGENT = click.Choice(list(AGENTS))


@click.command(epilog=examples("install", "install --agent codex --dry-run", "install --user"))
@user_option
@click.option(
    "--agent", "agents", multiple=True, type=_AGENT, help="Default: claude, and all that are found."
)
@click.option(
    "--git-hooks", "with_git_hooks", is_flag=True, help="Also add post-commit and post-checkout hooks."
)
@dry_run_option
@yes_option
def install(user: bool, agents: tuple[str, ...], with_git_hooks: bool, dry_run: bool, yes: bool) -> None:
    """Register the hooks in this project, try them, and show the next session's brief."""
    from cogniz_hooks.agents.wiring import detected
    from cogniz_hooks.cli.wiring import Wirer

    place = starting_at(os.getcwd())
    is_in_a_project = place.root != PRODUCT_ROOT and (not user or place.checkout is not None)
    if not is_in_a_project and not user:
        raise Fault("this is the cogniz-hooks clone itself; run this from your project, or give --user")
    if with_git_hooks and not (is_in_a_project and place.checkout):
        raise Fault("--git-hooks needs a git repository; run this from your project")
    wanted = agents or detected()
    try:
        faults = _for_each(wanted, Wirer(place, user, dry_run, yes).wire)
    finally:
        if is_in_a_project and not dry_run:
            git_guard.guard(place)
    if not dry_run and len(faults) < len(wanted):
        _try_the_hooks(place, user=user)
        if with_git_hooks and place.checkout:
            click.echo(f"Added post-commit and post-checkout hooks in {git_hooks.install(place.checkout)}.")
        filling.fetch_model()
        if is_in_a_project:
            _prepare(ask_for_approvals(Workspace(place), yes=yes))
    if faults:
        raise Fault(f"{'; '.join(faults)}. That agent's files are untouched; mend this and install again")


@click.command(epilog=examples("uninstall", "uninstall --agent kimi"))
@user_option
@click.option("--agent", "agents", multiple=True, type=_AGENT, help="Default: all.")
@dry_run_option
def uninstall(user: bool, agents: tuple[str, ...], dry_run: bool) -> None:
    """Take the hooks and the MCP server out of the agents' settings. Memories are kept."""
    from cogniz_hooks.cli.wiring import Wirer

    place, removed = starting_at(os.getcwd()), []
    wirer = Wirer(place, user, dry_run)
    faults = _for_each(agents or AGENTS, lambda agent: removed.append(wirer.unwire(agent)))
    if not dry_run:
        click.echo("Memories are kept." if any(removed) else "Nothing was registered.")
    if not user and not dry_run:
        git_guard.unguard(place)
        if not agents:
            _remove_git_hooks_and_link(place)
    if faults:
        raise Fault(f"{'; '.join(faults)}. That agent's files are untouched")


@click.command("warm-up", hidden=True)
def warm_up() -> None:
    """Called when the plugin's environment is ready."""
    with opened() as (workspace, store):
        store.jobs.add(UPKEEP, "", time.time())
        start_background_work(workspace, store)
    filling.fetch_model()


def _for_each(agents: Iterable[str], act: Callable[[str], None]) -> list[str]:
    """One agent's broken settings do not hold up the others."""
    faults = []
    for agent in dict.fromkeys(agents):
        try:
            act(agent)
        except ConfigFault as fault:
            faults.append(str(fault))
    return faults


def _try_the_hooks(place: Place, *, user: bool) -> None:
    from cogniz_hooks.agents.wiring import setup_of
    from cogniz_hooks.install.rehearsal import check_save_and_recall

    setup = setup_of(DEFAULT_AGENT)
    hooks = (setup.user_entries([]) if user else setup.project_entries(place))[0]
    try:
        registered = hooks.registered()
    except ConfigFault:
        registered = {}
    # The other agents run the same scripts in the same way.
    check_save_and_recall(hooks.wanted() | registered)
    click.echo("A trial save and recall went through the hooks.")


def _remove_git_hooks_and_link(place: Place) -> None:
    if place.checkout:
        git_hooks.uninstall(place.checkout)
    link = Path.home() / ".local" / "bin" / "cogniz-hooks"
    # A clone kept elsewhere may serve other projects, so its link stays.
    if (
        link.is_symlink()
        and is_within(PRODUCT_ROOT, place.main_root)
        and is_within(os.readlink(link), PRODUCT_ROOT)
    ):
        link.unlink()


def _prepare(workspace: Workspace) -> None:
    with opened(workspace) as (_, store):
        if workspace.settings.history.enabled and not is_paused(workspace):
            click.echo(filling.in_words(filling.import_the_past(workspace, store)))
        store.jobs.add(UPKEEP, "", time.time())
        told = next_brief(workspace, store).text if workspace.settings.session_start.enabled else ""
        start_background_work(workspace, store)
    where = f"synced with {workspace.connection.url}" if workspace.connection else "kept on this machine"
    click.echo(f"Project {workspace.project.name}: memories are {where}.\n")
    click.echo(
        f"The next session will be told:\n\n{told}" if told else "The next session will be told nothing yet."
    )
