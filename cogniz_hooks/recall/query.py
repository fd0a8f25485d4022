"""Read a prompt as a query: sentences, grouped into blocks that are each short enough to be about one thing.

A request may sit among small talk or beside a pasted log. Each block is searched for on its own, so that the
rest neither drowns the request nor adds up to a match by chance.
"""

from __future__ import annotations

from cogniz_hooks.recall.lexicon import CHAT, RARE, expected_share
from cogniz_hooks.store.terms import STOP_WORDS, stop_words_among, terms_of_word, words_of

MAX_CHARACTERS = 10_000
MAX_TERMS = 112  # each costs a look-up in the index
BLOCK_TERMS = 40
SENTENCE_TERMS = 24

# How far a sentence is taken for what the user wants, when the prompt has words of the user's own.
PROSE, PASTED_ERROR, PASTED = 1.0, 0.8, 0.5

_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！")
_ERROR_SIGNS = ("error", "exception", "fail", "fatal", "panic", "denied", "refused", "cannot", "not found")
_PROSE_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ ,'`" + bytes(range(128, 256))


class Sentence:
    def __init__(self, terms: list[str], trust: float, paragraph: int) -> None:
        self.terms = terms
        self.trust = trust
        self.paragraph = paragraph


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
    lines = list(dict.fromkeys(text.splitlines()))
    pasted = {line for line in lines if _looks_pasted(line)}
    if sum(map(len, pasted)) < 200:
        pasted = set()  # a line or two of code is part of the request
    known: dict[str, list[str]] = {}
    found: dict[tuple[str, ...], Sentence] = {}
    paragraph = 0
    read = set()
    for line in text.splitlines():
        paragraph += not line.strip()
        if line in read:
            continue
        read.add(line)
        for piece in _split_sentences(line):
            trust = _trust_in_pasted(piece) if line in pasted and not _is_wordy(piece) else PROSE
            terms = []
            for word in words_of(piece):
                # The numbers of a log are times, counts and addresses.
                if trust == PROSE or word.isalpha() or (trust == PASTED_ERROR and _could_be_a_name(word)):
                    if word not in known:
                        known[word] = terms_of_word(word)
                    terms += known[word]
            for start in range(0, len(terms), SENTENCE_TERMS):
                run = terms[start : start + SENTENCE_TERMS]
                found.setdefault(tuple(run), Sentence(run, trust, paragraph))
    return list(found.values())


def _split_sentences(line: str) -> list[str]:
    for end in _SENTENCE_ENDS:
        line = line.replace(end, "\n")
    return line.split("\n")


def _looks_pasted(line: str) -> bool:
    """Logs, traces and code are indented, or full of digits and symbols."""
    symbols = len(line.encode("utf-8", "replace").translate(None, _PROSE_BYTES))
    return line.startswith(("  ", "\t")) or symbols > 0.1 * len(line)


def _is_wordy(sentence: str) -> bool:
    """Does it open like a sentence, and go on with the small words that hold one together?"""
    words = sentence.lower().split()
    return bool(words) and words[0].isalpha() and 5 * sum(map(STOP_WORDS.__contains__, words)) >= len(words)


def _trust_in_pasted(sentence: str) -> float:
    return PASTED_ERROR if any(map(sentence.lower().__contains__, _ERROR_SIGNS)) else PASTED


def _could_be_a_name(word: str) -> bool:
    return not word[0].isdigit() or (len(word) == 3 and word[0] in "45")  # or an HTTP status


def _names_a_topic(sentence: Sentence) -> bool:
    return any(expected_share(term) != CHAT for term in sentence.terms)


def _within_budget(sentences: list[Sentence]) -> list[Sentence]:
    """The sentences most likely to hold the request, as many as there is time to look up."""
    shares = {term: expected_share(term) for term in {term for s in sentences for term in s.terms}}

    def promise(at: int) -> float:
        sentence = sentences[at]
        topical = sum((shares[term] != CHAT) + (shares[term] == RARE) for term in sentence.terms)
        near_an_end = 1 / (1 + min(at, len(sentences) - 1 - at))
        return sentence.trust**2 * (topical / (len(sentence.terms) + 2) + 2 * near_an_end)

    kept = []
    terms: set[str] = set()
    for at in sorted(range(len(sentences)), key=promise, reverse=True):
        new = set(sentences[at].terms) - terms
        if new and len(terms) + len(new) <= MAX_TERMS:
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
