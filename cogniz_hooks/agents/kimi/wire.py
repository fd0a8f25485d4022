"""The end of a session's log, which has what Kimi's Stop event lacks."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cogniz_hooks.agents.fields import last_lines, object_in, object_on, text_in
from cogniz_hooks.system.files import names_in

if TYPE_CHECKING:
    from typing import Any

    Row = dict[str, Any]

_END_BYTES = 2_000_000


def user_folder() -> str:
    return os.environ.get("KIMI_CODE_HOME") or os.path.expanduser(os.path.join("~", ".kimi-code"))


def last_steps(session: str) -> list[Row]:
    """The events of the turn's last two steps, in order: its last tool calls, and its answer."""
    sessions = os.path.join(user_folder(), "sessions")
    folders = (os.path.join(sessions, name) for name in names_in(sessions))
    folder = next((each for each in folders if session in names_in(each)), "")
    if not folder:
        return []
    events: list[Row] = []
    steps = 0
    for line in last_lines(os.path.join(folder, session, "agents", "main", "wire.jsonl"), _END_BYTES):
        if steps == 2 or line.startswith((b'{"type":"turn.ended"', b'{"type":"turn.prompt"')):
            break
        if b'"context.append_loop_event"' in line:
            events.append(object_in(object_on(line), "event"))
            steps += events[-1].get("type") == "step.begin"
    return events[::-1]


def answer_in(events: list[Row]) -> str:
    """Empty if the log has not got that far. The worker then reads it later."""
    texts: list[str] = []
    for event in reversed(events):
        if event.get("type") in ("step.begin", "tool.call"):
            return "".join(reversed(texts)) if event["type"] == "step.begin" else ""
        texts.append(text_in(object_in(event, "part"), "text"))
    return ""


def calls_in(events: list[Row]) -> list[tuple[Row, Row]]:
    """Each finished tool call, with its result."""
    calls = {text_in(each, "toolCallId"): each for each in events if each.get("type") == "tool.call"}
    return [
        (call, object_in(each, "result"))
        for each in events
        if each.get("type") == "tool.result" and (call := calls.get(text_in(each, "toolCallId")))
    ]
