"""Rank memories against a prompt, and say how sure each match is."""

from __future__ import annotations

import math

from cogniz_hooks.recall.candidates import Lookup
from cogniz_hooks.recall.query import blocks_of
from cogniz_hooks.recall.repeats import demote_repeats
from cogniz_hooks.recall.scoring import Block, Evidence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from cogniz_hooks.store.index import Document, SearchIndex

EXTRA_CANDIDATES = 44
CHARACTERS_READ = 120_000  # no extra candidate is read beyond this
NEAREST_CANDIDATES = 30
MEANING = 1.5  # a cosine of 1 against the best score from words
WRITTEN_BONUS = 0.03
RECENCY_BONUS = 0.02
HALF_LIFE = 90 * 86_400
CHANCE = 30


class Match:
    """`score` orders the matches of one search. `confidence` compares across searches, and is what the gate reads.

    A confidence of 1 is about what a single word gives that no other memory has.
    """

    def __init__(self, document: Document, evidence: Evidence, chance: float) -> None:
        self.document = document
        self.row = document.row
        self.conversation = document.conversation
        self.terms = evidence.terms
        self.is_repeat = False
        self._parts = evidence.parts
        self.score = sum(evidence.parts.values())
        # Holding all that was asked for is enough for an explicit ask, however ordinary the words.
        self.confidence = max(evidence.coverage, self.score / chance if evidence.names_a_topic else 0)

    def explain(self) -> dict[str, float]:
        """The named parts that add up to the score."""
        return {name: value for name, value in self._parts.items() if abs(value) > 1e-9}

    def add(self, name: str, value: float) -> None:
        self._parts[name] = self._parts.get(name, 0) + value
        self.score += value

    def demote(self) -> None:
        self.add("repetition", -self.score / 2)


def rank(
    index: SearchIndex,
    text: str,
    *,
    limit: int,
    skip_rows: Collection[int] = (),
    skip_conversation: str = "",
    similarities: Mapping[int, float] | None = None,
) -> list[Match]:
    """The best matches for a text, best first. `similarities` has the cosines of the rows nearest in meaning."""
    sentences = blocks_of(text)
    if not sentences or limit < 1:
        return []
    hidden = set(index.turns_of(skip_conversation)) if skip_conversation else set()
    skipped = hidden.union(skip_rows)
    terms = dict.fromkeys(term for block in sentences for sentence in block for term in sentence.terms)
    lookup = Lookup(index, terms, hidden, wanted=limit + EXTRA_CANDIDATES + len(skip_rows))
    blocks = [Block(block, lookup) for block in sentences]
    candidates = _candidates(blocks, lookup, skipped, limit + EXTRA_CANDIDATES)
    documents = _read(index, candidates, at_least=limit)
    if similarities:
        nearest = sorted(similarities.keys() - skipped, key=similarities.__getitem__, reverse=True)
        read = {document.row for document in documents}
        documents += index.documents(row for row in nearest[:NEAREST_CANDIDATES] if row not in read)

    # The more memories there are, the better the best of them scores by chance.
    chance = math.log(lookup.memories + CHANCE)
    mentions = lookup.mentions({document.conversation for document in documents} - {""})
    likeliest = max(blocks, key=lambda block: block.trust)
    matches = []
    for document in documents:
        block = candidates.get(document.row, likeliest)
        evidence = block.evidence(document, *mentions.get(document.conversation, (1, {})))
        matches.append(Match(document, evidence, chance))
    if similarities:
        matches = _with_meaning(matches, similarities, chance)
    _break_ties(matches)
    demote_repeats(_best_first(matches))
    return _best_first(matches)[:limit]


def _candidates(blocks: list[Block], lookup: Lookup, skipped: set[int], count: int) -> dict[int, Block]:
    """The most promising rows in order, each with the block of the prompt that it answers."""
    ballots = []
    for block in blocks:
        votes = lookup.votes(block.terms, share=1 / len(blocks))
        best = sorted(votes, key=votes.__getitem__, reverse=True)[: count + len(skipped)]
        ballots += [(votes[row] * block.trust, row, block) for row in best if row not in skipped]
    candidates: dict[int, Block] = {}
    for _, row, block in sorted(ballots, key=lambda ballot: -ballot[0]):
        if len(candidates) < count:
            candidates.setdefault(row, block)
    return candidates


def _read(index: SearchIndex, rows: Collection[int], at_least: int) -> list[Document]:
    documents = []
    characters = 0
    for document in index.documents(rows):
        documents.append(document)
        characters += document.size
        if characters > CHARACTERS_READ and len(documents) >= at_least:
            break
    return documents


def _with_meaning(matches: list[Match], similarities: Mapping[int, float], chance: float) -> list[Match]:
    # Where no memory matches well by its words, meaning decides.
    scale = MEANING * max([2 * chance, *(match.score for match in matches)])
    unlisted = min(similarities.values()) if len(similarities) > NEAREST_CANDIDATES else 0
    # The cosine that the nearest of this many unrelated memories tends to reach.
    unrelated = 0.12 + 0.03 * chance
    kept = []
    for match in matches:
        cosine = similarities.get(match.row, unlisted)
        match.add("meaning", scale * max(cosine, 0))
        match.confidence += 8 * max(0, cosine - unrelated)
        if match.terms or cosine > unrelated:
            kept.append(match)
    return kept


def _break_ties(matches: list[Match]) -> None:
    newest = max((match.document.created_at for match in matches), default=0)
    for match in matches:
        score = match.score
        match.add(
            "recency", score * RECENCY_BONUS * 0.5 ** ((newest - match.document.created_at) / HALF_LIFE)
        )
        match.add("written", score * WRITTEN_BONUS * match.document.written)


def _best_first(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda m: (round(m.score, 9), m.document.created_at, m.row), reverse=True)
