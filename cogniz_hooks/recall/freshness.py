"""Compare a memory with the working tree, by content, and say in plain words whether it still holds."""

import time
from collections.abc import Sequence

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import COMMIT, SOLUTION, TURN, Memory, Route
from cogniz_hooks.parsing.diffs import FileDiff
from cogniz_hooks.parsing.fingerprints import (
    DISTINCTIVE_LENGTH,
    Content,
    Evidence,
    FileEvidence,
    Fingerprint,
    Presence,
    combined,
    evidence_of_change,
    total_length,
)
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.commit_evidence import evidence_of_commit
from cogniz_hooks.recall.whereabouts import Finder, Whereabouts, is_from_this_machine
from cogniz_hooks.recall.working_tree import WorkingTree
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.errors import GitFault

UNKNOWN = ""
PRESENT = "its change is still there"
UNCHANGED = "the file is as it was then"
CHANGED = "the file has changed since"
REPLACED = "the change is no longer in the code"
UNDONE = "tried and undone: the change is no longer in the code"
GONE = "the file is gone"
STASHED = "its change is in a git stash"
ELSEWHERE = "made on another branch, and not in this one"
OTHER_CHECKOUT = "its change is in another checkout, and not in this one"
LOST = {REPLACED, UNDONE, GONE}

# What a score is multiplied by. Work that others built over may still hold the rule that they follow.
WEIGHTS = {UNDONE: 0.6, REPLACED: 0.92, GONE: 0.92}

# Of one file: its change is missing, and we do not know why. It is never shown.
_UNEXPLAINED = "unexplained"
_LABELS = {
    Whereabouts.STASH: STASHED,
    Whereabouts.OTHER_BRANCH: ELSEWHERE,
    Whereabouts.OTHER_CHECKOUT: OTHER_CHECKOUT,
    Whereabouts.UNKNOWN: _UNEXPLAINED,
}
_MOST_FILES = 6
_MOST_TURNS = 3
_LONG_AGO = 14 * DAY


def is_long_gone(memory: Memory, label: str) -> bool:
    """Whether it is an old commit whose code has left the project. A recent one may still be a warning."""
    return memory.kind == COMMIT and label in LOST and memory.created_at < time.time() - _LONG_AGO


