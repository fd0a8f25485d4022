"""What OpenCode's plugin forwards: `{hook, input, output}`, with the folder and the session's last text."""

import json
import os

from cogniz_hooks.agents.apply_patch import about_to_apply, edits_in
from cogniz_hooks.agents.payloads import (
    answers,
    command_ended,
    first_present,
    id_in,
    joined_text,
    live_events,
    mcp_call,
    subagents_report,
    web_search,
    written,
)
from cogniz_hooks.model.event import (
    AboutToAct,
    Action,
    Answered,
    Compacted,
    Edited,
    Event,
    FileRead,
    Found,
    Prompted,
    SessionStarted,
    SubagentStarted,
    TaskChanged,
)
from cogniz_hooks.system.json_fields import JsonObject, field_in, object_in, objects_in, text_in
from cogniz_hooks.system.text import digest

NAME = "opencode"

_PROGRAMS = (NAME, "kilo")
_TAKES_CONTEXT = ("chat.message", "tool.execute.after")
_MOST_TASKS = 20


def is_sender(payload: JsonObject, agent: str = NAME) -> bool:
    """`agent` is the name of a fork, which may run a plugin that was written for another."""
    if "hook" not in payload or "input" not in payload:
        return False
    program = os.path.basename(text_in(payload, "program"))
    return agent in program or not any(name in program for name in _PROGRAMS)


def events_of(payload: JsonObject, default_name: str, agent: str = NAME) -> list[Event]:
    given = object_in(payload, "input")
    announced = object_in(given, "event")
    name = text_in(announced, "type") or text_in(payload, "hook")
    session = id_in(given, "sessionID") or id_in(object_in(announced, "properties"), "sessionID")
    where = {"session_id": id_in(payload, "parent") or session, "cwd": payload.get("cwd")}
    events = live_events(_actions(name, payload), agent, name, where)
    for event in events:
        event.call = id_in(given, "callID")
        event.turn = id_in(object_in(object_in(payload, "output"), "message"), "id")
        event.takes_context = name in _TAKES_CONTEXT
        event.carries_rules = name == "tool.execute.after"
        event.subagent = session if payload.get("parent") else ""
        # The brief joins the conversation, where it survives a resume.
        event.carries_brief = event.takes_context and not payload.get("parent")
    return events


def reply(event: Event, context: str, notice: str) -> str:
    if not context and not notice:
        return ""
    return json.dumps({"context": context, "notice": notice})


def refusal(event: Event, reason: str) -> str:
    return json.dumps({"refusal": reason})


def instruction_files(folder: str) -> list[str]:
    return first_present(folder, "AGENTS.md")


def typed(parts: list[JsonObject]) -> str:
    text = joined_text([part for part in parts if not part.get("synthetic") and not part.get("ignored")])
    # `opencode run` puts quotes around a prompt, and escapes those inside it.
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', "")
    if is_quoted:
        return text[1:-1].replace('\\"', '"')
    return text


def tool_result(tool: str, given: JsonObject, result: JsonObject) -> list[Action]:
    path, output = text_in(given, "filePath"), text_in(result, "output")
    if tool == "write":
        return [written(path, text_in(given, "content"))]
    if tool == "edit":
        return [Edited.of_parts(path, [(text_in(given, "oldString"), text_in(given, "newString"))])]
    if tool == "apply_patch":
        return edits_in(text_in(given, "patchText"))
    if tool == "bash":
        status = object_in(result, "metadata").get("exit")
        return [command_ended(text_in(given, "command"), output.removesuffix("(no output)"), status)]
    if tool == "todowrite":
        return [_task(todo) for todo in objects_in(given, "todos")[:_MOST_TASKS]]
    if tool == "question" and isinstance(choices := field_in(result.get("metadata"), "answers"), list):
        questions = [text_in(question, "question") for question in objects_in(given, "questions")]
        return answers(zip(questions, choices, strict=False))
    if tool == "task":
        return [subagents_report(output)]
    if tool == "webfetch":
        return [Found(f"on {text_in(given, 'url')}", output)]
    if tool == "websearch":
        return [web_search(given, output)]
    if tool == "read":
        return [FileRead(path)]
    if "content" in result:  # Only the result of an MCP tool has this shape.
        return [mcp_call(tool, given)]
    return []


def _actions(name: str, payload: JsonObject) -> list[Action]:
    given, result = object_in(payload, "input"), object_in(payload, "output")
    if name == "tool.execute.after":
        return tool_result(text_in(given, "tool"), object_in(given, "args"), result)
    if name == "tool.execute.before":
        return [_about_to_call(text_in(given, "tool"), object_in(result, "args"))]
    if payload.get("parent"):  # What a subagent is asked and answers is not the user's conversation.
        return [SubagentStarted()] if name == "chat.message" else []
    if name == "chat.message":
        return [Prompted(typed(objects_in(result, "parts")))]
    if name == "session.idle":
        return [Answered(text_in(payload, "text"))]
    if name == "session.compacted":
        return [Compacted(text_in(payload, "text")), SessionStarted(compacted=True)]
    if name == "session.created":
        return [SessionStarted()]
    return []


def _about_to_call(tool: str, given: JsonObject) -> AboutToAct:
    if tool in ("write", "edit"):
        return AboutToAct(paths=[text_in(given, "filePath")])
    if tool == "apply_patch":
        return about_to_apply(text_in(given, "patchText"))
    return AboutToAct(text_in(given, "command") if tool == "bash" else "")


def _task(todo: JsonObject) -> Action:
    subject = text_in(todo, "content")
    is_open = todo.get("status") not in ("completed", "cancelled")
    return TaskChanged(digest(subject, length=4), subject, is_open=is_open)
