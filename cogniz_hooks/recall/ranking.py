"""Rank memories against a prompt."""

from __future__ import annotations

import math

from cogniz_hooks.recall.query import query_terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from cogniz_hooks.store.index import SearchIndex


class Match:
    def __init__(
        self, row: int, conversation: str, score: float, confidence: float, terms: dict[str, float]
    ) -> None:
        self.row = row
        self.conversation = conversation
        self.score = score
        self.confidence = confidence
        self.terms = terms

    def explain(self) -> dict[str, float]:
        """The named parts of the score."""
        return {"words": self.score}


def rank(
    index: SearchIndex,
    text: str,
    *,
    limit: int,
    skip_rows: Collection[int] = (),
    skip_conversation: str = "",
    similarities: Mapping[int, float] | None = None,
) -> list[Match]:
    """The best matches for a text, best first."""
    count, size = index.totals()
    weights = {}
    votes: dict[int, float] = {}
    for term in query_terms(text):
        rows = index.rows_with(term, 500)
        weights[term] = math.log((count + 200) / (len(rows) + 0.5))
        for row in rows:
            if row not in skip_rows:
                votes[row] = votes.get(row, 0) + weights[term]
    matches = []
    for document in index.documents(sorted(votes, key=votes.__getitem__, reverse=True)[: limit + 60]):
        if skip_conversation and document.conversation == skip_conversation:
            continue
        words = document.subject.split() * 4 + document.body.split() + document.files.split()
        damping = 0.3 + 0.9 * len(document.subject + document.body + document.files) * count / size
        counts = {term: words.count(term) for term in weights.keys() & words}
        terms = {term: weights[term] * 2.2 * n / (n + damping) for term, n in counts.items()}
        score = sum(terms.values())
        coverage = sum(weights[term] for term in terms) / sum(weights.values())
        confidence = score / math.log(count + 200) * math.sqrt(coverage)
        matches.append(Match(document.row, document.conversation, score, confidence, terms))
    return sorted(matches, key=lambda match: (match.score, match.row), reverse=True)[:limit]
