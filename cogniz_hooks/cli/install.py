"""install and uninstall."""

import os
import time
from pathlib import Path

import click

from cogniz_hooks.agents import AGENTS
from cogniz_hooks.cli import filling, git_guard, git_hooks
from cogniz_hooks.cli.handoff import next_brief
from cogniz_hooks.cli.project import ask_for_approvals, opened
from cogniz_hooks.cli.terminal import yes_option
from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.config.place import Place, starting_at
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.errors import ConfigFault, Fault
from cogniz_hooks.operations.project import start_background_work
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.files import is_within

user_option = click.option("--user", is_flag=True, help="For all of this user's projects.")
agent_option = click.option(
    "--agent", multiple=True, type=click.Choice(list(AGENTS)), expose_value=False, help="Default: claude."
)


@click.command()
@user_option
@agent_option
@click.option(
    "--git-hooks", "with_git_hooks", is_flag=True, help="Also add post-commit and post-checkout hooks."
)
@yes_option
def install(user: bool, with_git_hooks: bool, yes: bool) -> None:
    """Register the hooks in this project, try them, and show the next session's brief."""
    from cogniz_hooks.agents.claude import registration
    from cogniz_hooks.cli.rehearsal import check_save_and_recall

    place = starting_at(os.getcwd())
    is_in_a_project = place.root != PRODUCT_ROOT and (not user or place.checkout is not None)
    if not is_in_a_project and not user:
        raise Fault("this is the cogniz-hooks clone itself; run this from your project, or give --user")
    if with_git_hooks and not (is_in_a_project and place.checkout):
        raise Fault("--git-hooks needs a git repository; run this from your project")
    if is_in_a_project:
        git_guard.guard(place)
    path = _settings_file(place, user=user)
    try:
        has_changed = registration.register(path)
    except ConfigFault as fault:
        raise Fault(f"{fault}. The file is untouched; mend it and install again") from None
    click.echo(f"{'Registered the hooks' if has_changed else 'The hooks are already registered'} in {path}.")
    check_save_and_recall(registration.registered_commands(path))
    click.echo("A trial save and recall went through them.")
    if with_git_hooks and place.checkout:
        click.echo(f"Added post-commit and post-checkout hooks in {git_hooks.install(place.checkout)}.")
    filling.fetch_model()
    if is_in_a_project:
        _prepare(ask_for_approvals(Workspace(place), yes=yes))


@click.command()
@user_option
@agent_option
def uninstall(user: bool) -> None:
    """Remove the hooks' registration. Memories are kept."""
    from cogniz_hooks.agents.claude import registration

    place = starting_at(os.getcwd())
    path = _settings_file(place, user=user)
    if registration.unregister(path):
        click.echo(f"Removed the hooks from {path}. Memories are kept.")
    else:
        click.echo(f"The hooks are not registered in {path}.")
    if user:
        return
    git_guard.unguard(place)
    if place.checkout:
        git_hooks.uninstall(place.checkout)
    if path.parent.is_dir() and not any(path.parent.iterdir()):
        path.parent.rmdir()
    link = Path.home() / ".local" / "bin" / "cogniz-hooks"
    # A clone kept elsewhere may serve other projects, so its link stays.
    if (
        link.is_symlink()
        and is_within(PRODUCT_ROOT, place.main_root)
        and is_within(os.readlink(link), PRODUCT_ROOT)
    ):
        link.unlink()
    if registration.registered_commands(registration.user_settings()):
        click.echo("They are still registered for all your projects; `uninstall --user` removes that.")


def _settings_file(place: Place, *, user: bool) -> Path:
    from cogniz_hooks.agents.claude import registration

    return registration.user_settings() if user else registration.project_settings(place)


def _prepare(workspace: Workspace) -> None:
    with opened(workspace) as (_, store):
        if workspace.settings.history.enabled:
            click.echo(filling.in_words(filling.import_the_past(workspace, store)))
        store.jobs.add(UPKEEP, "", time.time())
        told = next_brief(workspace, store).text if workspace.settings.session_start.enabled else ""
        start_background_work(workspace, store)
    where = f"synced with {workspace.connection.url}" if workspace.connection else "kept on this machine"
    click.echo(f"Project {workspace.project.name}: memories are {where}.\n")
    click.echo(
        f"The next session will be told:\n\n{told}" if told else "The next session will be told nothing yet."
    )
