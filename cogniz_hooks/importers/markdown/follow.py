"""Keep memories in step with a document: an edit corrects a section's memory, and a removal forgets it."""

import time
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from cogniz_hooks.capture.forgetting import forget
from cogniz_hooks.capture.notes import make_safe
from cogniz_hooks.capture.upload_policy import queue_upload
from cogniz_hooks.importers.markdown.document import MarkdownDocument, Section
from cogniz_hooks.importers.markdown.git_versions import FileHistory
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import LOCAL, ME, TEAM, Memory, Origin, Route
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import digest

# The share of words that a section must keep under a new heading to count as the same section.
_LEAST_LIKENESS = 0.7

# By section: the digest of its text, then the ids of its versions, newest first.
# For a removed section: "", its last id, the digest of its last text, and its audience.
Known = dict[str, list[str]]


@dataclass
class SectionCounts:
    added: int = 0
    unchanged: int = 0
    waiting: int = 0  # Differences that only show another branch or an older commit.
    partial: int = 0  # Sections with lines from a pause.


@dataclass
class _Plan:
    known: Known
    removed: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    shared_lines: set[str] = field(default_factory=set)  # Of the team's sections that change or go.
    counts: SectionCounts = field(default_factory=SectionCounts)


def follow(
    workspace: Workspace, store: Store, document: MarkdownDocument, history: FileHistory | None = None
) -> SectionCounts:
    key = _state_key(document.key)
    while True:
        # Planning may ask git many questions, so it is done before the store is locked.
        known_before = store.state.get(key, {})
        plan = _plan(store, document, dict(known_before), history)
        with store.writing():
            if store.state.get(key, {}) != known_before:
                continue
            for name in plan.changed:
                if _take_section(workspace, store, document, name, plan):
                    plan.counts.added += 1
            for name in plan.removed:
                _remove_section(store, name, plan.known)
            store.state.set(key, plan.known)
        plan.counts.unchanged += len(plan.changed) - plan.counts.added
        return plan.counts


def take_over(store: Store, document: MarkdownDocument, former_key: str) -> bool:
    """For a file that was renamed: if it has most of that document's sections, it is that document."""
    known: Known = store.state.get(_state_key(former_key), {})
    texts = {entry[0] for entry in known.values() if entry[0]}
    shared = texts & {digest(section.text) for section in document.sections.values()}
    if store.state.get(_state_key(document.key)) or 2 * len(shared) <= len(texts):
        return False
    store.state.set(_state_key(document.key), known)
    store.state.set(_state_key(former_key), {})
    return True


def _state_key(document_key: str) -> str:
    return f"document:{digest(document_key)}"


def _plan(store: Store, document: MarkdownDocument, known: Known, history: FileHistory | None) -> _Plan:
    plan = _Plan(known)
    gone = [name for name, entry in known.items() if entry[0] and name not in document.sections]
    for name, section in document.sections.items():
        if section.is_partial:
            plan.counts.partial += 1
        former_name = name
        if name not in known and (former_name := _former_name(store, section, gone, known) or name) != name:
            gone.remove(former_name)
            known[name] = known.pop(former_name)
        old, last_id = known.get(name, ["", ""])[:2]
        last = store.memories.get(last_id)
        was_forgotten_by_hand = bool(old) and not last and store.memories.is_forgotten(last_id)
        if old == digest(section.text) or was_forgotten_by_hand or _only_lacks_lines(section, last):
            plan.counts.unchanged += 1
        elif not history or _is_real_change(history, former_name, old, section, last):
            plan.changed.append(name)
        else:
            plan.counts.waiting += 1
    for name in gone:
        if store.memories.is_forgotten(known[name][1]):
            continue
        if not history or history.is_removal(name, known[name][0]):
            plan.removed.append(name)
        else:
            plan.counts.waiting += 1
    for name in known.keys() & {*plan.changed, *plan.removed}:
        last = store.memories.get(known[name][1])
        if last and last.audience == TEAM:
            plan.shared_lines.update(last.text.split("\n"))
    return plan


