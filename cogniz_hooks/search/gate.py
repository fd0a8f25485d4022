"""Decide which matches are sure enough to inject."""

from collections.abc import Iterable

from cogniz_hooks.search.match import Match

ASKED = 0.8  # the prompt looks back, so a fair guess is welcome
FIRST_PROMPT = 1.85
LATER_PROMPT = 3.0  # the session has its own context by now

RUNNER_UP = 0.55


def passing(matches: Iterable[Match], bar: float) -> list[Match]:
    """The matches that clear the bar and, if any does, those that come close to the best.

    Once a prompt is known to touch on past work, the right memory is often the runner-up.
    """
    distinct = [match for match in matches if not match.is_repeat]
    best = max((match.confidence for match in distinct), default=0)
    if best < bar:
        return []
    return [match for match in distinct if match.confidence >= min(bar, RUNNER_UP * best)]
