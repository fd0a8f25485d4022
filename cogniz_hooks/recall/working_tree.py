"""The code as it is now, and the other places where a change might be."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES, Content
from cogniz_hooks.store.evidence import DELETED, MOVES_READ_AT, EvidenceTable
from cogniz_hooks.system.files import read_inside

if TYPE_CHECKING:
    from collections.abc import Iterator

    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.store.database import Store

_MOST_SUCCESSORS, _MOST_UNREAD = 8, 12


class WorkingTree:
    """Remembers what it has read, so make a new one for each recall."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._root = workspace.root
        self._checkout = workspace.checkout
        self._store = store
        self._table = EvidenceTable(store.db)
        self._contents: dict[str, Content | None] = {}
        self._unread: list[str] | None = None
        self._off_branch: set[str] | None = None

    def exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self._root, path))

    def content(self, path: str, root: str = "") -> Content | None:
        whole = os.path.join(root or self._root, path)
        if whole not in self._contents:
            data = read_inside(root or self._root, path, MAX_FILE_BYTES)
            self._contents[whole] = None if data is None else Content(data)
        return self._contents[whole]

    def was_deleted(self, path: str) -> bool:
        return self._table.moves_from(path) == [DELETED]

    def was_renamed(self, path: str) -> bool:
        targets = self._table.moves_from(path)
        return DELETED not in targets and any(map(self.exists, targets))

    def successors(self, path: str) -> Iterator[str]:
        """The files that code from `path` may have moved to, likeliest first."""
        known, trail = self._table.moves_from(path), [path]
        for step in trail:
            trail += [each for each in self._table.moves_from(step) if each and each not in trail]
            del trail[4 * _MOST_SUCCESSORS :]
        yield from [each for each in trail[1:] if self.exists(each)][:_MOST_SUCCESSORS]
        if self._may_have_moved_unseen(path, is_accounted_for=bool(known)):
            name = os.path.basename(path)
            others = [each for each in self._changed_since_last_read() if each not in trail]
            # Code moves to a file of its own type, unless the whole file was renamed.
            ending = os.path.splitext(name)
            others = [each for each in others if each.endswith(ending[1]) or ending[0] in each]
            yield from sorted(others, key=lambda each: os.path.basename(each) != name)[:_MOST_UNREAD]

    def on_branch(self, branch: str, path: str) -> Iterator[Content]:
        """What another branch has of a file that this one has not, uncommitted work included."""
        from cogniz_hooks.parsing.diffs import patches_between

        if not self._checkout:
            return
        for other in self._checkout.siblings():
            if other.branch() == branch and (content := self.content(path, other.root)):
                yield content
        for patch in patches_between(self._checkout, f"HEAD...refs/heads/{branch}", [path]):
            yield Content("\n".join(patch.added).encode())

    def has_branch(self, branch: str) -> bool:
        return bool(self._checkout and self._checkout.commit_of(f"refs/heads/{branch}"))

    def is_commit_elsewhere(self, commit_id: str) -> bool:
        """Whether only another branch leads to it."""
        if self._off_branch is None and self._checkout:
            self._off_branch = set(
                self._checkout.ask("rev-list", "-2000", "--branches", "^HEAD", "--").split()
            )
        return commit_id in (self._off_branch or ())

    def _may_have_moved_unseen(self, path: str, *, is_accounted_for: bool) -> bool:
        """Asking git for its status is slow, and needless for a file untouched since the last commit."""
        if not self.exists(path):
            return not is_accounted_for
        read_at, _ = self._last_read()
        return os.path.getmtime(os.path.join(self._root, path)) > read_at

    def _last_read(self) -> tuple[float, str]:
        read_at, commit = self._store.state.get(f"{MOVES_READ_AT}:{self._root}", (0, ""))
        return read_at, commit

    def _changed_since_last_read(self) -> list[str]:
        if self._unread is None and (checkout := self._checkout):
            listing = checkout.run("status", "--porcelain", "-z", "-uall", "--no-renames").output
            self._unread = [entry[3:] for entry in listing.split("\0") if entry and "D" not in entry[:2]]
            commit = self._last_read()[1]
            if commit != checkout.head():
                since = f"{commit}..HEAD" if commit else "HEAD"
                listing = checkout.run(
                    "log", "-20", "-z", "--format=", "--name-only", "--no-renames", since, "--"
                ).output
                self._unread += dict.fromkeys(filter(None, listing.split("\0")))
        return self._unread or []
