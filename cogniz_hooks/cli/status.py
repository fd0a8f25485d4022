"""status."""

from typing import Any

import click

from cogniz_hooks.cli.project import opened
from cogniz_hooks.cli.terminal import json_option, print_json, print_table
from cogniz_hooks.clock import age, to_iso
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.sync import launch


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the project, its memories and the state of syncing."""
    with opened() as (workspace, store):
        facts = _facts(workspace, store)
        remote = launch.remote_of(workspace, store)
    if as_json:
        print_json(facts)
        return
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in facts["kinds"].items())
    rows = [
        ("Project", facts["project"]),
        ("Folder", facts["root"]),
        ("Store", facts["store"]),
        ("Memories", f"{facts['memories']:,}" + (f" ({kinds})" if kinds else "")),
        ("Back end", facts["url"] or "none: memories stay on this machine"),
    ]
    if remote:
        rows += [
            ("Uploads", f"notes and {facts['upload']}"),
            ("Last sync", age(remote.reached_at) if remote.reached_at else "never"),
            ("Pending", f"{facts['pending']:,}"),
        ]
    rows += [("Set aside", f"{each['id']}: {each['reason']}") for each in facts["refused"]]
    rows += [("Waiting", f"{count:,} for {url}") for url, count in facts["waiting_elsewhere"].items()]
    rows += [("Fault", fault) for fault in facts["faults"]]
    print_table([(click.style(name, dim=True), value) for name, value in rows])


def _facts(workspace: Workspace, store: Store) -> dict[str, Any]:
    connection, remote = workspace.connection, launch.remote_of(workspace, store)
    waiting = store.outbox.count_by_url()
    refused = store.outbox.set_aside(remote.url) if remote else []
    kinds = store.memories.count_by_kind()
    return {
        "project": workspace.project.name,
        "root": workspace.root,
        "store": store.path,
        "memories": sum(kinds.values()),
        "kinds": kinds,
        "backend": connection and connection.backend,
        "url": connection and connection.url,
        "remote_project": (remote and remote.project) or None,
        "upload": connection and ("turns" if connection.uploads_turns else "changes"),
        "last_sync": to_iso(remote.reached_at) if remote and remote.reached_at else None,
        "pending": waiting.pop(connection.url, 0) if connection else 0,
        "waiting_elsewhere": waiting,
        "refused": [{"id": entry.memory_id, "reason": entry.refusal} for entry in refused],
        "faults": [message for _, message in launch.faults(workspace, store)],
    }
