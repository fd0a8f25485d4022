"""Kimi Code's hook payloads and replies. It takes text only on a prompt, and shows the user all of it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.agents.fields import (
    apparent_success,
    command_ended,
    id_in,
    joined_text,
    live_event,
    object_in,
    objects_in,
    text_in,
    written,
)
from cogniz_hooks.model.event import (
    Action,
    Answered,
    Edited,
    Event,
    Found,
    Prompted,
    SessionEnded,
    SessionStarted,
)

if TYPE_CHECKING:
    from typing import Any

NAME = "kimi"

_FAILED = "Command failed with exit code: "
_OUTPUT_GIVEN_TO_HOOKS = 2000


def events_of(payload: dict[str, Any], default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or default_name
    if name == "Stop":
        return _end_of_turn(payload)
    event = live_event(_action(name, payload), NAME, name, payload)
    event.call = id_in(payload, "tool_call_id")
    event.takes_context = event.shows_notices = event.carries_brief = name == "UserPromptSubmit"
    return [event]


def reply(event: Event, context: str, notice: str) -> str:
    return "\n".join(filter(None, (context, notice))) if event.takes_context else ""


def tool_result(tool: str, given: dict[str, Any], output: str) -> Action:
    path = text_in(given, "path")
    if tool == "Write":
        return written(path, text_in(given, "content"))
    if tool == "Edit":
        return Edited.of_parts(path, [(text_in(given, "old_string"), text_in(given, "new_string"))])
    if tool == "Bash" and not given.get("run_in_background"):
        return apparent_success(text_in(given, "command"), output)
    if tool == "WebSearch":
        return Found(f"by a web search for {text_in(given, 'query')}", output)
    if tool == "FetchURL":
        return Found(f"on {text_in(given, 'url')}", output)
    return Found("by a subagent", output) if tool == "Agent" else Action()


def tool_failure(tool: str, given: dict[str, Any], message: str) -> Action:
    """Without an exit code, the command was refused or interrupted."""
    output, has_code, _ = message.rpartition(_FAILED)
    return command_ended(text_in(given, "command"), output, 1) if tool == "Bash" and has_code else Action()


def logged_result(call: dict[str, Any], result: dict[str, Any], length: int | None = None) -> Action:
    """`length` cuts the output of a success."""
    tool, given, output = text_in(call, "name"), object_in(call, "args"), text_in(result, "output")
    if result.get("isError"):
        return tool_failure(tool, given, output)
    return tool_result(tool, given, output[:length])


def _end_of_turn(payload: dict[str, Any]) -> list[Event]:
    """Kimi does not wait for tool hooks, so the last may be late or killed. A call is stored once."""
    from cogniz_hooks.agents.kimi import wire

    logged, events = wire.last_steps(id_in(payload, "session_id")), []
    for call, result in wire.calls_in(logged):
        events.append(live_event(logged_result(call, result, _OUTPUT_GIVEN_TO_HOOKS), NAME, "Stop", payload))
        events[-1].call = id_in(call, "toolCallId")
    events.append(live_event(Answered(wire.answer_in(logged)), NAME, "Stop", payload))
    for event in events:
        event.takes_context = event.shows_notices = False
    return events


def _action(name: str, payload: dict[str, Any]) -> Action:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    if name == "PostToolUse":
        return tool_result(tool, given, text_in(payload, "tool_output"))
    if name == "PostToolUseFailure":
        return tool_failure(tool, given, text_in(object_in(payload, "error"), "message"))
    if name in ("SessionStart", "PostCompact"):
        return SessionStarted(compacted=name == "PostCompact")
    if name == "UserPromptSubmit":
        return Prompted(joined_text(objects_in(payload, "prompt")) or text_in(payload, "prompt"))
    return SessionEnded() if name == "SessionEnd" else Action()
