"""Rank the memories of an index against a text. The numbers are in weights.py."""

import math
from collections.abc import Collection, Mapping

from cogniz_hooks.search import weights
from cogniz_hooks.search.amendments import amendment_of
from cogniz_hooks.search.candidates import Lookup
from cogniz_hooks.search.duplicates import demote_repeats
from cogniz_hooks.search.lexicon import is_rare, names_a_topic
from cogniz_hooks.search.match import Match
from cogniz_hooks.search.query import blocks_of
from cogniz_hooks.search.scoring import Block, Overlap
from cogniz_hooks.store.search_index import Document, SearchIndex

_EXTRA_CANDIDATES = 28
_NEAREST_CANDIDATES, _NEAREST_FOR_A_PROMPT = 30, 8
_CHARACTERS_READ = 90_000  # No extra candidate is read beyond this.
_THOROUGH_BLOCKS = 2
_MATCHES_FOLLOWED_UP = 2


def rank(
    index: SearchIndex,
    text: str,
    *,
    limit: int,
    skip_rows: Collection[int] = (),
    similarities: Mapping[int, float] | None = None,
    is_asked: bool = True,
    verdicts: Mapping[int, int] | None = None,
    needed_confidence: float = 0,
) -> list[Match]:
    """The matches for a text, best first, or none unless one of them has `needed_confidence`.

    `similarities` has the cosines of the rows nearest in meaning.
    """
    query = blocks_of(text)
    if not query or limit < 1:
        return []
    skipped = set(skip_rows)
    terms = dict.fromkeys(term for block in query for sentence in block for term in sentence.terms)
    wanted = limit + _EXTRA_CANDIDATES
    lookup = Lookup(index, terms, wanted + len(skipped))
    blocks = sorted((Block(sentences, lookup) for sentences in query), key=lambda block: -block.trust)
    candidates = _candidates(blocks, lookup, skipped, wanted)
    chance = math.log(lookup.memories + weights.CHANCE_MEMORIES)

    def scored(documents: list[Document]) -> list[Match]:
        mentions = lookup.mentions({document.conversation for document in documents} - {""})
        found = []
        for document in documents:
            block = candidates.get(document.row, blocks[0])
            overlap = block.overlap(document, mentions.get(document.conversation))
            found.append(
                Match(document, overlap.terms, overlap.parts, _confidence(document, overlap, chance))
            )
        return found

    # Words come first, since another process may still be working out the cosines.
    matches = scored(_read(index, candidates, at_least=limit))
    if similarities:
        nearest = sorted(similarities.keys() - skipped, key=lambda row: -similarities[row])
        read = {match.row for match in matches}
        count = _NEAREST_CANDIDATES if is_asked else _NEAREST_FOR_A_PROMPT
        matches += scored(list(index.documents(row for row in nearest[:count] if row not in read)))
        matches = _with_meaning(matches, similarities, nearest, chance, is_asked=is_asked)
    _break_ties(matches)
    _apply_feedback(matches, verdicts or {})
    if all(match.confidence < needed_confidence for match in matches):
        return []  # What follows takes long, and never raises the highest confidence.
    demote_repeats(_best_first(matches))
    matches = _with_amendments(index, _best_first(matches), skipped)
    return _best_first(matches)[:limit]


def _candidates(blocks: list[Block], lookup: Lookup, skipped: set[int], count: int) -> dict[int, Block]:
    """The most promising rows in order, each with the block of the query that it answers."""
    ballots = []
    for place, block in enumerate(blocks):
        votes = lookup.votes(block.terms, 1 / len(blocks), is_thorough=place < _THOROUGH_BLOCKS)
        for row in sorted(votes, key=votes.__getitem__, reverse=True)[: count + len(skipped)]:
            if row not in skipped:
                ballots.append((votes[row] * block.trust, row, block))
    candidates: dict[int, Block] = {}
    for _, row, block in sorted(ballots, key=lambda ballot: -ballot[0]):
        if len(candidates) == count:
            break
        candidates.setdefault(row, block)
    return candidates


def _read(index: SearchIndex, rows: Collection[int], at_least: int) -> list[Document]:
    documents = []
    characters = 0
    for document in index.documents(rows):
        documents.append(document)
        characters += document.size
        if characters > _CHARACTERS_READ and len(documents) >= at_least:
            break
    return documents


