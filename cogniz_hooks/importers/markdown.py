"""Keep memories in step with notes that live in files: one memory a section."""

import re
import time
from dataclasses import dataclass

from cogniz_hooks.capture.forgetting import forget
from cogniz_hooks.capture.notes import make_safe
from cogniz_hooks.capture.off_record import falls_in, past_pauses
from cogniz_hooks.capture.upload_policy import queue_upload
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import ANTI_PATTERN, DECISION, ME, NOTE, Memory, Origin, Route
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import digest

MAX_FILE_BYTES = 1_000_000

_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_UNDERLINE = re.compile(r"(={3,}|-{3,})[ \t]*")
_INDEX_LINE = re.compile(r"^[ \t]*[-*] \[[^\]\n]*\]\([^)\n]*\.md\).*$", re.M)
_KIND_WORD = re.compile(r"\W*(?:\w+\W)?(?:(?P<decision>decisions?|adr)|anti.?patterns?|pitfalls?)\b", re.I)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|$)", re.S)


@dataclass
class Document:
    key: str  # The same on every machine that has this document.
    sections: dict[str, str]
    changed_at: float
    origin: Origin
    agent: str = ""
    kind: str = NOTE


def agent_note(workspace: Workspace, agent: str, name: str, text: str, changed_at: float) -> Document:
    """A file of an agent's built-in memory: one fact under a header, or an index with loose notes in it."""
    document = Document(f"{agent}:{name}", {}, changed_at, origin=Origin.CAPTURE, agent=agent)
    # Redacted whole, since a private block may span headings.
    facts, body = _split_front_matter(workspace.redact(text.removeprefix("\ufeff")))
    if not facts:
        document.sections = _sections_of(_INDEX_LINE.sub("", body))
    elif body.strip():
        summary = re.search(r"^description:[ \t]*(.*)", facts, re.M)
        subject = summary[1].strip(' "') if summary else ""
        document.sections = {"": f"{subject}\n{body.strip()}".strip()}
    return document


def own_notes(workspace: Workspace, key: str, text: str, changed_at: float) -> Document:
    """A Markdown file that people keep. Its name or title may say what kind its notes are."""
    body = _split_front_matter(workspace.redact(text))[1]
    sections = _sections_of(body)
    if {"context", "decision"} <= {title.lower().partition(" ")[0] for title in sections}:
        # The headings of a decision record are the parts of one decision.
        text = "\n".join(line.lstrip("# ") if line.startswith("#") else line for line in body.split("\n"))
        return Document(key, {"": text.strip()}, changed_at, origin=Origin.USER, kind=DECISION)
    kind = _kind_named_in(key.rpartition("/")[2]) or _kind_named_in(body.lstrip().partition("\n")[0])
    return Document(key, sections, changed_at, origin=Origin.USER, kind=kind or NOTE)


def _kind_named_in(title: str) -> str:
    found = _KIND_WORD.match(title)
    return "" if not found else DECISION if found["decision"] else ANTI_PATTERN


def _split_front_matter(text: str) -> tuple[str, str]:
    found = _FRONT_MATTER.match(text)
    return (found[1], text[found.end() :]) if found else ("", text)


def _sections_of(markdown: str) -> dict[str, str]:
    """By heading. One with nothing under it is left out."""
    blocks: list[tuple[str, list[str]]] = [("", [])]
    fence = ""
    for line in markdown.split("\n"):
        if line.lstrip().startswith(fence or ("```", "~~~")):
            fence = "" if fence else line.lstrip()[:3]
        if not fence and (heading := _HEADING.match(line)):
            blocks.append((heading[1].strip().rstrip("#").strip(), []))
        elif not fence and _UNDERLINE.fullmatch(line) and _could_be_a_title(blocks[-1][1]):
            blocks.append((blocks[-1][1].pop().strip(), []))
        else:
            blocks[-1][1].append(line.rstrip())
    sections: dict[str, str] = {}
    for title, lines in blocks:
        name = title
        while name in sections:
            name += "'"
        if body := "\n".join(lines).strip():
            sections[name] = f"{title}\n{body}".strip()
    return sections


def _could_be_a_title(lines: list[str]) -> bool:
    return bool(lines) and lines[-1][:1].isalnum() and not lines[-1].rstrip().endswith(".")


def take_over(store: Store, document: Document, former_key: str) -> bool:
    """For a file that was renamed: if it has most of that document's sections, it is that document."""
    former, key = (f"document:{digest(each)}" for each in (former_key, document.key))
    known = store.state.get(former, {})
    same = {digest(text) for text in document.sections.values()} & {each[0] for each in known.values()}
    if store.state.get(key) or 2 * len(same) <= len(known):
        return False
    store.state.set(key, known)
    store.state.set(former, {})
    return True


def follow(workspace: Workspace, store: Store, document: Document) -> int:
    """A changed section supersedes its old memory, and a removed one is forgotten. Counts the new."""
    key, added = f"document:{digest(document.key)}", 0
    if document.origin is Origin.CAPTURE and falls_in(past_pauses(workspace), document.changed_at):
        return 0
    with store.writing():
        # By section: the digest of its text, then the ids of its versions, newest first.
        known: dict[str, list[str]] = store.state.get(key, {})
        current = {digest(title): text for title, text in document.sections.items()}
        for name in known.keys() - current.keys():
            if known[name][0] and not store.memories.is_forgotten(known[name][1]):
                for memory_id in known[name][1:]:
                    forget(store, memory_id)
                known[name] = ["", known[name][1]]
        for name, text in current.items():
            text_digest, *versions = known.get(name, [""])
            was_forgotten_by_hand = bool(text_digest) and store.memories.is_forgotten(versions[0])
            if text_digest == digest(text) or was_forgotten_by_hand:
                continue
            memory = _memory(document, digest(document.key, name, text, versions[:1]), text)
            memory.supersedes = versions[0] if text_digest else ""
            make_safe(workspace, memory)
            if store.memories.add(memory):
                queue_upload(workspace, store, memory, happened_at=document.changed_at)
                added += 1
            known[name] = [digest(text), memory.id, *versions]
        store.state.set(key, known)
    return added


def _memory(document: Document, memory_id: str, text: str) -> Memory:
    return Memory(
        id=memory_id,
        kind=_kind_named_in(text.partition("\n")[0]) or document.kind,
        parts=turn.plain(text),
        created_at=min(document.changed_at, time.time()),
        agent=document.agent,
        audience=ME,
        origin=document.origin,
        route=Route.FILE if document.origin is Origin.USER else Route.HERE,
    )
