"""Codex's hook payloads and replies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.agents.fields import (
    command_ended,
    hook_output,
    id_in,
    last_lines,
    live_event,
    object_in,
    object_on,
    text_in,
)
from cogniz_hooks.model.event import Action, Answered, Event, Found, Prompted, SessionEnded, SessionStarted
from cogniz_hooks.parsing.error_lines import reports_failure

if TYPE_CHECKING:
    from typing import Any

NAME = "codex"

_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PostToolUse")
_TRANSCRIPT_ENDS = (200_000, 8_000_000)  # A row holds the command's output, which is rarely long.


def events_of(payload: dict[str, Any], default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or default_name
    events = [live_event(action, NAME, name, payload) for action in _actions(name, payload) or [Action()]]
    for event in events:
        # A subagent has turns of its own, but works for the user's.
        event.turn = "" if payload.get("agent_id") else id_in(payload, "turn_id")
        event.call = id_in(payload, "tool_use_id")
    return events


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.name in _TAKES_CONTEXT else "", notice)


def _actions(name: str, payload: dict[str, Any]) -> list[Action]:
    tool, command = text_in(payload, "tool_name"), text_in(object_in(payload, "tool_input"), "command")
    output = text_in(payload, "tool_response")
    if name == "PostToolUse" and tool == "apply_patch" and not _is_failed_patch(output):
        from cogniz_hooks.agents.apply_patch import edits_in

        return edits_in(command)
    if name == "PostToolUse" and tool == "Bash":
        return [command_ended(command, output, _exit_code(payload, output))]
    if name == "SessionStart":
        return [SessionStarted(compacted=payload.get("source") == "compact")]
    if name == "UserPromptSubmit" and not payload.get("agent_id"):
        return [Prompted(text_in(payload, "prompt"))]
    if name == "Stop":
        return [Answered(text_in(payload, "last_assistant_message"))]
    if name == "SubagentStop":
        return [Found("by a subagent", text_in(payload, "last_assistant_message"))]
    return [SessionEnded()] if name == "SessionEnd" else []


def _is_failed_patch(output: str) -> bool:
    return output.startswith("Exit code: ") and not output.startswith("Exit code: 0")


def _exit_code(payload: dict[str, Any], output: str) -> object:
    """A failure's payload looks like a success. Only the transcript has the code."""
    call = id_in(payload, "tool_use_id")
    for size in _TRANSCRIPT_ENDS if call else ():
        for line in last_lines(text_in(payload, "transcript_path"), size):
            if call.encode() in line and b'"item_completed"' in line:
                item = object_in(object_in(object_on(line), "payload"), "item")
                if item.get("id") == call:
                    return item.get("exit_code")
    command = text_in(object_in(payload, "tool_input"), "command")
    return int(reports_failure(command, output))
