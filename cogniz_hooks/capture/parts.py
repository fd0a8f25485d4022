"""How a step's part joins those that a turn already has."""

from __future__ import annotations

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import MAX_TEXT_LENGTH

# Past this size a turn takes only the gist of further work, since each event indexes all of it again.
_DETAIL_LENGTH = 12_000
_WORK_LENGTH = MAX_TEXT_LENGTH - 10_000  # The rest is for the answer.
_COMMANDS = (turn.FAILED, turn.RAN, turn.PASSED)


def extended(parts: list[turn.Part], part: turn.Part, earlier: list[turn.Part]) -> list[turn.Part]:
    """`earlier` is the turn's sealed parts. The same list comes back if the part adds nothing."""
    history = earlier + parts
    if not part.text or _is_repeat(part, history):
        return parts
    if part.label == turn.TASKS:
        tasks = turn.Part(turn.TASKS, "\n".join(turn.task_list([*parts, part]).values()))
        return [*(each for each in parts if each.label != turn.TASKS), tasks]
    if part.label in (turn.ASKED, turn.ANSWER):
        return [*parts, part]
    size = len(turn.render(parts))
    if size > _DETAIL_LENGTH or size + len(str(part)) > _WORK_LENGTH or _is_known_failure(part, history):
        part = _gist(part)
    return parts if size > _WORK_LENGTH or _is_repeat(part, history) else [*parts, part]


def _is_repeat(part: turn.Part, history: list[turn.Part]) -> bool:
    if part.label == turn.TASKS:
        return part.text in turn.task_list(history).values()
    if part.label in _COMMANDS:
        return bool(history) and history[-1] in (part, _gist(part))
    # A file that is changed again after a failure may be the fix, however small the change.
    starts = (turn.ASKED, turn.FAILED) if part.label == turn.CHANGED else (turn.ASKED,)
    start = max((at for at, each in enumerate(history) if each.label in starts), default=0)
    alike = [each for each in history[start:] if (each.label, each.head) == (part.label, part.head)]
    return bool(alike) and (part in (alike if part.label == turn.FOUND else alike[-1:]) or not part.body)


def _is_known_failure(part: turn.Part, history: list[turn.Part]) -> bool:
    errors = turn.errors_in(part) if part.label == turn.FAILED else []
    return bool(errors) and any(
        turn.errors_in(each) == errors for each in turn.labelled(history, turn.FAILED)
    )


def _gist(part: turn.Part) -> turn.Part:
    if part.label == turn.FAILED:
        return turn.failure(part.head, turn.errors_in(part))
    return turn.Part(part.label, part.head)
