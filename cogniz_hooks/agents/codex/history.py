"""Find this project's past Codex sessions, and take in what is new."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.codex import transcript
from cogniz_hooks.agents.codex.setup import user_folder
from cogniz_hooks.agents.transcripts import (
    Events,
    Subagent,
    distinct_folders,
    import_transcripts,
    roots_of,
    subagent_in,
    with_subagents,
)
from cogniz_hooks.model.event import Edited
from cogniz_hooks.project.aliases import normalised_remote, remote_of
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import is_within, real_path, relative_to
from cogniz_hooks.system.json_fields import JsonObject, object_in, text_in
from cogniz_hooks.system.text import digest

_FOREIGN = "codex:foreign"


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    sessions = _our_sessions(workspace, store)
    subagents: dict[str, list[Subagent]] = defaultdict(list)
    for path, about in sessions.items():
        spawn = object_in(object_in(about.get("source"), "subagent"), "thread_spawn")
        if parent := text_in(spawn, "parent_thread_id"):
            subagents[parent].append(subagent_in(path, about.get("timestamp"), _subagents_events))

    def folder_of(path: Path) -> str | None:
        if "subagent" in object_in(sessions[path], "source"):  # Its prompts are not the user's.
            return None
        folder = _folder_in(sessions[path])
        return workspace.root if _is_gone(folder, workspace) else folder

    def events(file: BinaryIO, path: Path) -> Events:
        folder = _folder_in(sessions[path])
        found = with_subagents(transcript.events(file, path), subagents[text_in(sessions[path], "id")])
        return _moved(found, folder, workspace.root) if _is_gone(folder, workspace) else found

    yield from import_transcripts(workspace, store, sessions, folder_of, events)


def _our_sessions(workspace: Workspace, store: Store) -> dict[Path, JsonObject]:
    """Codex files sessions by date, so those found to be another project's are noted and not opened again."""
    paths: list[Path] = []
    for home in distinct_folders(user_folder(), Path.home() / ".codex"):
        for ending in ("jsonl", "jsonl.zst"):
            paths += home.glob(f"*sessions/**/rollout-*.{ending}")
    if not paths:
        return {}
    roots, remote = roots_of(workspace), ""
    if workspace.checkout and not workspace.project.directories:
        remote = remote_of(workspace.checkout) or ""
    noted_for, noted = store.state.get(_FOREIGN, ([], []))
    known = set(noted) if noted_for == [*roots, remote] else set()
    foreign, ours = set(known), {}
    for path in paths:
        mark = digest(path.name, length=12)
        if mark in known:
            continue
        about = transcript.about(path)
        folder, url = _folder_in(about), text_in(about.get("git"), "repository_url")
        # A clone or worktree that has since been removed is known by its remote.
        was_a_clone = bool(remote) and normalised_remote(url) == remote and not os.path.exists(folder)
        if not folder or was_a_clone or _is_in(folder, roots):
            ours[path] = about
        else:
            foreign.add(mark)
    if foreign != known:
        store.state.set(_FOREIGN, ([*roots, remote], sorted(foreign)))
    return ours


def _folder_in(about: JsonObject) -> str:
    return text_in(about, "cwd").replace("\0", "")


def _is_in(folder: str, roots: list[str]) -> bool:
    return any(is_within(real_path(folder), root) for root in roots)


def _is_gone(folder: str, workspace: Workspace) -> bool:
    return bool(folder) and not os.path.exists(folder) and not _is_in(folder, roots_of(workspace))


def _moved(events: Events, old_root: str, root: str) -> Events:
    def moved(path: str) -> str:
        inside = relative_to(path, old_root)
        return path if inside is None else os.path.join(root, inside)

    for offset, event in events:
        event.cwd = moved(event.cwd)
        if isinstance(event.action, Edited):
            event.action.path = moved(event.action.path)
        yield offset, event


def _subagents_events(file: BinaryIO, path: Path) -> Events:
    """Without the turns that it copied from its parent. Codex's ids sort by time."""
    return ((offset, event) for offset, event in transcript.events(file, path) if event.turn >= event.session)
