"""Copilot CLI spells a payload in camelCase for a hook that is registered so, and at a subagent's start."""

import re
import time

from cogniz_hooks.system.json_fields import JsonObject, parse_object, text_in

# Such a payload does not name its event. The first of these fields that it has does.
_EVENTS_BY_FIELD = {
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "response": "SubagentStop",
    "agentName": "SubagentStart",
    "stopReason": "Stop",
    "prompt": "UserPromptSubmit",
    "source": "SessionStart",
    "reason": "SessionEnd",
}
_RENAMED = {"toolArgs": "tool_input", "response": "last_assistant_message"}
_LATEST_TIME = 10**13  # In milliseconds.


def in_one_spelling(payload: JsonObject) -> JsonObject:
    """As a hook that is registered in PascalCase gets it."""
    moment = payload.get("timestamp")
    if "sessionId" not in payload or not isinstance(moment, int) or not 0 <= moment < _LATEST_TIME:
        return payload
    spelled = _in_snake_case(payload)
    seconds = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(moment // 1000))
    spelled["timestamp"] = f"{seconds}.{moment % 1000:03}Z"
    if isinstance(result := payload.get("toolResult"), dict):
        spelled["tool_result"] = _in_snake_case(result)
    if arguments := parse_object(text_in(payload, "toolArgs")):
        spelled["tool_input"] = arguments
    for field, name in _EVENTS_BY_FIELD.items():
        if field in payload:
            spelled.setdefault("hook_event_name", name)
    return spelled


def _in_snake_case(fields: JsonObject) -> JsonObject:
    return {_RENAMED.get(name) or re.sub("(?=[A-Z])", "_", name).lower(): fields[name] for name in fields}
