"""Markdown that people keep themselves. Once imported, a file or folder is followed through its edits."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.filters import is_excluded
from cogniz_hooks.config.text_files import read_text
from cogniz_hooks.importers.markdown.document import MAX_FILE_BYTES, MarkdownDocument, Section, by_name
from cogniz_hooks.importers.markdown.follow import SectionCounts, follow, take_over
from cogniz_hooks.importers.markdown.git_versions import FileHistory, Version
from cogniz_hooks.model.memory import Origin
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault, GitFault
from cogniz_hooks.system.files import ancestors, relative_to, stamp
from cogniz_hooks.system.git import Checkout, checkout_at, run_git, yes_or_no
from cogniz_hooks.system.text import EXPORT_MARK, digest

SUFFIXES = (".md", ".markdown")

_FILES, _FOLDERS = "markdown:followed", "markdown:folders"
_CONFLICT = re.compile(r"^<{7} .*?^={7}$.*?^>{7} ", re.M | re.S)
_TEMPLATE = re.compile(r"(.*[-_.])?template", re.I)
# It is part of each stamp. Raising it has every file read again.
_READER_VERSION = 2


class _Followed(NamedTuple):
    path: str
    stamp: str
    renamed_to: str = ""  # The key of the file that took it over. Other branches may still have this one.


def import_file(workspace: Workspace, store: Store, path: Path) -> SectionCounts:
    return _take_file(workspace, store, path.resolve(), by_hand=True)


def import_folder(
    workspace: Workspace, store: Store, folder: Path
) -> tuple[list[SectionCounts], list[Fault]]:
    """A file that cannot be imported gives a fault, and does not stop the others."""
    folder = folder.resolve()
    paths = _files_in(workspace, folder)
    if not paths:
        raise Fault(f"{folder} holds no Markdown file to import")
    with store.writing():
        store.state.set(_FOLDERS, store.state.get(_FOLDERS, {}) | {_key_of(workspace, folder): str(folder)})
    outcomes, faults = [], []
    for path in paths:
        try:
            outcomes.append(_take_file(workspace, store, path, by_hand=True))
        except Fault as fault:
            faults.append(fault)
    return outcomes, faults


def follow_edits(workspace: Workspace, store: Store) -> Iterator[bool]:
    """Yields True for each new memory. A missing file keeps its memories, as it may be on another branch."""
    stamps = {key: entry.stamp for key, entry in _followed(store).items()}
    place = _place_in_history(workspace)
    for path in followed_paths(workspace, store):
        seen, now = stamps.get(_key_of(workspace, path)), _stamp(path)
        if path.is_file() and seen not in (now, now + place):
            # It is tried again the next time, and `import` says what is wrong.
            with suppress(Fault, OSError):
                yield from [True] * _take_file(workspace, store, path, by_hand=False).added


def followed_paths(workspace: Workspace, store: Store) -> list[Path]:
    """The files that were imported, and all that are now in the folders that were."""
    paths = []
    for key, entry in _followed(store).items():
        if path := _path_here(workspace, key, entry.path):
            paths.append(path)
    for key, name in store.state.get(_FOLDERS, {}).items():
        if (folder := _path_here(workspace, key, name)) and folder.is_dir():
            with suppress(GitFault):
                paths += _files_in(workspace, folder)
    return list(dict.fromkeys(paths))


def is_watched_by_git(workspace: Workspace, path: Path) -> bool:
    key = relative_to(str(path), workspace.root)
    nearest = _nearest_checkout(path.parent)
    if not key or not nearest or nearest.root != workspace.root:
        return False
    try:
        return not nearest.ignores(key)
    except GitFault:
        return False


def _take_file(workspace: Workspace, store: Store, path: Path, *, by_hand: bool) -> SectionCounts:
    own_key, seen, changed_at = _key_of(workspace, path), _stamp(path), path.stat().st_mtime
    followed = _followed(store)
    text = _checked_text(workspace, path, changed_at, is_followed=own_key in followed)
    key = own_key
    renamed_to = followed[key].renamed_to if key in followed else ""
    if renamed_to in followed and not os.path.exists(followed[renamed_to].path):
        key = renamed_to
    document = MarkdownDocument(key, _sections(workspace, key, text), changed_at, Origin.USER)
    _take_over_a_missing_file(store, document)
    former_keys = [each for each, entry in _followed(store).items() if entry.renamed_to == key]
    is_first_import = by_hand and own_key not in followed and not former_keys
    history = None if is_first_import else _history(workspace, key, former_keys)
    outcome = follow(workspace, store, document, history)
    if outcome.waiting:  # It is looked at again after the next commit or switch.
        seen += _place_in_history(workspace)
    with store.writing():
        entry = _Followed(str(path), seen, key if key != own_key else "")
        store.state.set(_FILES, _followed(store) | {own_key: entry})
    return outcome


def _checked_text(workspace: Workspace, path: Path, changed_at: float, *, is_followed: bool) -> str:
    text = read_text(path, MAX_FILE_BYTES)
    if text.startswith(EXPORT_MARK):
        raise Fault(f"{path} was written by `export --markdown`; importing it would double its memories")
    if is_followed and not text.strip():  # As a failed save leaves it.
        raise Fault(f"{path} is empty, so its memories are kept; `cogniz-hooks forget` removes them")
    if _CONFLICT.search(text):
        raise Fault(f"{path} holds a merge conflict; resolve it first")
    if (since := off_record.paused_since(workspace)) and changed_at >= since:
        raise Fault(f"{path} has changed during this pause; run `cogniz-hooks resume` first")
    is_from_a_pause = off_record.falls_in(off_record.past_pauses(workspace), changed_at)
    if is_from_a_pause and not is_followed and not is_watched_by_git(workspace, path):
        raise Fault(f"{path} was last saved during a pause; to import all of it anyway, save it again")
    return text


def _sections(workspace: Workspace, key: str, text: str) -> dict[str, Section]:
    from cogniz_hooks.importers.markdown.sections import sections_of_file  # It loads the parser.

    # The file is redacted whole, since a private block may span headings.
    redacted = workspace.redact(text.removeprefix("\ufeff"))
    return by_name(workspace, key, sections_of_file(redacted, key.rpartition("/")[2]))


def _history(workspace: Workspace, key: str, former_keys: list[str]) -> FileHistory | None:
    def read(text: str) -> Version:
        return {name: digest(section.text) for name, section in _sections(workspace, key, text).items()}

    paths = [each for each in (key, *former_keys) if not os.path.isabs(each)]
    return FileHistory(workspace.checkout, paths, read) if workspace.checkout and paths else None


def _take_over_a_missing_file(store: Store, document: MarkdownDocument) -> None:
    with store.writing():
        followed = _followed(store)
        for former_key, former in followed.items():
            if not os.path.exists(former.path) and take_over(store, document, former_key):
                for key, entry in followed.items():
                    if former_key in (key, entry.renamed_to):
                        followed[key] = entry._replace(renamed_to=document.key)
                store.state.set(_FILES, followed)
                return


def _files_in(workspace: Workspace, folder: Path) -> list[Path]:
    """Without templates, links, hidden folders, and whatever git ignores or the settings exclude."""
    if _nearest_checkout(folder) and not yes_or_no(run_git(str(folder), "check-ignore", "-q", ".")):
        listing = run_git(str(folder), "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        found = {folder / name for name in listing.output.split("\0")}
    else:
        found = set(folder.rglob("*"))
    paths = []
    for path in sorted(found):
        if path.suffix.lower() not in SUFFIXES or _TEMPLATE.fullmatch(path.stem):
            continue
        below = path.relative_to(folder)
        is_hidden = any(part.startswith(".") for part in below.parts)
        name = relative_to(str(path), workspace.root) or below.as_posix()
        if path.is_file() and path.resolve() == path and not is_hidden and not is_excluded(workspace, name):
            paths.append(path)
    return paths


def _nearest_checkout(folder: Path) -> Checkout | None:
    return next(filter(None, map(checkout_at, ancestors(str(folder)))), None)


def _path_here(workspace: Workspace, key: str, recorded: str) -> Path | None:
    """It is followed in the worktree that it came from, while that exists, and never through a link."""
    path = Path(workspace.root, key)
    former_root = recorded.removesuffix(str(Path(key)))
    if str(path) != recorded and os.path.isdir(former_root):
        return None
    return path if path.resolve() == path else None


def _followed(store: Store) -> dict[str, _Followed]:
    return {key: _Followed(*entry) for key, entry in store.state.get(_FILES, {}).items()}


def _key_of(workspace: Workspace, path: Path) -> str:
    return relative_to(str(path), workspace.root) or str(path)


def _stamp(path: Path) -> str:
    return f"{_READER_VERSION}:{stamp(str(path))}"


def _place_in_history(workspace: Workspace) -> str:
    return f" {workspace.checkout.branch()} {workspace.checkout.head()}" if workspace.checkout else ""
