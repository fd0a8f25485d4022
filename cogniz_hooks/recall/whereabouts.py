"""Account for a change that the working tree lacks: it is lost, or it is somewhere else."""

import os
from enum import Enum, auto

from cogniz_hooks.model.memory import COMMIT, Memory, Origin, Route
from cogniz_hooks.parsing.diffs import FileDiff
from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES, Content, FileEvidence
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.git_diffs import diffs_of_file
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import read_inside
from cogniz_hooks.system.git import Checkout, checkout_at, checkouts_holding, first_line
from cogniz_hooks.system.text import digest

_OTHER_BRANCHES = ("--branches", "--remotes", "^HEAD")
# Where git puts uncommitted work while a rebase or merge with `--autostash` is under way.
_AUTOSTASHES = ("rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH")
# These keep work in places that we cannot search.
_OTHER_SYSTEMS = (".jj", ".hg", ".sl", ".svn")


class Whereabouts(Enum):
    LOST = auto()  # It was in this line of work, and has left it.
    STASH = auto()
    OTHER_BRANCH = auto()
    OTHER_CHECKOUT = auto()
    UNKNOWN = auto()


class Finder:
    """Remembers git's answers, so make a new one for each recall. Its methods raise GitFault."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._commits: dict[str, Whereabouts] = {}

    def find(self, memory: Memory, path: str, evidence: FileEvidence) -> Whereabouts:
        """`evidence` is the part of the memory's change to `path` that is missing."""
        made_in = (memory.evidence or {}).get(path, {}).get("checkout")
        holders = checkouts_holding(self._workspace.root, path)
        if not holders:
            return self._lost_if_made_here(memory, made_in)
        checkout, path = holders[-1]
        if _is_left_out_by_sparse_checkout(checkout, path):
            return Whereabouts.UNKNOWN
        if memory.kind == COMMIT:
            if memory.id not in self._commits:
                self._commits[memory.id] = _find_commit(checkout, memory.id)
            if self._commits[memory.id] is not Whereabouts.UNKNOWN:
                return self._commits[memory.id]
        elif _is_stashed(checkout, path, evidence):
            return Whereabouts.STASH

        since = _since(memory)
        whereabouts = self._find_in_other_checkouts(memory, checkout, path, evidence)
        may_be_on_a_branch = not whereabouts and checkout.may_have_other_tips()
        if may_be_on_a_branch and _shows(diffs_of_file(checkout, path, since, *_OTHER_BRANCHES), evidence):
            whereabouts = Whereabouts.OTHER_BRANCH
        whereabouts = whereabouts or self._lost_if_made_here(memory, made_in)
        if whereabouts is Whereabouts.LOST:
            return whereabouts
        # Whoever made it and wherever else it is, this branch's history may show that it came and went.
        history = diffs_of_file(checkout, path, since, "--reverse", "HEAD")
        has_lines = evidence.get("added") or evidence.get("removed")
        if (has_lines and _shows(history, evidence)) or (history and _is_deletion(history[-1])):
            return Whereabouts.LOST
        return whereabouts

    def _lost_if_made_here(self, memory: Memory, made_in: str | None) -> Whereabouts:
        """For a change that is found nowhere. That proves nothing of work from another machine or folder."""
        root, checkout = self._workspace.root, self._workspace.checkout
        if not is_from_this_machine(memory) or made_in not in (None, digest(root)):
            return Whereabouts.UNKNOWN
        if any(os.path.isdir(os.path.join(root, name)) for name in _OTHER_SYSTEMS):
            return Whereabouts.UNKNOWN
        if memory.branch in ("", self._workspace.branch()):
            return Whereabouts.LOST
        # The work of a deleted branch may have been merged somewhere that we have not fetched.
        if checkout and checkout.commit_of(f"refs/heads/{memory.branch}"):
            return Whereabouts.LOST
        return Whereabouts.UNKNOWN

    def _find_in_other_checkouts(
        self, memory: Memory, checkout: Checkout, path: str, evidence: FileEvidence
    ) -> Whereabouts | None:
        """In the repository's worktrees and the project's other clones, committed or not."""
        roots = {sibling.root for sibling in checkout.siblings()}
        if checkout.root == self._workspace.root:
            roots.update(self._store.state.checkout_roots())
        for other in filter(None, map(checkout_at, sorted(roots - {checkout.root}))):
            is_its_branch = other.branch() == memory.branch
            data = read_inside(other.root, path, MAX_FILE_BYTES)
            if added := evidence.get("added"):
                has_it = data is not None and Content(data).has_most_of(added)
            else:
                # Any older version lacks the removed lines too, so only the memory's own branch counts.
                removed = evidence.get("removed", [])
                has_it = is_its_branch and data is not None and Content(data).missing(removed) == removed
            if has_it and is_its_branch and not other.is_detached() and memory.branch != checkout.branch():
                return Whereabouts.OTHER_BRANCH
            if not has_it and other.repository != checkout.repository:
                # Another clone has branches and a stash of its own.
                branches = diffs_of_file(other, path, _since(memory), "--branches", "^HEAD")
                has_it = _shows(branches, evidence) or _is_stashed(other, path, evidence)
            if has_it:
                return Whereabouts.OTHER_CHECKOUT
        return None


def is_from_this_machine(memory: Memory) -> bool:
    """Whether its evidence was taken from a working tree here."""
    return memory.route is Route.HERE and memory.origin is not Origin.GIT


def _find_commit(checkout: Checkout, commit_id: str) -> Whereabouts:
    if checkout.run("merge-base", "--is-ancestor", "--", commit_id, "HEAD").status == 0:
        return Whereabouts.LOST
    if checkout.ask("for-each-ref", "--count=1", f"--contains={commit_id}", "refs/heads", "refs/remotes"):
        return Whereabouts.OTHER_BRANCH
    return Whereabouts.UNKNOWN


def _is_stashed(checkout: Checkout, path: str, evidence: FileEvidence) -> bool:
    stashes = [first_line(os.path.join(checkout.git_dir, name)) for name in _AUTOSTASHES]
    if checkout.commit_of("refs/stash"):
        stashes += checkout.read("rev-list", "-100", "--walk-reflogs", "refs/stash", "--").split()
    revisions = []
    for stash in filter(None, stashes):
        revisions += [stash, f"{stash}^3"]  # The third parent holds the untracked files.
    if not revisions:
        return False
    return _shows(diffs_of_file(checkout, path, "--no-walk", "-m", "--first-parent", *revisions), evidence)


def _since(memory: Memory) -> str:
    return f"--since=@{int(memory.created_at)} +0000"


def _shows(diffs: list[FileDiff], evidence: FileEvidence) -> bool:
    """Whether the diffs make the change. Without fingerprints, any diff that leaves the file there does."""
    if added := evidence.get("added"):
        return Content.of_text("\n".join("\n".join(diff.added) for diff in diffs)).has_most_of(added)
    if removed := evidence.get("removed"):
        return Content.of_text("\n".join("\n".join(diff.removed) for diff in diffs)).has_most_of(removed)
    return not all(map(_is_deletion, diffs))


def _is_deletion(diff: FileDiff) -> bool:
    return bool(diff.old_path) and not diff.path


def _is_left_out_by_sparse_checkout(checkout: Checkout, path: str) -> bool:
    if not os.path.exists(os.path.join(checkout.git_dir, "info", "sparse-checkout")):
        return False
    return checkout.read("ls-files", "-t", "--", f":(literal){path}").startswith("S")
