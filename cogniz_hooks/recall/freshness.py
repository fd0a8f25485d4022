"""Compare a memory with the working tree, by content, and say in plain words whether it still holds."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import COMMIT, SOLUTION, TURN, Memory
from cogniz_hooks.parsing.fingerprints import ABSENT, INSIDE, WHOLE, Content, combined, marks_of_change
from cogniz_hooks.recall.working_tree import WorkingTree
from cogniz_hooks.store.evidence import EvidenceTable

if TYPE_CHECKING:
    from collections.abc import Sequence

    from cogniz_hooks.parsing.fingerprints import Evidence, FileMarks, Mark
    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.store.database import Store

UNKNOWN = ""
PRESENT = "its change is still there"
UNCHANGED = "the file is as it was then"
CHANGED = "the file has changed since"
REPLACED = "the change is no longer in the code"
UNDONE = "tried and undone: the change is no longer in the code"
GONE = "the file is gone"
ELSEWHERE = "made on another branch, and not in this one"

# What a score is multiplied by. Work that others built over may still hold the rule that they follow.
WEIGHTS = {UNDONE: 0.6, REPLACED: 0.92, GONE: 0.92}

_MOST_FILES, _MOST_TURNS = 6, 3
_TELLING_LENGTH = 16


class Freshness:
    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._table = EvidenceTable(store.db)
        self._tree = WorkingTree(workspace, store)

    def label(self, memories: Sequence[Memory]) -> str:
        """Of one memory, or of the net change of a conversation's last edits. UNKNOWN if unsure."""
        memories = [memory for memory in memories if memory.files][-_MOST_TURNS:]
        if not memories:
            return UNKNOWN
        evidence = self._evidence(memories[0])
        for memory in memories[1:]:
            evidence = combined(evidence, self._evidence(memory))
        last = memories[-1]
        files = {path: evidence.get(path, {}) for path in [*evidence, *last.files]}
        labels = {self._of_file(last, path, files[path]) for path in list(files)[:_MOST_FILES]} - {UNKNOWN}
        if labels == {GONE} and any(map(self._tree.exists, files)):
            return CHANGED
        if labels == {UNDONE} and last.kind == SOLUTION:  # It did work, and may be needed again.
            return REPLACED
        if len(labels) <= 1:
            return labels.pop() if labels else UNKNOWN
        if labels <= {UNDONE, REPLACED, GONE}:
            return REPLACED if REPLACED in labels else UNDONE
        return ELSEWHERE if ELSEWHERE in labels and not labels & {PRESENT, CHANGED} else CHANGED

    def _evidence(self, memory: Memory) -> Evidence:
        if (stored := self._table.get(memory.row)) is not None:
            return stored
        if memory.kind == COMMIT and memory.source == "git":
            from cogniz_hooks.recall.commit_evidence import evidence_of_commit

            return evidence_of_commit(self._workspace, self._store, memory.id)
        return _from_excerpts(memory) if memory.kind in (TURN, SOLUTION) else {}

    def _of_file(self, memory: Memory, path: str, marks: FileMarks) -> str:
        tree, added = self._tree, marks.get("added", [])
        content = tree.content(path)
        if not content and tree.exists(path):
            return UNKNOWN
        if not added and not content:
            is_gone = tree.was_deleted(path) or (memory.kind == TURN and self._is_from_here(memory))
            return GONE if is_gone and not any(True for _ in tree.successors(path)) else UNKNOWN
        if content and "whole" in marks:
            return UNCHANGED if content.checksum() == marks["whole"] else CHANGED
        if content and not added:
            return self._of_removal(memory, content, marks.get("removed", []))
        missing = _missing(added, content)
        if not missing:
            # A diff does not show whether the file had so short a line elsewhere too.
            return UNKNOWN if memory.kind == COMMIT and _length(added) < _TELLING_LENGTH else PRESENT
        removed = marks.get("removed", [])
        is_back = content is not None and bool(removed) and not _missing(removed, content)
        successor, missing = (None, missing) if is_back else self._follow(path, missing)
        if successor and "whole" in marks:
            return UNCHANGED if successor.checksum() == marks["whole"] else CHANGED
        if not missing:
            return PRESENT
        if 2 * len(missing) > len(added) and self._is_elsewhere(memory, path, missing):
            return ELSEWHERE
        if len(missing) < len(added):
            return CHANGED
        if not content:
            return REPLACED if tree.was_renamed(path) else GONE
        if not is_back and any(content.find(mark) == INSIDE for mark in added):
            return CHANGED
        if removed:
            return UNDONE if is_back else REPLACED
        # An addition was undone if its neighbours meet again. Else something has taken its place.
        return UNDONE if "seam" not in marks or content.has_seam(marks["seam"]) else REPLACED

    def _follow(self, path: str, missing: list[Mark]) -> tuple[Content | None, list[Mark]]:
        """The file that the missing lines moved to, and those that are not there either."""
        successor, is_left_behind = None, self._tree.exists(path)
        for other in filter(None, map(self._tree.content, self._tree.successors(path))):
            still_missing = _missing(missing, other)
            # Unrelated files have a short line or two in common.
            is_enough = not is_left_behind or _length(missing) - _length(still_missing) >= _TELLING_LENGTH
            if 2 * len(still_missing) < len(missing) + (not is_left_behind) and is_enough:
                successor, missing = other, still_missing
            if not missing:
                break
        return successor, missing

    def _of_removal(self, memory: Memory, content: Content, removed: list[Mark]) -> str:
        back = len(removed) - len(_missing(removed, content))
        if not removed or (back and memory.kind == COMMIT and len(removed) < 3):
            return UNKNOWN  # A diff does not show whether the file had the same line elsewhere.
        if back < len(removed):
            return CHANGED if back else PRESENT
        if memory.kind == COMMIT:
            return ELSEWHERE if self._tree.is_commit_elsewhere(memory.id) else UNDONE
        return UNDONE if self._is_from_here(memory) else UNKNOWN

    def _is_from_here(self, memory: Memory) -> bool:
        return memory.source != "remote" and memory.branch in ("", self._workspace.branch())

    def _is_elsewhere(self, memory: Memory, path: str, marks: list[Mark]) -> bool:
        if memory.kind == COMMIT:
            return self._tree.is_commit_elsewhere(memory.id)
        if memory.branch in ("", self._workspace.branch()):
            return False
        if memory.source == "remote" and not self._tree.has_branch(memory.branch):
            return True
        return any(
            len(_missing(marks, each)) < len(marks) for each in self._tree.on_branch(memory.branch, path)
        )


def _missing(marks: list[Mark], content: Content | None) -> list[Mark]:
    if not content:
        return marks
    found = [content.find(mark) for mark in marks]
    # Lines that a formatter joined are each inside the longer one. So is `x = 1` in `x = 10`, but alone.
    were_joined = ABSENT not in found and found.count(INSIDE) > 1
    return [
        mark
        for mark, how in zip(marks, found, strict=True)
        if how != WHOLE and not (how == INSIDE and (were_joined or mark[3]))
    ]


def _length(marks: list[Mark]) -> int:
    return sum(mark[1] for mark in marks)


def _from_excerpts(memory: Memory) -> Evidence:
    """For a turn that came from another machine, or from a file."""
    evidence: Evidence = {}
    for part in turn.labelled(turn.parse(memory.text), turn.CHANGED):
        lines = [line for line in part.body.split("\n") if not line.endswith("…")]
        removed, added = ([line[2:] for line in lines if line.startswith(sign)] for sign in "-+")
        if part.head in memory.files:
            marks = marks_of_change(removed, added, "\n".join(removed), "\n".join(added))
            evidence = combined(evidence, {part.head: marks})
    return evidence
