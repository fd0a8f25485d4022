"""What `login --backend git` says and asks."""

from contextlib import suppress

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import confirm, is_interactive, say
from cogniz_hooks.config.backends import is_unencrypted
from cogniz_hooks.config.settings import FOLDER
from cogniz_hooks.install import team_file
from cogniz_hooks.operations import git_login
from cogniz_hooks.operations.git_login import Destination
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.sync.backends.git import RefRefused, as_branch
from cogniz_hooks.sync.pull import unverified
from cogniz_hooks.system.errors import ConfigFault, Fault
from cogniz_hooks.system.text import counted


def log_in_to_git(workspace: Workspace, url: str, upload: str | None, *, branch: bool, yes: bool) -> None:
    if workspace.is_personal:
        destination = git_login.personal_destination(workspace, url)
        click.echo(f"Your own memories of every project will be pushed to {destination.url}.")
        click.echo("Whoever can read that repository can read your requests and code, so it must be private.")
        if destination.has_branches:
            click.echo("It is not empty. If others work in it, answer no, and make one for yourself.")
    else:
        if not url:
            _refuse_a_second_memory(workspace)
        destination = git_login.team_destination(workspace, url)
        _explain_the_team_remote(workspace, destination)
    if is_unencrypted(destination.url) or destination.url.startswith("git:"):
        click.echo("At this address they travel unencrypted.")
    if not confirm("Push them there?", yes=yes):
        raise Fault("nothing was pushed or kept; to agree, answer yes on a terminal or give --yes")
    try:
        outcome = git_login.join(workspace, destination, on_a_branch=branch, upload=upload)
    except RefRefused as refusal:
        # A branch shows in every clone and may start CI, so `--yes` alone does not make one.
        if branch or yes or not is_interactive():
            raise
        say(f"{str(refusal).partition('; log in')[0]}.")
        name = as_branch(destination.ref).removeprefix("refs/heads/")
        if not click.confirm(f"Use the branch {name} instead? Every clone then fetches it", err=True):
            raise Fault("nothing was pushed or kept") from None
        outcome = git_login.join(workspace, destination, on_a_branch=True, upload=upload)
    if outcome.fault:
        raise Fault(f"the login is kept, but the first sync failed: {outcome.fault}")
    click.echo(f"Logged in to {destination.url}, and received {counted(outcome.received, 'record')}.")
    if not workspace.is_personal:
        _explain_namesakes(Workspace(workspace.place))


def _refuse_a_second_memory(workspace: Workspace) -> None:
    options = {}
    with suppress(ConfigFault):
        options = team_file.read(workspace.place)
    if options and options != team_file.OWN_REMOTE:
        raise Fault(
            f"{team_file.NAME} says that the team's memory is elsewhere. Join it with "
            f"`{team_file.login_command(options)}`, or name a remote, as in `--url origin`"
        )


def _explain_namesakes(workspace: Workspace) -> None:
    name = unverified(workspace.author())
    with opened(workspace) as (_, store):
        count = len(store.memories.owned_by(name))
    if count and not workspace.settings.personal_connection:
        click.echo(
            f"Your name is on {counted(count, 'memory', 'memories')} there, which git cannot prove. "
            f"It counts as a teammate's, `{name}`, until both your machines have run "
            "`login --personal` and `sync --all`."
        )


def _explain_the_team_remote(workspace: Workspace, destination: Destination) -> None:
    verb = "is kept" if destination.holds_memory else "will be kept"
    click.echo(f"The team's memory {verb} at {destination.url}, on a ref of its own.")
    if upstream := git_login.other_upstream(workspace, destination.url):
        click.echo(f"If your team works at {upstream} instead, log in with `--url upstream`.")
    elif git_login.is_upstream_of_a_fork(workspace, destination.url):
        click.echo("That is `upstream`. If your team works in this fork instead, log in with `--url origin`.")
    if FOLDER not in destination.options:
        click.echo(
            f"That is another repository, so teammates meet there by the name {workspace.project.name}."
        )
    click.echo("Only `team` memories are pushed: the notes and rules that you write, and what you `share`.")
    click.echo("Whoever can read the repository can read them. In a public repository they are public.")
    click.echo("Whoever can push can add or remove them, under any name: authors are claimed, not proved.")
