"""What left this machine, and what is about to?"""

from copy import copy as duplicate

from cogniz_hooks.capture.uploads import changes_in, outgoing_text
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations.state import facts_of
from cogniz_hooks.store.copies import Copies, Copy
from cogniz_hooks.store.outbox import STORE, Entry
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, mention, parts_of
from cogniz_hooks.ui.inputs import PAGE_LENGTH
from cogniz_hooks.ui.stores import Opened

_SHOWN_FACTS = ("url", "user", "remote_project", "upload", "last_sync", "faults")
# With the back end's settings out of reach, show the most that it can have been sent.
_WIDEST_RULES = Connection({"uploads_turns": True})


def state(project: Opened, given: inputs.InProject) -> Json:
    facts = facts_of(project.workspace, project.store) if project.workspace else {"faults": []}
    return {
        **{name: facts.get(name) for name in _SHOWN_FACTS},
        "held": project.browsing.held_by_url(),
        "undelivered": project.store.outbox.count_by_url(),
    }


def backlog(project: Opened, given: inputs.Backlog) -> Json:
    found = project.browsing.backlog(given.after, PAGE_LENGTH + 1, refused=given.refused)
    return {
        "items": [_waiting(project, entry) for entry in _entries(project, found[:PAGE_LENGTH])],
        "next": {"after": found[PAGE_LENGTH - 1][0]} if len(found) > PAGE_LENGTH else None,
    }


def held(project: Opened, given: inputs.Page) -> Json:
    rows, rest = project.browsing.timeline(Selection(), given.position(), PAGE_LENGTH, uploaded=True)
    copies = Copies(project.store.db)
    items = [_held(project, each, copy) for each in project.memories_at(rows) for copy in copies.of(each.id)]
    return {"items": items, "next": inputs.page_after(rest)}


def _entries(project: Opened, listed: list[tuple[int, str, str]]) -> list[Entry]:
    entries_for = project.store.outbox.entries_for
    return [entry for _, url, memory_id in listed for entry in entries_for(memory_id) if entry.url == url]


def _waiting(project: Opened, entry: Entry) -> Json:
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
    rules = _rules(project, entry.url)
    record = _record(project, memory, outgoing_text(memory, rules), entry.url)
    return facts | record | {"is_upper_bound": rules is _WIDEST_RULES}


def _held(project: Opened, memory: Memory, copy: Copy) -> Json:
    # Until a share is delivered, the back end has only what the earlier audience let go.
    as_sent = duplicate(memory)
    as_sent.audience = copy.audience
    text = memory.text if copy.is_whole else changes_in(memory.text)
    return _record(project, as_sent, text, copy.url) | {"url": copy.url, "at": to_iso(memory.created_at)}


def _rules(project: Opened, url: str) -> Connection:
    return project.connection if project.connection and project.connection.url == url else _WIDEST_RULES


def _record(project: Opened, memory: Memory, text: str, url: str) -> Json:
    remote = project.store.remotes.get(url)
    return {
        **{name: value for name, value in mention(memory).items() if name != "summary"},
        "audience": memory.audience,
        "text": text,
        "parts": parts_of(memory, text),
        "is_whole": text == memory.text,
        "is_from_elsewhere": memory.source == "remote",
        "footer": wire.outgoing(memory, text, remote.origin if remote else "").footer,
    }
