"""Read a prompt as a query: sentences, grouped into blocks that are each short enough to be about one thing.

A request may sit among small talk or beside a pasted log. Each block is searched for on its own, so that the
rest neither drowns the request nor adds up to a match by chance.
"""

from dataclasses import dataclass
from functools import cache

from cogniz_hooks.parsing.prose import LONGEST_LINE, pasted_lines, split_sentences, without_digits
from cogniz_hooks.search import weights
from cogniz_hooks.search.lexicon import expected_share, is_rare, names_a_topic
from cogniz_hooks.store.terms import is_unspaced, stop_words_among, terms_of_word, words_of

_MOST_CHARACTERS = 10_000
_MOST_TERMS = 72  # Each costs a look-up in the index.
_MOST_TERMS_WITH_PASTED = 48
_BLOCK_TERMS = 40
_SENTENCE_TERMS = 24
_LEAST_PASTED = 200  # Characters. A line or two of code is part of the request.
_PASTED_ENDS = 20  # Lines. Between these, only errors are worth reading.
_ERROR_SIGNS = ("error", "exception", "fail", "fatal", "panic", "denied", "refused", "cannot", "not found")


@dataclass(eq=False, repr=False)
class Sentence:
    terms: list[str]
    trust: float  # How far it is taken for the request.
    paragraph: int


def blocks_of(text: str) -> list[list[Sentence]]:
    text = _both_ends(text)
    sentences = _sentences(text)
    if not sentences:
        stop_words = stop_words_among(words_of(text))[:_SENTENCE_TERMS]
        return [[Sentence(stop_words, weights.TYPED, 0)]] if stop_words else []
    typed = [sentence for sentence in sentences if sentence.trust == weights.TYPED]
    if not any(names_a_topic(term) for sentence in typed for term in sentence.terms):
        # After "what is wrong?", the pasted error is the request.
        for sentence in sentences:
            sentence.trust = min(weights.TYPED, sentence.trust / weights.PASTED_ERROR)
    if sum(len(sentence.terms) for sentence in sentences) <= _BLOCK_TERMS:
        return [sentences]
    return _grouped(_most_promising(sentences))


def keywords(text: str, limit: int) -> list[str]:
    """The most telling words of a text as they were written, best first."""
    trust: dict[str, float] = {}
    for block in blocks_of(text):
        for sentence in block:
            trust.update(dict.fromkeys(sentence.terms, sentence.trust))
    spellings: dict[str, str] = {}
    for word in dict.fromkeys(words_of(_both_ends(text))):
        terms = terms_of_word(word) or [word.lower()]
        if is_unspaced(word[0]):
            # Such a "word" is a whole sentence, and only its pairs of characters can be expected elsewhere.
            spellings.update(zip(terms, terms, strict=True))
        else:
            spellings.setdefault(terms[-1], word)
    found = [term for term in spellings if term in trust]
    found.sort(key=lambda term: (expected_share(term) / trust[term], -len(spellings[term])))
    return [spellings[term] for term in found[:limit]]


def _both_ends(text: str) -> str:
    """Beside something huge, the request is at one end or the other."""
    end = _MOST_CHARACTERS // 2 if text.isascii() else _MOST_CHARACTERS // 3
    if len(text) <= 2 * end:
        return text
    return f"{text[:end]}\n\n{text[-end:]}"


def _sentences(text: str) -> list[Sentence]:
    """The sentences that have terms, each once."""
    cached_terms = cache(terms_of_word)
    found: dict[tuple[str, ...], Sentence] = {}
    paragraph = 0
    for line, trust in _lines_with_trust(text):
        if not line:
            paragraph += 1
        for sentence in split_sentences(line):
            terms = []
            for word in words_of(sentence):
                if trust == weights.TYPED or word.isalpha() or _could_be_a_name(word):
                    terms += cached_terms(word)
            for start in range(0, len(terms), _SENTENCE_TERMS):
                run = terms[start : start + _SENTENCE_TERMS]
                found.setdefault(tuple(run), Sentence(run, trust, paragraph))
    return list(found.values())


def _lines_with_trust(text: str) -> list[tuple[str, float]]:
    """Pasted lines that differ only in their numbers come once, and the middle of a long log is left out."""
    lines = []
    for line in text.splitlines():
        lines += split_sentences(line) if len(line) > LONGEST_LINE else [line.rstrip()]
    judged = list(zip(lines, pasted_lines(lines), strict=True))
    if sum(len(line) for line, is_pasted in judged if is_pasted) < _LEAST_PASTED:
        return [(line, weights.TYPED) for line in lines]
    trusted = []
    seen = set()
    for line, is_pasted in judged:
        if not is_pasted:
            trusted.append((line, weights.TYPED))
        elif (shape := without_digits(line)) not in seen:
            seen.add(shape)
            is_error = any(map(line.lower().__contains__, _ERROR_SIGNS))
            trusted.append((line, weights.PASTED_ERROR if is_error else weights.PASTED))
    plain_output = [at for at, (_, trust) in enumerate(trusted) if trust == weights.PASTED]
    middle = set(plain_output[_PASTED_ENDS:-_PASTED_ENDS])
    return [pair for at, pair in enumerate(trusted) if at not in middle]


def _could_be_a_name(word: str) -> bool:
    """In a log, numbers are times, counts and addresses. Identifiers and codes such as E0502 are not."""
    return not word[0].isdigit() and ("_" in word or word.rstrip("0123456789").isalpha())


def _most_promising(sentences: list[Sentence]) -> list[Sentence]:
    """The sentences most likely to hold the request, in order, as many as there is time to look up."""

    def promise(at: int) -> float:
        sentence = sentences[at]
        telling = [term for term in sentence.terms if names_a_topic(term)]
        rare = [term for term in telling if is_rare(term)]
        density = (len(telling) + len(rare)) / (len(sentence.terms) + 2)
        from_an_end = min(at, len(sentences) - 1 - at)
        return sentence.trust**2 * (density + 2 / (1 + from_an_end))

    kept = []
    terms: set[str] = set()
    for at in sorted(range(len(sentences)), key=promise, reverse=True):
        new = set(sentences[at].terms) - terms
        limit = _MOST_TERMS if sentences[at].trust == weights.TYPED else _MOST_TERMS_WITH_PASTED
        if new and len(terms) + len(new) <= limit:
            terms |= new
            kept.append(at)
    return [sentences[at] for at in sorted(kept)]


def _grouped(sentences: list[Sentence]) -> list[list[Sentence]]:
    """A block ends with its paragraph, where typed and pasted text meet, or when it is full."""
    blocks: list[list[Sentence]] = []
    room = 0
    place = None
    for sentence in sentences:
        if len(sentence.terms) > room or place != (sentence.paragraph, sentence.trust):
            blocks.append([])
            room = _BLOCK_TERMS
            place = (sentence.paragraph, sentence.trust)
        blocks[-1].append(sentence)
        room -= len(sentence.terms)
    return blocks
