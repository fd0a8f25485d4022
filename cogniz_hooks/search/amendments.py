"""Find the later conversation that took up an earlier one's subject, and may have amended what it settled.

A question tends to use the words of the first discussion, and none of those in which the rule was changed.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from cogniz_hooks.search.candidates import Lookup
from cogniz_hooks.search.lexicon import CHAT, RARE, expected_share

if TYPE_CHECKING:
    from collections.abc import Collection

    from cogniz_hooks.store.search_index import Document, SearchIndex

NEARBY_TURNS = 6
SUBJECT_TERMS = 16
ROWS_READ = 2000
CANDIDATES = 4
ALIKE = 0.37  # the share of the subject's weight that a sequel holds
SAME_FILE = 0.1
SHORT_CONVERSATION = 60  # distinct terms; a longer one holds more of any subject by chance


def sequel_of(index: SearchIndex, turn: Document, skipped: Collection[int]) -> Document | None:
    own_rows = set(index.turns_of(turn.conversation))
    nearby = _near(index, turn, own_rows)
    counts: dict[str, int] = {}
    for term in _terms(nearby):
        counts[term] = counts.get(term, 0) + 1
    frequent = [
        term
        for term in sorted(counts, key=counts.__getitem__, reverse=True)[: 3 * SUBJECT_TERMS]
        if not term.isdigit()
    ]
    shares = {term: share for term in frequent if (share := expected_share(term)) != CHAT}
    subject = sorted(shares, key=lambda term: -counts[term] * (1.5 if shares[term] == RARE else 1))[
        :SUBJECT_TERMS
    ]
    if not subject:
        return None
    lookup = Lookup(index, subject, set(), wanted=CANDIDATES, rows_read=ROWS_READ)
    weights = {term: math.log(1 + counts[term]) * lookup.weights[term] for term in subject}
    votes: dict[int, float] = {}
    for term, weight in weights.items():
        for row in lookup.rows[term]:
            votes[row] = votes.get(row, 0) + weight
    total = sum(weights.values())
    promising = [row for row, vote in votes.items() if vote > total * ALIKE / 2]
    rows = sorted(set(promising).difference(own_rows, skipped), key=lambda row: -votes[row])
    ended = max(other.created_at for other in nearby)
    later = [
        each
        for each in index.documents(rows[: 3 * CANDIDATES])
        if each.conversation and each.created_at > ended
    ]
    paths = {path for other in nearby for path in other.paths()}

    def likeness(candidate: Document) -> float:
        turns = _near(index, candidate, index.turns_of(candidate.conversation))
        held = set(_terms(turns))
        if len(held.intersection(weights).difference(" ".join(paths).split())) < 2:
            return 0  # Working on one file does not make one subject.
        share = sum(weight for term, weight in weights.items() if term in held) / total
        has_same_file = any(path in paths for other in turns for path in other.paths())
        return share * math.pow(min(1, SHORT_CONVERSATION / len(held)), 0.4) + SAME_FILE * has_same_file

    firsts = {each.conversation: each for each in reversed(later[:CANDIDATES])}
    alike = {each: value for each in firsts.values() if (value := likeness(each)) >= ALIKE}
    return max(alike, key=alike.__getitem__, default=None)


def _near(index: SearchIndex, turn: Document, rows: Collection[int]) -> list[Document]:
    return list(index.documents(sorted(rows, key=lambda row: abs(row - turn.row))[:NEARBY_TURNS]))


def _terms(turns: list[Document]) -> list[str]:
    return " ".join(f"{turn.subject} {turn.body} {' '.join(turn.paths())}" for turn in turns).split()
