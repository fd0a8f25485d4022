"""Keep memories that say the same thing from crowding out the others."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cogniz_hooks.search.rank import Match
    from cogniz_hooks.store.search_index import Document

ALIKE = 0.75  # the share of their terms that two memories have in common
MAX_ALIKE = 2
MAX_TURNS = 3
COMPARED = 24  # only the top of a list can be crowded

# Stop words that change what a rule says. "t" is what remains of "don't".
_DECISIVE_WORDS = """
after all always before cannot least less more most must neither never no nor not off on once only over t
under unless until without
"""
_DECISIVE = frozenset(_DECISIVE_WORDS.split())


class Terms:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.terms = f"{document.subject} {document.body}".split()
        self.distinct = set(self.terms)

    def is_like(self, other: Terms) -> bool:
        shared = len(self.distinct & other.distinct)
        return shared >= ALIKE * max(len(self.distinct), len(other.distinct))

    def adds_nothing_to(self, other: Terms) -> bool:
        """Does the other have all of its terms in order, with no further number and no negation changed?"""
        mine, theirs = (set(wording.document.stop_words.split()) for wording in (self, other))
        remaining = iter(other.terms)
        return (
            _DECISIVE.isdisjoint(mine ^ theirs)
            and all(term.isalpha() for term in other.distinct - self.distinct)
            and all(term in remaining for term in self.terms)
        )


def says_no_more(text: str, other: str) -> bool:
    """Terms leave out symbols, case and small words, any of which can turn a rule round."""
    remaining = iter(_as_written(other))
    return all(word in remaining for word in _as_written(text))


def _as_written(text: str) -> list[str]:
    words = (word.strip(".,;:!\"'`()") for word in text.split())
    return [
        word.lower() if word.isalpha() else word
        for word in words
        if word.lower() not in ("", "a", "an", "the")
    ]


def demote_repeats(matches: list[Match]) -> None:
    """Given matches best first, mark those that add nothing and lower those that add little."""
    # Look-alikes match the same terms, which saves comparing every pair.
    groups: dict[frozenset[str], list[Match]] = {}
    for match in matches[:COMPARED]:
        groups.setdefault(frozenset(match.terms), []).append(match)
    for group in groups.values():
        if len(group) > 1:
            _demote_look_alikes(group)
    turns: dict[str, int] = {}
    for match in matches:
        turns[match.conversation] = turns.get(match.conversation, 0) + 1
        if match.conversation and turns[match.conversation] > MAX_TURNS:
            match.demote(min(turns[match.conversation] - MAX_TURNS, 3))


def _demote_look_alikes(matches: list[Match]) -> None:
    kept: list[Terms] = []
    for match in matches:
        wording = Terms(match.document)
        alike = [other for other in kept if wording.is_like(other)]
        if twin := next((other for other in alike if wording.adds_nothing_to(other)), None):
            match.repeated_row = twin.document.row
            match.demote()
            continue
        made = wording.document.created_at
        # The latest of several versions may be the one that holds now.
        if len(alike) >= MAX_ALIKE and any(other.document.created_at >= made for other in alike):
            match.demote()
        kept.append(wording)
