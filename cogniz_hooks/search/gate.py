"""Decide which matches a prompt is told of, and which of those are sure enough to quote.

Confidence grows with a prompt's length, and in a store whose memories are all on one subject. So the bar
rises with the crowd: the confidence that the fourth-best record reaches.
"""

import math
import time
from enum import Enum

from cogniz_hooks.parsing.prose import own_words
from cogniz_hooks.search import weights
from cogniz_hooks.search.lexicon import topics_of
from cogniz_hooks.search.match import Match


class Occasion(Enum):
    ASKED = "keyword"
    FIRST_PROMPT = "first prompt"
    LATER_PROMPT = "later prompt"


_BARS = {
    Occasion.ASKED: (weights.MENTION_WHEN_ASKED, weights.QUOTE_WHEN_ASKED),
    Occasion.FIRST_PROMPT: (weights.MENTION_AT_FIRST, weights.QUOTE_AT_FIRST),
    Occasion.LATER_PROMPT: (weights.MENTION_LATER, weights.QUOTE_LATER),
}


def passing(
    matches: list[Match], prompt: str, occasion: Occasion, *, by_meaning: bool = False
) -> list[Match]:
    """The matches that are worth a headline, in their order. It sets `is_sure` on those worth quoting."""
    distinct = [match for match in matches if not match.is_repeat]
    leads: dict[str, Match] = {}
    for match in sorted(distinct, key=_promise, reverse=True):
        leads.setdefault(match.record, match)
    confidences = sorted((match.confidence for match in leads.values()), reverse=True)
    crowd = confidences[weights.CROWD_PLACE - 1] if len(confidences) >= weights.CROWD_PLACE else 0
    best = max(map(_promise, distinct), default=0)
    bars = _BARS[occasion]
    if occasion is not Occasion.ASKED and len(topics_of(own_words(prompt))) > weights.LONG_PROMPT:
        bars = (weights.MENTION_WHEN_LONG, weights.QUOTE_WHEN_LONG)
    to_mention, to_quote = (bar.height(crowd, by_meaning=by_meaning) for bar in bars)
    if best < to_mention:
        return []
    for match in distinct:
        lead = leads[match.record]
        match.is_sure = best >= to_quote * _dilution(lead) and _promise(lead) >= weights.RUNNER_UP * best
    # Once a prompt is known to touch on past work, the right memory is often the runner-up.
    least = min(to_mention, weights.RUNNER_UP * best)
    return [match for match in distinct if _promise(match) >= least]


def least_confidence(occasion: Occasion) -> float:
    """No match passes unless one of them has this much, however fresh it is and however small the crowd."""
    lowest_bar = min(_BARS[occasion][0].least, weights.MENTION_WHEN_LONG.least)
    return lowest_bar / (1 + weights.FRESH_BONUS)


def _promise(match: Match) -> float:
    """Its confidence, and somewhat more if it is fresh, since the user is often still at that work."""
    half_lives = max(0, time.time() - match.document.created_at) / weights.FRESH_HALF_LIFE
    return match.confidence * (1 + weights.FRESH_BONUS * math.pow(0.5, half_lives))


def _dilution(match: Match) -> float:
    """A long memory holds many of any prompt's words by chance, and a quotation of it shows few of them."""
    return math.pow(max(1, match.document.size / weights.SHORT_MEMORY), weights.LONG_MEMORY_POWER)
