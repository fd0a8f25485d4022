"""Claude Code's hook payloads and replies."""

import os

from cogniz_hooks.agents.apply_patch import about_to_apply, of_hunks
from cogniz_hooks.agents.claude import words
from cogniz_hooks.agents.claude.instructions import instruction_files as instruction_files
from cogniz_hooks.agents.claude.instructions import user_instruction_files as user_instruction_files
from cogniz_hooks.agents.marks import transcript_of
from cogniz_hooks.agents.payloads import (
    apparent_success,
    command_ended,
    content_in,
    denial,
    hook_output,
    id_in,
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
    NoteWritten,
    Planned,
    Prompted,
    SessionEnded,
    SessionStarted,
    SubagentStarted,
    TaskChanged,
)
from cogniz_hooks.system.json_fields import JsonObject, number_in, object_in, objects_in, text_in, texts_in

NAME = "claude"

_SHELLS = ("Bash", "PowerShell")
_MOST_SOURCES = 5
# `claude -p`, the SDKs and the GitHub action. Editors and the desktop app have names of their own.
_SCRIPTED_ENTRY_POINTS = ("sdk-cli", "sdk-py", "sdk-ts", "claude-code-github-action")
# Context from Stop would restart the turn.
_TAKES_CONTEXT = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "PreToolUse",
    "SubagentStart",
)
_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_WITHOUT_INSTRUCTIONS = ("Explore", "Plan")  # These subagents are not given CLAUDE.md.


def is_sender(payload: JsonObject) -> bool:
    """Its transcripts are in `projects/`, in a folder that is named after it or that a variable names."""
    folder, has_projects, _ = transcript_of(payload).rpartition("/projects/")
    moved_folder = os.path.normpath(os.environ.get("CLAUDE_CONFIG_DIR") or ".claude")
    name = os.path.basename(folder)
    return bool(has_projects) and ("claude" in name.lower() or name == os.path.basename(moved_folder))


def events_of(payload: JsonObject, default_name: str) -> list[Event]:
    name = text_in(payload, "hook_event_name") or default_name
    actions = _actions(name, payload)
    if name in ("PostToolUse", "PostToolUseFailure") and not payload.get("agent_id"):
        actions += words.latest_rejection(text_in(payload, "transcript_path"), id_in(payload, "prompt_id"))
    events = live_events(actions, NAME, name, payload)
    for event in events:
        event.turn = id_in(payload, "prompt_id")
        event.call = id_in(payload, "tool_use_id")
        event.subagent = id_in(payload, "agent_id")
        event.started_in = os.environ.get("CLAUDE_PROJECT_DIR", "")
        event.is_scripted = os.environ.get("CLAUDE_CODE_ENTRYPOINT") in _SCRIPTED_ENTRY_POINTS
        if (milliseconds := number_in(payload, "duration_ms")) is not None:
            event.duration = min(max(milliseconds, 0), 10**9) / 1000
    return events


def reply(event: Event, context: str, notice: str) -> str:
    return hook_output(event, context if event.name in _TAKES_CONTEXT else "", notice)


def refusal(event: Event, reason: str) -> str:
    return denial(event, reason)


def tool_result(tool: str, given: JsonObject, response: JsonObject) -> list[Action]:
    if tool in _EDITORS:
        edit = _edit(tool, given, response)
        if _is_note(edit.path) and not edit.replaced:
            return [NoteWritten(edit.path.replace("\\", "/").rpartition("/")[2], edit.after)]
        return [edit]
    if tool == "Read":
        return [FileRead(text_in(given, "file_path"))]
    if tool in _SHELLS and not (response.get("backgroundTaskId") or response.get("interrupted")):
        output = f"{text_in(response, 'stdout')}\n{text_in(response, 'stderr')}"
        return [apparent_success(text_in(given, "command"), output)]
    if tool == "AskUserQuestion":
        return words.answers_in(response)
    # The plan of a subagent or a teammate is approved by another agent.
    if tool == "ExitPlanMode" and not (response.get("isAgent") or response.get("awaitingLeaderApproval")):
        return [Planned(text_in(response, "plan") or text_in(given, "plan"))]
    if tool == "TaskCreate":
        return _task(text_in(object_in(response, "task"), "id"), text_in(given, "subject"), is_open=True)
    if tool == "TaskUpdate" and given.get("status") in ("completed", "deleted"):
        return _task(text_in(given, "taskId"), "", is_open=False)
    if tool.startswith("mcp__"):
        return [mcp_call(tool, given)]
    return _findings(tool, given, response)


def tool_failure(tool: str, given: JsonObject, error: str) -> list[Action]:
    if rejected := words.rejection_in(tool, error):
        return rejected
    if tool in _SHELLS:
        return [command_ended(text_in(given, "command"), error, 1)]
    return []


