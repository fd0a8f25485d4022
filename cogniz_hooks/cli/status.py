"""The command `status`."""

import sys
from typing import Any

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import examples, json_option, print_json, print_table
from cogniz_hooks.operations.status import facts_of
from cogniz_hooks.system.clock import age, from_iso

_MOST_SHOWN = 5


@click.command(epilog=examples("status", "status --check || echo 'sync is stuck'"))
@click.option("--check", is_flag=True, help="Exit 1 if syncing is stuck, as for cron.")
@json_option
def status(check: bool, as_json: bool) -> None:
    """Show the project, its memories and the state of syncing."""
    with opened() as (workspace, store):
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
    user = f" as {facts['user']}" if facts["user"] else ""
    rows = [
        ("Project", facts["project"]),
        ("Folder", facts["root"]),
        ("Store", facts["store"]),
        ("Memories", f"{facts['memories']:,}" + (f" ({kinds})" if kinds else "")),
    ]
    if facts["paused"]:
        rows.append(("Paused", "nothing is captured until `cogniz-hooks resume`"))
    if facts["url"]:
        rows += [
            ("Back end", facts["url"] + user),
            ("Uploads", f"notes and {facts['upload']}"),
            ("Last sync", age(from_iso(facts["last_sync"])) if facts["last_sync"] else "never"),
            ("Pending", f"{facts['pending']:,}"),
        ]
    else:
        rows.append(("Back end", "none: memories stay on this machine"))
    for each in facts["waiting"][:_MOST_SHOWN]:
        rows.append(("Waiting", f"{each['id']}: {each['what']}, queued {age(from_iso(each['since']))}"))
    rows += [("Set aside", f"{each['id']}: {each['reason']}") for each in facts["refused"]]
    for url, count in facts["waiting_elsewhere"].items():
        rows.append(("Waiting", f"{count:,} for {url}, to be sent if you go back to it"))
    if count := facts["never_sent"]:
        rows.append(
            ("Not sent", f"{count:,} of your notes, from before the connection; `sync --all` sends them")
        )
    if facts["has_foreign_records"]:
        rows.append(("Ignored", "records of another repository with this name"))
    return rows + [("Fault", fault) for fault in facts["faults"]]
