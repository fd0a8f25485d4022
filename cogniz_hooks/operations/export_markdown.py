"""Render memories as three Markdown files, for people and for tools without hooks."""

import time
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
)
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import is_within, write_atomically
from cogniz_hooks.system.text import EXPORT_MARK, digest

_STATUS, _DECISIONS = (HANDOFF, "plan", PROGRESS, PROBLEM, "outcome"), (DECISION, ANTI_PATTERN, "pivot")
_PAGES = {
    "STATUS.md": ("Status", _STATUS),
    "DECISIONS.md": ("Decisions", _DECISIONS),
    "MEMORY.md": ("Memory", tuple(kind for kind in KINDS if kind not in (*_STATUS, *_DECISIONS, COMMIT))),
}
_MOST_TURNS = 50


def write_pages(
    workspace: Workspace, store: Store, folder: Path, *, with_private: bool = False
) -> list[Path]:
    """Writes nothing if one of the files is not ours, or was edited since."""
    paths = [folder / name for name in _PAGES]
    for path in paths:
        if path.is_symlink() or (path.exists() and not _is_as_we_wrote_it(path)):
            raise Fault(f"{path} is not as cogniz-hooks wrote it; move it, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        body = _page(workspace, store, *_PAGES[path.name], with_private=with_private)
        text = f"{_first_line(body)}\n{body}"
        if not path.exists() or _read(path) != text:
            write_atomically(str(path), text, 0o600 if with_private else 0o644)
    return paths


def keep_pages_current(workspace: Workspace, store: Store) -> None:
    if name := workspace.settings.markdown_folder:
        folder = Path(workspace.root, name).resolve()
        if not is_within(str(folder), workspace.root):
            raise Fault(f"export.markdown leads outside the project, to {folder}")
        write_pages(workspace, store, folder)


def _page(
    workspace: Workspace, store: Store, title: str, kinds: tuple[str, ...], *, with_private: bool
) -> str:
    lines = [f"# {title}: {_as_text(workspace.project.title)}"]
    for kind in kinds:
        memories = store.memories.newest_of([kind], _MOST_TURNS if kind == TURN else 10**9)
        shown = [memory for memory in memories if with_private or memory.audience == TEAM]
        if shown:
            lines += ["", f"## {kind.replace('_', '-').capitalize()} ({len(shown)})"]
            lines += [line for memory in shown for line in _entry(memory)]
    if len(lines) == 1:
        lines += ["", "Nothing yet." if with_private else "Nothing has been shared with the team yet."]
    return "\n".join([*lines, ""])


def _entry(memory: Memory) -> list[str]:
    facts = [time.strftime("%Y-%m-%d", time.gmtime(memory.created_at)), memory.short_id, memory.author]
    files = [f"Files: {_as_text(', '.join(memory.files))}", ""] if memory.files else []
    quoted = [f"> {_as_text(line)}".rstrip() for line in memory.text.splitlines()]
    return ["", f"### {_as_text(' · '.join(filter(None, facts)))}", "", *files, *quoted]


def _as_text(text: str) -> str:
    """No HTML, and no image that a viewer would fetch."""
    return text.replace("<", "&lt;").replace("![", "!\\[")


def _first_line(body: str) -> str:
    return f"{EXPORT_MARK} Edit the memories, not this file. {digest(body, length=12)} -->"


def _is_as_we_wrote_it(path: Path) -> bool:
    first, _, body = _read(path).partition("\n")
    return first == _first_line(body)


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", "replace")
