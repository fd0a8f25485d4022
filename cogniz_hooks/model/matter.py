"""Tell whether two rules say the same, or settle one matter differently.

Taking two matters for one loses a rule, whereas the opposite only shows both. So in doubt they differ.
"""

import re
from functools import lru_cache
from typing import NamedTuple

NEGATIONS = frozenset(
    """
    avoid avoiding cannot dont neither never no nor not quit stop without
    jamais kein keine nicht nie niemals nunca não pas не никогда
    """.split()
)
_TURNING = NEGATIONS | {"instead", "rather", "over", "forbidden", "banned"}
_CHOOSING = "use uses using used prefer prefers switch".split()
_PREPOSITIONS = "in for on when while under inside within to into before after during".split()
_FILLERS = """a again all allowed always an and any anymore are as at be by can do each ever every fine
    from here i is it just may me more must my now of ok okay or our please pls project repo
    repository should than that the this too us we with you your""".split()
# Ways to do one job, and the words for that job.
_RIVALS = {
    "pip uv poetry pipenv pdm conda": "python package dependency install installing manager management",
    "npm pnpm yarn bun": "node javascript package dependency install installing manager management",
    "tab space": "indent indentation code",
    "single double": "quote string",
    "pytest unittest": "test testing write run",
    "jest vitest mocha": "test testing write run",
    "request httpx aiohttp": "http call client",
    "axios fetch": "http call client request",
    "black ruff yapf": "format formatting formatter python code",
    "prettier biome": "format formatting formatter code",
    "structlog loguru": "log logging",
    "moment dayjs date-fns luxon": "date",
    "postgre postgresql mysql mariadb": "database",
    "rebase merge": "",
    "docker podman": "container",
    "camelcase snake_case pascalcase kebab-case": "name",
    "british american": "spelling english",
    "english german french spanish portuguese italian dutch polish russian chinese japanese korean": "",
}
# With one of these, a number is a setting that can change, and not the name of something.
_SETTINGS = """cap char character column day least length limit line max maximum min minimum minute most node
    python second space target timeout version width wrap""".split()
_CLAUSE_END = r"[,;()]|(?<=\S)[.!](?:\s|$)|\bbut\b|\s[-–—]\s"
_REASON = r"(?i)(?:\b(?:because|since|so that)|(?:\(|\s[-–—]\s)(?:it|its|they|that))\b.*?(?=\)|\.\s|$)"
# A word, an option, an operator, or the folder in `git add .`.
_WORD = r"(?<![\w-])--?\w[\w-]*|\w+(?:[-.]\w+)*[+#]*|[=<>!&|?]{2,}|(?<!\S)\.(?!\w)"

Gist = tuple[tuple[str, ...], tuple[str, ...]]  # The telling words of what is wanted, and of what is not.


class _Reading(NamedTuple):
    """The telling words of a rule, without its reason."""

    wanted: frozenset[str]
    unwanted: frozenset[str]
    scope: frozenset[str]  # Those that say where or when it holds.
    is_a_choice: bool  # It has a word such as "use".
    is_english: bool  # In another language, a negation may have been missed.

    @property
    def words(self) -> frozenset[str]:
        return self.wanted | self.unwanted | self.scope


def say_the_same(first: str, second: str) -> bool:
    """Whether they differ only in case, punctuation and words such as "always"."""
    return gist_of(first) == gist_of(second)


@lru_cache(maxsize=512)
def gist_of(text: str) -> Gist:
    wanted: list[str] = []
    unwanted: list[str] = []
    for clause in _clauses(text):
        words = wanted
        for before, word in zip(["", *clause], clause, strict=False):
            if word in _TURNING and words is wanted:
                words = unwanted
            elif _is_telling(word, before):
                words.append(_stem(word))
    if not wanted and not unwanted:
        return (text.strip(),), ()
    return tuple(wanted), tuple(unwanted)


def are_on_one_matter(older: str, newer: str) -> bool:
    """Whether the newer rule repeats the older, reverses it, or makes another choice for the same job.

    It must settle all that the older says, since the rest would be lost with it.
    """
    if say_the_same(older, newer):
        return True
    old, new = _read(older), _read(newer)
    if old.is_a_choice and old == new and len(old.wanted) == 1:  # The same choice, with another reason.
        return True
    return _reverses(old, new) or _changes_a_setting(old, new) or _chooses_a_rival(old, new)


