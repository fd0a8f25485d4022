"""GitHub Copilot CLI's hook payloads and replies. It also runs the hooks of a project's Claude Code."""

import json
import os

from cogniz_hooks.agents.copilot import session_log, tools
from cogniz_hooks.agents.copilot.spellings import in_one_spelling
from cogniz_hooks.agents.marks import has_a_chat_file, marked_fields, transcript_folders, transcript_of
from cogniz_hooks.agents.payloads import id_in, live_events, subagents_report
from cogniz_hooks.model.event import (
    Action,
    Answered,
    Event,
    Prompted,
    SessionEnded,
    SessionStarted,
    SubagentStarted,
)
from cogniz_hooks.model.turn import UNRECORDED
from cogniz_hooks.system.json_fields import JsonObject, object_in, text_in
from cogniz_hooks.system.text import digest

NAME = session_log.AGENT_NAME

_AFTER_A_TOOL = ("PostToolUse", "PostToolUseFailure")
_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "SubagentStart", "PreToolUse", *_AFTER_A_TOOL)
_EVENTS = (*_TAKES_CONTEXT, "SubagentStop", "Stop", "PreCompact", "SessionEnd")
_NOT_SENT = ("permission_mode", "tool_response", "tool_use_id")


def is_sender(payload: JsonObject) -> bool:
    payload = in_one_spelling(payload)
    transcript = transcript_of(payload)
    if "timestamp" not in payload or payload.get("hook_event_name") not in _EVENTS:
        return False
    if transcript.endswith("/events.jsonl"):
        return True
    if transcript_folders(payload) or has_a_chat_file(payload) or "copilot-chat" in transcript:
        return False
    is_its_form = marked_fields(payload) == ["timestamp"] and not any(name in payload for name in _NOT_SENT)
    # A later version may send more. Only hooks are given this variable, and the agent's shell is not.
    return is_its_form or "COPILOT_PROJECT_DIR" in os.environ


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    payload = in_one_spelling(payload)
    name = text_in(payload, "hook_event_name") or default_name
    session = id_in(payload, "parent_agent_id") or id_in(payload, "session_id")
    events = live_events(_actions(name, payload), NAME, name, payload | {"session_id": session})
    moment = id_in(payload, "timestamp")  # Copilot has no ids, but an event's hooks get one time.
    for event in events:
        # The bare end of a turn can be told twice without harm.
        if not isinstance(event.action, Answered) or event.action.text != UNRECORDED:
            event.call = moment
        event.fingerprint = digest(name, moment, payload.get("prompt"), payload.get("tool_input"))
        event.subagent = id_in(payload, "agent_id")
        event.started_in = os.environ.get("COPILOT_PROJECT_DIR", "")
        event.takes_context = name in _TAKES_CONTEXT
        event.carries_state = event.takes_context and not event.subagent
        event.shows_notices = name == "Stop"  # One object can hold a notice or context, but not both.
    return events


def reply(event: Event, context: str, notice: str) -> str:
    if context and event.takes_context:
        return json.dumps({"additionalContext": context})
    if notice and event.shows_notices:
        return json.dumps({"type": "progress", "message": notice})
    return ""


def refusal(event: Event, reason: str) -> str:
    return json.dumps({"permissionDecision": "deny", "permissionDecisionReason": reason})


def instruction_files(folder: str) -> list[str]:
    """Those that VS Code reads too."""
    return [os.path.join(folder, name) for name in (".github/copilot-instructions.md", "AGENTS.md")]


def _actions(name: str, payload: JsonObject) -> list[Action]:
    tool, given = text_in(payload, "tool_name"), payload.get("tool_input")
    if name == "PreToolUse":
        return tools.intention(tool, given)
    if name == "PostToolUse":
        return tools.result(tool, given, text_in(object_in(payload, "tool_result"), "text_result_for_llm"))
    if name == "SubagentStart":
        return [SubagentStarted(reads_instructions=False)]
    if name == "SubagentStop":
        return [subagents_report(text_in(payload, "last_assistant_message"))]
    if payload.get("agent_id"):  # What a subagent is asked and answers is not the user's conversation.
        return []
    if name in ("SessionStart", "PreCompact"):
        return [SessionStarted(compacted=name == "PreCompact")]
    if name == "UserPromptSubmit":
        return [Prompted(session_log.typed(text_in(payload, "prompt")))]
    if name == "Stop":
        transcript = text_in(payload, "transcript_path")
        session_log.wait_until_written(transcript, text_in(payload, "timestamp"))
        return [Answered(session_log.last_answer(transcript) or UNRECORDED)]
    if name == "SessionEnd":
        return [SessionEnded()]
    return []
