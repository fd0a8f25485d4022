"""Read the git log into memories."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import filterfalse, islice, takewhile
from typing import NamedTuple

from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.filters import is_excluded, is_wanted_type
from cogniz_hooks.capture.forgetting import lasting_id
from cogniz_hooks.config.globs import matches
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import COMMIT, ME, Memory, Origin
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.git import Checkout, fault_of
from cogniz_hooks.system.process import NOT_FOUND, TIMED_OUT
from cogniz_hooks.system.text import digest

_MESSAGE_LENGTH = 4000
_MOST_FILES = 40
_MOST_TIPS = 30
_BATCH = 200
_TRAILERS = ("signed-off-by:", "co-authored-by:", "reviewed-by:", "acked-by:", "tested-by:", "change-id:")
# In the state: the heads that have been read, and the commits at which a shallow clone ended then.
_TIPS, _SHALLOW = "git:tips", "git:shallow"
# An empty field and the first six of a Commit. git adds the paths.
_FORMAT = "--format=%x00%H%x00%at%x00%ct%x00%an%x00%cn%x00%B"


class Commit(NamedTuple):
    id: str
    authored_at: int  # An amended, rebased or cherry-picked commit keeps this time.
    committed_at: int
    author: str
    committer: str
    message: str
    paths: list[str]


def import_commits(workspace: Workspace, store: Store, limit: int, *, only_new: bool) -> Iterator[bool]:
    """Yields for each commit whether it was added. `only_new` stops at the heads that were read before."""
    checkout = workspace.checkout
    if not checkout or not checkout.head() or not limit:
        return
    try:
        yield from _Importer(workspace, store, checkout).import_log(limit, only_new=only_new)
    except GitFault as fault:
        workspace.git_fault = workspace.redact_line(f"the git log was not read: {fault}")


def take_in(workspace: Workspace, store: Store, ids: list[str]) -> None:
    """Add these few commits now, ahead of the worker."""
    if workspace.checkout:
        with suppress(GitFault):  # The worker will try again.
            _Importer(workspace, store, workspace.checkout).add(ids)


def keep_out(workspace: Workspace, store: Store, *, since: float, older_tips: list[str]) -> None:
    """See that the user's commits since then are never imported, even once amended, rebased or squashed."""
    if workspace.checkout:
        with suppress(GitFault):  # The times of the pause still keep them out.
            _Importer(workspace, store, workspace.checkout).keep_out(since, older_tips)


