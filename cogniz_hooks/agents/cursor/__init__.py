"""Cursor's hook payloads and replies, from its documentation. It has not been run.

It also runs Claude Code's hooks, with its own payloads and fewer events.
"""

import json
import os

from cogniz_hooks.agents.cursor import messages
from cogniz_hooks.agents.payloads import command_ended, id_in, last_lines, live_events, mcp_call
from cogniz_hooks.model.event import (
    AboutToAct,
    Action,
    Answered,
    Edited,
    Event,
    FileRead,
    Prompted,
    SessionEnded,
    SessionStarted,
)
from cogniz_hooks.model.turn import UNRECORDED
from cogniz_hooks.system.json_fields import JsonObject, object_in, objects_in, parse_object, text_in, texts_in

NAME = "cursor"

_TAKES_CONTEXT = ("sessionStart", "postToolUse")
_SETTINGS_BYTES = 1_000_000


def is_sender(payload: JsonObject) -> bool:
    is_its_form = "cursor_version" in payload or (
        "conversation_id" in payload and "workspace_roots" in payload
    )
    # In a window without a folder there is no project.
    return is_its_form and bool(_root(payload))


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    name, root = text_in(payload, "hook_event_name"), _root(payload)
    session = id_in(payload, "conversation_id") or id_in(payload, "session_id")
    where = {"session_id": session, "cwd": text_in(payload, "cwd") or root}
    events = live_events(_actions(name, payload), NAME, name, where)
    for event in events:
        event.turn = id_in(payload, "generation_id")
        event.call = id_in(payload, "tool_use_id") or event.turn
        event.started_in = root
        event.takes_context = name in _TAKES_CONTEXT
        event.carries_recall = event.carries_rules = event.carries_state = name == "postToolUse"
        event.shows_notices = False
    return events


def reply(event: Event, context: str, notice: str) -> str:
    if not context or not event.takes_context:
        return ""
    return json.dumps({"additional_context": context})


def refusal(event: Event, reason: str) -> str:
    return json.dumps({"permission": "deny", "user_message": reason, "agent_message": reason})


def instruction_files(folder: str) -> list[str]:
    return [os.path.join(folder, "AGENTS.md")]


def _root(payload: JsonObject) -> str:
    """A user's own hooks run in `~/.cursor`, so the current folder says nothing."""
    roots = texts_in(payload, "workspace_roots") or [os.environ.get("CURSOR_PROJECT_DIR", "")]
    if roots[0][2:3] == ":":  # As in /c:/shop.
        return roots[0].removeprefix("/")
    return roots[0]


def _actions(name: str, payload: JsonObject) -> list[Action]:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    if name == "preToolUse":
        return _intention(tool, given)
    if name == "postToolUse":
        return _tool_result(tool, given, payload)
    was_stopped = payload.get("is_interrupt") or payload.get("failure_type") in (
        "timeout",
        "permission_denied",
    )
    if name == "postToolUseFailure" and tool == "Shell" and not was_stopped:
        return [command_ended(text_in(given, "command"), text_in(payload, "error_message"), 1)]
    if name == "afterFileEdit":
        return [messages.replacements(text_in(payload, "file_path"), objects_in(payload, "edits"))]
    if name in ("sessionStart", "preCompact"):
        return [SessionStarted(compacted=name == "preCompact")]
    if name == "beforeSubmitPrompt":
        return [Prompted(text_in(payload, "prompt"))]
    if name == "afterAgentResponse":
        return [Answered(text_in(payload, "text"))]
    if name == "stop" and payload.get("status") == "completed":
        if _has_hooks_of_its_own(payload):
            return [Answered(UNRECORDED)]  # It counts only if afterAgentResponse has not come.
        return [Answered(messages.last_answer(text_in(payload, "transcript_path")) or UNRECORDED)]
    if name == "sessionEnd":
        return [SessionEnded()]
    return []


def _intention(tool: str, given: JsonObject) -> list[Action]:
    if tool == "Shell":
        return [AboutToAct(command=text_in(given, "command"))]
    if tool in ("Write", "Delete"):
        return [AboutToAct(paths=[messages.path_in(given)])]
    return []


def _tool_result(tool: str, given: JsonObject, payload: JsonObject) -> list[Action]:
    if tool == "Shell":
        result = parse_object(text_in(payload, "tool_output"))
        output = "\n".join(text_in(result, name) for name in ("output", "stdout", "stderr"))
        return [command_ended(text_in(given, "command"), output.strip(), result.get("exitCode"))]
    if tool == "Write" and _has_hooks_of_its_own(payload):
        return [Edited(messages.path_in(given), "", "", 0)]  # afterFileEdit has told what changed in it.
    if tool == "Read":
        return [FileRead(messages.path_in(given))]
    if tool.startswith("MCP:"):
        return [mcp_call(tool.removeprefix("MCP:"), given)]
    return messages.edits(tool, given)


def _has_hooks_of_its_own(payload: JsonObject) -> bool:
    """Only those bring afterFileEdit and afterAgentResponse."""
    for folder in (_root(payload), os.path.expanduser("~")):
        lines = last_lines(os.path.join(folder, ".cursor", "hooks.json"), _SETTINGS_BYTES)
        if any(b"--agent cursor" in line for line in lines):
            return True
    return False