def _actions(name: str, payload: JsonObject) -> list[Action]:
    tool, given = text_in(payload, "tool_name"), object_in(payload, "tool_input")
    if name == "SessionStart":
        return [SessionStarted(compacted=payload.get("source") == "compact")]
    if name == "UserPromptSubmit" and not payload.get("agent_id"):
        return [Prompted(words.typed(text_in(payload, "prompt")))]
    if name == "PreToolUse":
        return [_about_to_call(tool, given)]
    if name == "SubagentStart" and payload.get("agent_type") != "":
        return [SubagentStarted(reads_instructions=payload.get("agent_type") not in _WITHOUT_INSTRUCTIONS)]
    if name == "PostToolUse":
        return tool_result(tool, given, object_in(payload, "tool_response"))
    if name == "PostToolUseFailure" and not payload.get("is_interrupt"):
        return tool_failure(tool, given, text_in(payload, "error"))
    if name == "Stop":
        return [Answered(text_in(payload, "last_assistant_message"))]
    if name in ("TaskCreated", "TaskCompleted"):
        is_open = name == "TaskCreated"
        return _task(text_in(payload, "task_id"), text_in(payload, "task_subject"), is_open=is_open)
    if name == "SubagentStop" and payload.get("agent_type"):  # Compaction runs as a subagent with no type.
        return [subagents_report(text_in(payload, "last_assistant_message"))]
    if name == "PostCompact":
        summary = text_in(payload, "compact_summary").rpartition("</analysis>")[2].strip()
        return [Compacted(summary.removeprefix("<summary>").removesuffix("</summary>"))]
    if name == "SessionEnd":
        return [SessionEnded()]
    return []


def _about_to_call(tool: str, given: JsonObject) -> AboutToAct:
    if tool in _EDITORS:
        return AboutToAct(paths=[text_in(given, "file_path") or text_in(given, "notebook_path")])
    if tool == "apply_patch":  # Codex runs the plugin's hooks as they are.
        return about_to_apply(text_in(given, "command"))
    return AboutToAct(text_in(given, "command") if tool in _SHELLS else "")


def _edit(tool: str, given: JsonObject, response: JsonObject) -> Edited:
    if tool == "NotebookEdit":
        old = text_in(response, "old_source")
        new = "" if given.get("edit_mode") == "delete" else text_in(given, "new_source")
        return Edited(text_in(given, "notebook_path"), old, new, len(new or old), is_cell=True)
    path, original = text_in(given, "file_path"), text_in(response, "originalFile")
    if tool != "Write":
        return _replacements(path, original.replace("\r\n", "\n"), objects_in(given, "edits") or [given])
    # Of a large file, a transcript has only the hunks.
    if (
        not original
        and response.get("type") == "update"
        and (hunks := objects_in(response, "structuredPatch"))
    ):
        return of_hunks(path, [line for hunk in hunks for line in ("@@", *texts_in(hunk, "lines"))])
    return written(path, text_in(given, "content"), original)


def _replacements(path: str, original: str, edits: list[JsonObject]) -> Edited:
    replaced = [(text_in(edit, "old_string"), text_in(edit, "new_string")) for edit in edits]
    after = original
    for edit, (old, new) in zip(edits, replaced, strict=True):
        if not old or old not in after:
            return Edited.of_parts(path, replaced)
        after = after.replace(old, new, -1 if edit.get("replace_all") else 1)
    size = sum(len(new) for _, new in replaced) or sum(len(old) for old, _ in replaced)
    return Edited(path, original, after, size)


def _is_note(path: str) -> bool:
    """Its built-in memory is the Markdown files in `<its folder>/projects/<project>/memory/`."""
    names = path.replace("\\", "/").split("/")
    if len(names) < 4 or names[-4] != "projects" or names[-2] != "memory" or not path.endswith(".md"):
        return False
    moved_folder = os.environ.get("CLAUDE_CONFIG_DIR")
    return ".claude" in names or bool(moved_folder and path.startswith(moved_folder))


def _task(task_id: str, subject: str, *, is_open: bool) -> list[Action]:
    if not task_id:
        return []
    return [TaskChanged(task_id, subject, is_open=is_open)]


def _findings(tool: str, given: JsonObject, response: JsonObject) -> list[Action]:
    task = object_in(response, "task")
    if tool in ("Agent", "Task"):
        return [subagents_report(content_in(response, "content"))]
    if tool == "TaskOutput" and task.get("task_type") == "local_agent" and task.get("status") == "completed":
        return [subagents_report(text_in(task, "result"))]
    if tool == "WebFetch":
        return [Found(f"on {text_in(given, 'url')}", text_in(response, "result"))]
    if tool != "WebSearch":
        return []
    sources = []
    for result in objects_in(response, "results"):
        for link in objects_in(result, "content") or [result]:
            sources.append(f"{text_in(link, 'title')} {text_in(link, 'url')}")
    return [web_search(given, "\n".join(texts_in(response, "results") + sources[:_MOST_SOURCES]))]
