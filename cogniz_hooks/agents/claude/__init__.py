"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import json
import os
import time

from cogniz_hooks.agents.fields import id_in, object_in, objects_in, text_in
from cogniz_hooks.event import (
    Action,
    Answered,
    CommandFailed,
    Edited,
    Event,
    Prompted,
    SessionEnded,
    SessionStarted,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME = "claude"

# Context from Stop would restart the turn.
_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure")


def event_of(payload: dict[str, Any], default_name: str) -> Event:
    name = text_in(payload, "hook_event_name") or default_name
    return Event(
        _action(name, payload),
        agent=NAME,
        session=id_in(payload, "session_id") or "unknown",
        turn=id_in(payload, "prompt_id"),
        at=time.time(),
        cwd=text_in(payload, "cwd") or os.getcwd(),
        started_in=os.environ.get("CLAUDE_PROJECT_DIR", ""),
        name=name,
    )


def reply(event: Event, context: str, notice: str) -> str:
    output: dict[str, object] = {}
    if context and event.name in _TAKES_CONTEXT:
        output["hookSpecificOutput"] = {"hookEventName": event.name, "additionalContext": context}
    if notice and event.name != "SessionEnd":
        output["systemMessage"] = notice
    return json.dumps(output) if output else ""


def prompt_of(text: str) -> Prompted:
    return Prompted("" if text.lstrip().startswith("<task-notification>") else text)


def tool_result(tool: str, given: dict[str, Any], response: dict[str, Any]) -> Action:
    if tool == "NotebookEdit":
        old = text_in(response, "old_source")
        new = "" if given.get("edit_mode") == "delete" else text_in(given, "new_source")
        return Edited(text_in(given, "notebook_path"), old, new, len(new or old), is_cell=True)
    path, original = text_in(given, "file_path"), text_in(response, "originalFile")
    if tool == "Write":
        content = text_in(given, "content")
        return Edited(path, original, content, len(content))
    if tool in ("Edit", "MultiEdit"):
        return _replacements(path, original, objects_in(given, "edits") or [given])
    return Action()


def tool_failure(tool: str, given: dict[str, Any], error: str) -> Action:
    command = text_in(given, "command")
    return CommandFailed(command, error) if tool in ("Bash", "PowerShell") and command else Action()


def _action(name: str, payload: dict[str, Any]) -> Action:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    if name == "SessionStart":
        return SessionStarted(compacted=payload.get("source") == "compact")
    if name == "UserPromptSubmit":
        return prompt_of(text_in(payload, "prompt"))
    if name == "PostToolUse":
        return tool_result(tool, given, object_in(payload, "tool_response"))
    if name == "PostToolUseFailure" and not payload.get("is_interrupt"):
        return tool_failure(tool, given, text_in(payload, "error"))
    if name == "Stop":
        return Answered(text_in(payload, "last_assistant_message"))
    return SessionEnded() if name == "SessionEnd" else Action()


def _replacements(path: str, original: str, edits: list[dict[str, Any]]) -> Edited:
    olds, news = ([text_in(edit, name) for edit in edits] for name in ("old_string", "new_string"))
    size = sum(map(len, news)) or sum(map(len, olds))
    after = original = original.replace("\r\n", "\n")
    for edit, old, new in zip(edits, olds, news, strict=True):
        if not old or old not in after:
            return Edited(path, "\n".join(olds), "\n".join(news), size)
        after = after.replace(old, new, -1 if edit.get("replace_all") else 1)
    return Edited(path, original, after, size)
