"""What OpenCode's plugin forwards: `{hook, input, output}`, with the folder and the session's last text."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from cogniz_hooks.agents.fields import (
    command_ended,
    id_in,
    joined_text,
    live_event,
    object_in,
    objects_in,
    text_in,
    written,
)
from cogniz_hooks.model.event import (
    Action,
    Answered,
    Compacted,
    Edited,
    Event,
    FileRead,
    Found,
    Prompted,
    SessionStarted,
    TaskChanged,
)
from cogniz_hooks.system.text import digest

if TYPE_CHECKING:
    from typing import Any

NAME = "opencode"

_TAKES_CONTEXT = ("chat.message", "tool.execute.after")
_MOST_TASKS = 20


def events_of(payload: dict[str, Any], default_name: str) -> list[Event]:
    given = object_in(payload, "input")
    announced = object_in(given, "event")
    name = text_in(announced, "type") or text_in(payload, "hook")
    session = id_in(given, "sessionID") or id_in(object_in(announced, "properties"), "sessionID")
    where = {"session_id": id_in(payload, "parent") or session, "cwd": payload.get("cwd")}
    events = [live_event(action, NAME, name, where) for action in _actions(name, payload) or [Action()]]
    for event in events:
        event.call = id_in(given, "callID")
        event.turn = id_in(object_in(object_in(payload, "output"), "message"), "id")
        event.takes_context = name in _TAKES_CONTEXT
        # The brief joins the conversation, where it survives a resume.
        event.carries_brief = event.takes_context and not payload.get("parent")
    return events


def reply(event: Event, context: str, notice: str) -> str:
    return json.dumps({"context": context, "notice": notice}) if context or notice else ""


def typed(parts: list[dict[str, Any]]) -> str:
    text = joined_text([part for part in parts if not part.get("synthetic") and not part.get("ignored")])
    # `opencode run` puts quotes around a prompt, and escapes those inside it.
    is_quoted = len(text) > 1 and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', "")
    return text[1:-1].replace('\\"', '"') if is_quoted else text


def tool_result(tool: str, given: dict[str, Any], result: dict[str, Any]) -> list[Action]:
    path, output = text_in(given, "filePath"), text_in(result, "output")
    if tool == "write":
        return [written(path, text_in(given, "content"))]
    if tool == "edit":
        return [Edited.of_parts(path, [(text_in(given, "oldString"), text_in(given, "newString"))])]
    if tool == "apply_patch":
        from cogniz_hooks.agents.apply_patch import edits_in

        return edits_in(text_in(given, "patchText"))
    if tool == "bash":
        status = object_in(result, "metadata").get("exit")
        return [command_ended(text_in(given, "command"), output.removesuffix("(no output)"), status)]
    if tool == "todowrite":
        return [_task(todo) for todo in objects_in(given, "todos")[:_MOST_TASKS]]
    sources = {"task": "by a subagent", "webfetch": f"on {text_in(given, 'url')}"}
    sources["websearch"] = f"by a web search for {text_in(given, 'query')}"
    if tool in sources:
        return [Found(sources[tool], output)]
    return [FileRead(path)] if tool == "read" else []


def _actions(name: str, payload: dict[str, Any]) -> list[Action]:
    given, result = object_in(payload, "input"), object_in(payload, "output")
    if name == "tool.execute.after":
        return tool_result(text_in(given, "tool"), object_in(given, "args"), result)
    if payload.get("parent"):  # What a subagent is asked and answers is not the user's conversation.
        return []
    if name == "chat.message":
        return [Prompted(typed(objects_in(result, "parts")))]
    if name == "session.idle":
        return [Answered(text_in(payload, "text"))]
    if name == "session.compacted":
        return [Compacted(text_in(payload, "text")), SessionStarted(compacted=True)]
    return [SessionStarted()] if name == "session.created" else []


def _task(todo: dict[str, Any]) -> Action:
    subject = text_in(todo, "content")
    is_open = todo.get("status") not in ("completed", "cancelled")
    return TaskChanged(digest(subject, length=4), subject, is_open=is_open)
