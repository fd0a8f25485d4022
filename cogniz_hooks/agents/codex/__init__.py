"""Codex's hook payloads and replies."""

import os

from cogniz_hooks.agents.apply_patch import about_to_apply, edits_in
from cogniz_hooks.agents.marks import marked_fields, transcript_folders, transcript_of
from cogniz_hooks.agents.payloads import (
    command_ended,
    denial,
    first_present,
    hook_output,
    id_in,
    last_lines,
    live_events,
    mcp_call,
    subagents_report,
)
from cogniz_hooks.model.event import (
    AboutToAct,
    Action,
    Answered,
    Event,
    Prompted,
    SessionEnded,
    SessionStarted,
    SubagentStarted,
    ToolCalled,
)
from cogniz_hooks.parsing.error_lines import reports_failure
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in

NAME = "codex"

_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SubagentStart")
_TRANSCRIPT_ENDS = (200_000, 8_000_000)  # A row holds the command's output, which is rarely long.
_HEADER_BYTES = 8000
_TURN_BYTES = 2_000_000
# An editor puts the open files and the selection before this line.
_REQUEST_HEADING = "## My request for Codex:"
_NOT_THE_USERS = (
    "# AGENTS.md instructions for",
    "<environment_context>",
    "<hook_prompt",
    "<skill>",
    "<subagent_notification>",
    "<turn_aborted>",
    "<user_action>",
    "<user_instructions>",
    "<user_shell_command>",
)


def is_sender(payload: JsonObject) -> bool:
    folders = transcript_folders(payload)
    if ".codex" in folders or "/rollout-" in transcript_of(payload):
        return True
    return not folders and marked_fields(payload) == ["turn_id"]


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or default_name
    events = live_events(_actions(name, payload), NAME, name, payload)
    is_scripted = _is_run_by_exec(text_in(payload, "transcript_path"))
    for event in events:
        event.is_scripted = is_scripted
        if not payload.get("agent_id"):  # A subagent has turns of its own, but works for the user's.
            event.turn = id_in(payload, "turn_id")
        event.subagent = id_in(payload, "agent_id")
        event.call = id_in(payload, "tool_use_id")
        if name == "Stop" and isinstance(event.action, ToolCalled):
            event.duration = DAY  # It ran at some time in the turn.
    return events


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.name in _TAKES_CONTEXT else "", notice)


def refusal(event: Event, reason: str) -> str:
    return denial(event, reason)


def instruction_files(folder: str) -> list[str]:
    return first_present(folder, "AGENTS.override.md", "AGENTS.md")


def user_instruction_files() -> list[str]:
    return instruction_files(os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex"))


def typed(message: str) -> str:
    """What the user typed of a message, which may be nothing."""
    if message.lstrip().startswith(_NOT_THE_USERS):
        return ""
    if message.lstrip().startswith("# "):
        return message.rpartition(_REQUEST_HEADING)[2]
    return message


def _actions(name: str, payload: JsonObject) -> list[Action]:
    if name == "PreToolUse":
        tool, command = text_in(payload, "tool_name"), text_in(object_in(payload, "tool_input"), "command")
        if tool == "apply_patch":
            return [about_to_apply(command)]
        return [AboutToAct(command if tool == "Bash" else "")]
    if name == "SubagentStart":
        return [SubagentStarted()]
    if name == "PostToolUse":
        return _tool_result(payload)
    if name == "SessionStart":
        return [SessionStarted(compacted=payload.get("source") == "compact")]
    if name == "UserPromptSubmit" and not payload.get("agent_id"):
        return [Prompted(typed(text_in(payload, "prompt")))]
    if name == "Stop":
        return [*_mcp_calls_of_the_turn(payload), Answered(text_in(payload, "last_assistant_message"))]
    if name == "SubagentStop":
        return [subagents_report(text_in(payload, "last_assistant_message"))]
    if name == "SessionEnd":
        return [SessionEnded()]
    return []


def _is_run_by_exec(transcript: str) -> bool:
    """The first row says so, ahead of its long instructions."""
    if not os.path.isfile(transcript):
        return False
    try:
        with open(transcript, "rb") as file:
            return b'"source":"exec"' in file.readline(_HEADER_BYTES).replace(b" ", b"")
    except OSError:
        return False


def _tool_result(payload: JsonObject) -> list[Action]:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    command, output = text_in(given, "command"), text_in(payload, "tool_response")
    has_failed = output.startswith("Exit code: ") and not output.startswith("Exit code: 0")
    if tool == "apply_patch" and not has_failed:
        return edits_in(command)
    if tool == "Bash":
        return [command_ended(command, output, _exit_code(payload, command, output))]
    if tool.startswith("mcp__"):
        return [mcp_call(tool, given)]
    return []


def _exit_code(payload: JsonObject, command: str, output: str) -> object:
    """A failure's payload looks like a success. Only the transcript has the code."""
    if call := id_in(payload, "tool_use_id"):
        for size in _TRANSCRIPT_ENDS:
            for item in _items_holding(payload, size, call):
                if item.get("id") == call:
                    return item.get("exit_code")
    return 1 if reports_failure(command, output) else 0


def _mcp_calls_of_the_turn(payload: JsonObject) -> list[Action]:
    """As one call. Adding these to the tool hook's matcher would make Codex revoke its trust."""
    arguments = []
    for item in _items_holding(payload, _TURN_BYTES, '"McpToolCall"', id_in(payload, "turn_id")):
        call = mcp_call(f"{text_in(item, 'server')} {text_in(item, 'tool')}", object_in(item, "arguments"))
        if isinstance(call, ToolCalled):
            arguments.append(call.arguments)
    if not arguments:
        return []
    return [ToolCalled("\n".join(arguments))]


def _items_holding(payload: JsonObject, size: int, *marks: str) -> list[JsonObject]:
    """Of those that were completed in the last `size` bytes of the transcript."""
    items = []
    for line in last_lines(text_in(payload, "transcript_path"), size):
        if all(mark.encode() in line for mark in (*marks, '"item_completed"')):
            items.append(object_in(object_in(parse_object(line), "payload"), "item"))
    return items
