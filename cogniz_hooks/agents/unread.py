"""Transcripts that yield nothing. The user is told of them, since an agent may have changed its format."""

import os
import time
from pathlib import Path

from cogniz_hooks.project import handover
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.text import counted

# The subject of the notice. In the state: by path, whether the user has been told.
_UNREAD = "transcripts unread"
# A session that has only just begun has nothing in it yet.
_SETTLING_SECONDS = 10 * MINUTE


def note(store: Store, path: Path, *, is_unread: bool) -> None:
    paths: dict[str, bool] = store.state.get(_UNREAD, {})
    if is_unread and str(path) not in paths:
        store.state.set(_UNREAD, paths | {str(path): False})
    elif not is_unread and str(path) in paths:
        del paths[str(path)]
        store.state.set(_UNREAD, paths)


def leave_notice(workspace: Workspace, store: Store) -> None:
    """Have a hook tell of those that are new."""
    paths = _existing(store)
    settled = [path for path in paths if time.time() - os.path.getmtime(path) > _SETTLING_SECONDS]
    if new := [path for path in settled if not paths[path]]:
        handover.leave_notice(workspace.project.store_id, _UNREAD, _in_words(new))
        store.state.set(_UNREAD, paths | dict.fromkeys(new, True))


def tell(workspace: Workspace, store: Store) -> str:
    """Of them all, for a command that shows it now. Empty if there are none."""
    paths = _existing(store)
    if not paths:
        return ""
    handover.drop_notice(workspace.project.store_id, _UNREAD)
    store.state.set(_UNREAD, dict.fromkeys(paths, True))
    return _in_words(list(paths))


def _existing(store: Store) -> dict[str, bool]:
    return {path: is_told for path, is_told in store.state.get(_UNREAD, {}).items() if os.path.exists(path)}


def _in_words(paths: list[str]) -> str:
    return (
        f"nothing could be read from {counted(len(paths), 'transcript')} (the last is {paths[-1]}). "
        "Such a file is empty, damaged, or in a format that this version does not know"
    )
