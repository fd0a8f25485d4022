"""The facts about a project's store and its syncing, as `status --json` prints them."""

import json
import time
from typing import Any

from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.upload_policy import what_travels
from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.operations.git_login import split_warnings
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.outbox import OutboxEntry
from cogniz_hooks.sync import launch
from cogniz_hooks.system.clock import HOUR, age, to_iso
from cogniz_hooks.system.text import counted

_MOST_LISTED = 20
_STUCK_AFTER = HOUR


def facts_of(workspace: Workspace, store: Store) -> dict[str, Any]:
    kinds = store.memories.count_by_kind()
    personal = workspace.settings.personal_connection
    return {
        "project": workspace.project.name,
        "root": workspace.root,
        "store": store.path,
        "memories": sum(kinds.values()),
        "kinds": kinds,
        "paused": off_record.is_paused(workspace),
        **syncing_with(store, workspace.connection),
        "personal": personal and syncing_with(store, personal),
        "waiting_elsewhere": waiting_elsewhere(workspace, store),
        "faults": faults_of(workspace, store),
    }


def faults_of(workspace: Workspace, store: Store) -> list[str]:
    faults = [message for _, message in launch.faults(workspace, store)] + split_warnings(workspace)
    for connection in workspace.connections:
        oldest = store.outbox.oldest(connection.url, 1)
        if not faults and oldest and oldest[0].queued_at < time.time() - _STUCK_AFTER:
            faults.append(f"a record was queued {age(oldest[0].queued_at)}; run `cogniz-hooks sync`")
    elsewhere = waiting_elsewhere(workspace, store)
    if elsewhere and not workspace.connection:
        faults.append(f"{counted(sum(elsewhere.values()), 'record')} undelivered; run `cogniz-hooks login`")
    return faults


def waiting_elsewhere(workspace: Workspace, store: Store) -> dict[str, int]:
    """How many records wait for each back end that is not in use."""
    counts = store.outbox.count_by_url()
    for connection in workspace.connections:
        counts.pop(connection.url, None)
    return counts


def syncing_with(store: Store, connection: Connection | None) -> dict[str, Any]:
    url = connection.url if connection else ""
    remote = store.remotes.get(url)
    never_sent = 0
    if connection:
        never_sent = store.copies.notes_never_sent(url, for_the_team_only=connection.is_for_the_team_only)
    return {
        "backend": connection and connection.backend,
        "url": shown_address(url) or None,
        "ref": json.loads(remote.memo).get("ref") if remote else None,
        "user": (remote and remote.user) or None,
        "remote_project": (remote and remote.project) or None,
        "upload": connection and _upload(connection),
        "travels": connection and what_travels(connection),
        "last_sync": to_iso(remote.reached_at) if remote and remote.reached_at else None,
        "pending": store.outbox.count_by_url().get(url, 0),
        "waiting": [
            _described(store, entry) for entry in store.outbox.oldest(url, _MOST_LISTED) if not entry.refusal
        ],
        "never_sent": never_sent,
        "has_foreign_records": bool(remote and remote.has_foreign_records),
        "refused": [
            {"id": entry.memory_id, "reason": entry.refusal} for entry in store.outbox.set_aside(url)
        ],
    }


def _upload(connection: Connection) -> str:
    if connection.is_for_the_team_only:
        return "team"
    return "turns" if connection.uploads_turns else "changes"


def _described(store: Store, entry: OutboxEntry) -> dict[str, str]:
    memory = store.memories.get(entry.memory_id)
    return {
        "id": entry.memory_id,
        "what": memory.kind if memory else "deletion",
        "since": to_iso(entry.queued_at),
    }
