"""Kimi Code's hook payloads and replies. It takes text only on a prompt, and shows the user all of it."""

from cogniz_hooks.agents.kimi import wire
from cogniz_hooks.agents.payloads import (
    answers,
    apparent_success,
    command_ended,
    content_in,
    denial,
    first_present,
    id_in,
    live_events,
    mcp_call,
    rejection,
    subagents_report,
    web_search,
    written,
)
from cogniz_hooks.model.event import (
    AboutToAct,
    Action,
    Answered,
    Edited,
    Event,
    Found,
    Planned,
    Prompted,
    SessionEnded,
    SessionStarted,
)
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in

NAME = "kimi"

_FAILED = "Command failed with exit code: "
_REJECTED = "was not run because the user rejected the approval request. Reason:"
_APPROVED_PLAN = "## Approved Plan:"
_OUTPUT_GIVEN_TO_HOOKS = 2000


def is_sender(payload: JsonObject) -> bool:
    return text_in(payload, "client_type").startswith(NAME)


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    """Kimi does not wait for tool hooks, so they can overtake each other, or be killed.

    Each of them, and Stop, therefore brings the calls before it from the log. A call is stored once.
    """
    name = text_in(payload, "hook_event_name") or default_name
    session, call_id = id_in(payload, "session_id"), id_in(payload, "tool_call_id")
    logged = []
    if name == "Stop":
        logged = wire.steps_up_to_answer(session)
        own = live_events([Answered(wire.answer_in(logged))], NAME, name, payload)
    else:
        own = live_events(_actions(name, payload), NAME, name, payload)
    if name in ("PostToolUse", "PostToolUseFailure") and call_id:
        logged = wire.steps_up_to_call(session, call_id)
    for event in own:
        event.call = call_id
    events = [*_logged_calls(logged, name, payload), *own]
    for event in events:
        event.takes_context = event.shows_notices = event.carries_brief = name == "UserPromptSubmit"
    return events


def reply(event: Event, context: str, notice: str) -> str:
    if not event.takes_context:
        return ""
    return "\n".join(text for text in (context, notice) if text)


def refusal(event: Event, reason: str) -> str:
    return denial(event, reason)


def instruction_files(folder: str) -> list[str]:
    return first_present(folder, "AGENTS.md")


def logged_result(call: JsonObject, result: JsonObject, length: int | None = None) -> list[Action]:
    """`length` cuts the output of a success."""
    tool, given, output = text_in(call, "name"), object_in(call, "args"), text_in(result, "output")
    if result.get("isError"):
        return _tool_failure(tool, given, output)
    if tool == "ExitPlanMode":
        return [Planned(output.partition(_APPROVED_PLAN)[2])]
    return _tool_result(tool, given, output[:length])


def _tool_result(tool: str, given: JsonObject, output: str) -> list[Action]:
    path = text_in(given, "path")
    if tool == "Write":
        return [written(path, text_in(given, "content"))]
    if tool == "Edit":
        return [Edited.of_parts(path, [(text_in(given, "old_string"), text_in(given, "new_string"))])]
    if tool == "Bash" and not given.get("run_in_background"):
        return [apparent_success(text_in(given, "command"), output)]
    if tool == "WebSearch":
        return [web_search(given, output)]
    if tool == "FetchURL":
        return [Found(f"on {text_in(given, 'url')}", output)]
    if tool == "Agent":
        return [subagents_report(output)]
    if tool == "AskUserQuestion":
        return answers(object_in(parse_object(output), "answers").items())
    if tool.startswith("mcp__"):
        return [mcp_call(tool, given)]
    return []


def _tool_failure(tool: str, given: JsonObject, message: str) -> list[Action]:
    rejected = f'Tool "{tool}" {_REJECTED}'
    if message.startswith(rejected):
        return [rejection(tool, message.removeprefix(rejected).partition(" Try a different approach — ")[0])]
    output, has_code, _ = message.rpartition(_FAILED)
    if tool == "Bash" and has_code:  # Without an exit code, the command was refused or interrupted.
        return [command_ended(text_in(given, "command"), output, 1)]
    return []


def _logged_calls(logged: list[JsonObject], name: str, payload: JsonObject) -> list[Event]:
    events = []
    for call, result in wire.calls_in(logged):
        actions = logged_result(call, result, _OUTPUT_GIVEN_TO_HOOKS)
        if not actions:
            continue
        for event in live_events(actions, NAME, name, payload):
            event.call = id_in(call, "toolCallId")
            events.append(event)
    return events


def _actions(name: str, payload: JsonObject) -> list[Action]:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    if name == "PreToolUse":
        if tool in ("Write", "Edit"):
            return [AboutToAct(paths=[text_in(given, "path")])]
        return [AboutToAct(text_in(given, "command") if tool == "Bash" else "")]
    if name == "PostToolUse":
        return _tool_result(tool, given, text_in(payload, "tool_output"))
    if name == "PostToolUseFailure":
        return _tool_failure(tool, given, text_in(object_in(payload, "error"), "message"))
    if name in ("SessionStart", "PostCompact"):
        return [SessionStarted(compacted=name == "PostCompact")]
    if name == "UserPromptSubmit":
        return [Prompted(content_in(payload, "prompt"))]
    if name == "SessionEnd":
        return [SessionEnded()]
    return []