def rivals_of(word: str) -> list[str]:
    """The well-known ways to do the job that this one does, with itself."""
    for names in _RIVALS:
        if word in names.split():
            return names.split()
    return []


def _reverses(old: _Reading, new: _Reading) -> bool:
    is_turned_down = bool(old.wanted) and old.wanted == new.unwanted
    is_taken_up = bool(old.unwanted) and old.unwanted == new.wanted
    if is_turned_down and old.is_a_choice and new.scope in (old.scope, frozenset()):
        return is_taken_up or len(old.unwanted) <= 1  # One word is what the choice was made against.
    if old.scope != new.scope:
        return False
    if is_taken_up:
        return is_turned_down or not old.wanted or (old.is_a_choice and len(old.wanted) == 1)
    return is_turned_down and not old.unwanted


def _changes_a_setting(old: _Reading, new: _Reading) -> bool:
    old_numbers, new_numbers = _numbers(old.words), _numbers(new.words)
    if not old_numbers or not new_numbers or old_numbers == new_numbers:
        return False
    rest = old.words - old_numbers
    if rest != new.words - new_numbers or rest.isdisjoint(_SETTINGS):
        return False
    if rest.isdisjoint(("node", "python", "version")):
        return old.unwanted - old_numbers == new.unwanted - new_numbers
    # Several versions can be supported, or banned, at once.
    return "support" not in rest and not old.unwanted and not new.unwanted


def _chooses_a_rival(old: _Reading, new: _Reading) -> bool:
    for names, job in _RIVALS.items():
        rivals = set(names.split())
        old_choice, new_choice = (old.words - old.unwanted) & rivals, (new.words - new.unwanted) & rivals
        is_reversed = bool(old_choice & new.unwanted or new_choice & old.unwanted)
        if not is_reversed and not (old_choice and new_choice and old_choice != new_choice):
            continue
        ignored = rivals | set(job.split()) | _numbers(old.words | new.words) | {"only"}
        rest = old.words - ignored
        if rest == new.words - ignored and (not rest or (old.is_english and new.is_english)):
            return True
    return False


def _numbers(words: frozenset[str]) -> set[str]:
    return {word for word in words if word[0].isdigit()}


@lru_cache(maxsize=512)
def _read(text: str) -> _Reading:
    text = re.sub(_REASON, "", text)
    label, _, rest = text.partition(": ")
    if rest and len(label.split()) <= 2:  # As in "Frontend: use npm".
        text = f"{rest}, in {label}"
    wanted: set[str] = set()
    unwanted: set[str] = set()
    scope: set[str] = set()
    untelling = set()
    for clause in _clauses(text):
        side = words = wanted
        for before, word in zip(["", *clause], clause, strict=False):
            if word in _TURNING and side is wanted:
                side = words = unwanted
            elif word in _CHOOSING:
                words = side
            elif word in _PREPOSITIONS:
                words = scope
            if word in ("before", "after", "without"):
                scope.add(word)
            elif _is_telling(word, before) and word not in _TURNING and word not in _PREPOSITIONS:
                words.add(_stem(word))
            else:
                untelling.add(word)
    is_a_choice = not untelling.isdisjoint(_CHOOSING)
    return _Reading(frozenset(wanted), frozenset(unwanted), frozenset(scope), is_a_choice, bool(untelling))


def _is_telling(word: str, before: str) -> bool:
    """After "use", these two are the names of a type and of a tool."""
    if word in ("any", "just") and before in _CHOOSING:
        return True
    return word not in _FILLERS and word not in _CHOOSING


def _clauses(text: str) -> list[list[str]]:
    """The words of each. Only an option keeps its case."""
    text = re.sub(r"(?i)\b(?:ca|wo)?n['’]t\b|(?<=\w)n['’]t\b", " not", text)
    text = re.sub(r"(?i)['’`]|(?<!\w)_+|_+(?!\w)|\bmake sure(?: to)?\b", "", text)
    clauses = []
    for clause in re.split(_CLAUSE_END, text):
        words = re.findall(_WORD, clause)
        clauses.append([word if word.startswith("-") else word.lower() for word in words])
    return clauses


def _stem(word: str) -> str:
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word.removesuffix("s") if len(word) > 3 else word
