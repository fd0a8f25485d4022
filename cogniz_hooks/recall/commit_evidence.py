"""Evidence for commits, read from their diffs, and the moves of code that those diffs show."""

from collections.abc import Iterator

from cogniz_hooks.parsing.diffs import FileDiff
from cogniz_hooks.parsing.fingerprints import (
    DISTINCTIVE_LENGTH,
    Evidence,
    combined,
    evidence_of_change,
    seam_of,
    squeezed,
)
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.git_diffs import diffs_of_commits
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.moves import DELETED, MOVES_READ_AT, Moves
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.git import Checkout

_BATCH = 25
_MOST_FILES = 6
_MOST_LINES = 400
_LONGEST_LINE = 500


def read_new_commits(workspace: Workspace, store: Store, reached: list[object]) -> Iterator[None]:
    """Read the diffs ahead of time, so that recall need not. Yields after each batch.

    `reached` is the checkout's time of last move and its head, from before the commits were imported.
    """
    checkout = workspace.checkout
    if not checkout:
        return
    while ids := store.memories.commits_without_evidence(_BATCH):
        try:
            _read_batch(workspace, store, checkout, ids)
        except GitFault:
            return  # They stay unread, for the next round.
        yield
    if store.state.get(f"{MOVES_READ_AT}:{checkout.root}") != reached:
        store.state.set(f"{MOVES_READ_AT}:{checkout.root}", reached)


def evidence_of_commit(workspace: Workspace, store: Store, commit_id: str) -> Evidence:
    """For a commit that the worker has not reached yet. Raises GitFault."""
    if not workspace.checkout:
        return {}
    _, diffs = next(diffs_of_commits(workspace.checkout, [commit_id]))
    return _evidence(workspace, store, commit_id, diffs)


def _read_batch(workspace: Workspace, store: Store, checkout: Checkout, ids: list[str]) -> None:
    found, moves = {}, set()
    for commit_id, diffs in diffs_of_commits(checkout, ids):
        found[commit_id] = _evidence(workspace, store, commit_id, diffs)
        for old, new in _moves(diffs):
            moves.add((workspace.redact_line(old), workspace.redact_line(new)))
    with store.writing():
        for commit_id, evidence in found.items():
            store.memories.set_evidence(commit_id, evidence)
        Moves(store.db).note_moves(moves)


def _evidence(workspace: Workspace, store: Store, commit_id: str, diffs: list[FileDiff]) -> Evidence:
    memory = store.memories.get(commit_id)
    if not memory:
        return {}
    kept = [diff for diff in diffs if diff.path in memory.files]
    kept.sort(key=lambda diff: len(diff.added), reverse=True)
    evidence: Evidence = {}
    for diff in kept[:_MOST_FILES]:
        before, after = "\n".join(diff.removed), "\n".join(diff.added)
        removed, added = _redacted(workspace, diff.removed), _redacted(workspace, diff.added)
        evidence[diff.path] = evidence_of_change(removed, added, before, after)
        if not diff.old_path:
            evidence[diff.path]["seam"] = seam_of("", after)
    return combined({}, evidence)


def _redacted(workspace: Workspace, lines: list[str]) -> list[str]:
    short_lines = [line for line in lines[:_MOST_LINES] if len(line) < _LONGEST_LINE]
    return workspace.redact("\n".join(short_lines)).split("\n")


def _moves(diffs: list[FileDiff]) -> set[tuple[str, str]]:
    """Pairs of a path and where its code went, by a rename, a deletion or the move of single lines."""
    moves = set()
    sources = {}
    for diff in diffs:
        moves.add((diff.old_path, diff.path or DELETED))
        for text in map(squeezed, diff.removed):
            if len(text) >= DISTINCTIVE_LENGTH:
                sources[text] = diff.old_path
    for diff in diffs:
        for text in map(squeezed, diff.added):
            if text in sources:
                moves.add((sources[text], diff.path))
    return {(old, new) for old, new in moves if old and old != new}
