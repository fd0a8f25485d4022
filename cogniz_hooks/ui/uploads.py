"""The view Uploads: what has left this machine, and what is about to."""

from dataclasses import replace

from cogniz_hooks.capture.upload_policy import only_the_changes, uploadable
from cogniz_hooks.model.memory import Memory, Route
from cogniz_hooks.operations.status import facts_of
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.outbox import STORE, OutboxEntry
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.repository import repository_of
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, mention, parts_of
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import OpenProject

_SHOWN_FACTS = ("url", "user", "remote_project", "upload", "last_sync", "faults")


def state(project: OpenProject, given: inputs.InProject) -> Json:
    facts = facts_of(project.workspace, project.store) if project.workspace else {"faults": []}
    return {
        **{name: facts.get(name) for name in _SHOWN_FACTS},
        "held": project.browsing.held_by_url(),
        "undelivered": project.store.outbox.count_by_url(),
    }


def backlog(project: OpenProject, given: inputs.Backlog) -> Json:
    found = project.store.outbox.after(given.after, PAGE_LENGTH + 1, refused=given.refused)
    return {
        "items": [_waiting(project, entry) for entry in found[:PAGE_LENGTH]],
        "next": {"after": found[PAGE_LENGTH - 1].number} if len(found) > PAGE_LENGTH else None,
    }


def held(project: OpenProject, given: inputs.TimelinePage) -> Json:
    rows, rest = project.browsing.timeline(Selection(), given.position(), PAGE_LENGTH, uploaded=True)
    items = []
    for memory in project.memories_at(rows):
        items += [_held_copy(project, memory, copy) for copy in project.store.copies.of(memory.id)]
    return {"items": items, "next": inputs.page_after(rest)}


def _waiting(project: OpenProject, entry: OutboxEntry) -> Json:
    facts: Json = {
        "id": entry.memory_id,
        "url": entry.url,
        "at": to_iso(entry.queued_at),
        "refusal": entry.refusal,
        "may_have_arrived": bool(entry.may_have_arrived),
    }
    memory = project.store.memories.get(entry.memory_id)
    if entry.action != STORE or not memory:
        return facts | {"is_deletion": True}
    # With the back end's settings out of reach, show the most that it can be sent.
    uploads_turns, is_upper_bound = True, True
    for connection in project.workspace.connections if project.workspace else []:
        if connection.url == entry.url:
            uploads_turns, is_upper_bound = connection.uploads_turns, False
    to_send = uploadable(memory, uploads_turns=uploads_turns) or replace(memory, parts=[])
    return facts | _record(project, memory, to_send, entry.url) | {"is_upper_bound": is_upper_bound}


def _held_copy(project: OpenProject, memory: Memory, copy: Copy) -> Json:
    # Until a share is delivered, the back end has only what the earlier audience let go.
    sent = replace(memory if copy.is_whole else only_the_changes(memory), audience=copy.audience)
    return _record(project, memory, sent, copy.url) | {"url": copy.url, "at": to_iso(memory.created_at)}


def _record(project: OpenProject, memory: Memory, sent: Memory, url: str) -> Json:
    remote = project.store.remotes.get(url)
    history = repository_of(project.workspace, project.store).history if project.workspace else ""
    return {
        **{name: value for name, value in mention(memory).items() if name != "summary"},
        "audience": sent.audience,
        "text": sent.text,
        "parts": parts_of(sent),
        "is_whole": sent.parts == memory.parts,
        "is_from_elsewhere": memory.route is Route.REMOTE,
        "footer": wire.outgoing(sent, remote.origin if remote else "", history).footer,
    }
