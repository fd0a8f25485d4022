"""Score one memory against a block of the prompt."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogniz_hooks.search.candidates import Lookup
    from cogniz_hooks.search.query import Sentence
    from cogniz_hooks.store.search_index import Document

# What a mention is worth, against one in a body of average length.
IN_SUBJECT = 3.5
IN_OPENING_LINE = 2.0  # a turn's subject is only how its prompt began
IN_OTHER_TURN = 0.7

LENGTH_EFFECT = 0.6  # BM25's b
PHRASE = 0.4  # for two terms that are neighbours in both texts
FOCUS = 2.0  # for a subject that says little else
COVERAGE_POWER = 0.2  # small, because a wordy report shares only a few of its words with its answer
PASSAGE_POWER = 0.03
VOCABULARY_MEMORIES = 500  # a store of this size has seen about half of its project's words


class Passage:
    """A run of sentences that may be the request."""

    def __init__(self, sentences: list[Sentence], lookup: Lookup, prompt_weight: float) -> None:
        self.terms = {term for sentence in sentences for term in sentence.terms}
        self.weight = sum(map(lookup.weights.__getitem__, self.terms))
        known = sum(lookup.weights[term] for term in self.terms if lookup.rows[term]) / self.weight
        # Words that a large store has never seen mean that the passage is about something else.
        familiarity = known ** (lookup.memories / (lookup.memories + VOCABULARY_MEMORIES))
        trust = sum(s.trust * len(s.terms) for s in sentences) / sum(len(s.terms) for s in sentences)
        # A long prompt has many passages, each with its chance of a lucky match.
        self.trust: float = trust * familiarity * (self.weight / prompt_weight) ** PASSAGE_POWER


class Evidence:
    """What a memory has in common with the passage that suits it best.

    `coverage` is the share of the whole prompt's weight that the memory holds.
    """

    def __init__(self, terms: dict[str, float], parts: dict[str, float], coverage: float) -> None:
        self.terms = terms
        self.parts = parts
        self.coverage = coverage


class Block:
    def __init__(self, sentences: list[Sentence], lookup: Lookup) -> None:
        self._weights = lookup.weights
        self._mean_size = lookup.mean_size
        self._prompt_weight = sum(lookup.weights.values())
        runs = [sentences]
        for length in range(1, min(3, len(sentences))):
            runs += [sentences[at : at + length] for at in range(len(sentences) - length + 1)]
        self._passages = [Passage(run, lookup, self._prompt_weight) for run in runs]
        self.terms = dict.fromkeys(term for sentence in sentences for term in sentence.terms)
        self.trust = max(passage.trust for passage in self._passages)
        self._pairs = dict.fromkeys(
            pair for s in sentences for pair in zip(s.terms, s.terms[1:], strict=False)
        )

    def evidence(self, document: Document, turns: int, mentions: dict[str, int]) -> Evidence:
        """BM25 and its bonuses. `mentions` counts the turns of its conversation that hold each term."""
        subject = document.subject.split()
        rest = f"{document.body} {document.files} {document.stop_words}".split()
        counts: dict[str, float] = {}
        in_body = 1 / (1 - LENGTH_EFFECT + LENGTH_EFFECT * document.size / self._mean_size)
        in_subject = IN_OPENING_LINE if document.conversation else IN_SUBJECT
        for field, worth in ((subject, in_subject), (rest, in_body)):
            for term in filter(self.terms.__contains__, field):
                counts[term] = counts.get(term, 0) + worth
        words = {term: self._saturated(term, count) for term, count in counts.items()}
        # The longer a conversation, the less it means that a word came up somewhere in it.
        elsewhere = IN_OTHER_TURN / max(1, turns / 4)
        for term in filter(self.terms.__contains__, mentions):
            counts[term] = counts.get(term, 0) + elsewhere * (mentions[term] - (term in words))
        sources = {
            "words": words,
            "phrases": self._phrases(document, words),
            "subject": {t: FOCUS * self._weights[t] / (len(subject) + 2) for t in words if t in subject},
            "conversation": {
                t: self._saturated(t, counts[t]) - words.get(t, 0) for t in counts if t in mentions
            },
        }
        gains = dict.fromkeys(counts, 0.0)
        for source in sources.values():
            for term, gain in source.items():
                gains[term] += gain
        return self._in_best_passage(gains, sources)

    def _saturated(self, term: str, count: float) -> float:
        """One mention gives the term's weight, and no number of them more than twice that."""
        return self._weights[term] * 2 * count / (count + 1)

    def _phrases(self, document: Document, held: dict[str, float]) -> dict[str, float]:
        text = f" {document.subject} {document.body} {document.files} "
        return {
            second: PHRASE * min(self._weights[first], self._weights[second])
            for first, second in self._pairs
            if first in held and second in held and f" {first} {second} " in text
        }

    def _in_best_passage(self, gains: dict[str, float], sources: dict[str, dict[str, float]]) -> Evidence:
        best_score = 0.0
        best_terms: set[str] = set()
        for passage in self._passages:
            shared = passage.terms.intersection(gains)
            total = sum(map(gains.__getitem__, shared)) * passage.trust
            if total > best_score:
                coverage = sum(map(self._weights.__getitem__, shared)) / passage.weight
                score = total * coverage**COVERAGE_POWER
                if score > best_score:
                    best_score, best_terms = score, shared
        terms = {term: gain for term, gain in gains.items() if term in best_terms}
        parts = {name: sum(source.get(term, 0) for term in terms) for name, source in sources.items()}
        parts["rest of prompt"] = best_score - sum(terms.values())
        return Evidence(terms, parts, sum(map(self._weights.__getitem__, gains)) / self._prompt_weight)