class Freshness:
    """Remembers what it has read, so make a new one for each recall."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._tree = WorkingTree(workspace, store)
        self._finder = Finder(workspace, store)
        self._labels: dict[tuple[str, ...], str] = {}

    def label(self, memories: Sequence[Memory]) -> str:
        """Of one memory, or of the net change of a session's last edits. UNKNOWN if unsure."""
        with_files = [memory for memory in memories if memory.files and not memory.rule]
        if not with_files:
            return UNKNOWN
        ids = tuple(memory.id for memory in with_files)
        if ids not in self._labels:
            try:
                self._labels[ids] = self._label(with_files[-_MOST_TURNS:])
            except GitFault:
                return UNKNOWN
        return self._labels[ids]

    def _label(self, memories: list[Memory]) -> str:
        evidence: Evidence = {}
        made_by: dict[str, Memory] = {}
        for memory in memories:
            own = {path: each for path, each in self._evidence(memory).items() if path in memory.files}
            evidence = combined(evidence, own) if evidence else own
            made_by = dict.fromkeys(own, memory) | made_by
        last = memories[-1]
        paths = list(dict.fromkeys([*evidence, *last.files]))
        labels = set()
        for path in paths[:_MOST_FILES]:
            labels.add(self._of_file(made_by.get(path, last), path, evidence.get(path, {})))
        label = _overall(labels - {UNKNOWN})
        if label == GONE and any(map(self._tree.exists, paths)):
            return CHANGED
        if label == UNDONE and last.kind == SOLUTION:  # It did work, and may be needed again.
            return REPLACED
        return label

    def _evidence(self, memory: Memory) -> Evidence:
        stored = memory.evidence
        if stored is not None:
            return stored
        if memory.kind == COMMIT and memory.route is Route.HERE:
            return evidence_of_commit(self._workspace, self._store, memory.id)
        if memory.kind in (TURN, SOLUTION):
            return _from_excerpts(memory)
        return {}

    def _of_file(self, memory: Memory, path: str, evidence: FileEvidence) -> str:
        content = self._tree.content(path)
        if not content and self._tree.exists(path):
            return UNKNOWN
        if content and "whole" in evidence:
            return _of_note(memory, content, evidence["whole"])
        if evidence.get("added"):
            return self._of_addition(memory, path, content, evidence)
        if content:
            return self._of_removal(memory, path, content, evidence.get("removed", []))
        return self._of_missing_file(memory, path)

    def _of_addition(self, memory: Memory, path: str, content: Content | None, evidence: FileEvidence) -> str:
        """Of a change that added lines, whether or not it removed others."""
        added, removed = evidence["added"], evidence.get("removed", [])
        missing = content.missing(added) if content else added
        if not missing:
            # A diff does not show whether the file had so short a line elsewhere too.
            is_doubtful = memory.kind == COMMIT and total_length(added) < DISTINCTIVE_LENGTH
            return UNKNOWN if is_doubtful else PRESENT
        old_lines_are_back = content is not None and bool(removed) and not content.missing(removed)
        if not old_lines_are_back:
            successor, missing = self._follow(path, missing)
            if successor and "whole" in evidence:
                return _of_note(memory, successor, evidence["whole"])
            if not missing:
                return PRESENT
        if 2 * len(missing) <= len(added):
            return CHANGED

        if len(missing) < len(added):
            label = CHANGED
        elif not content:
            label = REPLACED if self._tree.was_renamed(path) else GONE
        elif old_lines_are_back:
            label = UNDONE
        elif Presence.INSIDE in map(content.find, added):
            label = CHANGED
        elif removed or ("seam" in evidence and not content.has_seam(evidence["seam"])):
            label = REPLACED  # Something stands between the lines that it came between.
        else:
            label = UNDONE
        return self._unless_elsewhere(label, memory, path, {"added": missing})

    def _of_removal(self, memory: Memory, path: str, content: Content, removed: list[Fingerprint]) -> str:
        """Of a change that only removed lines."""
        if not removed:
            return UNKNOWN
        still_absent = content.missing(removed)
        if still_absent == removed:
            return PRESENT
        if memory.kind == COMMIT and len(removed) < 3:
            return UNKNOWN  # A diff does not show whether the file had the same line elsewhere.
        if still_absent:
            return CHANGED
        return self._unless_elsewhere(UNDONE, memory, path, {"removed": removed})

    def _of_missing_file(self, memory: Memory, path: str) -> str:
        """Without fingerprints to follow, it is only gone if it cannot have moved."""
        was_here = self._tree.was_deleted(path) or (memory.kind == TURN and is_from_this_machine(memory))
        if not was_here or any(self._tree.successors(path)):
            return UNKNOWN
        return self._unless_elsewhere(GONE, memory, path, {})

    def _unless_elsewhere(self, label: str, memory: Memory, path: str, missing: FileEvidence) -> str:
        whereabouts = self._finder.find(memory, path, missing)
        if whereabouts is Whereabouts.LOST:
            return label
        return _LABELS[whereabouts]

    def _follow(self, path: str, missing: list[Fingerprint]) -> tuple[Content | None, list[Fingerprint]]:
        """The file that the missing lines moved to, and those that are not there either."""
        successor = None
        for other in filter(None, map(self._tree.content, self._tree.successors(path))):
            still_missing = other.missing(missing)
            if self._tree.exists(path):
                # Unrelated files have a short line or two in common.
                is_distinctive = total_length(missing) - total_length(still_missing) >= DISTINCTIVE_LENGTH
                has_moved = is_distinctive and 2 * len(still_missing) < len(missing)
            else:
                has_moved = 2 * len(still_missing) <= len(missing)
            if has_moved:
                successor, missing = other, still_missing
            if not missing:
                break
        return successor, missing


def _of_note(memory: Memory, content: Content, checksum: int) -> str:
    if content.checksum() == checksum:
        return UNCHANGED
    # On another machine the file may have been newer than ours, rather than older.
    return CHANGED if is_from_this_machine(memory) else UNKNOWN


def _overall(labels: set[str]) -> str:
    """One label for a memory, from those of its files."""
    if STASHED in labels:
        return STASHED
    for label in (ELSEWHERE, OTHER_CHECKOUT):
        if label in labels:
            return UNKNOWN if PRESENT in labels else label
    if not labels or _UNEXPLAINED in labels:
        return UNKNOWN
    if len(labels) == 1:
        return labels.pop()
    if labels <= LOST:
        return REPLACED if REPLACED in labels else UNDONE
    return CHANGED


def _from_excerpts(memory: Memory) -> Evidence:
    """For a turn that came from another machine or a file without its evidence."""
    evidence: Evidence = {}
    for part in turn.of_kind(memory.parts, turn.CHANGED):
        if part.head not in memory.files:
            continue
        whole_lines = [line for line in part.body.split("\n") if not line.endswith("…")]
        diff = FileDiff(part.head, part.head, whole_lines)
        change = evidence_of_change(diff.removed, diff.added, "\n".join(diff.removed), "\n".join(diff.added))
        evidence = combined(evidence, {part.head: change})
    return evidence
