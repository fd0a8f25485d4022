"""Qwen Code's hook payloads and replies. It has Claude Code's events, and the tools of Gemini CLI."""

import os
import re

from cogniz_hooks.agents import gemini
from cogniz_hooks.agents.marks import has_a_chat_file, transcript_folders
from cogniz_hooks.agents.payloads import (
    answers,
    command_ended,
    content_in,
    denial,
    hook_output,
    id_in,
    live_events,
    subagents_report,
    web_search,
)
from cogniz_hooks.model.event import (
    AboutToAct,
    Action,
    Answered,
    Compacted,
    Event,
    Prompted,
    SessionEnded,
    SessionStarted,
)
from cogniz_hooks.system.json_fields import JsonObject, object_in, objects_in, text_in

NAME = "qwen"

_SHELL = "run_shell_command"
_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure")
_ADDED_TO_A_PROMPT = r"(?s)<(system-reminder|task-notification|qwen:user-prompt-submit-context)>.*?</\1>"


def is_sender(payload: JsonObject) -> bool:
    if ".qwen" in transcript_folders(payload):
        return True
    # Its folder may have been moved.
    return has_a_chat_file(payload) and "timestamp" in payload and "permission_mode" in payload


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    """They have no turn, since its transcripts lack the `prompt_id` by which an import would know one."""
    name = text_in(payload, "hook_event_name") or default_name
    events = live_events(_actions(name, payload), NAME, name, payload)
    for event in events:
        event.call = id_in(payload, "tool_use_id") or id_in(payload, "timestamp")
        event.subagent = id_in(payload, "agent_id")
        event.started_in = os.environ.get("QWEN_PROJECT_DIR", "")
        event.takes_context = name in _TAKES_CONTEXT
        event.carries_rules = name in ("PostToolUse", "PostToolUseFailure")
    return events


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.takes_context else "", notice)


def refusal(event: Event, reason: str) -> str:
    return denial(event, reason)


def instruction_files(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in ("QWEN.md", "AGENTS.md")]


def user_instruction_files() -> list[str]:
    return instruction_files(user_folder())


def user_folder() -> str:
    return os.path.expanduser(os.environ.get("QWEN_HOME") or "~/.qwen")


def typed(shown: str, sent: str) -> str:
    """`shown` is what the user saw, if Qwen tells it. `sent` went to the model, with files and notices."""
    if shown and "[Pasted Content " not in shown:
        return shown.strip()
    return gemini.typed(re.sub(_ADDED_TO_A_PROMPT, "", sent))


def tool_result(tool: str, given: JsonObject, output: str, display: JsonObject) -> list[Action]:
    if tool == _SHELL and display.get("type") == "shell_result":
        return [command_ended(text_in(given, "command"), text_in(display, "output"), display.get("exitCode"))]
    if tool == "web_search":
        return [web_search(given, output)]
    if tool == "agent" and display.get("status") == "completed":
        return [subagents_report(text_in(display, "result"))]
    if tool == "ask_user_question":
        pairs = objects_in(display, "answers")
        return answers((text_in(pair, "question"), pair.get("answer")) for pair in pairs)
    if tool == "edit":
        tool = "replace"
    return gemini.tool_result(tool, given, output, display)


def tool_failure(tool: str, given: JsonObject, error: str, display: JsonObject) -> list[Action]:
    if tool != _SHELL:
        return []
    return tool_result(tool, given, error, display)


def _actions(name: str, payload: JsonObject) -> list[Action]:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    if name == "PreToolUse":
        return _intention(tool, given)
    if name == "PostToolUse":
        response = object_in(payload, "tool_response")
        return tool_result(
            tool, given, content_in(response, "llmContent"), object_in(response, "returnDisplay")
        )
    if name == "PostToolUseFailure" and not payload.get("is_interrupt"):
        return tool_failure(tool, given, text_in(payload, "error"), {})
    if payload.get("agent_id"):  # What a subagent is asked and answers is not the user's conversation.
        return []
    if name == "SessionStart":
        return [SessionStarted(compacted=payload.get("source") == "compact")]
    if name == "UserPromptSubmit" and text_in(payload, "prompt").strip():  # An empty one follows each tool.
        return [Prompted(typed(text_in(payload, "submitted_prompt"), text_in(payload, "prompt")))]
    if name == "Stop":
        return [Answered(text_in(payload, "last_assistant_message").removeprefix("[no response text]"))]
    if name == "PostCompact":
        return [Compacted(text_in(payload, "compact_summary"))]
    if name == "SessionEnd":
        return [SessionEnded()]
    return []


def _intention(tool: str, given: JsonObject) -> list[Action]:
    if tool == _SHELL:
        return [AboutToAct(command=text_in(given, "command"))]
    if tool in ("write_file", "edit"):
        return [AboutToAct(paths=[text_in(given, "file_path")])]
    return []
