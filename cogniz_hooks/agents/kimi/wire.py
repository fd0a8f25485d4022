"""The end of a session's log, which has the order of Kimi's tool calls, and the answer that Stop lacks."""

import os
import time
from collections.abc import Callable

from cogniz_hooks.agents.payloads import last_lines
from cogniz_hooks.system.files import names_in
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in

_END_BYTES = 2_000_000
_STEPS = 6
_LOG_DELAY = 1.0  # The most seconds to wait for Kimi, which writes its log in the background.


def user_folder() -> str:
    return os.environ.get("KIMI_CODE_HOME") or os.path.expanduser(os.path.join("~", ".kimi-code"))


def steps_up_to_call(session: str, call_id: str) -> list[JsonObject]:
    """The events of the turn's last steps that came before a tool call's result."""

    def has_the_call(events: list[JsonObject]) -> bool:
        return any(event.get("toolCallId") == call_id for event in events)

    earlier = []
    for event in _once(has_the_call, session):
        if event.get("type") == "tool.result" and event.get("toolCallId") == call_id:
            break
        earlier.append(event)
    return earlier


def steps_up_to_answer(session: str) -> list[JsonObject]:
    return _once(answer_in, session)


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


def _once(is_complete: Callable[[list[JsonObject]], object], session: str) -> list[JsonObject]:
    log, deadline = _log_of(session), time.monotonic() + _LOG_DELAY
    events = _last_steps(log)
    while events and not is_complete(events) and time.monotonic() < deadline:
        time.sleep(0.02)
        events = _last_steps(log)
    return events


def _last_steps(log: str) -> list[JsonObject]:
    """In order, and of the turn under way alone."""
    events: list[JsonObject] = []
    steps = 0
    for line in last_lines(log, _END_BYTES):
        if steps == _STEPS or line.startswith((b'{"type":"turn.ended"', b'{"type":"turn.prompt"')):
            break
        if b'"context.append_loop_event"' in line:
            event = object_in(parse_object(line), "event")
            events.append(event)
            if event.get("type") == "step.begin":
                steps += 1
    return events[::-1]


def _log_of(session: str) -> str:
    sessions = os.path.join(user_folder(), "sessions")
    for name in names_in(sessions):
        if session in names_in(os.path.join(sessions, name)):
            return os.path.join(sessions, name, session, "agents", "main", "wire.jsonl")
    return ""
