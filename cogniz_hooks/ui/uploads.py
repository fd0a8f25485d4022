"""The view Uploads: what has left this machine, and what is about to."""

from dataclasses import replace

from cogniz_hooks.capture.upload_policy import only_the_changes, uploadable
from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.model.memory import Memory, Route
from cogniz_hooks.operations.status import syncing_with
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.outbox import STORE, OutboxEntry
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, mention, parts_of
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import OpenProject

_SHOWN_FACTS = ("backend", "url", "ref", "user", "remote_project", "travels", "last_sync")


def state(project: OpenProject, given: inputs.InProject) -> Json:
    """Each back end in use, the project's first, and then any other that holds or is owed something."""
    held, undelivered = project.browsing.held_by_url(), project.store.outbox.count_by_url()
    destinations: dict[str, Json] = {}
    for connection in reversed(project.connections):
        facts = syncing_with(project.store, connection)
        destinations[connection.url] = {name: facts[name] for name in _SHOWN_FACTS} | {"is_in_use": True}
    for url in sorted({*held, *undelivered} - destinations.keys()):
        destinations[url] = {"is_in_use": False}
    for url, destination in destinations.items():
        destination |= _destination(project, url)
        destination |= {"held": held.get(url, 0), "undelivered": undelivered.get(url, 0)}
    return {"destinations": list(destinations.values())}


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
        **_destination(project, entry.url),
        "at": to_iso(entry.queued_at),
        "refusal": entry.refusal,
        "may_have_arrived": bool(entry.may_have_arrived),
    }
    memory = project.store.memories.get(entry.memory_id)
    if entry.action != STORE or not memory:
        return facts | {"is_deletion": True}
    # With the back end's settings out of reach, show the most that it can be sent.
    uploads_turns, is_upper_bound = True, True
    for connection in project.connections:
        if connection.url == entry.url:
            uploads_turns, is_upper_bound = connection.uploads_turns, False
    to_send = uploadable(memory, uploads_turns=uploads_turns) or replace(memory, parts=[])
    return facts | _record(project, memory, to_send, entry.url) | {"is_upper_bound": is_upper_bound}


def _held_copy(project: OpenProject, memory: Memory, copy: Copy) -> Json:
    # Until a share is delivered, the back end has only what the earlier audience let go.
    sent = replace(memory if copy.is_whole else only_the_changes(memory), audience=copy.audience)
    facts = _destination(project, copy.url) | {"at": to_iso(memory.created_at)}
    return _record(project, memory, sent, copy.url) | facts


def _destination(project: OpenProject, url: str) -> Json:
    is_personal = any(each.url == url and each.is_personal for each in project.connections)
    return {"url": shown_address(url), "is_personal": is_personal}


def _record(project: OpenProject, memory: Memory, sent: Memory, url: str) -> Json:
    remote = project.store.remotes.get(url)
    return {
        **{name: value for name, value in mention(memory).items() if name != "summary"},
        "audience": sent.audience,
        "text": sent.text,
        "parts": parts_of(sent),
        "is_whole": sent.parts == memory.parts,
        "is_from_elsewhere": memory.route is Route.REMOTE,
        "footer": wire.outgoing(sent, remote.origin if remote else "", project.history).footer,
    }
