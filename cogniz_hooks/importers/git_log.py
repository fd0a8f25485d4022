"""Read the git log into memories."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

from cogniz_hooks.capture.filters import is_excluded, is_wanted_type
from cogniz_hooks.capture.forgetting import lasting_id
from cogniz_hooks.model.memory import COMMIT, ME, Memory
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.git import Checkout

if TYPE_CHECKING:
    from collections.abc import Iterator

_MESSAGE_LENGTH, _MOST_FILES, _BATCH, _MOST_TIPS = 4000, 40, 200, 30
_TRAILERS = ("signed-off-by:", "co-authored-by:", "reviewed-by:", "acked-by:", "tested-by:", "change-id:")
_TIPS = "git:tips"


class Commit:
    def __init__(self, id: str, at: float, author: str, message: str, paths: list[str]) -> None:
        self.id = id
        self.at = at
        self.author = author
        self.message = message
        self.paths = paths


def import_commits(workspace: Workspace, store: Store, limit: int, *, only_new: bool) -> Iterator[bool]:
    """Yields for each commit whether it was added. `only_new` stops at the heads that were read before."""
    checkout = workspace.checkout
    head = checkout.head() if checkout else ""
    tips: list[str] = store.state.get(_TIPS, [])
    if not checkout or not head or not limit or (only_new and head in tips):
        return
    commits = _log(checkout, f"-{limit}", head, *(f"^{tip}" for tip in tips if only_new))
    rewritten = _unreachable(checkout, tips)
    wanted = _WantedPaths(workspace)
    for start in range(0, len(commits), _BATCH):
        yield from _add_batch(store, commits[start : start + _BATCH], wanted, rewritten)
    if len(commits) > _BATCH:
        store.index.merge()
    store.state.set(_TIPS, [head, *(tip for tip in tips if tip != head)][:_MOST_TIPS])


def take_in(workspace: Workspace, store: Store, ids: list[str]) -> None:
    """Add these few commits now, ahead of the worker."""
    if workspace.checkout and (unknown := [each for each in ids if not store.memories.is_known(each)]):
        commits = _log(workspace.checkout, "--no-walk=unsorted", *unknown)
        rewritten = _unreachable(workspace.checkout, store.state.get(_TIPS, []))
        _add_batch(store, commits, _WantedPaths(workspace), rewritten)


def keep_out(workspace: Workspace, store: Store, *, since: float, older_tips: list[str]) -> None:
    """See that the commits which the user has made since then are never imported, even once rebased."""
    if not workspace.checkout:
        return
    wanted = _WantedPaths(workspace)
    made = _log(workspace.checkout, "--all", "--reflog", f"--since=@{int(since)} +0000", "--not", *older_tips)
    memories = [
        memory for each in made if each.at >= int(since) and (memory := _memory(workspace, each, wanted))
    ]
    with store.writing():
        for memory in memories:
            if not memory.owner and not store.memories.is_known(memory.id):
                store.memories.bury(memory.id, since)
                store.memories.bury(lasting_id(memory), since)


def _add_batch(store: Store, commits: list[Commit], wanted: _WantedPaths, rewritten: set[str]) -> list[bool]:
    unknown = [each for each in commits if not store.memories.is_known(each.id)]
    memories = [memory for each in unknown if (memory := _memory(wanted.workspace, each, wanted))]
    with store.writing():
        return [_add(store, memory, rewritten) for memory in memories]


def _add(store: Store, memory: Memory, rewritten: set[str]) -> bool:
    if store.memories.is_forgotten(lasting_id(memory)):
        return False
    # An amended, rebased or cherry-picked commit keeps its author's time.
    for twin in store.memories.made_at(COMMIT, memory.created_at, None if rewritten else memory.text):
        if twin.id in rewritten and (twin.text == memory.text or set(twin.files) & set(memory.files)):
            store.memories.remove(twin)
        elif (twin.text, twin.files) == (memory.text, memory.files):
            return False
    return store.memories.add(memory)


def _log(checkout: Checkout, *revisions: str) -> list[Commit]:
    """Oldest first. Each record is an empty field, four more, and then its paths."""
    options = ("--no-merges", "--no-renames", "--no-show-signature", "--root", "--encoding=UTF-8")
    layout = ("-z", "--name-only", "--no-relative", "--format=%x00%H%x00%at%x00%an%x00%B")
    output = checkout.run("log", *options, *layout, "--ignore-missing", *revisions, "--").output
    fields = iter(output.split("\0")[1:])
    commits = []
    for commit_id, at, author, message in zip(fields, fields, fields, fields, strict=False):
        paths = [path.lstrip("\n") for path in takewhile(bool, fields)]
        commits.append(Commit(commit_id, float(at or 0), author, message, paths))
    return commits[::-1]


def _unreachable(checkout: Checkout, tips: list[str]) -> set[str]:
    if not tips:
        return set()
    kept = ("--not", "HEAD", "--branches", "--tags")
    return set(checkout.ask("rev-list", "--ignore-missing", *tips, *kept, "--").split())


class _WantedPaths(dict[str, str]):
    """Each path as it is stored, or "" if it is filtered out. A history repeats few paths many times."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def __missing__(self, path: str) -> str:
        is_wanted = not is_excluded(self.workspace, path) and is_wanted_type(self.workspace, path)
        self[path] = self.workspace.redact_line(path) if is_wanted else ""
        return self[path]


def _memory(workspace: Workspace, commit: Commit, wanted: _WantedPaths) -> Memory | None:
    files = [wanted[path] for path in commit.paths if wanted[path]]
    lines = workspace.redact_and_clip(commit.message, _MESSAGE_LENGTH).split("\n")
    text = "\n".join(line for line in lines if not line.lower().startswith(_TRAILERS)).strip()
    if not text or (commit.paths and not files):
        return None
    author = workspace.redact_line(commit.author)
    return Memory(
        id=commit.id,
        kind=COMMIT,
        text=text,
        files=files[:_MOST_FILES],
        created_at=commit.at,
        author=author,
        owner="" if author == workspace.settings.author else author,
        audience=ME,
        source="git",
    )
