"""Read this project's past Qwen Code sessions as the events that the hooks would have been sent."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.payloads import id_in, joined_text
from cogniz_hooks.agents.qwen import NAME, tool_failure, tool_result, typed
from cogniz_hooks.agents.qwen.setup import user_folder
from cogniz_hooks.agents.transcripts import (
    Events,
    distinct_folders,
    first_row,
    import_transcripts,
    moment_of,
    rows_holding,
    subagent_in,
    with_subagents,
)
from cogniz_hooks.model.event import Action, Answered, Event, Prompted, Steered
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.json_fields import JsonObject, object_in, objects_in, text_in


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    in_use = Path(os.path.expanduser(os.environ.get("QWEN_RUNTIME_DIR") or user_folder()))
    paths: list[Path] = []
    for folder in distinct_folders(in_use, user_folder(), Path.home() / ".qwen"):
        paths += folder.glob("projects/*/chats/*.jsonl")
    return import_transcripts(workspace, store, paths, lambda path: text_in(first_row(path), "cwd"), events)


def events(file: BinaryIO, path: Path) -> Events:
    subagents = []
    for other in (path.parent.parent / "subagents" / path.stem).glob("*.jsonl"):
        subagents.append(subagent_in(other, first_row(other).get("timestamp"), _own_events))
    return with_subagents(_own_events(file, path), subagents)


def _own_events(file: BinaryIO, path: Path) -> Events:
    turn = ""
    calls: dict[str, JsonObject] = {}
    for offset, row in rows_holding(file, b'"parts"'):
        session, at = id_in(row, "sessionId") or path.stem, moment_of(row.get("timestamp"))
        for action in _actions(row, calls):
            if isinstance(action, Prompted):
                turn = id_in(row, "uuid") or f"{session}:{offset}"
            branch = text_in(row, "gitBranch")
            yield offset, Event(action, NAME, session, at, text_in(row, "cwd"), turn, branch=branch)


def _actions(row: JsonObject, calls: dict[str, JsonObject]) -> Iterator[Action]:
    """`calls` has, by id, those that await their results."""
    parts = objects_in(object_in(row, "message"), "parts")
    text = joined_text(part for part in parts if not part.get("thought"))
    if row.get("type") == "user":
        words = typed(text_in(object_in(row, "systemPayload"), "displayText"), text)
        if row.get("subtype") == "mid_turn_user_message":
            yield Steered(words)
        elif not row.get("subtype"):  # Notifications and timed prompts have one.
            yield Prompted(words)
    elif row.get("type") == "assistant":
        made = [call for part in parts if (call := object_in(part, "functionCall"))]
        calls.update({text_in(call, "id"): call for call in made})
        yield Answered("" if made else text)
    elif row.get("type") == "tool_result":
        display = object_in(object_in(row, "toolCallResult"), "resultDisplay")
        for part in parts:
            result = object_in(part, "functionResponse")
            call, response = calls.pop(text_in(result, "id"), {}), object_in(result, "response")
            tool, given = text_in(call, "name"), object_in(call, "args")
            if "error" in response:
                yield from tool_failure(tool, given, text_in(response, "error"), display)
            else:
                yield from tool_result(tool, given, text_in(response, "output"), display)
