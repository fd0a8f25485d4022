"""Find this project's past Claude Code sessions and memory notes, and take in what is new."""

import re
from collections.abc import Iterator
from pathlib import Path

from cogniz_hooks.agents.claude import NAME, transcript
from cogniz_hooks.agents.claude.setup import user_folder
from cogniz_hooks.agents.transcripts import import_transcripts, workspace_at
from cogniz_hooks.importers.markdown.agent_notes import take_note
from cogniz_hooks.importers.markdown.document import MAX_FILE_BYTES
from cogniz_hooks.project.tenancy import Tenancy
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import names_in, read_inside, stamp
from cogniz_hooks.system.text import digest

_FOLDER_NAME_LENGTH = 200  # Claude Code cuts a longer name here, and adds a hash.


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    """Yields for each turn whether it was added."""
    paths = (path for folder in _folders(workspace) for path in folder.glob("*.jsonl"))
    return import_transcripts(workspace, store, paths, transcript.starting_folder, transcript.events)


def import_notes(workspace: Workspace, store: Store) -> Iterator[bool]:
    """Yields True for each note that was added."""
    folder = notes_folder(workspace)
    if not folder.is_dir() or not _is_only_ours(workspace, folder.parent):
        return
    key = f"notes:{digest(folder)}"
    seen: dict[str, str] = store.state.get(key, {})
    tenancy, stamps = Tenancy(workspace, store), {}
    for path in folder.glob("*.md"):
        if path.is_file() and (path.name in seen or tenancy.admits_note(path.stat().st_mtime)):
            stamps[path.name] = stamp(str(path))
    for name in sorted(seen | stamps):
        if seen.get(name) != stamps.get(name):
            yield from [True] * _take_note(workspace, store, folder / name)
    if stamps != seen:
        store.state.set(key, stamps)


def notes_folder(workspace: Workspace) -> Path:
    return user_folder() / "projects" / _folder_name(workspace.place.main_root) / "memory"


def _folders(workspace: Workspace) -> list[Path]:
    """Those of every worktree and subfolder. Names are ambiguous, so each transcript is checked too."""
    roots = {workspace.root, workspace.place.main_root}
    if workspace.checkout:
        roots |= {other.root for other in workspace.checkout.siblings()}
    prefixes = tuple(_folder_name(root)[:_FOLDER_NAME_LENGTH] for root in roots)
    projects = user_folder() / "projects"
    return [projects / name for name in names_in(str(projects)) if name.startswith(prefixes)]


def _folder_name(root: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", root)


def _is_only_ours(workspace: Workspace, folder: Path) -> bool:
    """`/a/b-c` and `/a/b/c` get the same folder. Its transcripts tell whose it is."""
    paths = list(folder.glob("*.jsonl"))[:20]
    return not paths or any(workspace_at(workspace, transcript.starting_folder(path)) for path in paths)


def _take_note(workspace: Workspace, store: Store, path: Path) -> int:
    data = read_inside(str(path.parent.resolve()), path.name, MAX_FILE_BYTES)
    changed_at = path.stat().st_mtime if data else 0
    return take_note(workspace, store, NAME, path.name, (data or b"").decode("utf-8", "replace"), changed_at)
