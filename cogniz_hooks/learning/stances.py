"""What a sentence is for, and what it is against. "Use uv, never pip" is for uv and against pip."""

import re
from typing import NamedTuple

from cogniz_hooks.learning.cues import from_its_verb
from cogniz_hooks.model.matter import NEGATIONS
from cogniz_hooks.store.terms import STOP_WORDS, stem, terms_of_word, words_of

_BETWEEN_CLAUSES = (
    r"[,;:!?，；。](?:\s+|$)|[，；。]|\.{2,}|\.\s|\s[-–—]+\s|[()]|\s(?=(?:and|but|then|because|so)\s)"
)
_NEGATING = NEGATIONS | {"hate"}
_NEGATING_PAIRS = (("instead", "of"), ("rather", "than"))
_NEGATING_ALL = frozenset("banned forbidden prohibited".split())
# Stop words to a search, but a rule with another of these is another rule.
_CONDITIONS = frozenset("after before except unless until".split())
_LONGEST_LIST_ITEM = 3
_NOT_WITHOUT = r"(?i)\b(?:never|don['’]?t|do not) ([^,.;]+) (?:without|until) ([^,.;]+)"
# Phrases, each with the words that it is read as.
_READINGS = (
    (r"n't\b", "n not"),
    (r"\bleave out\b", "no"),
    (r"\bpull request", "pr"),
    (r"\b(?:don not|do not|dont|never) forget\b|\bfrom now on\b", ""),
    (r"(?:\bis|\bare|'s) (?:a )?(?:bad|wrong|dangerous)\b", " forbidden"),
    (r"\bnot (?:ok|okay|allowed|acceptable|fine)\b", "forbidden"),
)
# The words of each group count as its first.
_SYNONYMS = """
    answer reply respond response, edit modify touch alter, delete remove, create make, run execute,
    short shorter brief concise terse, small smaller, message msg, database db, directory dir folder,
    dependency dep, documentation doc, configuration config, environment env, production prod,
    repository repo, javascript js, typescript ts, variable var, character char, lint linter
"""
_USUAL_TERM = {stem(word): stem(group.split()[0]) for group in _SYNONYMS.split(",") for word in group.split()}


class Stance(NamedTuple):
    term: str
    is_against: bool


def usual_terms(text: str) -> list[str]:
    """Its terms in order, with "db" as "database"."""
    return [_USUAL_TERM.get(term, term) for word in words_of(text) for term in terms_of_word(word)]


def as_a_sequence(text: str) -> str:
    """ "Never push without asking" is "ask before pushing", and so is "never push until you have asked"."""
    return re.sub(_NOT_WITHOUT, r"\2 before \1", text)


def clauses_of(sentence: str) -> list[str]:
    sentence = re.sub(r"(\buse \S+) (?=use )", r"\1, ", sentence)  # As in "don't use pip use uv".
    return [clause.strip() for clause in re.split(_BETWEEN_CLAUSES, sentence) if clause.strip()]


def stances_by_clause(sentence: str) -> list[set[Stance]]:
    found: list[set[Stance]] = []
    is_against = False
    for clause in clauses_of(sentence):
        words = _spelled_out(clause)
        # In "never pip, poetry or conda" the list goes on.
        is_list_item = len(words) == 1 or (len(words) <= _LONGEST_LIST_ITEM and "or" in words)
        is_list_item = is_list_item or f"({clause})" in sentence  # A remark takes the side of its clause.
        is_against = (is_against and is_list_item) or bool(_NEGATING_ALL.intersection(words))
        stances = set()
        for before, word in zip(["", *words], words, strict=False):
            if word in _NEGATING or (before, word) in _NEGATING_PAIRS or _is_preferred_over(word, words):
                is_against = True
            elif word in _CONDITIONS:
                stances.add(Stance(word, is_against=False))
            elif word not in STOP_WORDS and word not in _NEGATING_ALL:
                stances.update(Stance(term, is_against) for term in usual_terms(word))
        if stances:
            found.append(stances)
        else:
            is_against = False  # A bare "no," only opens the sentence.
    return found


def stances_of(sentence: str) -> set[Stance]:
    return set().union(*stances_by_clause(sentence))


def _spelled_out(clause: str) -> list[str]:
    clause = clause.lower().replace("’", "'")
    if clause.startswith("no ") and from_its_verb(clause)[:1] in (["use"], ["always"]):
        clause = clause.removeprefix("no ")
    for phrase, reading in _READINGS:
        clause = re.sub(phrase, reading, clause)
    return words_of(clause)


def _is_preferred_over(word: str, words: list[str]) -> bool:
    return word == "over" and "prefer" in words
