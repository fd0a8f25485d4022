"""Render memories as three Markdown files, for people and for tools without hooks.

A team commits these files, and each member's store has only some of the memories in them. So an export
is merged into what a file already holds.
"""

import re
import time
from dataclasses import dataclass, field
from pathlib import Path

from cogniz_hooks.model.memory import (
    ANTI_PATTERN,
    COMMIT,
    DECISION,
    HANDOFF,
    KINDS,
    PROBLEM,
    PROGRESS,
    TEAM,
    TURN,
    Memory,
    shorten_id,
)
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import is_within, write_atomically
from cogniz_hooks.system.text import EXPORT_MARK, digest

_STATUS = (HANDOFF, "plan", PROGRESS, PROBLEM, "outcome")
_DECISIONS = (DECISION, ANTI_PATTERN, "pivot")
_PAGES = {
    "STATUS.md": ("Status", _STATUS),
    "DECISIONS.md": ("Decisions", _DECISIONS),
    "MEMORY.md": ("Memory", tuple(kind for kind in KINDS if kind not in (*_STATUS, *_DECISIONS, COMMIT))),
}
_MOST_TURNS = 50

_NOTHING, _NOTHING_SHARED = "Nothing yet.", "Nothing has been shared with the team yet."
_FILES, _DISPUTED, _PRIVATE = "Files: ", "Disputed by ", "Not shared with the team."
_KIND_HEADING = re.compile(r"## ([A-Z][a-z-]*) \(\d+\)")
_ENTRY_HEADING = re.compile(r"### (\d{4}-\d\d-\d\d) · (\S+)( · .*)?")


@dataclass
class _Entry:
    kind: str
    day: str
    short_id: str
    heading: str
    remarks: list[str] = field(default_factory=list)
    quotation: list[str] = field(default_factory=list)


@dataclass
class _Page:
    title: str
    entries: dict[str, _Entry] = field(default_factory=dict)  # By short id.


def write_pages(
    workspace: Workspace, store: Store, folder: Path, *, with_private: bool = False
) -> list[Path]:
    """Writes nothing if one of the files is not ours, or was edited since."""
    memories = []
    for _, kinds in _PAGES.values():
        for kind in kinds:
            memories += store.memories.newest_of([kind], _MOST_TURNS if kind == TURN else 10**9)
    memories = [memory for memory in memories if with_private or memory.audience == TEAM]
    retired = _retired_ids(store, memories)
    texts = {}
    for name, (title, kinds) in _PAGES.items():
        ours = {memory.short_id: _entry_of(memory) for memory in memories if memory.kind in kinds}
        page = _read_page(folder / name, ours) or _Page(f"# {title}: {_as_text(workspace.project.title)}")
        _merge(store, page, ours, retired)
        body = _render(page, kinds, _NOTHING if with_private else _NOTHING_SHARED)
        texts[folder / name] = f"{_first_line(body)}\n{body}"
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in texts.items():
        if not path.exists() or _read(path) != text:
            write_atomically(str(path), text, 0o600 if with_private else 0o644)
    return list(texts)


def keep_pages_current(workspace: Workspace, store: Store) -> None:
    if name := workspace.settings.markdown_folder:
        folder = Path(workspace.root, name).resolve()
        if not is_within(str(folder), workspace.root):
            raise Fault(f"export.markdown leads outside the project, to {folder}")
        write_pages(workspace, store, folder)


def _retired_ids(store: Store, memories: list[Memory]) -> set[str]:
    """The short ids of what was corrected, or forgotten by its owner."""
    ids = set(store.state.withdrawn_ids())
    ids.update(filter(store.memories.is_forgotten_everywhere, store.memories.forgotten_ids()))
    for memory in memories:
        ids.update(memory.corrected_ids)
    return set(map(shorten_id, ids))


def _merge(store: Store, page: _Page, ours: dict[str, _Entry], retired: set[str]) -> None:
    """Entries keep their order and heading, so that members' exports do not undo each other."""
    merged = {short_id: entry for short_id, entry in ours.items() if short_id not in page.entries}
    for short_id, entry in page.entries.items():
        if short_id in ours:
            merged[short_id] = ours[short_id]
            merged[short_id].heading = entry.heading
        elif short_id not in retired and _is_anothers(store, entry):
            merged[short_id] = entry
    page.entries = merged


