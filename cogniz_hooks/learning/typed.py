"""The sentences that the user typed, as opposed to what they pasted or an agent wrote for them."""

import re

from cogniz_hooks.parsing.prose import own_words, split_sentences

# What capture adds after the user's own words. The question in a dialog is the agent's.
_REJECTING, _ANSWERING = " (on rejecting ", " (in answer to: "
_AGENTS_PLAN = "Implement the following plan:"
_LONGEST_TYPED, _LONGEST_SENTENCE = 1200, 300
# In words. What is longer is a quotation, unless it is what to run, use or write with.
_LONGEST_NAME = {"`": 5, '"': 2}
_LONGEST_MEANS = {"`": 12, '"': 5}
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
_OPENING_OWN = ("note", "one more thing", "another thing")
# A short line that hands over the text beside it: "check this out", "is this safe?", "from the wiki".
_HANDING_OVER = (
    r"(?:(?:can|could) you |please )*(?:"
    r"(?:check|read|(?:take a |have a )?look|see|review|explain|thoughts)\b.*"
    r"\b(?:this|these|following|below)\b"
    r"|(?:translate|summari[sz]e|proofread|here's|here is|here are|from the|copied|pasted)\b"
    r"|(?:what|is|are|does|do you think)\b.*\b(?:this|these)\b.*\?$)"
)
_LONGEST_HANDING_OVER = 9
_REPORTING = frozenset(
    "according believes claimed claims recommends said says suggested suggests tells thinks wrote".split()
)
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
                sentences += _without_a_reproach(sentence)
            if sentence.endswith("?") and _hands_over(sentence):
                return sentences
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
    lines = message.strip().splitlines()
    if len(lines) > 1 and lines[-1].endswith("?") and _hands_over(lines[-1]):
        return lines[-1]
    for number, line in enumerate(lines):
        if line.startswith(("## ", "### ", "---")):
            lines = lines[:number]
            break
        if introduction := _introduction_in(line):
            lines = [*lines[:number], introduction]
            break
    kept = "\n".join(lines)
    if len(kept) > _LONGEST_TYPED:
        return kept.partition("\n")[0][:_LONGEST_TYPED]
    return kept


def _introduction_in(line: str) -> str:
    """The words with which it introduces somebody else's text, if it does."""
    opening, colon, _ = f"{line} ".partition(": ")
    words = plain_words(opening)
    is_own = (
        "said" in words or _INTRODUCING_OWN.intersection(words) or opening.lower().startswith(_OPENING_OWN)
    )
    if colon and is_own and not _reports_speech(opening):
        return ""
    if colon and _INTRODUCING.intersection(words):
        return opening
    opening = line.partition(" - ")[0]
    if _hands_over(opening):
        return opening
    return ""


def _hands_over(line: str) -> bool:
    is_short = len(line.split()) <= _LONGEST_HANDING_OVER
    return is_short and bool(re.match(_HANDING_OVER, line.strip().lower()))


def _without_a_reproach(sentence: str) -> list[str]:
    """ "Why pip, use uv" is a question and then an order."""
    if sentence.lower().startswith(("why ", "how many times ")) and not sentence.endswith("?"):
        return re.split(r"[,:] +", sentence, maxsplit=1)
    return [sentence]


def _with_plain_names(message: str) -> str:
    """Take the marks off short names, such as `uv run`, which would else be dropped as quotations."""

    def unmarked(found: re.Match[str]) -> str:
        is_a_means = message.lower().endswith(("run ", "use ", "with ", "via "), 0, found.start())
        longest = _LONGEST_MEANS if is_a_means else _LONGEST_NAME
        if len(found[2].split()) <= longest[found[1]]:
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
