"""The command `show`."""

import click

from cogniz_hooks.cli.opening import id_argument, opened
from cogniz_hooks.cli.terminal import examples, json_option, print_json, print_table
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.opening import find_memory
from cogniz_hooks.operations.reach import find_holder, other_stores
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.freshness import Freshness
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import age, to_iso


@click.command(epilog=examples("show 3f2a91c0"))
@id_argument
@click.option("--all-projects", is_flag=True, help="Look in every project on this machine.")
@json_option
def show(memory_id: str, all_projects: bool, as_json: bool) -> None:
    """Print one memory whole. The start of its id is enough."""
    with opened() as (workspace, store), other_stores(workspace, of_all_projects=all_projects) as others:
        if all_projects:
            check_is_the_user(store, "look into all projects")
        name, holder = find_holder(store, others, memory_id)
        print_whole(workspace, holder, find_memory(holder, memory_id), as_json=as_json, project=name)


def print_whole(
    workspace: Workspace, store: Store, memory: Memory, *, as_json: bool = False, project: str = ""
) -> None:
    """`project` names the store, unless it is the workspace's own."""
    fields = summary_of(memory)
    fields["superseded_by"] = [each.id for each in store.memories.corrections_of(memory.id)]
    fields["disputed_by"] = memory.disputed_by or None
    if project:
        fields |= {"project": project, "freshness": None}
    else:
        fields["freshness"] = Freshness(workspace, store).label([memory]) or None
    if as_json:
        print_json(fields)
        return
    fields["created_at"] = f"{to_iso(int(memory.created_at))} ({age(memory.created_at)})"
    fields |= fields.pop("rule", {})
    fields["sources"] = [f'"{source["words"]}"' for source in fields.get("sources", [])]
    rows = []
    for name, value in fields.items():
        if isinstance(value, list):
            value = ", ".join(value)
        if value and name != "text":
            rows.append((click.style(name, dim=True), str(value)))
    print_table(rows)
    click.echo(f"\n{memory.text}")
