"""Gemini CLI's hook payloads and replies."""

import json
import os

from cogniz_hooks.agents.marks import has_a_chat_file, marked_fields, transcript_folders
from cogniz_hooks.agents.payloads import (
    answers,
    command_ended,
    hook_output,
    id_in,
    live_events,
    mcp_call,
    rejection,
    web_search,
    written,
)
from cogniz_hooks.model.event import (
    AboutToAct,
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
from cogniz_hooks.system.json_fields import JsonObject, object_in, objects_in, parse_object, text_in

NAME = "gemini"

_OWN_NAMES = {"UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool"}
_TAKES_CONTEXT = ("SessionStart", "BeforeAgent", "AfterTool")
_NOT_THE_USERS = ("<session_context>", "<state_snapshot>", "System: Please continue")
_PLAN_REJECTED = "Plan rejected. User feedback:"
_STATUS_LINES = ("Exit Code: ", "Signal: ")
_SHELL_FOOTER = (
    *_STATUS_LINES,
    "Process Group PGID: ",
    "Background PIDs: ",
    "Error: (none)",
    "</untrusted_context>",
)
# Older versions write every line of the footer.
_GOOD_STATUS_LINES = ("Exit Code: 0", "Exit Code: (none)", "Signal: (none)", "Signal: 0")


def is_sender(payload: JsonObject) -> bool:
    if folders := transcript_folders(payload):
        return ".gemini" in folders
    if marked_fields(payload) != ["timestamp"] or "permission_mode" in payload:  # Qwen Code sends that.
        return False
    return has_a_chat_file(payload) or text_in(payload, "hook_event_name").startswith(("Before", "After"))


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or _OWN_NAMES.get(default_name, default_name)
    events = live_events(_actions(name, payload), NAME, name, payload)
    for event in events:
        event.call = id_in(payload, "timestamp")  # Gemini has no ids, but an event's hooks get one time.
        event.takes_context = name != "BeforeTool"
        event.carries_rules = name == "AfterTool"
        event.started_in = os.environ.get("GEMINI_PROJECT_DIR", "")
    return events


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.name in _TAKES_CONTEXT else "", notice)


def refusal(event: Event, reason: str) -> str:
    return json.dumps({"decision": "deny", "reason": reason})


def instruction_files(folder: str) -> list[str]:
    return [os.path.join(folder, "GEMINI.md")]


def user_instruction_files() -> list[str]:
    return [
        os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini", "GEMINI.md")
    ]


def typed(prompt: str) -> str:
    """Without attached files, or what hooks added. Gemini escapes that, so no record can end its wrapper."""
    prompt = prompt.partition("--- Content from referenced files ---")[0]
    first, *wrapped = prompt.split("<hook_context>")
    text = (first + "".join(piece.partition("</hook_context>")[2] for piece in wrapped)).strip()
    if text.startswith(_NOT_THE_USERS):
        return ""
    return text


def tool_result(tool: str, given: JsonObject, output: str, display: JsonObject) -> list[Action]:
    if tool in ("write_file", "replace"):
        return [_edit(tool, given, display)]
    if tool == "read_file":
        return [FileRead(text_in(given, "file_path"))]
    if tool == "run_shell_command" and not given.get("is_background"):
        return [_command(text_in(given, "command"), output)]
    if tool == "google_web_search":
        return [web_search(given, output)]
    if tool == "web_fetch":
        return [Found("on the web", output)]
    if tool == "ask_user":
        by_number = object_in(parse_object(output), "answers")
        questions = enumerate(objects_in(given, "questions"))
        return answers((text_in(each, "question"), by_number.get(str(number))) for number, each in questions)
    if tool == "exit_plan_mode" and output.startswith(_PLAN_REJECTED):
        return [
            rejection("a plan", output.removeprefix(_PLAN_REJECTED).partition("\n\nThe plan is stored")[0])
        ]
    if tool.startswith("mcp_"):
        return [mcp_call(tool, given)]
    return []


def _actions(name: str, payload: JsonObject) -> list[Action]:
    response = object_in(payload, "tool_response")
    if name == "AfterTool" and not response.get("error"):
        given, display = object_in(payload, "tool_input"), object_in(response, "returnDisplay")
        return tool_result(text_in(payload, "tool_name"), given, text_in(response, "llmContent"), display)
    if name == "BeforeTool":
        tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
        if tool in ("write_file", "replace"):
            return [AboutToAct(paths=[text_in(given, "file_path")])]
        return [AboutToAct(text_in(given, "command") if tool == "run_shell_command" else "")]
    if name == "SessionStart":
        return [SessionStarted()]
    if name == "BeforeAgent":
        return [Prompted(typed(text_in(payload, "prompt")))]
    if name == "AfterAgent":
        return [Answered(text_in(payload, "prompt_response").removeprefix("[no response text]"))]
    if name == "SessionEnd":
        return [SessionEnded()]
    return []


def _edit(tool: str, given: JsonObject, display: JsonObject) -> Edited:
    path, old, new = text_in(given, "file_path"), text_in(given, "old_string"), text_in(given, "new_string")
    if "newContent" in display:
        path = text_in(display, "filePath") or path
        edit = written(path, text_in(display, "newContent"), text_in(display, "originalContent"))
        if tool == "replace":
            edit.size = len(new or old)
        return edit
    if tool == "write_file":
        return written(path, text_in(given, "content"))
    return Edited.of_parts(path, [(old, new)])


def _command(command: str, output: str) -> Action:
    output = output.removeprefix("<untrusted_context>\n")
    if output.startswith("Command: "):  # Older versions repeat the command and its folder first.
        output = "Output: " + output.partition("\nOutput: ")[2]
    if not output.startswith("Output: "):  # It was cancelled, or timed out.
        return Action()
    lines, status = output.removeprefix("Output: ").split("\n"), 0
    while lines and lines[-1].startswith(_SHELL_FOOTER):
        line = lines.pop()
        if line.startswith(_STATUS_LINES) and line not in _GOOD_STATUS_LINES:
            status = 1
    return command_ended(command, "\n".join(lines).removesuffix("(empty)"), status)
