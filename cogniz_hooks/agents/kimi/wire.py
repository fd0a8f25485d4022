"""The end of a session's log, which has what Kimi's Stop event lacks."""

import os

from cogniz_hooks.agents.payloads import last_lines
from cogniz_hooks.system.files import names_in
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in

_END_BYTES = 2_000_000


def user_folder() -> str:
    return os.environ.get("KIMI_CODE_HOME") or os.path.expanduser(os.path.join("~", ".kimi-code"))


def last_steps(session: str) -> list[JsonObject]:
    """The events of the turn's last two steps, in order: its last tool calls, and its answer."""
    events: list[JsonObject] = []
    steps = 0
    for line in last_lines(_log_of(session), _END_BYTES):
        if steps == 2 or line.startswith((b'{"type":"turn.ended"', b'{"type":"turn.prompt"')):
            break
        if b'"context.append_loop_event"' in line:
            event = object_in(parse_object(line), "event")
            events.append(event)
            if event.get("type") == "step.begin":
                steps += 1
    return events[::-1]


def answer_in(events: list[JsonObject]) -> str:
    """Empty if the log has not got that far. The worker then reads it later."""
    answer = ""
    for event in reversed(events):
        if event.get("type") == "step.begin":
            return answer
        if event.get("type") == "tool.call":
            break
        answer = text_in(event.get("part"), "text") + answer
    return ""


def calls_in(events: list[JsonObject]) -> list[tuple[JsonObject, JsonObject]]:
    """Each finished tool call, with its result."""
    calls, finished = {}, []
    for event in events:
        call_id = text_in(event, "toolCallId")
        if event.get("type") == "tool.call":
            calls[call_id] = event
        elif event.get("type") == "tool.result" and call_id in calls:
            finished.append((calls[call_id], object_in(event, "result")))
    return finished


def _log_of(session: str) -> str:
    sessions = os.path.join(user_folder(), "sessions")
    for name in names_in(sessions):
        if session in names_in(os.path.join(sessions, name)):
            return os.path.join(sessions, name, session, "agents", "main", "wire.jsonl")
    return ""