class _Importer:
    def __init__(self, workspace: Workspace, store: Store, checkout: Checkout) -> None:
        self._workspace = workspace
        self._store = store
        self._checkout = checkout
        self._pauses = off_record.past_pauses(workspace)
        self._tips: list[str] = store.state.get(_TIPS, [])
        self._stored_paths: dict[str, str] = {}  # A history repeats few paths many times.

    def import_log(self, limit: int, *, only_new: bool) -> Iterator[bool]:
        state, head = self._store.state, self._checkout.head()
        shallow, shallow_before = self._checkout.shallow_commits(), state.get(_SHALLOW)
        revisions = [head]
        if shallow != shallow_before:
            # The history has grown at its old end. Without a record, what was stored of that end is in doubt.
            self._correct_files(shallow if shallow_before is None else set(shallow_before) - set(shallow))
        elif only_new:
            if head in self._tips:
                return
            revisions += [f"^{tip}" for tip in self._tips]
        ids = self._list(f"-{limit}", "--no-merges", "--reverse", *revisions)
        for start in range(0, len(ids), _BATCH):
            yield from self.add(ids[start : start + _BATCH])
        if len(ids) > _BATCH:
            self._store.index.merge()
        state.set(_TIPS, list(dict.fromkeys([head, *self._tips]))[:_MOST_TIPS])
        state.set(_SHALLOW, shallow)

    def add(self, ids: list[str]) -> list[bool]:
        memories = []
        for commit in self._read_new(ids):
            if not self._is_from_a_pause(commit) and (memory := self._memory(commit)):
                memories.append(memory)
        if not memories:
            return []
        rewritten = set(self._list(*self._tips, "--not", "HEAD", "--branches", "--tags"))
        with self._store.writing():
            return [self._add_or_replace(memory, rewritten) for memory in memories]

    def keep_out(self, since: float, older_tips: list[str]) -> None:
        recent = f"--since=@{int(since)} +0000"
        settings = self._workspace.settings
        if settings.history.enabled and settings.auto_save.enabled:
            # git counts whole seconds. What came just before the pause goes in while it can be told apart.
            self.add(self._list(recent, "--no-merges", "--reverse", *older_tips))
        made_here = set()  # Under any name, since agents may commit under their own.
        reflog = self._checkout.read("log", "--walk-reflogs", "--all", "--format=%H %gs", recent)
        for entry in reflog.split("\n"):
            commit_id, _, action = entry.partition(" ")
            if action.startswith(("commit", "revert")):
                made_here.add(commit_id)
        ids = self._list(recent, "--no-merges", "--all", "--reflog", "--not", *older_tips)
        for commit in self._read_new(ids):
            if commit.id in made_here or self._is_own(commit):
                self._bury(commit, since)

    def _bury(self, commit: Commit, at: float) -> None:
        subject, _, body = commit.message.partition("\n")
        keys = [commit.id, _time_key(commit), _subject_key(subject)]
        keys += [_subject_key(subject, path) for path in commit.paths[:_MOST_FILES] or [""]]
        with self._store.writing():
            for key in keys:
                self._store.memories.replace_with_tombstone(key, at)
        if body.strip():
            off_record.keep_lines_out(self._store, off_record.line_digests(body))
        if commit.authored_at == int(time.time()):
            time.sleep(1 - time.time() % 1)  # Or the next commit would be taken for this one, amended.

    def _is_from_a_pause(self, commit: Commit) -> bool:
        for start, end in self._pauses:
            # A second that lies only partly in the pause is left to the keys below.
            is_inside = any(start <= at <= end - 1 for at in (commit.authored_at, commit.committed_at))
            if is_inside and self._is_own(commit):
                return True
        is_forgotten = self._store.memories.is_forgotten
        if is_forgotten(_time_key(commit)):
            return True
        # A squash has another time, but quotes the subjects of its commits and has their files.
        for line in filter(str.strip, commit.message.split("\n")):
            if not is_forgotten(_subject_key(line)):
                continue
            if any(is_forgotten(_subject_key(line, path)) for path in commit.paths or [""]):
                return True
        return False

    def _is_own(self, commit: Commit) -> bool:
        return self._workspace.settings.author in (commit.author, commit.committer)

    def _add_or_replace(self, memory: Memory, rewritten: set[str]) -> bool:
        """A commit takes the place of the one that it was amended or rebased from."""
        memories = self._store.memories
        if memories.is_forgotten(lasting_id(memory)):
            return False
        for twin in memories.made_at(COMMIT, memory.created_at):
            if twin.id in rewritten and (twin.text == memory.text or set(twin.files) & set(memory.files)):
                memories.remove(twin)
            elif (twin.text, twin.files) == (memory.text, memory.files):
                return False
        return memories.add(memory)

    def _correct_files(self, ids: Iterable[str]) -> None:
        memories = self._store.memories
        for commit in _read_commits(self._checkout, list(filter(memories.get, ids))):
            with self._store.writing():
                stored, memory = memories.get(commit.id), self._memory(commit)
                if stored and (not memory or memory.files != stored.files):
                    memories.remove(stored)
                    if memory:
                        memories.add(memory)

    def _list(self, *revisions: str) -> list[str]:
        # With `--stdin`, git accepts that no commit is named.
        return self._checkout.read("rev-list", "--ignore-missing", "--stdin", *revisions, "--").split()

    def _read_new(self, ids: list[str]) -> Iterator[Commit]:
        return _read_commits(self._checkout, list(filterfalse(self._store.memories.is_known, ids)))

    def _memory(self, commit: Commit) -> Memory | None:
        """None if the commit has no message, or touches only files that are never kept."""
        workspace = self._workspace
        files = self._files(commit)
        message = off_record.without_paused_lines(workspace, commit.message)
        lines = workspace.redact_and_clip(message, _MESSAGE_LENGTH).split("\n")
        text = "\n".join(line for line in lines if not line.lower().startswith(_TRAILERS)).strip()
        if not text or (commit.paths and not files):
            return None
        author = workspace.redact_line(commit.author)
        return Memory(
            id=commit.id,
            kind=COMMIT,
            parts=turn.plain(text),
            files=files,
            created_at=float(commit.authored_at),
            author=author,
            owner="" if author == workspace.settings.author else author,
            audience=ME,
            origin=Origin.GIT,
        )

    def _files(self, commit: Commit) -> list[str]:
        workspace, paths = self._workspace, commit.paths
        if len(paths) > _MOST_FILES:  # The project's own files go before those that it vendors.
            paths = sorted(paths, key=lambda path: matches(workspace.settings.auto_save.generated, path))
        files = []
        for path in paths:
            if path not in self._stored_paths:
                is_wanted = is_wanted_type(workspace, path) and not is_excluded(workspace, path)
                self._stored_paths[path] = workspace.redact_line(path) if is_wanted else ""
            if self._stored_paths[path]:
                files.append(self._stored_paths[path])
            if len(files) == _MOST_FILES:
                break
        return files


def _read_commits(checkout: Checkout, ids: list[str]) -> Iterator[Commit]:
    if not ids:
        return
    log = ("log", "--no-walk=unsorted", "--ignore-missing", "--stdin", "-z", "--no-renames", _FORMAT)
    result = checkout.run(*log, "--name-only", stdin="\n".join(ids))
    if result.status in (NOT_FOUND, TIMED_OUT):
        raise fault_of(result)
    if len(ids) > 1 and (result.is_cut or result.status != 0):
        for commit_id in ids:
            yield from _read_commits(checkout, [commit_id])
        return
    output = result.output
    if result.status != 0:  # A partial clone may lack the commit's trees, and so its paths.
        output = checkout.read(*log, stdin=ids[0])
    shallow = checkout.shallow_commits()
    fields = iter(output.split("\0")[1:-1])
    while len(head := list(islice(fields, 6))) == 6:
        commit_id, authored_at, committed_at, author, committer, message = head
        paths = [path.lstrip("\n") for path in takewhile(bool, fields)]
        if commit_id in shallow:  # Without its parent, git credits it with every file.
            paths = []
        times = int(authored_at or 0), int(committed_at or 0)
        yield Commit(commit_id, *times, author, committer, message, paths)


def _time_key(commit: Commit) -> str:
    """The id of a tombstone for a paused commit and its rewritten versions."""
    return digest("paused commit", commit.authored_at, commit.author)


def _subject_key(subject: str, *path: str) -> str:
    """The id of a tombstone for a paused commit's subject, alone or with one of its files."""
    return digest("paused subject", subject.strip().removeprefix("* "), *path)
