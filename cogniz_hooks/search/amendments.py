"""Find the later conversation that took up an earlier one's subject, and may have amended what it settled.

A question tends to use the words of the first discussion, and none of those in which the rule was changed.
"""

import math
from collections import Counter
from collections.abc import Collection

from cogniz_hooks.search import weights
from cogniz_hooks.search.candidates import Lookup
from cogniz_hooks.search.lexicon import names_a_topic
from cogniz_hooks.store.search_index import Document, SearchIndex

_NEARBY_TURNS = 6
_ROWS_READ = 2000
_DOCUMENTS_READ = 12
_CANDIDATES = 4


class _Discussion:
    """A turn with those around it."""

    def __init__(self, index: SearchIndex, turn: Document) -> None:
        self.rows = index.turns_of(turn.conversation)
        nearest = sorted(self.rows, key=lambda row: abs(row - turn.row))[:_NEARBY_TURNS]
        turns = list(index.documents(nearest))
        self.ended_at = max(each.created_at for each in turns)
        self.paths = {path for each in turns for path in each.paths()}
        self.counts: Counter[str] = Counter()
        for each in turns:
            self.counts.update(" ".join([each.subject, each.body, *each.paths()]).split())


def amendment_of(index: SearchIndex, turn: Document, skipped: Collection[int]) -> Document | None:
    """The best turn of the later conversation that is most on this turn's subject, if any is."""
    discussion = _Discussion(index, turn)
    frequent = [term for term, _ in discussion.counts.most_common(3 * weights.SUBJECT_TERMS)]
    terms = [term for term in frequent if names_a_topic(term) and not term.isdigit()][: weights.SUBJECT_TERMS]
    if not terms:
        return None
    lookup = Lookup(index, terms, _CANDIDATES, _ROWS_READ)
    subject = {term: math.log(1 + discussion.counts[term]) * lookup.weights[term] for term in terms}

    votes: dict[int, float] = {}
    for term, weight in subject.items():
        for row in lookup.rows[term]:
            votes[row] = votes.get(row, 0) + weight
    # One turn need hold only half of what is asked of its conversation.
    enough = sum(subject.values()) * weights.SAME_SUBJECT / 2
    promising = {row for row, vote in votes.items() if vote > enough}.difference(discussion.rows, skipped)
    rows = sorted(promising, key=lambda row: -votes[row])[:_DOCUMENTS_READ]
    later = [
        each for each in index.documents(rows) if each.conversation and each.created_at > discussion.ended_at
    ]

    candidates: dict[str, Document] = {}
    for each in later[:_CANDIDATES]:
        candidates.setdefault(each.conversation, each)
    best, best_likeness = None, weights.SAME_SUBJECT
    for candidate in candidates.values():
        if best_likeness * len(set(candidate.body.split())) > weights.SHORT_CONVERSATION:
            continue  # This turn alone is too long, which saves reading the others.
        likeness = _likeness(subject, discussion.paths, _Discussion(index, candidate))
        if likeness >= best_likeness:
            best, best_likeness = candidate, likeness
    return best


def _likeness(subject: dict[str, float], paths: set[str], other: _Discussion) -> float:
    shared = subject.keys() & other.counts.keys()
    if len(shared.difference(" ".join(paths).split())) < 2:
        return 0  # Working on one file does not make one subject.
    share = sum(subject[term] for term in shared) / sum(subject.values())
    return share * min(1, weights.SHORT_CONVERSATION / len(other.counts))
