"""The facts about a project's store and its syncing, as `status --json` prints them."""

import time
from typing import Any

from cogniz_hooks.capture import off_record
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.outbox import OutboxEntry
from cogniz_hooks.sync import launch
from cogniz_hooks.system.clock import HOUR, age, to_iso
from cogniz_hooks.system.text import counted

_MOST_LISTED = 20
_STUCK_AFTER = HOUR


def facts_of(workspace: Workspace, store: Store) -> dict[str, Any]:
    connection, remote = workspace.connection, launch.remote_of(workspace, store)
    counts, kinds = store.outbox.count_by_url(), store.memories.count_by_kind()
    refused = store.outbox.set_aside(remote.url) if remote else []
    oldest = store.outbox.oldest(remote.url, _MOST_LISTED) if remote else []
    faults = [message for _, message in launch.faults(workspace, store)]
    if not faults and oldest and oldest[0].queued_at < time.time() - _STUCK_AFTER:
        faults.append(f"a record was queued {age(oldest[0].queued_at)}; run `cogniz-hooks sync`")
    if counts and not connection:
        faults.append(f"{counted(sum(counts.values()), 'record')} undelivered; run `cogniz-hooks login`")
    return {
        "project": workspace.project.name,
        "root": workspace.root,
        "store": store.path,
        "memories": sum(kinds.values()),
        "kinds": kinds,
        "paused": off_record.is_paused(workspace),
        "backend": connection and connection.backend,
        "url": connection and connection.url,
        "user": (remote and remote.user) or None,
        "remote_project": (remote and remote.project) or None,
        "upload": connection and ("turns" if connection.uploads_turns else "changes"),
        "last_sync": to_iso(remote.reached_at) if remote and remote.reached_at else None,
        "pending": counts.pop(connection.url, 0) if connection else 0,
        "waiting": [_described(store, entry) for entry in oldest if not entry.refusal],
        "never_sent": store.copies.notes_never_sent(remote.url) if remote else 0,
        "has_foreign_records": bool(remote and remote.has_foreign_records),
        "waiting_elsewhere": counts,
        "refused": [{"id": entry.memory_id, "reason": entry.refusal} for entry in refused],
        "faults": faults,
    }


def _described(store: Store, entry: OutboxEntry) -> dict[str, str]:
    memory = store.memories.get(entry.memory_id)
    return {
        "id": entry.memory_id,
        "what": memory.kind if memory else "deletion",
        "since": to_iso(entry.queued_at),
    }
