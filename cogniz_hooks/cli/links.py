"""The commands `projects link` and `projects unlink`."""

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import examples, say
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.projects import all_projects, find_project
from cogniz_hooks.operations.reach import linked_ids, set_link


@click.command(epilog=examples("projects link acme-api"))
@click.argument("name", required=False)
def link(name: str | None) -> None:
    """Let `search` and an agent's `recall` here reach the project NAME too. Without NAME, list the links."""
    with opened() as (workspace, store):
        if name:
            check_is_the_user(store, "link a project")
            project = find_project(name)
            set_link(workspace, project.id, is_linked=True)
            click.echo(f"Searches in {workspace.project.name} now reach {project.name}, but not the reverse.")
        elif names := [each.name for each in all_projects() if each.id in linked_ids(workspace)]:
            click.echo("\n".join(names))
        else:
            say("No project is linked.")


@click.command(epilog=examples("projects unlink acme-api"))
@click.argument("name")
def unlink(name: str) -> None:
    """Stop searches here from reaching the project NAME."""
    with opened() as (workspace, _):
        project = find_project(name)
        set_link(workspace, project.id, is_linked=False)
    click.echo(f"Searches in {workspace.project.name} do not reach {project.name}.")
