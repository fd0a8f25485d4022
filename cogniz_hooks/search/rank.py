"""Rank memories against a prompt, and say how sure each match is."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from cogniz_hooks.search.amendments import sequel_of
from cogniz_hooks.search.candidates import Lookup
from cogniz_hooks.search.duplicates import demote_repeats
from cogniz_hooks.search.lexicon import CHAT, COMMON, RARE, expected_share
from cogniz_hooks.search.query import blocks_of
from cogniz_hooks.search.scoring import Block, Evidence

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from cogniz_hooks.store.search_index import Document, SearchIndex

EXTRA_CANDIDATES = 28
LONG_PROMPT = 4000  # characters
CHARACTERS_READ = 90_000  # no extra candidate is read beyond this
NEAREST_CANDIDATES = 30

# What a match is worth as proof, by the most telling kind of word in it.
CONVICTION = {RARE: 1.0, COMMON: 0.75, CHAT: 0.0}
SHORT_PROMPT = 6  # terms
# Holding all that was asked for answers an explicit ask, however ordinary the words, but not a first prompt.
FULL_COVERAGE = 1.5
MEANING = 5.0  # a cosine of 1 counts as this many unique words
SEQUEL = 0.95
SURE_ENOUGH = 1.4  # to look for a sequel
HELPFUL, WRONG = 1.2, 0.4  # what each verdict multiplies a score by
WRITTEN_BONUS = 0.03
RECENCY_BONUS = 0.02
HALF_LIFE = 90 * 86_400


class Match:
    """`score` orders the matches of one search. `confidence` compares across searches, for the gate.

    A confidence of 1 is about what one mention of a word gives that no other memory has.
    """

    def __init__(self, document: Document, evidence: Evidence, chance: float) -> None:
        self.document = document
        self.row = document.row
        self.conversation = document.conversation
        self.terms = evidence.terms
        self.repeated_row = 0  # Of a better match that says all that this one does.
        self.is_marked_wrong = False
        self.follows: set[str] = set()  # The earlier conversations whose subject it takes up.
        self._parts = evidence.parts
        self.score = sum(evidence.parts.values())
        conviction = CONVICTION[min(map(expected_share, self.terms), default=CHAT)]
        # People give the same short instruction again and again, about different work.
        if evidence.coverage > 0.75 and _is_only_an_echo(document, self.terms):
            conviction = 0
        self.confidence = max(conviction * self.score / chance, FULL_COVERAGE * evidence.coverage)

    @property
    def is_repeat(self) -> bool:
        return bool(self.repeated_row)

    def explain(self) -> dict[str, float]:
        """The named parts that add up to the score."""
        return {name: value for name, value in self._parts.items() if abs(value) > 1e-9}

    def add(self, name: str, value: float) -> None:
        self._parts[name] = self._parts.get(name, 0) + value
        self.score += value

    def lent_to(self, row: int) -> Match:
        """For a memory that belongs beside this one, whatever its own words."""
        lent = Match(self.document, Evidence(self.terms, {"other side of a dispute": self.score}, 0), 1)
        lent.row, lent.conversation, lent.confidence = row, "", self.confidence
        return lent

    def heed(self, verdict: int) -> None:
        factor = (HELPFUL if verdict > 0 else WRONG) ** abs(verdict)
        self.add("feedback", self.score * (factor - 1))
        self.confidence *= factor
        self.is_marked_wrong = verdict < 0

    def demote(self, halvings: int = 1) -> None:
        self.add("repetition", self.score * (0.5**halvings - 1))


def rank(
    index: SearchIndex,
    text: str,
    *,
    limit: int,
    skip_rows: Collection[int] = (),
    skip_conversation: str = "",
    similarities: Mapping[int, float] | None = None,
    verdicts: Mapping[int, int] | None = None,
) -> list[Match]:
    """The matches for a text, best first. `similarities` has the cosines of the rows nearest in meaning."""
    sentences = blocks_of(text)
    if not sentences or limit < 1:
        return []
    hidden = set(index.turns_of(skip_conversation)) if skip_conversation else set()
    skipped = hidden.union(skip_rows)
    terms = dict.fromkeys(term for block in sentences for sentence in block for term in sentence.terms)
    wanted = limit + EXTRA_CANDIDATES
    lookup = Lookup(index, terms, hidden, wanted=wanted + len(skip_rows))
    blocks = sorted((Block(block, lookup) for block in sentences), key=lambda block: -block.trust)
    candidates = _candidates(blocks, lookup, skipped, wanted)
    documents = _read(index, candidates, at_least=limit)
    if similarities:
        nearest = sorted(similarities.keys() - skipped, key=similarities.__getitem__, reverse=True)
        read = {document.row for document in documents}
        documents += index.documents(row for row in nearest[:NEAREST_CANDIDATES] if row not in read)

    # The more memories there are, the better the best of them scores by chance.
    chance = math.log(lookup.memories + 30)
    mentions = lookup.mentions({document.conversation for document in documents} - {""})
    matches = []
    for document in documents:
        block = candidates.get(document.row, blocks[0])
        evidence = block.evidence(document, *mentions.get(document.conversation, (1, {})))
        matches.append(Match(document, evidence, chance))
    if similarities:
        matches = _with_meaning(matches, similarities, chance)
    _break_ties(matches)
    for match in matches:
        if verdicts and match.row in verdicts:
            match.heed(verdicts[match.row])
    demote_repeats(_best_first(matches))
    # A long prompt has spent much of a hook's time on being read.
    leads = 1 if len(text) > LONG_PROMPT else 2
    followed = _with_sequels(index, _best_first(matches), skipped, chance, leads_followed=leads)
    return _best_first(followed)[:limit]


def _candidates(blocks: list[Block], lookup: Lookup, skipped: set[int], count: int) -> dict[int, Block]:
    """The most promising rows in order, each with the block of the prompt that it answers."""
    ballots = []
    for place, block in enumerate(blocks):
        votes = lookup.votes(block.terms, share=1 / len(blocks), thorough=place < 2)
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


def _is_only_an_echo(document: Document, terms: Collection[str]) -> bool:
    """Is it a turn that began with a like short instruction, whose work and answer name nothing asked for?"""
    subject = document.subject.split()
    if not document.conversation or len(subject) > SHORT_PROMPT:
        return False
    work = f" {document.body} {document.files} "
    topical = [term for term in terms if expected_share(term) != CHAT]
    is_specific = sum(expected_share(term) == RARE for term in topical) > 1
    return not is_specific and all(term in subject and f" {term} " not in work for term in topical)


def _with_meaning(matches: list[Match], similarities: Mapping[int, float], chance: float) -> list[Match]:
    unlisted = min(similarities.values()) if len(similarities) > NEAREST_CANDIDATES else 0
    # The cosine that the nearest of this many unrelated memories tends to reach.
    unrelated = 0.1 + 0.03 * chance
    kept = []
    for match in matches:
        cosine = max(0, similarities.get(match.row, unlisted))
        match.add("meaning", MEANING * chance * cosine)
        match.confidence += 2 * MEANING * max(0, cosine - unrelated)
        if match.terms or cosine > unrelated:
            kept.append(match)
    return kept


def _with_sequels(
    index: SearchIndex, matches: list[Match], skipped: set[int], chance: float, *, leads_followed: int
) -> list[Match]:
    """Given matches best first, put what may amend one of the first conversations right behind it."""
    leads: dict[str | int, Match] = {}
    for match in matches:
        leads.setdefault(match.conversation or match.row, match)
    by_row = {match.row: match for match in matches}
    for lead in list(leads.values())[:leads_followed]:
        if (
            lead.conversation
            and lead.confidence >= SURE_ENOUGH
            and (later := sequel_of(index, lead.document, skipped))
        ):
            sequel = by_row.setdefault(later.row, Match(later, Evidence({}, {}, 0), chance))
            sequel.add("follows up a match", max(0, SEQUEL * lead.score - sequel.score))
            sequel.confidence = max(sequel.confidence, SEQUEL * lead.confidence)
            sequel.follows.add(lead.conversation)
            sequel.terms = lead.terms | sequel.terms
    return list(by_row.values())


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
