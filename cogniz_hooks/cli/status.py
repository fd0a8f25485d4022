"""The command `status`."""

import sys
from typing import Any

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import examples, json_option, print_json, print_table
from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.operations.status import facts_of
from cogniz_hooks.project.workspace import personal_workspace
from cogniz_hooks.system.clock import age, from_iso

_MOST_SHOWN = 5


@click.command(epilog=examples("status", "status --check || echo 'sync is stuck'"))
@click.option("--check", is_flag=True, help="Exit 1 if syncing is stuck, as for cron.")
@click.option("--personal", is_flag=True, help="Show your personal store instead.")
@json_option
def status(check: bool, personal: bool, as_json: bool) -> None:
    """Show the project, its memories and the state of syncing."""
    with opened(personal_workspace() if personal else None) as (workspace, store):
        facts = facts_of(workspace, store)
        if check and store.damage():
            facts["faults"].append("the store is damaged; run `cogniz-hooks doctor --repair`")
    if as_json:
        print_json(facts)
    else:
        print_table([(click.style(name, dim=True), value) for name, value in _rows(facts)])
    if check and facts["faults"]:
        sys.exit(1)


def _rows(facts: dict[str, Any]) -> list[tuple[str, str]]:
    kinds = ", ".join(f"{kind}: {count:,}" for kind, count in facts["kinds"].items())
    rows = [
        ("Project", facts["project"]),
        ("Folder", facts["root"]),
        ("Store", facts["store"]),
        ("Memories", f"{facts['memories']:,}" + (f" ({kinds})" if kinds else "")),
    ]
    if facts["paused"]:
        rows.append(("Paused", "nothing is captured until `cogniz-hooks resume`"))
    if facts["url"]:
        rows += _rows_of_a_backend("Back end", facts)
    elif not facts["personal"]:
        rows.append(("Back end", "none: memories stay on this machine"))
    if facts["personal"]:
        rows += _rows_of_a_backend("Personal", facts["personal"])
    elif facts["upload"] == "team":
        rows.append(
            ("Personal", "none: your turns stay on this machine; see `cogniz-hooks login --personal`")
        )
    for url, count in facts["waiting_elsewhere"].items():
        rows.append(("Waiting", f"{count:,} for {shown_address(url)}, to be sent if you go back to it"))
    return rows + [("Fault", fault) for fault in facts["faults"]]


def _rows_of_a_backend(title: str, facts: dict[str, Any]) -> list[tuple[str, str]]:
    where = facts["url"]
    if facts["user"]:
        where += f" as {facts['user']}"
    if facts["ref"]:
        where += f", {facts['ref']}"
    rows = [
        (title, where),
        ("Uploads", facts["travels"]),
        ("Last sync", age(from_iso(facts["last_sync"])) if facts["last_sync"] else "never"),
        ("Pending", f"{facts['pending']:,}"),
    ]
    for each in facts["waiting"][:_MOST_SHOWN]:
        rows.append(("Waiting", f"{each['id']}: {each['what']}, queued {age(from_iso(each['since']))}"))
    rows += [("Set aside", f"{each['id']}: {each['reason']}") for each in facts["refused"]]
    if count := facts["never_sent"]:
        rows.append(
            ("Not sent", f"{count:,} of your notes, from before the connection; `sync --all` sends them")
        )
    if facts["has_foreign_records"]:
        rows.append(("Ignored", "records of another repository with this name"))
    return rows
