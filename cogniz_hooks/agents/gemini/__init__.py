"""Gemini CLI's hook payloads and replies."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cogniz_hooks.agents.fields import (
    command_ended,
    hook_output,
    id_in,
    live_event,
    object_in,
    text_in,
    written,
)
from cogniz_hooks.model.event import (
    Action,
    Answered,
    Edited,
    Event,
    FileRead,
    Found,
    Prompted,
    SessionEnded,
    SessionStarted,
)

if TYPE_CHECKING:
    from typing import Any

NAME = "gemini"

_OWN_NAMES = {"UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool"}
_TAKES_CONTEXT = ("SessionStart", "BeforeAgent", "AfterTool")
_SHELL_FOOTER = (
    "Exit Code: ",
    "Process Group PGID: ",
    "Background PIDs: ",
    "Signal: ",
    "</untrusted_context>",
)


def events_of(payload: dict[str, Any], default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or _OWN_NAMES.get(default_name, default_name)
    event = live_event(_action(name, payload), NAME, name, payload)
    event.call = id_in(payload, "timestamp")  # Gemini has no ids, but every hook of an event gets one time.
    event.started_in = os.environ.get("GEMINI_PROJECT_DIR", "")
    return [event]


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.name in _TAKES_CONTEXT else "", notice)


def typed(prompt: str) -> str:
    """Without attached files, or what hooks added. Gemini escapes that, so no record can end its wrapper."""
    prompt = prompt.partition("--- Content from referenced files ---")[0]
    first, *wrapped = prompt.split("<hook_context>")
    return (first + "".join(piece.partition("</hook_context>")[2] for piece in wrapped)).strip()


def tool_result(tool: str, given: dict[str, Any], output: str, display: dict[str, Any]) -> Action:
    path = text_in(given, "file_path")
    if tool in ("write_file", "replace") and "newContent" in display:
        edit = written(
            text_in(display, "filePath") or path,
            text_in(display, "newContent"),
            text_in(display, "originalContent"),
        )
        if tool == "replace":
            edit.size = len(text_in(given, "new_string") or text_in(given, "old_string"))
        return edit
    if tool == "write_file":
        return written(path, text_in(given, "content"))
    if tool == "replace":
        return Edited.of_parts(path, [(text_in(given, "old_string"), text_in(given, "new_string"))])
    if tool == "read_file":
        return FileRead(path)
    if tool == "run_shell_command" and not given.get("is_background"):
        return _command(text_in(given, "command"), output)
    if tool == "google_web_search":
        return Found(f"by a web search for {text_in(given, 'query')}", output)
    return Found("on the web", output) if tool == "web_fetch" else Action()


def _action(name: str, payload: dict[str, Any]) -> Action:
    response = object_in(payload, "tool_response")
    if name == "AfterTool" and not response.get("error"):
        given, display = object_in(payload, "tool_input"), object_in(response, "returnDisplay")
        return tool_result(text_in(payload, "tool_name"), given, text_in(response, "llmContent"), display)
    if name == "SessionStart":
        return SessionStarted()
    if name == "BeforeAgent":
        return Prompted(typed(text_in(payload, "prompt")))
    if name == "AfterAgent":
        return Answered(text_in(payload, "prompt_response").removeprefix("[no response text]"))
    return SessionEnded() if name == "SessionEnd" else Action()


def _command(command: str, output: str) -> Action:
    output = output.removeprefix("<untrusted_context>\n")
    if not output.startswith("Output: "):  # It was cancelled, or timed out.
        return Action()
    lines, status = output.removeprefix("Output: ").split("\n"), 0
    while lines and lines[-1].startswith(_SHELL_FOOTER):
        line = lines.pop()
        status = status or int(line.startswith(("Exit Code: ", "Signal: ")) and line != "Exit Code: 0")
    return command_ended(command, "\n".join(lines).removesuffix("(empty)"), status)