def _confidence(document: Document, overlap: Overlap, chance: float) -> float:
    """The score as a multiple of what chance gives. Small talk and routine orders prove nothing."""
    for_coverage = weights.FULL_COVERAGE * overlap.coverage
    topics = [term for term in overlap.terms if names_a_topic(term)]
    if not topics or (overlap.coverage > weights.ROUTINE_COVERAGE and _is_the_same_order(document, topics)):
        return for_coverage
    return max(for_coverage, sum(overlap.parts.values()) / chance)


def _is_the_same_order(document: Document, topics: list[str]) -> bool:
    """Whether it is a turn with a short request that has the topics, while its work and answer have none."""
    if not _has_a_short_request(document):
        return False
    request = document.subject.split()
    if len([term for term in topics if is_rare(term)]) > 1:
        return False
    work = f" {document.body} {document.files} "
    return all(term in request and f" {term} " not in work for term in topics)


def _has_a_short_request(document: Document) -> bool:
    return bool(document.conversation) and len(document.subject.split()) <= weights.ROUTINE_TERMS


def _with_meaning(
    matches: list[Match],
    similarities: Mapping[int, float],
    nearest: list[int],
    chance: float,
    *,
    is_asked: bool,
) -> list[Match]:
    """Add each cosine to its match, and drop those that are near neither in words nor in meaning."""
    unlisted = min(similarities.values()) if len(similarities) > _NEAREST_CANDIDATES else 0
    unrelated = weights.UNRELATED_COSINE + weights.UNRELATED_COSINE_GROWTH * chance
    neutral = crowd = unrelated + weights.NEUTRAL_MARGIN
    if len(nearest) >= weights.CROWD_PLACE:
        crowd = max(neutral, similarities[nearest[weights.CROWD_PLACE - 1]])
    kept = []
    for match in matches:
        cosine = max(0, similarities.get(match.row, unlisted))
        match.add("meaning", weights.MEANING * chance * cosine)
        if is_asked:
            match.confidence += 2 * weights.MEANING * max(0, cosine - unrelated)
        elif match.row in similarities:  # Any other may just have no vector yet.
            lead = max(0, cosine - crowd - weights.STANDING_OUT_MARGIN)
            gain = weights.PROMPT_MEANING * (cosine - neutral) + weights.STANDING_OUT * lead
            if _has_a_short_request(match.document):  # It is near every repeat of that order.
                gain = min(0, gain)
            match.confidence = max(0, match.confidence + gain)
        if match.terms or cosine > unrelated:
            kept.append(match)
    return kept


def _break_ties(matches: list[Match]) -> None:
    newest = max((match.document.created_at for match in matches), default=0)
    for match in matches:
        half_lives = (newest - match.document.created_at) / weights.RECENCY_HALF_LIFE
        match.multiply("recency", 1 + weights.RECENCY_BONUS * 0.5**half_lives)
        if match.document.written:
            match.multiply("written", 1 + weights.WRITTEN_BONUS)


def _apply_feedback(matches: list[Match], verdicts: Mapping[int, int]) -> None:
    for match in matches:
        if verdict := verdicts.get(match.row):
            match.is_marked_wrong = verdict < 0
            factor = (weights.WRONG if match.is_marked_wrong else weights.HELPFUL) ** abs(verdict)
            match.multiply("feedback", factor)
            match.confidence *= factor


def _with_amendments(index: SearchIndex, matches: list[Match], skipped: set[int]) -> list[Match]:
    """Given matches best first, put what may amend one of the first conversations right behind it."""
    leads: dict[str, Match] = {}
    for match in matches:
        leads.setdefault(match.record, match)
    by_row = {match.row: match for match in matches}
    for lead in list(leads.values())[:_MATCHES_FOLLOWED_UP]:
        if not lead.conversation or lead.confidence < weights.AMENDABLE_CONFIDENCE:
            continue
        if later := amendment_of(index, lead.document, skipped):
            amendment = by_row.setdefault(later.row, Match(later, {}, {}, 0))
            amendment.add("follows up a match", max(0, weights.AMENDMENT * lead.score - amendment.score))
            amendment.confidence = max(amendment.confidence, weights.AMENDMENT * lead.confidence)
            amendment.amends.add(lead.conversation)
            amendment.terms = lead.terms | amendment.terms
    return list(by_row.values())


def _best_first(matches: list[Match]) -> list[Match]:
    return sorted(
        matches, key=lambda match: (round(match.score, 9), match.document.created_at, match.row), reverse=True
    )
