"""Tell whether two rules say the same, or settle one matter differently.

Taking two matters for one loses a rule, whereas the opposite only shows both. So in doubt they differ.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_NEGATIONS = "never not no dont avoid stop without instead rather over forbidden banned".split()
_CHOOSING = "use uses using used prefer prefers switch".split()
_PREPOSITIONS = "in for on when while under inside within to into before after during".split()
_FILLERS = """a again all allowed always an and any anymore are as at be by do each ever every fine
    from here i is it just make me more must my now of ok okay only or our please project repo
    repository should sure than that the this too us we with you your""".split()
# Ways to do one job, and the words for that job.
_RIVALS = {
    "pip uv poetry pipenv pdm conda": "python package dependency install manage manager management",
    "npm pnpm yarn bun": "node javascript package dependency install manage manager management",
    "tab space": "indent indentation code",
    "single double": "quote string",
    "pytest unittest": "test testing write run",
    "jest vitest mocha": "test testing write run",
    "request httpx aiohttp": "http call client",
    "axios fetch": "http call client request",
    "black ruff yapf": "format formatting formatter python code",
    "prettier biome": "format formatting formatter code",
    "rebase merge squash": "",
    "docker podman": "container",
    "camelcase snake_case pascalcase kebab-case": "name",
    "british american": "spelling english",
    "english german french spanish portuguese italian dutch polish russian chinese japanese korean": "",
}
# With one of these, a number is a setting that can change, and not the name of something.
_SETTINGS = """cap character column day least length limit max maximum min minimum minute most node python
    second target timeout version width wrap""".split()
_SMALLEST_OVERLAP = 0.7
_CLAUSE_END = r"[,;]|[.!](?:\s|$)|\bbut\b"

Gist = tuple[tuple[str, ...], tuple[str, ...]]  # The telling words of what is wanted, and of what is not.


class Stance(NamedTuple):
    """The telling words of a rule."""

    wanted: frozenset[str]
    unwanted: frozenset[str]
    scope: frozenset[str]  # Those that say where or when it holds.
    choice: str  # What it says to use.
    refusal: str  # What it says not to use.

    @property
    def words(self) -> frozenset[str]:
        return self.wanted | self.unwanted


def say_the_same(first: str, second: str) -> bool:
    """Whether they differ only in case, punctuation and words such as "always"."""
    return gist_of(first) == gist_of(second)


@lru_cache(maxsize=512)
def gist_of(text: str) -> Gist:
    wanted: list[str] = []
    unwanted: list[str] = []
    for clause in re.split(_CLAUSE_END, text):
        words = wanted
        for word in _words(clause):
            if word in _NEGATIONS and words is wanted:
                words = unwanted
            elif word not in _FILLERS and word not in _CHOOSING:
                words.append(_stem(word))
    if not wanted and not unwanted:
        return (text.strip(),), ()
    return tuple(wanted), tuple(unwanted)


def are_on_one_matter(older: str, newer: str) -> bool:
    """Whether the newer rule repeats the older, reverses it, or makes another choice for the same job."""
    if say_the_same(older, newer):
        return True
    old, new = _stance(older), _stance(newer)
    if old.words == new.words and (old.wanted != new.wanted or old.choice == new.choice != ""):
        return True
    if _differ_in_a_number(old, new):
        return True
    for rivals, job in _RIVALS.items():
        if not old.words.isdisjoint(rivals.split()) and _choose_among(old, new, rivals, job):
            return True
    if new.scope and new.scope != old.scope:  # It makes an exception, or speaks of something else.
        return False
    if new.refusal and new.refusal == old.choice:
        return bool(new.choice) or new.unwanted <= old.words
    if new.choice and new.choice == old.refusal:
        return new.scope == old.scope and (bool(old.choice) or old.unwanted <= new.words)
    has_another_choice = bool(old.choice and new.choice and old.unwanted) and old.unwanted == new.unwanted
    return has_another_choice and new.scope == old.scope and len(old.wanted ^ new.wanted) <= 2


def _differ_in_a_number(old: Stance, new: Stance) -> bool:
    old_numbers, new_numbers = ({word for word in each.words if word[0].isdigit()} for each in (old, new))
    if not old_numbers or not new_numbers or old_numbers == new_numbers:
        return False
    rest = old.words - old_numbers
    return rest == new.words - new_numbers and not rest.isdisjoint(_SETTINGS)


def _choose_among(old: Stance, new: Stance, rival_names: str, job_words: str) -> bool:
    rivals, job = set(rival_names.split()), set(map(_stem, job_words.split()))
    old_choice, new_choice = old.wanted & rivals, new.wanted & rivals
    is_reversed = bool(old_choice & new.unwanted or new_choice & old.unwanted)
    if not is_reversed and not (old_choice and new_choice and old_choice != new_choice):
        return False
    old_rest, new_rest = (
        {word for word in each.words - rivals - job if not word[0].isdigit()} for each in (old, new)
    )
    return len(old_rest & new_rest) >= _SMALLEST_OVERLAP * len(old_rest | new_rest)


@lru_cache(maxsize=512)
def _stance(text: str) -> Stance:
    without_reason = re.split(r"(?i)\b(?:because|since|so that)\b| [-–—] |\(", text)[0]
    label, _, rest = without_reason.partition(": ")
    if rest:  # Before a colon stands either where the rule holds, or the rule itself.
        without_reason = f"{rest}, in {label}" if len(label.split()) <= 2 else label
    wanted: list[str] = []
    unwanted: list[str] = []
    scope = set()
    choice = refusal = ""
    for clause in re.split(_CLAUSE_END, without_reason):
        is_negated = is_choosing = is_in_scope = False
        for word in _words(clause):
            if word in _NEGATIONS:
                is_negated, is_in_scope = True, False
            elif word in _CHOOSING:
                is_choosing, is_in_scope = True, False
            elif word in _PREPOSITIONS:
                is_in_scope = True
            elif word not in _FILLERS:
                (unwanted if is_negated else wanted).append(stem := _stem(word))
                if is_in_scope:
                    scope.add(stem)
                elif is_negated:
                    refusal = refusal or stem
                elif is_choosing:
                    choice = choice or stem
    return Stance(frozenset(wanted), frozenset(unwanted), frozenset(scope), choice, refusal)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+(?:[-.]\w+)*[+#]*", re.sub(r"['’]|(?<!\w)_+|_+(?!\w)", "", text.lower()))


def _stem(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word.removesuffix("s") if len(word) > 3 else word
