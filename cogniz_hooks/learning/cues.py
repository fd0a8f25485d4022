"""English words that suggest a preference. They are wrong most of the time, so they only raise a question."""

from cogniz_hooks.learning.typed import plain_words


def _phrases(listed: str) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in listed.split(","))


_LASTING = _phrases(
    """
    always, never, from now on, going forward, in future, in the future, next time, every time, each time,
    whenever, by default, as a rule, convention, ever, prefer, i'd rather, better not, better to, i hate,
    i don't like, i don't want, i dont like, i dont want, we don't, we dont, we do not, we use, we only,
    only use, we also use, we should not, we shouldn't, you should not, you shouldn't, must not, i told you,
    i said, you keep, remember that
    """
)
_FORBIDDING = _phrases("don't, dont, do not, stop, quit, avoid, no more")
_CONTRASTING = _phrases("not, instead, rather than")
_FOR_NOW = _phrases(
    """
    for now, this once, just once, this time, this one time, today, tonight, temporarily, for the moment,
    right now, just yet, for this task, for this one, in this session, for this session
    """
)
_EVERY, _PROJECTS = ("all", "any", "every", "across"), ("project", "repo", "codebase")
_ASKING = ("should we", "should i", "shall we", "do we", "do you", "do i", "can i")
_POLITE_OPENINGS = ("can you", "could you", "would you", "will you", "can we", "could we")
_QUESTION_WORDS = frozenset(
    "are aren't did didn't does doesn't how is isn't was what what's where which who why would".split()
)
# What people put before the verb of a request.
_OPENERS = frozenset(
    """
    actually again also and btw but can could finally hey hmm i i'd just let's lets like maybe need no nope
    now oh ok okay please pls should so sorry then think to wait
    want we will would yeah yep yes you
    """.split()
)


def has_phrase(sentence: str, phrases: tuple[str, ...]) -> bool:
    spaced = f" {' '.join(plain_words(sentence))} "
    return any(f" {phrase} " in spaced for phrase in phrases)


def from_its_verb(clause: str) -> list[str]:
    """The words of "ok, can you please add a test" from "add" on."""
    words = plain_words(clause)
    while words and words[0] in _OPENERS:
        del words[0]
    return words


def is_asked_for(clause: str) -> bool:
    """Whether it opens as a request does, whatever its verb."""
    opening = " ".join(plain_words(clause)[:4])
    return has_phrase(opening, (*_POLITE_OPENINGS, "please", "pls", "let's", "lets"))


def is_a_question(sentence: str) -> bool:
    """A polite request is none."""
    words = plain_words(sentence)
    if _QUESTION_WORDS.intersection(words[:1]) or " ".join(words[:2]) in _ASKING:
        return True
    if has_phrase(sentence, ("i wonder", "not sure", "what if")):
        return True
    return sentence.endswith(("?", "？")) and not has_phrase(sentence, _POLITE_OPENINGS)


def is_for_now(sentence: str) -> bool:
    ends_in_yet = any(plain_words(clause)[-1:] == ["yet"] for clause in sentence.split(","))
    return ends_in_yet or has_phrase(sentence, _FOR_NOW)


def is_for_every_project(sentence: str) -> bool:
    words = plain_words(sentence)
    for position, word in enumerate(words):
        if word in _EVERY and any(each.startswith(_PROJECTS) for each in words[position + 1 : position + 4]):
            return True
    return has_phrase(sentence, ("everywhere",))


def sounds_lasting(sentence: str) -> bool:
    """Whether it generalises, forbids, or puts one way in the place of another."""
    if is_a_question(sentence) or is_for_now(sentence):
        return False
    if has_phrase(sentence.lower().replace("never mind", ""), _LASTING):
        return True
    for clause in sentence.split(","):
        if has_phrase(" ".join(from_its_verb(clause)[:2]), _FORBIDDING) and not _is_about_oneself(clause):
            return True
    is_a_correction = plain_words(sentence)[:1] in (["no"], ["nope"])
    return has_phrase(sentence, ("use",)) and (is_a_correction or has_phrase(sentence, _CONTRASTING))


def _is_about_oneself(clause: str) -> bool:
    """As in "I don't understand"."""
    return has_phrase(clause, ("i don't", "i dont", "i do not", "don't worry"))
