"""Everything that a project's past can teach: its git log, and its agents' sessions and notes."""

import importlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from cogniz_hooks.agents import AGENTS, unread
from cogniz_hooks.agents.claude import history
from cogniz_hooks.importers.git_log import import_commits
from cogniz_hooks.importers.markdown.files import follow_edits
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store


def past_imports(
    workspace: Workspace, store: Store, *, commits: int | None = None, only_new: bool
) -> dict[str, Iterator[bool]]:
    """By what they import. Each does its work as it is read, and yields whether an item was new."""
    limit = workspace.settings.history.commits if commits is None else commits
    return {
        "commit": import_commits(workspace, store, limit, only_new=only_new),
        "turn": _import_sessions(workspace, store),
        "note": chain(history.import_notes(workspace, store), follow_edits(workspace, store)),
    }


def agents_note_files(workspace: Workspace) -> list[Path]:
    return history.note_files(workspace)


def _import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    for agent in AGENTS:
        reader = importlib.import_module(f"cogniz_hooks.agents.{agent}.history")
        yield from reader.import_sessions(workspace, store)
    unread.leave_notice(workspace, store)
