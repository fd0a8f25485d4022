"""What `login --backend git` says and asks."""

import click

from cogniz_hooks.cli.terminal import confirm, is_interactive, say
from cogniz_hooks.config.backends import is_unencrypted
from cogniz_hooks.config.settings import FOLDER
from cogniz_hooks.operations import git_login
from cogniz_hooks.operations.git_login import Destination
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.sync.backends.git import RefRefused, as_branch
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted


def log_in_to_git(workspace: Workspace, url: str, upload: str | None, *, branch: bool, yes: bool) -> None:
    if workspace.is_personal:
        destination = git_login.personal_destination(workspace, url)
        click.echo(f"Your own memories of every project will be pushed to {destination.url}.")
        click.echo("Whoever can read that repository can read your requests and code, so it must be private.")
    else:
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


def _explain_the_team_remote(workspace: Workspace, destination: Destination) -> None:
    verb = "is kept" if destination.holds_memory else "will be kept"
    click.echo(f"The team's memory {verb} at {destination.url}, on a ref of its own.")
    if upstream := git_login.other_upstream(workspace, destination.url):
        click.echo(f"If your team works at {upstream} instead, log in with `--url upstream`.")
    if FOLDER not in destination.options:
        click.echo(
            f"That is another repository, so teammates meet there by the name {workspace.project.name}."
        )
    click.echo("Only `team` memories are pushed: the notes and rules that you write, and what you `share`.")
    click.echo("Whoever can read the repository can read them. In a public repository they are public.")
    click.echo("Whoever can push can add or remove them, under any name: authors are claimed, not proved.")
