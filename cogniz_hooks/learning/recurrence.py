"""Find what the user has asked for in several sessions.

Errands recur too ("review this branch", "fix the lint"), and are no preferences. So a habit needs a request
that says how to work: it generalises or forbids, names a manner, or rides along on another request.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cogniz_hooks.learning import cues
from cogniz_hooks.learning.stances import Stance, as_a_sequence, clauses_of, stances_of
from cogniz_hooks.learning.typed import is_an_answer, plain_words, typed_sentences
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.search.lexicon import is_rare
from cogniz_hooks.store.terms import terms_of

_MOST_REQUESTS, _LONGEST_REQUEST = 600, 25
_MOST_STANCES = 5  # An order with more is about the task at hand.
_LEAST_OVERLAP, _LEAST_OVERLAP_IF_CLOSE = 0.6, 0.3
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
    first individual instead less meaningful minimal new only per plain rather separate separately short
    shorter simple single small smaller terse use using verbose via when with without
    """.split()
)
_POINTING = frozenset("that these this those".split())
_NO_MANNER = _POINTING | {"the", "well", "i", "we", "you"}  # After "in" or "as".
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

# For each text, the positions of the others that are close in meaning.
Paraphrases = Callable[[list[str]], list[set[int]]]


class Request(NamedTuple):
    text: str
    sentence: str  # That holds it.
    turn: Memory
    stances: frozenset[Stance]
    sounds_lasting: bool
    says_how: bool  # One that does not can only confirm a habit.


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

    def reach(position: int) -> tuple[int, int]:
        sessions = {requests[other].turn.session for other in alike[position] & left}
        return len(sessions), -len(requests[position].text)

    while centres := [position for position in sorted(left) if requests[position].says_how]:
        centre = max(centres, key=reach)
        if reach(centre)[0] < least_sessions:
            break
        members = sorted(alike[centre] & left)
        habits.append(_habit_of([requests[position] for position in members], requests[centre]))
        for position in members:  # Or their own likes would be proposed as a second habit.
            left -= alike[position]
    return habits


def _habit_of(requests: list[Request], centre: Request) -> Habit:
    """It takes the wording that was used most, and else that of the request which the others are like."""
    uses = Counter(request.stances for request in requests)
    wordings = sorted((each for each in requests if each.says_how), key=lambda each: len(each.text))
    typical = max([centre, *wordings], key=lambda each: uses[each.stances])
    by_session: dict[str, Request] = {}
    for request in (typical, *sorted(requests, key=lambda each: len(typical.stances ^ each.stances))):
        by_session.setdefault(request.turn.session, request)
    return Habit(list(by_session.values()))


def ask_the_same(first: frozenset[Stance], second: frozenset[Stance]) -> bool:
    shared = first & second
    if not shared or _conflict(first, second):
        return False
    if first == second:
        return True
    return len(shared) >= 2 and _overlap(first, second) >= _LEAST_OVERLAP


def telling_stances(text: str) -> frozenset[Stance]:
    return frozenset(stance for stance in stances_of(as_a_sequence(text)) if stance.term not in _LIGHT)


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
            if request := _request_of(text, sentence, memory, rides_along=follows_a_request):
                found.append(request)
            follows_a_request = follows_a_request or bool(cues.from_its_verb(text))
    return found


def _request_of(text: str, sentence: str, memory: Memory, *, rides_along: bool) -> Request | None:
    words, stances = cues.from_its_verb(text), telling_stances(text)
    is_lasting = cues.sounds_lasting(text) or _opens_with_a_ban(text)
    is_telling = len(stances) > 1 or any(is_lasting or is_rare(each.term) for each in stances)
    if not words or not is_telling or len(words) > _LONGEST_REQUEST:
        return None
    if is_lasting:
        return Request(text, sentence, memory, stances, sounds_lasting=True, says_how=True)
    has_a_verb = words[0] in _VERBS and words[1:2] not in (["is"], ["are"])
    if not (has_a_verb or cues.is_asked_for(text) or cues.has_phrase(text, ("please", "pls", "should"))):
        return None
    if len(stances) > _MOST_STANCES:
        return Request(text, sentence, memory, stances, sounds_lasting=False, says_how=False)
    names_a_manner = _names_a_manner(words)
    if not names_a_manner and _HANDING_IN.intersection(words) and is_chore(text):
        return None
    says_how = names_a_manner or (rides_along and has_a_verb and _POINTING.isdisjoint(words))
    return Request(text, sentence, memory, stances, sounds_lasting=False, says_how=says_how)


def _names_a_manner(words: list[str]) -> bool:
    """ "In British English" is one, and "in this branch" is not."""
    for word, following in zip(words, [*words[1:], "the"], strict=False):
        if word in _MANNERS or (word in ("in", "as") and following not in _NO_MANNER):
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
        for other in set().union(by_meaning[position], *(holding[stance] for stance in request.stances)):
            if _are_alike(request, requests[other], are_close=other in by_meaning[position]):
                same.add(other)
        alike.append(same)
    return alike


def _are_alike(first: Request, second: Request, *, are_close: bool) -> bool:
    """Requests on one topic are close in meaning too, so that alone is enough only between preferences."""
    if ask_the_same(first.stances, second.stances) or _name_one_tool(first, second):
        return True
    if not are_close or _conflict(first.stances, second.stances):
        return False
    if not (first.says_how and second.says_how):
        return len(first.stances & second.stances) >= 2
    if first.sounds_lasting or second.sounds_lasting:
        return True
    return _overlap(first.stances, second.stances) >= _LEAST_OVERLAP_IF_CLOSE


def _overlap(first: frozenset[Stance], second: frozenset[Stance]) -> float:
    return 2 * len(first & second) / (len(first) + len(second))


def _name_one_tool(first: Request, second: Request) -> bool:
    """A rare word is enough in two short preferences, such as "install it with uv" and "always use uv"."""
    for request in (first, second):
        is_a_choice = request.sounds_lasting or cues.has_phrase(request.text, ("use", "using", "with"))
        if not is_a_choice or len(request.stances) > _MOST_STANCES:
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
