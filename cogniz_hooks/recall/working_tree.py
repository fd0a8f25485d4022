"""The code as it is now, and the files that code has moved to."""

import os
from collections.abc import Iterator
from functools import cached_property

from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES, Content
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.moves import DELETED, MOVES_READ_AT, Moves
from cogniz_hooks.system.files import read_inside

_MOST_SUCCESSORS = 8
_LONGEST_TRAIL = 32
_MOST_GUESSES = 12


class WorkingTree:
    """Remembers what it has read, so make a new one for each recall."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._root = workspace.root
        self._checkout = workspace.checkout
        self._store = store
        self._moves = Moves(store.db)
        self._contents: dict[str, Content | None] = {}

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self._root, path))

    def content(self, path: str) -> Content | None:
        """None if the file is missing, too large or outside the project."""
        if path not in self._contents:
            data = read_inside(self._root, path, MAX_FILE_BYTES)
            self._contents[path] = None if data is None else Content(data)
        return self._contents[path]

    def was_deleted(self, path: str) -> bool:
        return self._moves.moves_from(path) == [DELETED]

    def was_renamed(self, path: str) -> bool:
        targets = self._moves.moves_from(path)
        return DELETED not in targets and any(map(self.exists, targets))

    def successors(self, path: str) -> Iterator[str]:
        """The files that code from `path` may have moved to, likeliest first. Raises GitFault."""
        trail = [path]
        for step in trail:
            trail += [target for target in self._moves.moves_from(step) if target and target not in trail]
            del trail[_LONGEST_TRAIL:]
        yield from list(filter(self.exists, trail[1:]))[:_MOST_SUCCESSORS]
        if not self._may_have_moved_unseen(path):
            return
        name = os.path.basename(path)
        stem, ending = os.path.splitext(name)
        guesses = []
        for other in self._changed_since_last_read:
            # Code moves to a file of its own type, unless the whole file was renamed.
            if other not in trail and (other.endswith(ending) or stem in other):
                guesses.append(other)
        guesses.sort(key=lambda other: os.path.basename(other) != name)
        yield from guesses[:_MOST_GUESSES]

    def _may_have_moved_unseen(self, path: str) -> bool:
        """Asking git for its status is slow, and needless for a file untouched since the last commit."""
        if not self.exists(path):
            return not self._moves.moves_from(path)
        read_at, _ = self._last_read
        return os.path.getmtime(os.path.join(self._root, path)) > read_at

    @cached_property
    def _last_read(self) -> tuple[float, str]:
        """The time and the commit up to which the worker has recorded moves."""
        read_at, commit = self._store.state.get(f"{MOVES_READ_AT}:{self._root}", (0, ""))
        return read_at, commit

    @cached_property
    def _changed_since_last_read(self) -> list[str]:
        checkout = self._checkout
        if not checkout:
            return []
        paths = [path for letters, path in checkout.uncommitted("--ignore-submodules") if "D" not in letters]
        _, commit = self._last_read
        if checkout.head() not in (commit, ""):
            revisions = ["HEAD", f"^{commit}"] if commit else ["HEAD"]
            options = ("-20", "-z", "--format=", "--name-only", "--no-renames", "--ignore-missing")
            paths += checkout.read("log", *options, *revisions, "--").split("\0")
        return list(dict.fromkeys(filter(None, paths)))
