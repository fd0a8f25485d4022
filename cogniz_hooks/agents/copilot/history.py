"""Read this project's past sessions with Copilot, in the CLI and in VS Code, from their logs."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.copilot import NAME, session_log, tools
from cogniz_hooks.agents.copilot.setup import user_folder, vscode_folders
from cogniz_hooks.agents.payloads import id_in, rejection
from cogniz_hooks.agents.transcripts import (
    Events,
    distinct_folders,
    first_row,
    import_transcripts,
    moment_of,
    rows_holding,
)
from cogniz_hooks.model.event import Action, Answered, Event, Prompted, Steered
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.file_uris import path_of_uri
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in

_MARKS = (b'"session.start"', b'"user.message"', b'"assistant.message"', b'"tool.execution_', b'"permission.')
# The CLI adds what hooks say to a tool's result.
_HOOKS_WORDS = '" succeeded. Additional guidance from postToolUse hooks:'


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    paths: list[Path] = []
    for folder in distinct_folders(user_folder(), Path.home() / ".copilot"):
        paths += folder.glob("session-state/*/events.jsonl")
    for folder in vscode_folders():
        paths += folder.glob("workspaceStorage/*/GitHub.copilot-chat/transcripts/*.jsonl")
    return import_transcripts(workspace, store, paths, _folder_of, events)


def events(file: BinaryIO, path: Path) -> Events:
    start = object_in(first_row(path), "data")
    session, turn = id_in(start, "sessionId") or path.parent.name, ""
    cwd, branch = _folder_of(path) or "", text_in(object_in(start, "context"), "branch")
    calls: dict[str, JsonObject] = {}
    waiting: list[tuple[int, Event]] = []
    for offset, row in rows_holding(file, *_MARKS):
        for action in _actions(row, calls):
            if isinstance(action, Prompted):
                turn = id_in(row, "id") or f"{session}:{offset}"
            at = moment_of(row.get("timestamp"))
            waiting.append((offset, Event(action, NAME, session, at, cwd, turn, branch=branch)))
            # VS Code may log a prompt before its hook has run, which would then store it a second time.
            if not isinstance(action, Prompted):
                yield from waiting
                waiting = []


def _folder_of(path: Path) -> str | None:
    folder = text_in(object_in(object_in(first_row(path), "data"), "context"), "cwd")
    if folder or path.name == "events.jsonl":
        return folder
    with suppress(OSError):  # VS Code names the folder once for all of a workspace's sessions.
        about = parse_object((path.parents[2] / "workspace.json").read_bytes())
        return path_of_uri(text_in(about, "folder")) or None
    return None


def _actions(row: JsonObject, calls: dict[str, JsonObject]) -> list[Action]:
    """`calls` has, by id, those that await their results. Of a subagent's rows, only its work counts."""
    kind, data = row.get("type"), object_in(row, "data")
    if kind == "tool.execution_start":
        calls[text_in(data, "toolCallId")] = data
    elif kind == "tool.execution_complete":
        call = calls.pop(text_in(data, "toolCallId"), {})
        if data.get("success"):
            return tools.result(text_in(call, "toolName"), call.get("arguments"), _output_in(data))
    elif kind == "permission.completed":
        tool = text_in(calls.get(text_in(data, "toolCallId")), "toolName")
        return [rejection(tool, text_in(object_in(data, "result"), "feedback"))]
    elif kind == "session.start":
        return [Action()]  # A session in which nothing was said is not an unreadable one.
    elif kind == "assistant.message" and not row.get("agentId"):
        return [Answered(session_log.answer_in(row))]
    elif kind == "user.message" and not row.get("agentId"):
        return _users_message(data)
    return []


def _users_message(message: JsonObject) -> list[Action]:
    # Skills, notifications and other agents write in the user's place, and name themselves as the source.
    if text_in(message, "source") not in ("", "user") or message.get("isAutopilotContinuation"):
        return []
    text = session_log.typed(text_in(message, "content"))
    if message.get("delivery") == "steering":
        return [Steered(text)]
    return [Prompted(text)]


def _output_in(completion: JsonObject) -> str:
    output = text_in(object_in(completion, "result"), "content")
    if _HOOKS_WORDS in output:
        return output.rpartition(_HOOKS_WORDS)[0].rpartition('\n\nTool "')[0]
    return output
