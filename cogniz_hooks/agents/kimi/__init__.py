"""Kimi Code's hook payloads and replies. It takes text only on a prompt, and shows the user all of it."""

from __future__ import annotations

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
from cogniz_hooks.event import Action, Answered, Edited, Event, Found, Prompted, SessionEnded, SessionStarted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "kimi"

_FAILED = "Command failed with exit code: "


def events_of(payload: dict[str, Any], default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or default_name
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
    if name == "Stop":
        from cogniz_hooks.agents.kimi.wire import last_answer

        return Answered(last_answer(id_in(payload, "session_id")))
    return SessionEnded() if name == "SessionEnd" else Action()
