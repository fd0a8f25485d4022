"""What `install` and `uninstall` do with the set-up that a team commits."""

import shlex

import click

from cogniz_hooks.agents.descriptor import Agent
from cogniz_hooks.cli.login import login
from cogniz_hooks.cli.terminal import is_interactive, say
from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.install import changes, shared, team_file
from cogniz_hooks.install.changes import FileChange
from cogniz_hooks.install.entries import SettingsEntry
from cogniz_hooks.operations.git_login import team_destination
from cogniz_hooks.project.locate import Place
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import is_within, relative_to


def plan_sharing(agents: list[Agent], place: Place) -> list[FileChange]:
    if not place.checkout:
        raise Fault("--shared needs a git repository; run this from your project")
    if is_within(str(team_file.path_in(place)), PRODUCT_ROOT):
        raise Fault(".claude is the cogniz-hooks clone, so nothing in it can be committed; clone elsewhere")
    return changes.to_put(_entries(agents, place)) + team_file.to_put(Workspace(place))


def plan_unsharing(agents: list[Agent], place: Place, *, with_team_file: bool) -> list[FileChange]:
    planned = changes.to_remove(_entries(agents, place))
    return planned + team_file.to_remove(place) if with_team_file else planned


def say_what_to_commit(agents: list[Agent], place: Place) -> None:
    assert place.checkout
    paths = [entry.path for entry in _entries(agents, place)] + [team_file.path_in(place)]
    names = [relative_to(str(path), place.root) or str(path) for path in paths]
    is_ignored = place.checkout.run("check-ignore", "--", *map(str, paths)).status == 0
    click.echo(f"Commit the team's set-up: git add {'--force ' if is_ignored else ''}{shlex.join(names)}")
    click.echo("It holds no key and no path of this machine. Teammates run `install` once in their clones.")


def offer_the_teams_memory(workspace: Workspace, *, yes: bool) -> None:
    """The hooks work without it, so a fault here is only told."""
    try:
        options = team_file.read(workspace.place)
        if options and not workspace.connection:
            _offer(workspace, options, yes=yes)
        elif options and not team_file.is_in_use(options, workspace):
            say(
                f"You sync with another place than {team_file.NAME} names. To join the team there, run "
                f"`{team_file.login_command(options)}`; to name yours, `cogniz-hooks install --shared`."
            )
    except Fault as fault:
        say(f"The team's memory was not joined: {fault}.")


def _offer(workspace: Workspace, options: team_file.LoginOptions, *, yes: bool) -> None:
    is_own_remote = options == team_file.OWN_REMOTE
    if is_own_remote and not team_destination(workspace).holds_memory:
        click.echo("This repository has no team memory yet; `cogniz-hooks login --backend git` starts it.")
        return
    where = "on this repository's remote" if is_own_remote else f"at {options.get('url', options['backend'])}"
    click.echo(f"This team keeps a memory {where}.")
    # `--yes` never agrees to an address that the repository's files have chosen.
    if yes and is_own_remote:
        click.get_current_context().invoke(login, yes=True, **options)
    elif not yes and is_interactive() and click.confirm("Join it?", err=True):
        click.get_current_context().invoke(login, **options)
    else:
        click.echo(f"To join it, run `{team_file.login_command(options)}`.")


def _entries(agents: list[Agent], place: Place) -> list[SettingsEntry]:
    return [entry for agent in agents if (entry := shared.hooks_entry(agent, place))]
