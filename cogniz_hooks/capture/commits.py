"""Read the git log into memories."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from cogniz_hooks.capture.filters import is_excluded, is_wanted_type
from cogniz_hooks.capture.forgetting import lasting_id
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.memory import COMMIT, ME, Memory
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.git import Checkout

_MESSAGE_LENGTH, _MOST_FILES, _BATCH, _MOST_TIPS = 4000, 40, 200, 30
_TRAILERS = ("signed-off-by:", "co-authored-by:", "reviewed-by:", "acked-by:", "tested-by:", "change-id:")
_TIPS = "git:tips"


@dataclass
class Commit:
    id: str
    at: float
    author: str
    message: str
    paths: list[str]


def import_commits(workspace: Workspace, store: Store, limit: int, *, only_new: bool) -> Iterator[bool]:
    """Yields for each commit whether it was added. `only_new` stops at the heads that were read before."""
    checkout = workspace.checkout
    head = checkout.ask("rev-parse", "-q", "--verify", "HEAD") if checkout else ""
    tips: list[str] = store.state.get(_TIPS, [])
    if not checkout or not head or not limit or (only_new and head in tips):
        return
    commits = _log(checkout, limit, head, *(f"^{tip}" for tip in tips if only_new))
    rewritten = _unreachable(checkout, tips)
    wanted = _WantedPaths(workspace)
    for start in range(0, len(commits), _BATCH):
        unknown = [each for each in commits[start : start + _BATCH] if not store.memories.is_known(each.id)]
        memories = [memory for each in unknown if (memory := _memory(workspace, each, wanted))]
        with store.writing():
            added = [_add(store, memory, rewritten) for memory in memories]
        yield from added
    store.state.set(_TIPS, [head, *(tip for tip in tips if tip != head)][:_MOST_TIPS])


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


def _log(checkout: Checkout, limit: int, *revisions: str) -> list[Commit]:
    """Oldest first. Each record is an empty field, four more, and then its paths."""
    options = ("--no-merges", "--no-renames", "--no-show-signature", "--root", "--encoding=UTF-8")
    layout = ("-z", "--name-only", "--no-relative", "--format=%x00%H%x00%at%x00%an%x00%B")
    _, output = checkout.run("log", *options, *layout, "--ignore-missing", f"-{limit}", *revisions, "--")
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
        self._workspace = workspace

    def __missing__(self, path: str) -> str:
        is_wanted = not is_excluded(self._workspace, path) and is_wanted_type(self._workspace, path)
        self[path] = self._workspace.label(path) if is_wanted else ""
        return self[path]


def _memory(workspace: Workspace, commit: Commit, wanted: _WantedPaths) -> Memory | None:
    files = [wanted[path] for path in commit.paths if wanted[path]]
    lines = workspace.passage(commit.message, _MESSAGE_LENGTH).split("\n")
    text = "\n".join(line for line in lines if not line.lower().startswith(_TRAILERS)).strip()
    if not text or (commit.paths and not files):
        return None
    return Memory(
        id=commit.id,
        kind=COMMIT,
        text=text,
        files=files[:_MOST_FILES],
        created_at=commit.at,
        author=workspace.label(commit.author),
        audience=ME,
        source="git",
    )
