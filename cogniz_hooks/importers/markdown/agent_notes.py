"""The files of an agent's built-in memory: one fact under a header, or an index with loose notes in it."""

import re

from cogniz_hooks.capture.off_record import falls_in, past_pauses
from cogniz_hooks.importers.markdown.document import (
    MarkdownDocument,
    Section,
    by_name,
    kind_named_in,
    split_front_matter,
)
from cogniz_hooks.importers.markdown.follow import follow
from cogniz_hooks.model.memory import GUIDING_KINDS, NOTE, Memory, Origin
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.text import digest

_INDEX_LINE = re.compile(r"^[ \t]*[-*] \[[^\]\n]*\]\([^)\n]*\.md\).*$", re.M)
_WAITING, _FEEDBACK = "markdown:waiting", "markdown:feedback"
_MOST_NOTES = 5000


def take_note(workspace: Workspace, store: Store, agent: str, name: str, text: str, changed_at: float) -> int:
    """Returns how many memories are new. An empty text stands for a file that was deleted."""
    if falls_in(past_pauses(workspace), changed_at):
        return 0
    key = f"{agent}:{name}"
    sections = by_name(workspace, key, _sections_of(_redacted(workspace, text)))
    if text:
        _note_its_type(store, digest(key), text)
    return follow(workspace, store, MarkdownDocument(key, sections, changed_at, Origin.CAPTURE, agent)).added


def feedback_notes(store: Store) -> list[Memory]:
    """Those of the type `feedback`, in which Claude Code records how the user wants it to work."""
    documents = store.state.get(_FEEDBACK, [])
    notes = store.memories.newest_of(GUIDING_KINDS, _MOST_NOTES) if documents else []
    return [note for note in notes if note.document in documents and not note.owner]


def take_note_in_a_hook(
    workspace: Workspace, store: Store, agent: str, name: str, text: str, at: float
) -> None:
    """A file that must be split into sections is left to the worker, which can load the parser."""
    text = _redacted(workspace, text)
    with store.writing():
        waiting = [note for note in store.state.get(_WAITING, []) if note[:2] != [agent, name]]
        if split_front_matter(text)[0]:
            take_note(workspace, store, agent, name, text, at)
        else:
            waiting.append([agent, name, text, at])
            store.jobs.add(UPKEEP, "", at)
        store.state.set(_WAITING, waiting)


def take_waiting_notes(workspace: Workspace, store: Store) -> None:
    if store.state.get(_WAITING):
        with store.writing():
            for note in store.state.get(_WAITING):
                take_note(workspace, store, *note)
            store.state.set(_WAITING, [])


def _note_its_type(store: Store, document: str, text: str) -> None:
    front_matter, _ = split_front_matter(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    is_feedback = bool(re.search(r"(?im)^\s*type:\s*[\"']?feedback\b", front_matter))
    with store.writing():
        documents = set(store.state.get(_FEEDBACK, []))
        if is_feedback != (document in documents):
            store.state.set(_FEEDBACK, sorted(documents ^ {document}))


def _redacted(workspace: Workspace, text: str) -> str:
    """The file is redacted whole, since a private block may span headings."""
    return workspace.redact(text.removeprefix("\ufeff"))


def _sections_of(text: str) -> list[Section]:
    front_matter, body = split_front_matter(text)
    if not body.strip():
        return []
    if not front_matter:
        from cogniz_hooks.importers.markdown.sections import plain_sections

        return plain_sections(_INDEX_LINE.sub("", body))
    description = re.search(r"^description:[ \t]*(.*)", front_matter, re.M)
    subject = description[1].strip(' "') if description else ""
    fact = f"{subject}\n{body.strip()}".strip()
    return [Section("", fact, kind_named_in(fact.partition("\n")[0]) or NOTE)]
