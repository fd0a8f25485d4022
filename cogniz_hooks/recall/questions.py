"""Tell a question about a period of past work from a prompt that merely holds a date."""

import re
from itertools import pairwise

from cogniz_hooks.parsing.prose import own_words, split_sentences
from cogniz_hooks.store.terms import STOP_WORDS, words_of
from cogniz_hooks.system.text import one_line

# A prompt without a word of each kind is spared the patterns, which are slow to compile.
_ASKING = frozenset(
    """
    catch continue did had have list recap remind show standup summarise summarize summary tell were what
    whats where which
    """.split()
)
_DATING = frozenset(
    """
    today tonight yesterday morning afternoon evening night ago hour hours days week weeks weekend month
    months year years monday tuesday wednesday thursday friday saturday sunday january february march april
    may june july august september october november december jan feb mar apr jun jul aug sep sept oct nov dec
    quarter mon tue tues wed weds thu thur thurs fri sat sun
    """.split()
)
_IN_DATES = frozenset("last past day couple early late two three four five six seven eight nine ten".split())
_LONGEST_QUESTION = 200
_OPENING = (
    r"(?:[^,:]{1,30}[,:]\ |(?:yesterday|today|last\ \w+)\ )?"
    r"(?:(?:hi|hey|ok|okay|so|and|also|now|please|(?:can|could)\ you)\W+)*"
)
_QUESTION = rf"""(?ix) {_OPENING}
    (?: (?:(?:show|tell|remind)\ me|list|summari[sz]e|recap|(?:do\ you\ )?(?:remember|recall)
        |i\ forg[eo]t)\ )?
    (?: (?:what|which)(?:\ \w+){{0,3}}?\ (?:did|have|had|was|were)\ (?:we|i|you)\b
      | what\ (?:was|were)\ (?:that|the|those)(?:\ \w+){{1,3}}\ (?:we|i|you)\b
      | (?:what|which)\ (?:commits|changes|work)\ (?:went|landed|was|were|got)\b
      | what(?:'d|'ve)\ (?:we|i|you)\b
      | (?:(?:why|how|when|where|how\ far)\ )?(?:did|have|had|were)\ (?:we|i)\b
      | what(?:'?s|\ has|\ was|\ got)?(?:\ been)?\ (?:happened|changed|done|landed|shipped|merged|committed
          |decided|fixed|worked\ on|new)\b )"""
# An order to tell of past work. It counts only if it names nothing but the period.
_ORDER = rf"""(?ix) {_OPENING} (?:let'?s\ )?
    (?: do\ you\ re | i\ forg[eo]t | show | tell | remind | list | summar | recap | catch\ me\ up | give\ me
      | write | draft | continue | pick\ up | what | which )"""
# These name no topic.
_OF_ANY_WORK = frozenset(
    """
    activity changes commits decisions earlier exactly happened overview progress project recap repo session
    sessions standup stuff summarise summarize summary tasks things together work worked working
    """.split()
)
# Nor do these in a question, unless they follow "the": "what did we build", but "the build".
_OF_ASKING = frozenset(
    """
    accomplish accomplished achieve achieved add added agree ask asked build built busy catch change changed
    commit committed complete completed conclude continue deal decide decided discuss discussed draft files
    finish finished fix fixed forget forgot give handle handled happen implement implemented land landed
    leave left lets list made make merge merged new pick quick recall remember remind said say settle ship
    shipped show spend spent stop tackle talk talked tell time touch touched update went whats write wrote
    """.split()
)
_OF_THE_PAST = frozenset(
    """
    catch changes commits continue i my our progress recap session sessions standup summarise summarize
    summary tasks we work
    """.split()
)
# "What should we work on today?" asks about what is to come, and "what did you mean by today?" about a word.
_OF_SOMETHING_ELSE = r"(?i)\b(?:should|shall|will|ll|must|next|gonna|going|mean|(?:got|have|left|we) to do)\b"


def question_with_a_date(prompt: str) -> str:
    """The sentence in which the user asks what was done, if it may name a period. Otherwise ""."""
    if not _may_ask(prompt):
        return ""
    for line in own_words(prompt.replace("’", "'")).split("\n"):
        for sentence in split_sentences(line):
            if len(sentence) <= _LONGEST_QUESTION and _may_ask(sentence) and _asks(sentence):
                return one_line(sentence)
    return ""


def topic_of(question: str) -> str:
    """Of a question without its date, the words that say what it is about. Empty if it has none."""
    words = words_of(question)
    is_a_question = not _ASKING.isdisjoint(map(str.lower, words))
    topic = []
    for previous, written in pairwise(["", *words]):
        word = written.lower()
        is_of_asking = is_a_question and word in _OF_ASKING and previous != "the"
        if word not in STOP_WORDS and word not in _OF_ANY_WORK and not is_of_asking:
            topic.append(written)
    return " ".join(topic)


def _may_ask(text: str) -> bool:
    words = set(words_of(text.lower()))
    has_a_date = not _DATING.isdisjoint(words) or any(word[0].isdigit() for word in words)
    return has_a_date and not _ASKING.isdisjoint(words)


def _asks(sentence: str) -> bool:
    words = words_of(sentence.lower())
    if re.search(_OF_SOMETHING_ELSE, sentence):
        return False
    if re.match(_QUESTION, sentence):
        return True
    is_about_work = not _OF_THE_PAST.isdisjoint(words) and bool(re.match(_ORDER, sentence))
    if words[0] in ("what", "which") and not {"was", "were", "did"}.intersection(words):
        return False
    others = [word for word in topic_of(sentence).lower().split() if not word[0].isdigit()]
    return is_about_work and (_DATING | _IN_DATES).issuperset(others)
