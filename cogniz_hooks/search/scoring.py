"""Score one memory against a block of the query: BM25, with bonuses for phrases and subjects."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from cogniz_hooks.search import weights
from cogniz_hooks.search.candidates import Lookup, Mentions
from cogniz_hooks.search.query import Sentence
from cogniz_hooks.store.search_index import Document


@dataclass(eq=False, repr=False)
class Overlap:
    """What a memory has in common with a query."""

    terms: dict[str, float] = field(default_factory=dict)  # What each shared term adds to the score.
    parts: dict[str, float] = field(default_factory=dict)  # The score, by its named parts.
    coverage: float = 0  # The share of the whole query's weight that the memory holds.


class _Request:
    """Sentences that may be what the user wants: a whole block, or one sentence of it."""

    def __init__(self, sentences: list[Sentence], lookup: Lookup) -> None:
        self.terms = {term for sentence in sentences for term in sentence.terms}
        self.weight = lookup.weight_of(self.terms)
        known = lookup.weight_of(term for term in self.terms if lookup.rows[term]) / self.weight
        familiarity = known ** (lookup.memories / (lookup.memories + weights.VOCABULARY_MEMORIES))
        length = sum(len(sentence.terms) for sentence in sentences)
        mean_trust = sum(sentence.trust * len(sentence.terms) for sentence in sentences) / length
        self.trust: float = mean_trust * familiarity


class Block:
    def __init__(self, sentences: list[Sentence], lookup: Lookup) -> None:
        self._lookup = lookup
        self._query_weight = sum(lookup.weights.values())
        self._requests = [_Request(sentences, lookup)]
        if len(sentences) > 1:
            self._requests += [_Request([sentence], lookup) for sentence in sentences]
        self._neighbours = dict.fromkeys(pair for sentence in sentences for pair in pairwise(sentence.terms))
        self.terms = dict.fromkeys(term for sentence in sentences for term in sentence.terms)
        self.trust = max(request.trust for request in self._requests)

    def overlap(self, document: Document, mentions: Mentions | None) -> Overlap:
        """`mentions` is of the document's conversation, if it is a turn."""
        subject = document.subject.split()
        counts = self._counts(document, subject)
        words = {term: self._saturated(term, count) for term, count in counts.items()}
        focus = weights.FOCUS / (len(subject) + 2)
        gains_by_part = {
            "words": words,
            "phrases": self._phrases(document, words),
            "subject": {term: focus * self._lookup.weights[term] for term in words if term in subject},
            "conversation": self._other_turns(counts, mentions) if mentions else {},
        }
        gains: dict[str, float] = {}
        for part in gains_by_part.values():
            for term, gain in part.items():
                gains[term] = gains.get(term, 0) + gain

        score, shared = self._best_request(gains)
        terms = {term: gain for term, gain in gains.items() if term in shared}
        parts = {name: sum(part.get(term, 0) for term in terms) for name, part in gains_by_part.items()}
        parts["rest of prompt"] = score - sum(terms.values())
        return Overlap(terms, parts, self._lookup.weight_of(gains) / self._query_weight)

    def _counts(self, document: Document, subject: list[str]) -> dict[str, float]:
        """How often the document has each term, where one mention in a body of average length is 1."""
        relative_size = document.size / self._lookup.mean_size
        in_body = 1 / (1 - weights.LENGTH_EFFECT + weights.LENGTH_EFFECT * relative_size)
        in_subject = weights.IN_OPENING_LINE if document.conversation else weights.IN_SUBJECT
        body = f"{document.body} {document.files} {document.stop_words}".split()
        counts: dict[str, float] = {}
        for terms, worth in ((subject, in_subject), (body, in_body)):
            for term, count in Counter(filter(self.terms.__contains__, terms)).items():
                counts[term] = counts.get(term, 0) + count * worth
        return counts

    def _saturated(self, term: str, count: float) -> float:
        """One mention gives the term's weight, and no number of them more than twice that."""
        return self._lookup.weights[term] * 2 * count / (count + 1)

    def _phrases(self, document: Document, held: dict[str, float]) -> dict[str, float]:
        text = f" {document.subject} {document.body} {document.files} "
        gains = {}
        for first, second in self._neighbours:
            if first in held and second in held and f" {first} {second} " in text:
                gains[second] = weights.PHRASE * min(
                    self._lookup.weights[first], self._lookup.weights[second]
                )
        return gains

    def _other_turns(self, counts: dict[str, float], mentions: Mentions) -> dict[str, float]:
        """What each term gains from the other turns of the conversation that hold it."""
        worth = weights.IN_OTHER_TURN / max(1, mentions.turns / weights.USUAL_TURNS)
        gains = {}
        for term, holders in mentions.by_term.items():
            if term in self.terms:
                own = counts.get(term, 0)
                others = holders - 1 if own else holders
                gains[term] = self._saturated(term, own + worth * others) - self._saturated(term, own)
        return gains

    def _best_request(self, gains: dict[str, float]) -> tuple[float, set[str]]:
        """The score for the reading of this block that suits the memory best, and the terms behind it."""
        best_score = 0.0
        best_terms: set[str] = set()
        for request in self._requests:
            shared = request.terms.intersection(gains)
            score = request.trust * sum(gains[term] for term in shared)
            if score > best_score:
                score *= (self._lookup.weight_of(shared) / request.weight) ** weights.COVERAGE_POWER
            if score > best_score:
                best_score, best_terms = score, shared
        return best_score, best_terms
