"""Find the later conversation that took up an earlier one's subject, and may have amended what it settled.

A question tends to use the words of the first discussion, and none of those in which the rule was changed.
"""

from __future__ import annotations

from cogniz_hooks.recall.lexicon import RARE, expected_share

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from cogniz_hooks.store.index import Document, SearchIndex

NEARBY_TURNS = 6
MAX_PATHS = 3
BUSY_FILE = 12  # a file named in this many memories says nothing about their subject
SHARED_TERMS = 0.25


def sequel_of(index: SearchIndex, turn: Document, skipped: Collection[int]) -> Document | None:
    """The latest turn of another conversation that changed the same file and talks of the same things."""
    rows = sorted(index.turns_of(turn.conversation), key=lambda row: abs(row - turn.row))
    nearby = list(index.documents(rows[:NEARBY_TURNS]))
    later = []
    for path in list(dict.fromkeys(path for other in nearby for path in other.paths()))[:MAX_PATHS]:
        naming = index.rows_with(path.split(), BUSY_FILE)
        if len(naming) < BUSY_FILE:
            later += [
                other
                for other in index.documents(row for row in naming if row not in skipped and row not in rows)
                if other.conversation and other.created_at > turn.created_at and path in other.paths()
            ]
    if not later:
        return None
    discussed = {term for other in nearby for term in _spoken_terms(other)}
    for other in sorted(later, key=lambda other: -other.created_at)[:MAX_PATHS]:
        topic = {term for term in _spoken_terms(other) if expected_share(term) == RARE}
        if len(topic & discussed) > SHARED_TERMS * len(topic):
            return other
    return None


def _spoken_terms(document: Document) -> set[str]:
    return set(f"{document.subject} {document.body}".split()).difference(document.files.split())
