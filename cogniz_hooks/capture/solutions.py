"""When a command that failed passes, keep what fixed it."""

from __future__ import annotations

from cogniz_hooks.capture.steps import Step
from cogniz_hooks.model import turn
from cogniz_hooks.model.failures import names_file
from cogniz_hooks.model.fixes import LONGEST_SEARCH, fix_in, settles
from cogniz_hooks.model.memory import SOLUTION, Memory, Origin
from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.error_lines import error_key, is_mistyped
from cogniz_hooks.system.text import clip, digest

_MOST_SOLUTIONS, _STEP_LENGTH = 3, 600


def solutions_for(history: list[turn.Part], passed: Step) -> list[Memory]:
    """`history` is the session's parts before the pass. One solution for each set of errors that is cured."""
    solutions: list[Memory] = []
    later_errors: set[str] = set()
    work: list[turn.Part] = []
    for part in reversed(history[-LONGEST_SEARCH:]):
        if part.kind == turn.PASSED and settles(passed.text, part):
            break
        if part.kind == turn.CHANGED:
            work.insert(0, turn.Part(turn.CHANGED, clip(part.text, _STEP_LENGTH)))
        elif part.kind in (turn.RAN, turn.PASSED):
            work.insert(0, turn.Part(turn.RAN, part.head))
        elif part.kind == turn.FAILED:
            errors = set(map(error_key, turn.errors_in(part)))
            distinct = [step for at, step in enumerate(work) if step not in work[:at]]
            fix = fix_in(part, distinct, passed.text)
            # What came before a later failure with the same error did not cure it.
            if fix is not None and not errors & later_errors:
                solutions.append(_solution(part, fix, passed))
            if settles(passed.text, part):
                later_errors |= errors
    return solutions[:_MOST_SOLUTIONS]


def _solution(failure: turn.Part, fix: list[turn.Part], passed: Step) -> Memory:
    errors, files = turn.errors_in(failure), turn.changed_files(fix)
    # Of the output, only the lines that tie the fix to the error are kept.
    lines = turn.output_of(failure).split("\n")
    ties = [line for line in lines if is_mistyped(line)][:1]
    for path in files:
        ties += [line for line in lines if names_file(line, path)][:1]
    parts = [turn.failure(failure.head, errors, "\n".join(ties)), *fix, turn.Part(turn.PASSED, passed.text)]
    return Memory(
        # The same fix for the same error is one memory, however often it is made.
        id=digest(SOLUTION, sorted(map(error_key, errors)), _without_spelling(fix or parts[-1:])),
        kind=SOLUTION,
        parts=parts,
        files=files,
        created_at=passed.at,
        session=passed.session,
        branch=passed.branch,
        agent=passed.agent,
        origin=Origin.CAPTURE,
    )


def _without_spelling(steps: list[turn.Part]) -> list[object]:
    """The same for a command however it was piped or wrapped."""
    return [step.text if step.kind == turn.CHANGED else shell.working_stages(step.head) for step in steps]
