"""Read a prompt as a query: sentences, grouped into blocks that are each short enough to be about one thing.

A request may sit among small talk or beside a pasted log. Each block is searched for on its own, so that the
rest neither drowns the request nor adds up to a match by chance.
"""

from __future__ import annotations

from cogniz_hooks.search.lexicon import CHAT, RARE, expected_share
from cogniz_hooks.search.pasted import PASTED_ERROR, PROSE, split_sentences, trusted_lines
from cogniz_hooks.store.terms import stop_words_among, terms_of_word, words_of

MAX_CHARACTERS = 10_000
MAX_TERMS = 72  # each costs a look-up in the index
MAX_TERMS_WITH_PASTED = 48
BLOCK_TERMS = 40
SENTENCE_TERMS = 24

_CODE_SIGNS = ("`", "_", "--", "()", "/", "=")


class Sentence:
    def __init__(self, terms: list[str], trust: float, paragraph: int, has_code: bool = False) -> None:
        self.terms = terms
        self.trust = trust
        self.paragraph = paragraph
        self.has_code = has_code


def blocks_of(text: str) -> list[list[Sentence]]:
    text = _clipped(text)
    sentences = _sentences(text)
    if not sentences:
        stop_words = stop_words_among(words_of(text))[:SENTENCE_TERMS]
        return [[Sentence(stop_words, PROSE, 0)]] if stop_words else []
    if not any(sentence.trust == PROSE and _names_a_topic(sentence) for sentence in sentences):
        for sentence in sentences:
            sentence.trust = min(PROSE, sentence.trust / PASTED_ERROR)
    if sum(len(sentence.terms) for sentence in sentences) <= BLOCK_TERMS:
        return [sentences]
    return _grouped(_within_budget(sentences))


def keywords(text: str, limit: int) -> list[str]:
    """The most telling words of a text as they were written, best first."""
    trust = {term: s.trust for block in blocks_of(text) for s in block for term in s.terms}
    found: dict[str, tuple[float, str]] = {}
    for word in dict.fromkeys(words_of(_clipped(text))):
        terms = terms_of_word(word) or [word.lower()]
        # An unspaced sentence is one word here, and only its pairs of characters can be expected elsewhere.
        pairs = len(terms) > 1 and not word.isascii() and all(len(term) == 2 for term in terms)
        for term, surface in zip(terms, terms, strict=True) if pairs else [(terms[-1], word)]:
            if term in trust:
                found.setdefault(term, (expected_share(term) / trust[term], surface))
    best = sorted(found.values(), key=lambda entry: (entry[0], -len(entry[1])))
    return [surface for _, surface in best[:limit]]


def _clipped(text: str) -> str:
    """Beside something huge, the request is at one end or the other."""
    half = MAX_CHARACTERS // (2 if text.isascii() else 3)
    return text if len(text) <= 2 * half else f"{text[:half]}\n\n{text[-half:]}"


def _sentences(text: str) -> list[Sentence]:
    """The sentences that have terms, each once."""
    known: dict[str, list[str]] = {}
    found: dict[tuple[str, ...], Sentence] = {}
    paragraph = 0
    for line, trust in trusted_lines(text):
        paragraph += not line
        for piece in split_sentences(line):
            terms = []
            for word in words_of(piece):
                if trust == PROSE or word.isalpha() or _could_be_a_name(word):
                    if word not in known:
                        known[word] = terms_of_word(word)
                    terms += known[word]
            has_code = any(map(piece.__contains__, _CODE_SIGNS))
            for start in range(0, len(terms), SENTENCE_TERMS):
                run = terms[start : start + SENTENCE_TERMS]
                found.setdefault(tuple(run), Sentence(run, trust, paragraph, has_code))
    return list(found.values())


def _could_be_a_name(word: str) -> bool:
    """In a log, numbers are times, counts and addresses. Identifiers and codes such as E0502 are not."""
    return not word[0].isdigit() and ("_" in word or word.rstrip("0123456789").isalpha())


def _names_a_topic(sentence: Sentence) -> bool:
    return any(expected_share(term) != CHAT for term in sentence.terms)


def _within_budget(sentences: list[Sentence]) -> list[Sentence]:
    """The sentences most likely to hold the request, as many as there is time to look up."""
    shares = {term: expected_share(term) for term in {term for s in sentences for term in s.terms}}

    def promise(at: int) -> float:
        sentence = sentences[at]
        topical = sum((shares[term] != CHAT) + (shares[term] == RARE) for term in sentence.terms)
        near_an_end = 1 / (1 + min(at, len(sentences) - 1 - at))
        return sentence.trust**2 * (
            topical / (len(sentence.terms) + 2) + 2 * near_an_end + sentence.has_code / 2
        )

    kept = []
    terms: set[str] = set()
    for at in sorted(range(len(sentences)), key=promise, reverse=True):
        new = set(sentences[at].terms) - terms
        room = (MAX_TERMS if sentences[at].trust == PROSE else MAX_TERMS_WITH_PASTED) - len(terms)
        if 0 < len(new) <= room:
            terms |= new
            kept.append(at)
    return [sentences[at] for at in sorted(kept)]


def _grouped(sentences: list[Sentence]) -> list[list[Sentence]]:
    blocks: list[list[Sentence]] = []
    room = 0
    for sentence in sentences:
        last = blocks[-1][-1] if blocks else sentence
        if len(sentence.terms) > room or (last.paragraph, last.trust) != (sentence.paragraph, sentence.trust):
            blocks.append([])
            room = BLOCK_TERMS
        blocks[-1].append(sentence)
        room -= len(sentence.terms)
    return blocks
