"""Which of a session's commands are still failing."""

from __future__ import annotations

from cogniz_hooks.model import turn
from cogniz_hooks.parsing import shell

# How far back a failure is taken to be the session's present concern.
RECENT_TURNS = 8


def still_failing(parts: list[turn.Part]) -> list[turn.Part]:
    """The last failure of each command that has not passed since. A failed `ls` or `grep` does not count."""
    failing: list[turn.Part] = []
    for part in turn.of_kind(parts, turn.FAILED, turn.PASSED):
        if part.kind == turn.PASSED:
            failing = [each for each in failing if not shell.settles(part.head, each.head)]
        elif goal := shell.working_stages(part.head)[-1:]:
            failing = [*(each for each in failing if shell.working_stages(each.head)[-1:] != goal), part]
    return failing
