"""The hook payloads and replies of Copilot in VS Code, from its documentation. It has not been run."""

from cogniz_hooks.agents.copilot import session_log, tools
from cogniz_hooks.agents.marks import transcript_folders, transcript_of
from cogniz_hooks.agents.payloads import denial, hook_output, id_in, live_events
from cogniz_hooks.model.event import Action, Answered, Event, Prompted, SessionStarted, SubagentStarted
from cogniz_hooks.model.turn import UNRECORDED
from cogniz_hooks.system.json_fields import JsonObject, text_in
from cogniz_hooks.system.text import digest

_TAKES_CONTEXT = ("SessionStart", "SubagentStart", "PreToolUse", "PostToolUse")


def is_sender(payload: JsonObject) -> bool:
    if "copilot-chat" in transcript_of(payload) or "__vscode" in text_in(payload, "tool_use_id"):
        return True
    if "timestamp" not in payload or "sessionId" not in payload or "workspaceRoot" in payload:
        return False
    is_anothers = set(transcript_folders(payload)) - {".config", ".vscode", ".vscode-server"}
    return not is_anothers and text_in(payload, "hookEventName")[:1].isupper()


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    """Its versions differ in how they spell the names of the event and the session."""
    name = text_in(payload, "hookEventName") or text_in(payload, "hook_event_name") or default_name
    where = {"session_id": payload.get("sessionId") or payload.get("session_id"), "cwd": payload.get("cwd")}
    events = live_events(_actions(name, payload), session_log.AGENT_NAME, name, where)
    for event in events:
        event.call = id_in(payload, "tool_use_id") or id_in(payload, "timestamp")
        event.fingerprint = digest(name, event.call, payload.get("prompt"))  # Each hook has its own `cwd`.
        event.subagent = id_in(payload, "agent_id")
        event.takes_context = name in _TAKES_CONTEXT
        event.carries_recall = event.carries_state = name == "PostToolUse" and not event.subagent
    return events


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.takes_context else "", notice)


def refusal(event: Event, reason: str) -> str:
    return denial(event, reason)


def _actions(name: str, payload: JsonObject) -> list[Action]:
    tool, given = text_in(payload, "tool_name"), payload.get("tool_input")
    if name == "PreToolUse":
        return tools.intention(tool, given)
    if name == "PostToolUse":
        return tools.result(tool, given, text_in(payload, "tool_response"))
    if name == "SubagentStart":
        return [SubagentStarted()]
    if name in ("SessionStart", "PreCompact"):
        return [SessionStarted(compacted=name == "PreCompact")]
    if name == "UserPromptSubmit":
        return [Prompted(session_log.typed(text_in(payload, "prompt")))]
    if name == "Stop":
        return [Answered(session_log.last_answer(text_in(payload, "transcript_path")) or UNRECORDED)]
    return []
