"""Decide which matches are sure enough to inject."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from cogniz_hooks.recall.ranking import Match

ASKED = 0.4
FIRST_PROMPT = 1.5
LATER_PROMPT = 2.5


def passing(matches: Iterable[Match], bar: float) -> list[Match]:
    return [match for match in matches if match.confidence >= bar]
