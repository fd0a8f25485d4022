"""What a sentence is for, and what it is against. "Use uv, never pip" is for uv and against pip."""

import re
from typing import NamedTuple

from cogniz_hooks.learning.cues import from_its_verb
from cogniz_hooks.store.terms import STOP_WORDS, terms_of_word, words_of

_BETWEEN_CLAUSES = (
    r"[,;:!?，；。](?:\s+|$)|[，；。]|\.{2,}|\.\s|\s[-–—]+\s|[()]|\s(?=(?:and|but|then|because|so)\s)"
)
_NEGATING = frozenset(
    """
    avoid avoiding cannot dont hate neither never no nor not stop without
    jamais kein keine nicht nie niemals nunca não pas не никогда
    """.split()
)
_NEGATING_PAIRS = (("instead", "of"), ("rather", "than"))
_NEGATING_ALL = frozenset("banned forbidden prohibited".split())
# Stop words to a search, but a rule with another of these is another rule.
_CONDITIONS = frozenset("after before except unless until".split())
_LONGEST_LIST_ITEM = 3


class Stance(NamedTuple):
    term: str
    is_against: bool


def clauses_of(sentence: str) -> list[str]:
    return [clause.strip() for clause in re.split(_BETWEEN_CLAUSES, sentence) if clause.strip()]


def stances_by_clause(sentence: str) -> list[set[Stance]]:
    found: list[set[Stance]] = []
    is_against = False
    for clause in clauses_of(sentence):
        words = _spelled_out(clause)
        # In "never pip, poetry or conda" the list goes on.
        is_list_item = len(words) == 1 or (len(words) <= _LONGEST_LIST_ITEM and "or" in words)
        is_against = (is_against and is_list_item) or bool(_NEGATING_ALL.intersection(words))
        stances = set()
        for before, word in zip(["", *words], words, strict=False):
            if word in _NEGATING or (before, word) in _NEGATING_PAIRS or _is_preferred_over(word, words):
                is_against = True
            elif word in _CONDITIONS:
                stances.add(Stance(word, is_against=False))
            elif word not in STOP_WORDS and word not in _NEGATING_ALL:
                stances.update(Stance(term, is_against) for term in terms_of_word(word))
        if stances:
            found.append(stances)
        else:
            is_against = False  # A bare "no," only opens the sentence.
    return found


def stances_of(sentence: str) -> set[Stance]:
    return set().union(*stances_by_clause(sentence))


def _spelled_out(clause: str) -> list[str]:
    clause = clause.lower().replace("’", "'").replace("n't", "n not").replace("pull request", "pr")
    if clause.startswith("no ") and from_its_verb(clause)[:1] in (["use"], ["always"]):
        clause = clause.removeprefix("no ")
    for reminder in ("don not forget", "do not forget", "never forget"):
        clause = clause.replace(reminder, "")
    return words_of(clause)


def _is_preferred_over(word: str, words: list[str]) -> bool:
    return word == "over" and "prefer" in words
