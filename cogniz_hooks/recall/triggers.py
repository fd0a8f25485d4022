"""Tell whether a prompt asks about the past, by the trigger keywords in the user's own words."""

import re

from cogniz_hooks.parsing.prose import own_words, split_sentences
from cogniz_hooks.store.terms import is_unspaced
from cogniz_hooks.system.text import one_line

# "What did we decide about…" is about what follows, so these verbs are left out of the query too.
_VERBS_OF_ASKING = r"(?i)\b(?:decided?|discuss|agree|handled?|deal|say|said|settle|conclude)\b"

_LETTER = r"[0-9a-z_à-ÿа-я]"  # Not \w, since a keyword may stand right beside Chinese or Thai.

_VERBS = ("remember", "recall")
_TIMES = ("earlier", "previously", "yesterday", "last week", "last time")
_PEOPLE = frozenset("i we you my our your".split())
_PAST_TENSES = frozenset(
    "did was were had said told made wrote ran found chose built saw went got left gave took came".split()
)
_DETERMINERS = frozenset("a an the any some this that these those its their".split())
_PAST_WORK = ("session", "conversation", "chat", "discussion", "decision", "attempt", "work")


def looks_back(prompt: str, keywords: list[str]) -> bool:
    """Whether the user, rather than a log or a quotation, uses a keyword to speak of past work."""
    keywords = _present(keywords, prompt)
    if not keywords:
        return False
    pattern = _pattern(keywords)
    for paragraph in own_words(prompt).split("\n\n"):
        # A phrase may be broken across two lines, but each item of a list stands alone.
        for item in re.split(r"\n(?=[-*\d])", paragraph):
            for sentence in split_sentences(item):
                if any(_is_about_the_past(found) for found in pattern.finditer(sentence)):
                    return True
    return False


def without_keywords(prompt: str, keywords: list[str]) -> str:
    """The prompt less the words of asking, which say nothing about its subject."""
    if keywords := _present(keywords, prompt):
        prompt = _pattern(keywords).sub(" ", prompt)
    return re.sub(_VERBS_OF_ASKING, " ", prompt)


def _present(keywords: list[str], prompt: str) -> list[str]:
    """The keywords that the prompt has in any form. This spares most prompts the compiling of a pattern."""
    text = one_line(prompt).lower()
    phrases = (one_line(keyword) for keyword in keywords)
    return [phrase for phrase in phrases if phrase and phrase.lower() in text]


def _pattern(keywords: list[str]) -> re.Pattern[str]:
    """Matches any keyword as a whole word or phrase, in any case."""
    choices = []
    for keyword in sorted(keywords, key=len, reverse=True):
        choice = r"\s+".join(map(re.escape, keyword.split()))
        if _needs_a_boundary(keyword[0]):
            choice = f"(?<!{_LETTER}){choice}"
        if _needs_a_boundary(keyword[-1]):
            choice = f"{choice}(?!{_LETTER})"
        choices.append(choice)
    return re.compile("|".join(choices), re.IGNORECASE)


def _needs_a_boundary(character: str) -> bool:
    return character.isalnum() and not is_unspaced(character)


def _is_about_the_past(found: re.Match[str]) -> bool:
    """Most English keywords have everyday senses as well. Any other keyword always counts."""
    keyword = " ".join(found[0].lower().split())
    before = re.findall(r"\w+|[,:;]", found.string[: found.start()].lower())
    after = re.findall(r"\w\w+|[,:;]", found.string[found.end() :].lower())
    previous = "".join(before[-1:])
    following = "".join(after[:1])
    is_question = found.string.endswith("?")

    if keyword == "remind me":
        return following != "to"
    if keyword in _VERBS:
        # Not "the form should remember…", nor an order such as "remember to run the tests".
        is_said_to_us = previous in ("", ",", ":", ";", "please", "t") or previous in _PEOPLE
        is_order = following == "to" or (following in ("that", "this", "me", ",", ":") and not is_question)
        return is_said_to_us and not is_order
    if keyword != "previous" and keyword not in _TIMES:
        return True
    if following.removesuffix("s") in _PAST_WORK:
        return True
    # "The previous page" and "an earlier version" describe a thing, and "earlier than" compares two.
    is_adjective = keyword in ("previous", "earlier", "previously") and previous in _DETERMINERS
    if keyword == "previous" or is_adjective or following == "than":
        return False
    if previous in ("like", "as") or (previous == "from" and keyword in ("earlier", "last time")):
        return True
    words = before + after
    is_past_tense = any(word in _PAST_TENSES or (word.endswith("ed") and word != "need") for word in words)
    return is_past_tense and (is_question or not _PEOPLE.isdisjoint(words))
