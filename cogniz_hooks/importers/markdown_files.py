"""Markdown notes that people keep themselves. Once imported, a file is followed through its edits."""

from collections.abc import Iterator
from pathlib import Path

from cogniz_hooks.config.sources import read_text
from cogniz_hooks.importers.markdown import MAX_FILE_BYTES, follow, own_notes, take_over
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import relative_to, stamp
from cogniz_hooks.system.text import EXPORT_MARK

SUFFIXES = (".md", ".markdown")

_FOLLOWED = "markdown:followed"


def import_markdown(workspace: Workspace, store: Store, path: Path) -> int:
    """Returns how many memories are new."""
    path = path.resolve()
    seen, text = stamp(str(path)), read_text(path, MAX_FILE_BYTES)
    if text.startswith(EXPORT_MARK):
        raise Fault(
            f"{path} was written by `export --markdown`; importing it would double every memory in it"
        )
    key = relative_to(str(path), workspace.root) or str(path)
    with store.writing():
        document = own_notes(workspace, key, text, path.stat().st_mtime)
        followed = store.state.get(_FOLLOWED, {})
        for former_key, (name, _) in list(followed.items()):
            if not Path(name).exists() and take_over(store, document, former_key):
                del followed[former_key]
        added = follow(workspace, store, document)
        store.state.set(_FOLLOWED, followed | {key: [str(path), seen]})
    return added


def follow_edits(workspace: Workspace, store: Store) -> Iterator[bool]:
    """A file that is missing, as it may be on another branch, keeps its memories."""
    for key, (name, seen) in store.state.get(_FOLLOWED, {}).items():
        # Followed in the worktree that it was imported from, and never through a link put there later.
        is_ours = name in (key, str(Path(workspace.root, key))) and Path(name).resolve() == Path(name)
        if is_ours and stamp(name) not in ("", seen):
            yield from [True] * import_markdown(workspace, store, Path(name))
