"""Find what the user has asked for in several sessions.

Errands recur too ("review this branch", "fix the lint"), and are no preferences. So a request counts only if
it says how to work: it generalises or forbids, names a manner, or rides along on another request.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cogniz_hooks.learning import cues
from cogniz_hooks.learning.stances import Stance, clauses_of, stances_of
from cogniz_hooks.learning.typed import is_an_answer, plain_words, typed_sentences
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.search.lexicon import is_rare
from cogniz_hooks.store.terms import terms_of

_MOST_REQUESTS, _LONGEST_REQUEST = 600, 25
_LEAST_OVERLAP = 0.6
_VERBS = frozenset(
    """
    add answer ask avoid be branch build bump call check clean commit create delete deploy describe do
    document ensure explain follow format give go handle import include install keep leave lint list log make
    mention merge name open pin prefer prefix print pull push put rebase remove reply respond return run show
    sign skip sort speak spell split squash start stick store summarise summarize switch talk tell test update
    use validate verify wait work wrap write
    """.split()
)
_MANNERS = frozenset(
    """
    after afterwards atomic before brief briefly concise concisely conventional descriptive each every fewer
    first individual instead less meaningful minimal new only plain rather separate separately short shorter
    simple single small smaller terse use using verbose via when with without
    """.split()
)
_HANDING_IN = frozenset("commit merge pr push".split())
# These say nothing of what is asked for.
_LIGHT = frozenset(
    terms_of(
        """
        add create forward future give keep like make need next prefer project remember repo said stick time
        told use used using want
        """
    )
)

# For each text, the positions of the others that mean the same.
Paraphrases = Callable[[list[str]], list[set[int]]]


class Request(NamedTuple):
    text: str
    sentence: str  # That holds it.
    turn: Memory
    stances: frozenset[Stance]
    sounds_lasting: bool


@dataclass
class Habit:
    """Requests for the same thing, one from each session. The most typical comes first."""

    requests: list[Request]

    @property
    def text(self) -> str:
        return as_an_order(self.requests[0].text)


def requests_in(turns: Iterable[Memory]) -> list[Request]:
    """Give the newest turns first, since only so many requests are kept."""
    found: list[Request] = []
    for memory in turns:
        for part in turn.of_kind(memory.parts, *turn.USERS_WORDS):
            if not is_an_answer(part.text):
                found += _requests_of_message(part.text, memory)
        if len(found) >= _MOST_REQUESTS:
            break
    return found


def habits_among(requests: list[Request], paraphrases: Paraphrases, least_sessions: int = 3) -> list[Habit]:
    """Those of the most sessions first."""
    if len({request.turn.session for request in requests}) < least_sessions:
        return []
    alike = _alike(requests, paraphrases)
    left, habits = set(range(len(requests))), []

    def reach(position: int) -> tuple[int, int, int]:
        sessions = {requests[other].turn.session for other in alike[position] & left}
        same = [other for other in alike[position] if requests[other].stances == requests[position].stances]
        return len(sessions), len(same), -len(requests[position].text)

    while left:
        centre = max(sorted(left), key=reach)
        if reach(centre)[0] < least_sessions:
            break
        typical = requests[centre].stances
        members = sorted(alike[centre] & left, key=lambda each: (len(typical ^ requests[each].stances), each))
        by_session: dict[str, Request] = {}
        for position in (centre, *members):
            by_session.setdefault(requests[position].turn.session, requests[position])
        habits.append(Habit(list(by_session.values())))
        for position in members:  # Or their own likes would be proposed as a second habit.
            left -= alike[position]
    return habits


def ask_the_same(first: frozenset[Stance], second: frozenset[Stance]) -> bool:
    shared = first & second
    if not shared or _conflict(first, second):
        return False
    if first == second:
        return True
    return len(shared) >= 2 and 2 * len(shared) >= _LEAST_OVERLAP * (len(first) + len(second))


def telling_stances(text: str) -> frozenset[Stance]:
    return frozenset(stance for stance in stances_of(text) if stance.term not in _LIGHT)


def as_an_order(request: str) -> str:
    """Without "ok, can you" and the question mark."""
    words = request.rstrip("?.! ").split()
    opening = len(plain_words(request)) - len(cues.from_its_verb(request))
    if opening and plain_words(request)[opening - 1] in ("i", "we", "you", "no") and not _is_polite(request):
        opening -= 1  # "We use uv" and "no mocks" need their first word.
    text = " ".join(words[opening:])
    return text[:1].upper() + text[1:]


def _is_polite(request: str) -> bool:
    return cues.has_phrase(request, ("can", "could", "would"))


def _requests_of_message(message: str, memory: Memory) -> list[Request]:
    found, follows_a_request = [], False
    for sentence in typed_sentences(message):
        if cues.is_a_question(sentence) or cues.is_for_now(sentence):
            continue
        for text in _parts_of(sentence):
            words, stances = cues.from_its_verb(text), telling_stances(text)
            is_lasting = cues.sounds_lasting(text) or _opens_with_a_ban(text)
            is_order = bool(words) and words[0] in _VERBS
            is_errand = bool(_HANDING_IN.intersection(words)) and is_chore(text)
            says_how = _names_a_manner(words) or (follows_a_request and not is_errand)
            is_telling = len(stances) > 1 or any(is_lasting or is_rare(each.term) for each in stances)
            if is_telling and len(words) <= _LONGEST_REQUEST and (is_lasting or (is_order and says_how)):
                found.append(Request(text, sentence, memory, stances, is_lasting))
            follows_a_request = follows_a_request or bool(words)
    return found


def _names_a_manner(words: list[str]) -> bool:
    """ "In British English" is one, and "in this branch" is not."""
    for word, following in zip(words, [*words[1:], "the"], strict=False):
        if word in _MANNERS or (word in ("in", "as") and following not in ("the", "this", "that", "well")):
            return True
    return False


def _parts_of(sentence: str) -> list[str]:
    """Its clauses, but "use uv, never pip" and "no pip, use uv" stay whole."""
    parts: list[str] = []
    for clause in clauses_of(sentence):
        is_a_contrast = plain_words(clause)[:1] in (["not"], ["never"], ["no"]) and len(clause.split()) <= 3
        if (
            parts
            and cues.from_its_verb(parts[-1])
            and (is_a_contrast or _is_the_alternative(parts[-1], clause))
        ):
            parts[-1] += f", {clause}"
        else:
            parts.append(clause)
    return parts


def _is_the_alternative(ban: str, clause: str) -> bool:
    is_a_ban = any(stance.is_against for stance in stances_of(ban))
    return is_a_ban and cues.has_phrase(clause, ("use", "instead"))


def _opens_with_a_ban(text: str) -> bool:
    words = [word for word in plain_words(text) if word not in ("and", "but", "please")]
    return len(words) > 1 and words[0] == "no" and words[1] not in ("i", "it", "need", "that", "this", "wait")


def _alike(requests: list[Request], paraphrases: Paraphrases) -> list[set[int]]:
    """For each request, the positions of those that ask for the same, with its own."""
    holding = defaultdict(set)
    for position, request in enumerate(requests):
        for stance in request.stances:
            holding[stance].add(position)
    by_meaning = paraphrases([as_an_order(request.text) for request in requests])
    alike = []
    for position, request in enumerate(requests):
        same = {position}
        for other in set().union(*(holding[stance] for stance in request.stances)):
            if ask_the_same(request.stances, requests[other].stances) or _name_one_tool(
                request, requests[other]
            ):
                same.add(other)
        for other in by_meaning[position]:
            if not _conflict(request.stances, requests[other].stances):
                same.add(other)
        alike.append(same)
    return alike


def _name_one_tool(first: Request, second: Request) -> bool:
    """A rare word is enough in two short preferences, such as "install it with uv" and "always use uv"."""
    for request in (first, second):
        is_a_choice = request.sounds_lasting or cues.has_phrase(request.text, ("use", "using", "with"))
        if not is_a_choice or len(request.stances) > 5:
            return False
    shared = first.stances & second.stances
    return any(is_rare(each.term) for each in shared) and not _conflict(first.stances, second.stances)


def _conflict(first: frozenset[Stance], second: frozenset[Stance]) -> bool:
    """Whether one is for most of what the other is against."""
    for one, other in ((first, second), (second, first)):
        opposed = {stance.term for stance in one - other if stance.is_against}
        wanted = {stance.term for stance in other - one if not stance.is_against}
        if len(opposed & wanted) > len(opposed) / 2:
            return True
    return False
