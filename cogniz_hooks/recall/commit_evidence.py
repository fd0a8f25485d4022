"""Marks for commits, read from their diffs, and the moves of code that those diffs show."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.parsing.diffs import FilePatch, patches_of_commits
from cogniz_hooks.parsing.fingerprints import combined, marks_of_change, seam_of, squeezed
from cogniz_hooks.store.evidence import DELETED, MOVES_READ_AT, EvidenceTable

if TYPE_CHECKING:
    from collections.abc import Iterator

    from cogniz_hooks.parsing.fingerprints import Evidence
    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.store.database import Store

_MOST_FILES = 6

_BATCH = 25
_TELLING_LENGTH = 16  # A shorter line turns up in unrelated files by chance.
_MOST_LINES = 400


def read_new_commits(workspace: Workspace, store: Store, reached: list[object]) -> Iterator[None]:
    """Done ahead of time, so that recalling a commit needs no call to git. Yields after each batch.

    `reached` is the checkout's time of last move and its head, from before the commits were imported.
    """
    if not (checkout := workspace.checkout):
        return
    table = EvidenceTable(store.db)
    while ids := table.unread_commits(_BATCH):
        patches = patches_of_commits(checkout, ids)
        found = {each: _evidence(workspace, store, each, patches.get(each, [])) for each in ids}
        moves = [
            (workspace.redact_line(old), workspace.redact_line(new))
            for each in patches.values()
            for old, new in _moves(each)
        ]
        with store.writing():
            for commit_id, evidence in found.items():
                table.put(commit_id, evidence)
            table.note_moves(moves)
        yield
    if store.state.get(f"{MOVES_READ_AT}:{checkout.root}") != reached:
        store.state.set(f"{MOVES_READ_AT}:{checkout.root}", reached)


def evidence_of_commit(workspace: Workspace, store: Store, commit_id: str) -> Evidence:
    """For a commit that the worker has not reached yet."""
    patches = patches_of_commits(workspace.checkout, [commit_id]) if workspace.checkout else {}
    return _evidence(workspace, store, commit_id, patches.get(commit_id, []))


def _evidence(workspace: Workspace, store: Store, commit_id: str, patches: list[FilePatch]) -> Evidence:
    memory = store.memories.get(commit_id)
    kept = [patch for patch in patches if memory and patch.path in memory.files]
    evidence: Evidence = {}
    for patch in sorted(kept, key=lambda patch: -len(patch.added))[:_MOST_FILES]:
        before, after = ("\n".join(lines) for lines in (patch.removed, patch.added))
        removed, added = (
            workspace.redact("\n".join(line for line in lines[:_MOST_LINES] if len(line) < 500)).split("\n")
            for lines in (patch.removed, patch.added)
        )
        evidence[patch.path] = marks_of_change(removed, added, before, after)
        if not patch.old_path:
            evidence[patch.path]["seam"] = seam_of("", after)
    return combined({}, evidence)


def _moves(patches: list[FilePatch]) -> set[tuple[str, str]]:
    moves = {(patch.old_path, patch.path or DELETED) for patch in patches if patch.old_path != patch.path}
    sources = {squeezed(line): patch.old_path for patch in patches for line in patch.removed}
    for patch in patches:
        lines = (text for text in map(squeezed, patch.added) if len(text) >= _TELLING_LENGTH)
        moves |= {(sources[text], patch.path) for text in lines if text in sources and patch.path}
    return {(old, new) for old, new in moves if old and old != new}
