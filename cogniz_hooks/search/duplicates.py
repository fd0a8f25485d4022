"""Keep memories that say the same thing from crowding out the others."""

from collections import Counter
from functools import lru_cache

from cogniz_hooks.search import weights
from cogniz_hooks.search.match import Match
from cogniz_hooks.store.search_index import Document

_COMPARED = 24  # Only the top of a list can be crowded.

# Stop words that change what a rule says. "t" is what remains of "don't".
_DECISIVE_WORDS = frozenset(
    """
    after all always before cannot least less more most must neither never no nor not off on once only over t
    under unless until without
    """.split()
)


class Terms:
    """A document's terms, for comparing it with another."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.terms = f"{document.subject} {document.body}".split()
        self.distinct = set(self.terms)

    def is_like(self, other: "Terms") -> bool:
        shared = len(self.distinct & other.distinct)
        return shared >= weights.ALIKE * max(len(self.distinct), len(other.distinct))

    def adds_nothing_to(self, other: "Terms") -> bool:
        """Whether the other has all of its terms in order, with no further number and no negation changed."""
        differing = set(self.document.stop_words.split()) ^ set(other.document.stop_words.split())
        return (
            _DECISIVE_WORDS.isdisjoint(differing)
            and all(term.isalpha() for term in other.distinct - self.distinct)
            and _is_subsequence(self.terms, other.terms)
        )


def says_no_more(text: str, other: str) -> bool:
    """Stricter than by terms, which leave out the symbols and small words that can turn a rule round."""
    return _is_subsequence(_words_as_written(text), _words_as_written(other))


def _is_subsequence(words: list[str], others: list[str]) -> bool:
    remaining = iter(others)
    return all(word in remaining for word in words)


@lru_cache(maxsize=64)
def _words_as_written(text: str) -> list[str]:
    words = []
    for word in text.split():
        word = word.strip(".,;:!\"'`()")
        if word.lower() not in ("", "a", "an", "the"):
            words.append(word.lower() if word.isalpha() else word)
    return words


def demote_repeats(matches: list[Match]) -> None:
    """Given matches best first, mark those that add nothing and lower those that add little."""
    # Look-alikes match the same terms, which saves comparing every pair.
    groups: dict[frozenset[str], list[Match]] = {}
    for match in matches[:_COMPARED]:
        groups.setdefault(frozenset(match.terms), []).append(match)
    for group in groups.values():
        if len(group) > 1:
            _demote_look_alikes(group)
    turns: Counter[str] = Counter()
    for match in matches:
        turns[match.conversation] += 1
        excess = turns[match.conversation] - weights.MOST_TURNS
        if match.conversation and excess > 0:
            match.multiply("repetition", 0.5 ** min(excess, 3))


def _demote_look_alikes(matches: list[Match]) -> None:
    kept: list[Terms] = []
    for match in matches:
        terms = Terms(match.document)
        alike = [other for other in kept if terms.is_like(other)]
        twins = [other for other in alike if terms.adds_nothing_to(other)]
        if twins:
            match.repeated_row = twins[0].document.row
            match.multiply("repetition", 0.5)
            continue
        # The latest of several versions may be the one that holds now.
        is_latest = all(other.document.created_at < match.document.created_at for other in alike)
        if len(alike) >= weights.MOST_ALIKE and not is_latest:
            match.multiply("repetition", 0.5)
        kept.append(terms)
