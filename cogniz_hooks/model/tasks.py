"""A task is a request with its follow-ups. "ok", "go on" and "commit" belong to the task before them."""

import re

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.parsing.prose import own_words

_PLEASANTRIES = frozenset(
    """
    a again ahead all alright and any anything anytime appreciate are ask awesome be bye can cheers continue
    cool course do does done else excellent feel fine for free glad go good goodbye got great happy have
    hello help helped hey hi how i if is it just k know let lgtm like ll look looks lot luck m me
    more morning much my need next nice no nope not now np of oh ok okay on out perfect please pleasure
    problem proceed questions re reach really right s so something sounds sure thank thanks that
    the there thx time to today ty u understood very want welcome well what will with work worked
    afternoon day enough evening gotta gtg later leave leaving lunch night off see stop talk tomorrow weekend
    works worries would y yeah yep yes you your
    """.split()
)
# With the pleasantries, these make up orders that have no subject of their own.
_CHORE_WORDS = frozenset(
    """
    add also amend an apply back both branch carry change changelog changes check checkout ci code commit
    commits committed conflict conflicts could create draft everything fix get git going implement in keep
    latest lets lint main make master merge merged message new onto open origin plan pr pull push pushed
    rebase remote request rerun resolve resume retry run ship squash stage start status switch test tests
    them then these this those try up update we
    """.split()
)
_GIT_WORDS = frozenset("amend commit commits merge pr pull push rebase ship squash".split())
_GIT_ERRAND = r"(?i)\b(?:(?:commit|push) (?:the|this|these|that|my|all)|switch to .* branch)\b"
_OF_TAKING_STOCK = frozenset("where were was left catch speed last".split())  # Each phrase below has one.
_TAKING_STOCK = r"""(?x)\b(?: where\ (?:were|are|was|did|had|have|d)\ (?:we|i)
    | where\ (?:we|i)\ (?:were|are|was|left|stopped)
    | what\ (?:(?:were|was)\ (?:we|i)|(?:we|i)\ (?:were|was))\ (?:last\ |just\ )?(?:doing|working\ on|up\ to)
    | what\ did\ (?:we|i)\ (?:do|work\ on)\ (?:in\ the\ )?last(?:\ time|\ session)?$
    | catch\ me\ up | (?:bring|get)\ me\ up\ to\ speed )\b"""
_AROUND_TAKING_STOCK = frozenset(
    "at back before from get got here last left pick remind resume session stand stopped tell up we".split()
)
# How people open a reply to what the agent just said, or pick one of its options.
_REPLY = r"(?i)(?:yes|yeah|yep|sure|no|nope|but|sorry|hm+|(?:do |option )?[1-9])[,.!)]?\s"
# A short prompt with one of these speaks of what came before.
_BACK_REFERENCES = frozenset("again also instead it same still that them these those too".split())
_LONGEST_CHORE, _LONGEST_REFERENCE, _LONGEST_REPLY, _READ_LENGTH = 200, 8, 12, 2000
# An answer to "thanks" may add a word or two of its own and still say nothing.
_STRAY_WORDS_IN_AN_ANSWER = 2


def task_of(memory: Memory, previous: Memory | None) -> str:
    """The task of a turn, given the turn before it in its session."""
    if previous is None:
        return memory.id
    requests = turn.of_kind(memory.parts, turn.ASKED)
    if not requests or _is_follow_up(requests[0].text, previous):
        return previous.task or previous.id
    return memory.id


def is_chore(prompt: str) -> bool:
    """Whether a prompt only agrees, signs off or orders routine work, such as a commit."""
    if len(prompt) > _LONGEST_CHORE:
        return False
    if asks_where_we_were(prompt):
        return True
    if len(_words(prompt)) <= _LONGEST_REFERENCE and re.search(_GIT_ERRAND, prompt):
        return True
    # A lone letter or digit picks one of the agent's options.
    return all(word in _CHORE_WORDS or (len(word) == 1 and word.isascii()) for word in _telling_words(prompt))


def asks_where_we_were(prompt: str) -> bool:
    """Whether a prompt asks where work stopped, and names no subject."""
    words = _words(prompt[:_LONGEST_CHORE])
    if len(prompt) > _LONGEST_CHORE or _OF_TAKING_STOCK.isdisjoint(words):
        return False
    rest, count = re.subn(_TAKING_STOCK, " ", " ".join(words))
    return count > 0 and _AROUND_TAKING_STOCK.issuperset(_telling_words(rest))


def is_housekeeping(prompt: str) -> bool:
    """Whether a chore is about git rather than about going on with the work."""
    return bool(_GIT_WORDS.intersection(_words(prompt)))


def is_smalltalk(parts: list[turn.Part]) -> bool:
    """Whether a turn is only a greeting or thanks, with an answer of the same sort."""
    for part in parts:
        if part.kind not in (turn.ASKED, turn.ANSWERED) or len(part.text) > _LONGEST_CHORE:
            return False
        telling = _telling_words(part.text)
        allowed = _STRAY_WORDS_IN_AN_ANSWER if part.kind == turn.ANSWERED else 0
        # Numbers carry facts, and a script without spaces packs a sentence into one "word".
        if len(telling) > allowed or not all(word.isalpha() and word.isascii() for word in telling):
            return False
    return True


def _is_follow_up(prompt: str, previous: Memory) -> bool:
    if is_chore(prompt) or not own_words(prompt[:_READ_LENGTH]):  # A pasted log is news about the task.
        return True
    if len(prompt) <= 2 * _LONGEST_CHORE and re.match(_REPLY, prompt):
        return True
    if len(prompt) > _LONGEST_CHORE or not prompt.isascii():
        return False
    words = _words(prompt)
    if len(words) <= _LONGEST_REFERENCE and _BACK_REFERENCES.intersection(words):
        return True
    last = previous.parts[-1]
    return len(words) <= _LONGEST_REPLY and last.kind == turn.ANSWERED and last.text.endswith("?")


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _telling_words(text: str) -> list[str]:
    return [word for word in _words(text) if word not in _PLEASANTRIES]
