"""The sentences that the user typed, as opposed to what they pasted or an agent wrote for them."""

import re

from cogniz_hooks.parsing.prose import own_words, split_sentences

# What capture adds after the user's own words. The question in a dialog is the agent's.
_REJECTING, _ANSWERING = " (on rejecting ", " (in answer to: "
_AGENTS_PLAN = "Implement the following plan:"
_LONGEST_TYPED, _LONGEST_SENTENCE = 1200, 300
_LONGEST_NAME = {"`": 5, '"': 2}  # In words. What is longer is a quotation, not the name of a tool.
# A line that has one of these before a colon introduces somebody else's text.
_INTRODUCING = frozenset(
    """
    answer article below comment comments content contents doc docs email error errors feedback file
    findings found from got here issue log logs look mail message output page paste pasted post printed read
    readme reply report result results review said says see summarise summarize text this ticket translate
    website wrote
    """.split()
)
_INTRODUCING_OWN = frozenset("always convention conventions never preferences remember rule rules".split())
_REPORTING = frozenset("according claimed claims recommends said says suggested suggests tells wrote".split())
_SPEAKERS = ("i", "ve", "we", "i've", "already", "just")


def typed_sentences(message: str) -> list[str]:
    """Where in doubt, words are left out."""
    for addition in (_REJECTING, _ANSWERING):
        message = message.partition(addition)[0]
    if message.startswith(_AGENTS_PLAN):
        return []
    if message.startswith("/"):  # Of a slash command, only its arguments.
        message = message.partition(" ")[2]
    sentences: list[str] = []
    for line in own_words(_with_plain_names(_without_pasted_prose(message))).splitlines():
        for sentence in split_sentences(line.lstrip("-*• ")):
            if _reports_speech(sentence):
                return sentences  # What follows may be more of the same.
            if len(sentence) <= _LONGEST_SENTENCE:
                sentences.append(sentence)
    return sentences


def is_a_rejection(message: str) -> bool:
    return _REJECTING in message


def is_an_answer(message: str) -> bool:
    return _ANSWERING in message


def plain_words(text: str) -> list[str]:
    """In lower case, each with its apostrophe."""
    words = text.lower().replace("’", "'").split()
    return [bare for word in words if (bare := word.strip(".,;:!?()*_\"'`"))]


def _without_pasted_prose(message: str) -> str:
    """A pasted page or review reads like anything else. Only its introduction or its length shows it."""
    lines = message.splitlines()
    for number, line in enumerate(lines):
        if line.startswith(("## ", "### ", "---")):
            lines = lines[:number]
            break
        opening, colon, _ = f"{line} ".partition(": ")
        words = plain_words(opening)
        is_own = ("said" in words or _INTRODUCING_OWN.intersection(words)) and not _reports_speech(opening)
        if colon and _INTRODUCING.intersection(words) and not is_own:
            lines = [*lines[:number], opening]
            break
    kept = "\n".join(lines)
    if len(kept) > _LONGEST_TYPED:
        return kept.partition("\n")[0][:_LONGEST_TYPED]
    return kept


def _with_plain_names(message: str) -> str:
    """Take the marks off short names, such as `uv run`, which would else be dropped as quotations."""

    def unmarked(found: re.Match[str]) -> str:
        if len(found[2].split()) <= _LONGEST_NAME[found[1]]:
            return found[2]
        return found[0]

    if "`" not in message and '"' not in message:
        return message
    return re.sub(r'(?<!`)([`"])([^`"\n]+)\1(?!`)', unmarked, message)


def _reports_speech(sentence: str) -> bool:
    """ "The page says to…" does, and "I said to…" does not."""
    words = plain_words(sentence)
    for before, word in zip(["", *words], words, strict=False):
        if word in _REPORTING and before not in _SPEAKERS:
            return True
    return False