def _former_name(store: Store, section: Section, gone: list[str], known: Known) -> str:
    """Which of the sections that are gone this one is, under a new heading."""
    words = section.text.partition("\n")[2].split() or section.text.split()
    best_name, best_likeness = "", _LEAST_LIKENESS
    for name in gone:
        if last := store.memories.get(known[name][1]):
            former_words = last.text.partition("\n")[2].split() or last.text.split()
            likeness = SequenceMatcher(None, former_words, words).ratio()
            if likeness >= best_likeness:
                best_name, best_likeness = name, likeness
    return best_name


def _only_lacks_lines(section: Section, last: Memory | None) -> bool:
    """A line that was rewritten during a pause leaves a gap, which is no reason to correct the memory."""
    last_lines = last.text.split("\n") if last else []
    return section.is_partial and set(section.text.split("\n")) <= {"", *last_lines}


def _is_real_change(history: FileHistory, name: str, old: str, section: Section, last: Memory | None) -> bool:
    if not old or not last:
        return history.is_addition(digest(section.text))
    return history.is_edit(name, old, digest(section.text), old_written_at=last.created_at)


def _take_section(
    workspace: Workspace, store: Store, document: MarkdownDocument, name: str, plan: _Plan
) -> bool:
    """False if the store has this text already, as when a teammate's import of it came first."""
    section, known = document.sections[name], plan.known
    old, *ids = known.get(name, [""])
    memory = _new_memory(document, _first_id(document, name, section.text), section)
    make_safe(workspace, memory)
    body = [line for line in memory.text.split("\n")[1:] if line]
    if body and plan.shared_lines.issuperset(body):  # It was split off from a section that the team has.
        memory.audience = TEAM
    if ids and not old:
        _, *at_removal = ids
        if at_removal[:1] == [digest(section.text)]:
            memory.audience = at_removal[1]
    later = store.memories.corrections_of(ids[0]) if old else []
    same = next((each for each in later if each.text == memory.text), None)
    if same:
        memory.id = same.id
    elif ids and store.memories.is_known(memory.id):  # The text has come back.
        memory.id = digest(document.key, name, section.text, ids[:1])
    known[name] = [digest(section.text), memory.id, *(ids if old else [])]
    if old:
        _link_to_versions(store, memory, ids, later, document, name)
    if not memory.text or not store.memories.add(memory):
        return False
    is_awaited = bool(old) or memory.audience == TEAM
    queue_upload(workspace, store, memory, happened_at=time.time() if is_awaited else document.changed_at)
    return True


def _link_to_versions(
    store: Store, memory: Memory, ids: list[str], later: list[Memory], document: MarkdownDocument, name: str
) -> None:
    """Make it the correction of the versions seen here, and of those that others made meanwhile."""
    versions = []
    for other in reversed(later):
        is_an_objection = bool(other.owner) and not other.document
        if not is_an_objection and memory.id not in other.corrected_ids:
            versions.append(other)
    versions += filter(None, map(store.memories.get, ids))
    if not versions:
        return
    # Whoever imported the file for the first time at the last version knows that by its first id.
    links = [versions[0].id, _first_id(document, name, versions[0].text), *(each.id for each in versions)]
    memory.supersedes, *memory.earlier = dict.fromkeys(link for link in links if link != memory.id)
    memory.created_at = min(max(memory.created_at, versions[0].created_at + 0.001), time.time())
    audiences = [each.audience for each in versions]
    memory.audience = next((each for each in (TEAM, LOCAL) if each in audiences), ME)


def _remove_section(store: Store, name: str, known: Known) -> None:
    old, *ids = known[name]
    last = store.memories.get(ids[0])
    for memory_id in ids:
        forget(store, memory_id)
    known[name] = ["", ids[0], old, last.audience if last else ME]


def _first_id(document: MarkdownDocument, name: str, text: str) -> str:
    """The same on every machine, so that two imports of one text make one memory."""
    return digest(document.key, name, text, [])


def _new_memory(document: MarkdownDocument, memory_id: str, section: Section) -> Memory:
    return Memory(
        id=memory_id,
        kind=section.kind,
        parts=turn.plain(section.text),
        created_at=document.changed_at,
        agent=document.agent,
        origin=document.origin,
        route=Route.FILE if document.origin is Origin.USER else Route.HERE,
        document=digest(document.key),
    )
