"""Claude Code's hook payloads and replies."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cogniz_hooks.agents.fields import (
    apparent_success,
    command_ended,
    hook_output,
    id_in,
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
    NoteWritten,
    Prompted,
    SessionEnded,
    SessionStarted,
    TaskChanged,
)

if TYPE_CHECKING:
    from typing import Any

NAME = "claude"

_SHELLS = ("Bash", "PowerShell")
_REPORT = "by a subagent"
# Context from Stop would restart the turn.
_TAKES_CONTEXT = ("SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure")


def events_of(payload: dict[str, Any], default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or default_name
    event = live_event(_action(name, payload), NAME, name, payload)
    event.turn, event.call = id_in(payload, "prompt_id"), id_in(payload, "tool_use_id")
    event.started_in = os.environ.get("CLAUDE_PROJECT_DIR", "")
    return [event]


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.name in _TAKES_CONTEXT else "", notice)


def prompt_of(text: str) -> Prompted:
    return Prompted("" if text.lstrip().startswith("<task-notification>") else text)


def tool_result(tool: str, given: dict[str, Any], response: dict[str, Any]) -> Action:
    if tool in ("Write", "Edit", "MultiEdit", "NotebookEdit"):
        edit = _edit(tool, given, response)
        return _as_note(edit, is_whole=tool == "Write" or "originalFile" in response) or edit
    if tool == "Read":
        return FileRead(text_in(given, "file_path"))
    if tool in _SHELLS and not (response.get("backgroundTaskId") or response.get("interrupted")):
        output = f"{text_in(response, 'stdout')}\n{text_in(response, 'stderr')}"
        return apparent_success(text_in(given, "command"), output)
    if tool == "TaskCreate":
        return _task(text_in(object_in(response, "task"), "id"), text_in(given, "subject"), is_open=True)
    if tool == "TaskUpdate" and given.get("status") in ("completed", "deleted"):
        return _task(text_in(given, "taskId"), "", is_open=False)
    return _finding(tool, given, response)


def tool_failure(tool: str, given: dict[str, Any], error: str) -> Action:
    return command_ended(text_in(given, "command"), error, 1) if tool in _SHELLS else Action()


def _action(name: str, payload: dict[str, Any]) -> Action:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    if name == "SessionStart":
        return SessionStarted(compacted=payload.get("source") == "compact")
    if name == "UserPromptSubmit":
        return prompt_of(text_in(payload, "prompt"))
    if name == "PostToolUse":
        return tool_result(tool, given, object_in(payload, "tool_response"))
    if name == "PostToolUseFailure" and not payload.get("is_interrupt"):
        return tool_failure(tool, given, text_in(payload, "error"))
    if name == "Stop":
        return Answered(text_in(payload, "last_assistant_message"))
    if name in ("TaskCreated", "TaskCompleted"):
        return _task(
            text_in(payload, "task_id"), text_in(payload, "task_subject"), is_open=name == "TaskCreated"
        )
    # Compaction runs as a subagent with no type.
    if name == "SubagentStop" and payload.get("agent_type"):
        return Found(_REPORT, text_in(payload, "last_assistant_message"))
    if name == "PostCompact":
        summary = text_in(payload, "compact_summary").rpartition("</analysis>")[2].strip()
        return Compacted(summary.removeprefix("<summary>").removesuffix("</summary>"))
    return SessionEnded() if name == "SessionEnd" else Action()


def _edit(tool: str, given: dict[str, Any], response: dict[str, Any]) -> Edited:
    if tool == "NotebookEdit":
        old = text_in(response, "old_source")
        new = "" if given.get("edit_mode") == "delete" else text_in(given, "new_source")
        return Edited(text_in(given, "notebook_path"), old, new, len(new or old), is_cell=True)
    path, original = text_in(given, "file_path"), text_in(response, "originalFile")
    if tool == "Write":
        return written(path, text_in(given, "content"), original)
    return _replacements(path, original, objects_in(given, "edits") or [given])


def _as_note(edit: Edited, *, is_whole: bool) -> NoteWritten | None:
    """Its built-in memory is the Markdown files in `<its folder>/projects/<project>/memory/`."""
    above = ["", "", "", *edit.path.replace("\\", "/").split("/")]
    name = above.pop()
    is_note = above[-3] == "projects" and above[-1] == "memory" and name.endswith(".md")
    is_in_its_folder = ".claude" in above or edit.path.startswith(os.environ.get("CLAUDE_CONFIG_DIR") or "\0")
    return NoteWritten(name, edit.after) if is_note and is_in_its_folder and is_whole else None


def _task(task_id: str, subject: str, *, is_open: bool) -> Action:
    return TaskChanged(task_id, subject, is_open=is_open) if task_id else Action()


def _finding(tool: str, given: dict[str, Any], response: dict[str, Any]) -> Action:
    if tool in ("Agent", "Task"):
        return Found(_REPORT, "\n".join(text_in(block, "text") for block in objects_in(response, "content")))
    if tool == "WebFetch":
        return Found(f"on {text_in(given, 'url')}", text_in(response, "result"))
    if tool != "WebSearch":
        return Action()
    results = response.get("results")
    prose = [each for each in results if isinstance(each, str)] if isinstance(results, list) else []
    links = [
        link for each in objects_in(response, "results") for link in objects_in(each, "content") or [each]
    ]
    sources = [f"{text_in(link, 'title')} {text_in(link, 'url')}" for link in links[:5]]
    return Found(f"by a web search for {text_in(given, 'query')}", "\n".join(prose + sources))


def _replacements(path: str, original: str, edits: list[dict[str, Any]]) -> Edited:
    olds, news = ([text_in(edit, name) for edit in edits] for name in ("old_string", "new_string"))
    size = sum(map(len, news)) or sum(map(len, olds))
    after = original = original.replace("\r\n", "\n")
    for edit, old, new in zip(edits, olds, news, strict=True):
        if not old or old not in after:
            return Edited.of_parts(path, list(zip(olds, news, strict=True)))
        after = after.replace(old, new, -1 if edit.get("replace_all") else 1)
    return Edited(path, original, after, size)
