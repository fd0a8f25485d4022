"""The commands `projects`, and its `merge`, `remove`, `join` and `stay`."""

from dataclasses import asdict

import click

from cogniz_hooks.cli import links
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import confirm, examples, json_option, print_json, print_table, say, yes_option
from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.operations.opening import sync_now, syncing_alone
from cogniz_hooks.operations.projects import (
    ProjectSummary,
    all_projects,
    find_project,
    merge_projects,
    remove_project,
)
from cogniz_hooks.project.handover import take_notices
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.store.splits import Splits
from cogniz_hooks.sync import launch, meeting, naming
from cogniz_hooks.system.clock import age, to_iso
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted

_HEADS = ("PROJECT", "MEMORIES", "SIZE", "NEWEST", "FOLDER")


@click.group(
    invoke_without_command=True,
    epilog=examples("projects", "projects merge shop acme-shop", "projects remove acme-shop"),
)
@json_option
@click.pass_context
def projects(context: click.Context, as_json: bool) -> None:
    """List the projects on this machine, merge two, remove one, or join teammates'."""
    if context.invoked_subcommand:
        return
    found = all_projects()
    if as_json:
        print_json([_as_json(project) for project in found])
    elif found:
        print_table([[click.style(head, dim=True) for head in _HEADS], *map(_row, found)])
    else:
        say("No project has a store yet.")


@projects.command(epilog=examples("projects merge shop acme-shop"))
@click.argument("source_name", metavar="SOURCE")
@click.argument("target_name", metavar="TARGET")
@yes_option
def merge(source_name: str, target_name: str, yes: bool) -> None:
    """Move all of SOURCE into TARGET, whose folders then share one project. Give names or ids.

    What either has forgotten or paused stays so in both. It cannot be undone.
    """
    source, target = find_project(source_name), find_project(target_name)
    what = f"{source.name} ({_amount(source)}) into {target.name} ({_amount(target)})"
    if source.id != target.id and not confirm(f"Merge {what}?", yes=yes):
        raise Fault(f"nothing was merged; to merge {what}, agree on a terminal or give --yes")
    merge_projects(source, target)
    merged = find_project(target.id)
    click.echo(f"Merged {source.name} into {target.name}. The project {merged.name} has {_amount(merged)}.")
    for notice in take_notices(target.id):
        say(f"Note: {notice}.")


@projects.command(epilog=examples("projects remove acme-shop"))
@click.argument("name")
@yes_option
def remove(name: str, yes: bool) -> None:
    """Delete a project's store and its kept key from this machine. A back end keeps its copies."""
    project = find_project(name)
    contents = _amount(project)
    if project.undelivered:
        contents += f", and {project.undelivered:,} saves or deletions that were never sent"
    if not confirm(f"Delete {project.name} with its {contents}?", yes=yes):
        raise Fault(f"{project.name} ({contents}) is kept; agree on a terminal, or give --yes")
    remove_project(project)
    click.echo(f"Deleted {project.name} with its {contents}, and any key that was kept for it.")
    click.echo("If its hooks are still installed, they start a new store.")


@projects.command(epilog=examples("projects join acme-shop"))
@click.argument("project_id", metavar="ID")
@yes_option
def join(project_id: str, yes: bool) -> None:
    """Sync this repository with your teammates' project on the back end, and send your memories there."""
    meeting.check_id(project_id)
    with opened() as (workspace, store):
        remotes = _named_remotes(workspace, store)
        chosen = [each for each in remotes if project_id in Splits(store.state, each[1]).open()]
        if not chosen:
            chosen = remotes[-1:]  # The project's own back end, rather than the personal one.
            _confirm_unless_known(store, remotes[-1][1], project_id, yes=yes)
        for connection, remote in chosen:
            with syncing_alone(workspace):
                meeting.join(workspace, store, store.remotes.get(connection.url) or remote, project_id)
            outcome = sync_now(workspace, store, connection, by_hand=True)
            where = shown_address(connection.url)
            click.echo(f"Joined {project_id} at {where}. Sent {outcome.sent}, received {outcome.received}.")
            if outcome.fault:
                raise Fault(f"{outcome.fault}. The rest is sent later")


@projects.command(epilog=examples("projects stay"))
def stay() -> None:
    """Say that the projects which `status` offers to join are other repositories'."""
    with opened() as (workspace, store):
        for connection, remote in _named_remotes(workspace, store):
            Splits(store.state, remote).dismiss()
            name = remote.project or workspace.project.name
            click.echo(f"This repository stays with {name} at {shown_address(connection.url)}.")


def _confirm_unless_known(store: Store, remote: Remote, project_id: str, *, yes: bool) -> None:
    """A mistyped id would start a project that nobody else uses, and end the warning."""
    known = [each.project for each in (remote, *naming.former_remotes(store, remote.url))]
    if project_id in known or project_id in Splits(store.state, remote).noted():
        return
    if not confirm(f"{project_id} is not on offer. Send your memories there all the same?", yes=yes):
        raise Fault(f"{project_id} is not among those that `status` offers; if it is spelt right, give --yes")


def _named_remotes(workspace: Workspace, store: Store) -> list[tuple[Connection, Remote]]:
    remotes = [each for each in launch.remotes_of(workspace, store) if each[0].goes_by_name]
    if not remotes:
        raise Fault("no back end knows this project by a name; `cogniz-hooks status` shows those in use")
    return remotes


projects.add_command(links.link)
projects.add_command(links.unlink)


def _amount(project: ProjectSummary) -> str:
    return counted(project.memories, "memory", "memories")


def _as_json(project: ProjectSummary) -> dict[str, object]:
    return asdict(project) | {"last_memory_at": project.last_memory_at and to_iso(project.last_memory_at)}


def _row(project: ProjectSummary) -> tuple[str, ...]:
    newest = age(project.last_memory_at) if project.last_memory_at else "never"
    size = f"{project.bytes / 1e6:.1f} MB"
    return project.name, f"{project.memories:,}", size, newest, project.fault or project.folder
