"""Transcripts that yield nothing. The user is told of them, since an agent may have changed its format."""

import os
from pathlib import Path

from cogniz_hooks.project import handover
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import counted

_UNREAD = "transcripts unread"  # In the state, and as the subject of the notice.


def note(workspace: Workspace, store: Store, path: Path, *, is_unread: bool = True) -> None:
    paths: list[str] = store.state.get(_UNREAD, [])
    if is_unread == (str(path) in paths):
        return
    paths = [each for each in paths if each != str(path) and os.path.exists(each)]
    if is_unread:
        paths.append(str(path))
    store.state.set(_UNREAD, paths)
    if paths:
        handover.leave_notice(workspace.project.store_id, _UNREAD, _in_words(paths))
    else:
        handover.drop_notice(workspace.project.store_id, _UNREAD)


def tell(workspace: Workspace, store: Store) -> str:
    """For a command that shows it now, so that no hook shows it again. Empty if all were read."""
    handover.drop_notice(workspace.project.store_id, _UNREAD)
    paths = [path for path in store.state.get(_UNREAD, []) if os.path.exists(path)]
    if not paths:
        return ""
    return _in_words(paths)


def _in_words(paths: list[str]) -> str:
    return (
        f"nothing could be read from {counted(len(paths), 'transcript')} (the last is {paths[-1]}). "
        "Such a file is damaged, or in a format that this version does not know"
    )
