"""When a command that failed passes, keep what was done in between."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import SOLUTION, Memory, Origin
from cogniz_hooks.parsing import shell
from cogniz_hooks.system.text import clip, digest

if TYPE_CHECKING:
    from cogniz_hooks.capture.steps import Step

_MOST_SOLUTIONS, _MOST_STEPS, _STEP_LENGTH = 3, 8, 600
# After this much other work, which part of it was the fix is anyone's guess.
_LONGEST_SEARCH = 30


def solutions_for(history: list[turn.Part], passed: Step) -> list[Memory]:
    """`history` is the session's parts before the pass. One solution for each error that the command gave."""
    from cogniz_hooks.parsing.error_lines import error_key

    solutions: dict[frozenset[str], Memory] = {}
    work: list[turn.Part] = []
    for part in reversed(history):
        is_same_command = part.kind in (turn.FAILED, turn.PASSED) and shell.settles(passed.text, part.head)
        if (is_same_command and part.kind == turn.PASSED) or len(work) > _LONGEST_SEARCH:
            break
        if part.kind in (turn.CHANGED, turn.RAN) or (part.kind == turn.PASSED and not is_same_command):
            work.insert(0, part if part.kind == turn.CHANGED else turn.Part(turn.RAN, part.head))
        errors = turn.errors_in(part) if is_same_command else []
        if errors and (
            _brings_a_fix(passed.text, part.head) or any(_could_be_a_fix(each, part) for each in work)
        ):
            keys = frozenset(map(error_key, errors))
            if not any(keys <= known for known in solutions):
                solutions[keys] = _solution(part.head, errors, work, passed, sorted(keys))
    return list(solutions.values())[:_MOST_SOLUTIONS]


def _brings_a_fix(passed: str, failed: str) -> bool:
    """As in `pip install x && pytest`, the fix may be part of the command that passed."""
    tried = shell.working_stages(failed)
    has_new_stage = any(words not in tried for words in shell.working_stages(passed)[:-1])
    return has_new_stage or not shell.settings_of(passed) <= shell.settings_of(failed)


def _could_be_a_fix(work: turn.Part, failure: turn.Part) -> bool:
    """Editing the README while a server comes up does not bring it up."""
    is_prose = work.kind == turn.CHANGED and work.head.lower().endswith((".md", ".rst", ".adoc"))
    return not is_prose or any(sign in failure.text for sign in (work.head.rpartition("/")[2], "doc", "lint"))


def _solution(
    command: str, errors: list[str], work: list[turn.Part], passed: Step, keys: list[str]
) -> Memory:
    distinct = [part for at, part in enumerate(work) if part not in work[:at]]
    steps = [turn.Part(part.kind, clip(part.text, _STEP_LENGTH)) for part in distinct[-_MOST_STEPS:]]
    return Memory(
        # The same fix for the same error is one memory, however often it is made.
        id=digest(SOLUTION, keys, turn.render(steps) or passed.text),
        kind=SOLUTION,
        parts=[turn.failure(command, errors), *steps, turn.Part(turn.PASSED, passed.text)],
        files=turn.changed_files(steps),
        created_at=passed.at,
        session=passed.session,
        branch=passed.branch,
        agent=passed.agent,
        origin=Origin.CAPTURE,
    )
