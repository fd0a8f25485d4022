"""Find this project's past Claude Code sessions and memory notes, and take in what is new."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from cogniz_hooks.agents.claude import NAME, transcript
from cogniz_hooks.agents.claude.setup import user_folder
from cogniz_hooks.agents.transcripts import (
    distinct_folders,
    first_row,
    import_transcripts,
    roots_of,
    workspace_at,
)
from cogniz_hooks.importers.markdown.agent_notes import take_note
from cogniz_hooks.importers.markdown.document import MAX_FILE_BYTES
from cogniz_hooks.project.tenancy import Tenancy
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import names_in, read_inside, stamp
from cogniz_hooks.system.json_fields import parse_object, text_in
from cogniz_hooks.system.text import digest

_FOLDER_NAME_LENGTH = 200  # Claude Code cuts a longer name here, and adds a hash.
_TRANSCRIPTS_ASKED = 20
_NOTES_VERSION = 2  # Raising it has every note read again.
_LOCAL_SETTINGS = ".claude/settings.local.json"
# A session that was opened and closed leaves a file that has only such rows.
_BOOKKEEPING = """agent-color agent-name agent-setting ai-title attachment custom-title file-history-snapshot
    last-prompt mode permission-mode pr-link progress queue-operation summary system""".split()


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    """Yields for each turn whether it was added."""
    own_names = [_folder_name(root) for root in roots_of(workspace)]
    # Subfolders' names begin with these too. Names are ambiguous, so each transcript is checked as well.
    prefixes = tuple(name[:_FOLDER_NAME_LENGTH] for name in own_names)
    paths: list[Path] = []
    for projects in _projects_folders():
        for name in names_in(str(projects)):
            if name.startswith(prefixes):
                paths += (projects / name).glob("*.jsonl")

    def folder_of(path: Path) -> str | None:
        if _is_no_session(path):
            return None
        folder = transcript.starting_folder(path)
        if not folder and path.parent.name not in own_names:
            return None
        return folder

    return import_transcripts(workspace, store, paths, folder_of, transcript.events)


def import_notes(workspace: Workspace, store: Store) -> Iterator[bool]:
    """Yields True for each note that was added."""
    if not _notes_folders(workspace):
        return
    key = f"notes:{digest(_usual_notes_folder(workspace, user_folder() / 'projects'))}"
    seen: dict[str, str] = store.state.get(key, {})
    tenancy = Tenancy(workspace, store)
    paths, stamps = {}, {}
    for path in note_files(workspace):
        if path.name not in paths and (path.name in seen or tenancy.admits_note(path.stat().st_mtime)):
            paths[path.name], stamps[path.name] = path, f"{_NOTES_VERSION}:{stamp(str(path))}"
    for name in sorted(seen | stamps):
        if seen.get(name) != stamps.get(name):
            for _ in range(_take_note(workspace, store, name, paths.get(name))):
                yield True
    if stamps != seen:
        store.state.set(key, stamps)


def note_files(workspace: Workspace) -> list[Path]:
    """Those in the folder that Claude Code uses now come first."""
    return [path for folder in _notes_folders(workspace) for path in folder.glob("*.md") if path.is_file()]


def session_folders(sessions: set[str]) -> dict[str, str]:
    """Where each of these sessions began, if its transcript is still there."""
    paths = [path for projects in _projects_folders() for path in projects.glob("*/*.jsonl")]
    return {path.stem: transcript.starting_folder(path) for path in paths if path.stem in sessions}


def _projects_folders() -> list[Path]:
    """Some versions kept their files under `.config`."""
    configs = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    folders = distinct_folders(user_folder(), Path.home() / ".claude", configs / "claude")
    return [folder / "projects" for folder in folders]


def _notes_folders(workspace: Workspace) -> list[Path]:
    folders = []
    moved = Path(os.path.expanduser(_chosen_notes_folder(workspace)))
    if moved.is_absolute() and moved.is_dir():
        folders.append(moved)
    for projects in _projects_folders():
        folder = _usual_notes_folder(workspace, projects)
        if folder.is_dir() and _is_only_ours(workspace, folder.parent):
            folders.append(folder)
    return folders


def _usual_notes_folder(workspace: Workspace, projects: Path) -> Path:
    return projects / _folder_name(workspace.place.main_root) / "memory"


def _chosen_notes_folder(workspace: Workspace) -> str:
    """A settings file that came with the repository is not heeded, as it could name any folder."""

    def setting_in(folder: object, name: str) -> str:
        data = read_inside(os.path.realpath(str(folder)), name, MAX_FILE_BYTES) or b""
        return text_in(parse_object(data), "autoMemoryDirectory").replace("\0", "")

    local = setting_in(workspace.place.main_root, _LOCAL_SETTINGS)
    if local and not (workspace.checkout and workspace.checkout.ask("ls-files", "--", _LOCAL_SETTINGS)):
        return local
    settings = (user_folder() / "settings.json").resolve()
    return setting_in(settings.parent, settings.name)


def _folder_name(root: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", root)


def _is_no_session(path: Path) -> bool:
    if path.name.startswith(transcript.SUBAGENT_PREFIX) or not path.stat().st_size:
        return True
    return first_row(path).get("type") in _BOOKKEEPING and not first_row(path, b'"message"').get("message")


def _is_only_ours(workspace: Workspace, folder: Path) -> bool:
    """`/a/b-c` and `/a/b/c` get the same folder. Its transcripts tell whose it is."""
    paths = list(islice(folder.glob("*.jsonl"), _TRANSCRIPTS_ASKED))
    return not paths or any(workspace_at(workspace, transcript.starting_folder(path)) for path in paths)


def _take_note(workspace: Workspace, store: Store, name: str, path: Path | None) -> int:
    """`path` is None for a note that was deleted."""
    if path and (data := read_inside(str(path.parent.resolve()), name, MAX_FILE_BYTES)):
        return take_note(workspace, store, NAME, name, data.decode("utf-8", "replace"), path.stat().st_mtime)
    return take_note(workspace, store, NAME, name, "", 0)