def _is_anothers(store: Store, entry: _Entry) -> bool:
    """For an entry that this export would not write itself."""
    if _PRIVATE in entry.remarks:
        return False
    for memory in store.memories.starting_with(entry.short_id, 100):
        if memory.short_id == entry.short_id:
            # A section that one member has shared has the same id as another member's private copy.
            return bool(memory.document) and not store.memories.is_hidden(memory.id)
    return True


def _entry_of(memory: Memory) -> _Entry:
    day = time.strftime("%Y-%m-%d", time.gmtime(memory.created_at))
    facts = " · ".join(filter(None, [day, memory.short_id, memory.author]))
    entry = _Entry(memory.kind, day, memory.short_id, f"### {_as_text(facts)}")
    if memory.files:
        entry.remarks.append(_FILES + _as_text(", ".join(memory.files)))
    if memory.disputed_by:
        entry.remarks.append(f"{_DISPUTED}{_as_text(memory.disputed_by)}.")
    if memory.audience != TEAM:
        entry.remarks.append(_PRIVATE)
    entry.quotation = [f"> {_as_text(line)}".rstrip() for line in memory.text.splitlines()]
    return entry


def _render(page: _Page, kinds: tuple[str, ...], if_empty: str) -> str:
    lines = [page.title]
    newest_first = sorted(page.entries.values(), key=lambda entry: entry.day, reverse=True)
    for kind in dict.fromkeys([*kinds, *(entry.kind for entry in newest_first)]):
        entries = [entry for entry in newest_first if entry.kind == kind]
        if kind == TURN:
            entries = entries[:_MOST_TURNS]
        if entries:
            lines += ["", f"## {kind.replace('_', '-').capitalize()} ({len(entries)})"]
        for entry in entries:
            lines += ["", entry.heading, ""]
            for remark in entry.remarks:
                lines += [remark, ""]
            lines += entry.quotation
    if not page.entries:
        lines += ["", if_empty]
    return "\n".join([*lines, ""])


def _read_page(path: Path, ours: dict[str, _Entry]) -> _Page | None:
    """None if there is no file. One that git has merged is accepted, since no text of it would be lost."""
    if not path.exists() and not path.is_symlink():
        return None
    first_line, _, body = ("" if path.is_symlink() else _read(path)).partition("\n")
    page = _parse(body) if first_line.startswith(EXPORT_MARK) else None
    if page and (first_line == _first_line(body) or not _has_reworded_entries(page, ours)):
        return page
    raise Fault(f"{path} is not as cogniz-hooks wrote it; move it, or choose another folder")


def _has_reworded_entries(page: _Page, ours: dict[str, _Entry]) -> bool:
    return any(page.entries[key].quotation != ours[key].quotation for key in page.entries.keys() & ours)


def _parse(body: str) -> _Page | None:
    """None if it holds a line that we would not write."""
    page, kind, entry = _Page(""), "", None
    for line in filter(None, map(str.rstrip, body.split("\n"))):
        if line in (_NOTHING, _NOTHING_SHARED) or line.startswith(EXPORT_MARK):
            continue
        if line.startswith("# ") and not kind:
            page.title = line
        elif found := _KIND_HEADING.fullmatch(line):
            kind, entry = found[1].lower().replace("-", "_"), None
        elif kind and (found := _ENTRY_HEADING.fullmatch(line)):
            entry = page.entries[found[2]] = _Entry(kind, found[1], found[2], line)
        elif entry and line.startswith(">"):
            entry.quotation.append(line)
        elif entry and line.startswith((_FILES, _DISPUTED, _PRIVATE)):
            entry.remarks.append(line)
        else:
            return None
    return page if page.title else None


def _as_text(text: str) -> str:
    """No HTML, and no image that a viewer would fetch."""
    return text.replace("<", "&lt;").replace("![", "!\\[")


def _first_line(body: str) -> str:
    return f"{EXPORT_MARK} Edit the memories, not this file. {digest(body, length=12)} -->"


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")
