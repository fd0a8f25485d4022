"""Read this project's past Kimi Code sessions as the events that the hooks would have been sent."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.kimi import NAME, logged_result
from cogniz_hooks.agents.kimi.setup import user_folder
from cogniz_hooks.agents.payloads import content_in, id_in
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
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in

_MARKS = (b'"turn.prompt"', b'"turn.steer"', b'"context.append_loop_event"')


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    paths: list[Path] = []
    for folder in distinct_folders(user_folder(), Path.home() / ".kimi-code"):
        paths += folder.glob("sessions/*/*/agents/main/wire.jsonl")
    return import_transcripts(workspace, store, paths, _folder_if_used, events)


def events(file: BinaryIO, path: Path) -> Events:
    subagents = []
    for other in path.parent.parent.glob("*/wire.jsonl"):
        if other != path:
            subagents.append(subagent_in(other, first_row(other, _MARKS[0]).get("time"), _own_events))
    return with_subagents(_own_events(file, path), subagents)


def _own_events(file: BinaryIO, path: Path) -> Events:
    session, cwd, turn = path.parents[2].name, _folder_of(path), ""
    calls: dict[str, JsonObject] = {}
    answer = ""
    for offset, row in rows_holding(file, *_MARKS):
        step = object_in(row, "event")
        actions: list[Action] = []
        if row.get("type") == "turn.prompt":
            turn, calls = id_in(row, "promptId") or f"{session}:{offset}", {}
            actions = [Prompted(_typed(row))]
        elif row.get("type") == "turn.steer":
            actions = [Steered(_typed(row))]
        elif step.get("type") == "step.begin":
            answer = ""
        elif step.get("type") == "tool.call":
            calls[text_in(step, "toolCallId")] = step
        elif step.get("type") == "tool.result":
            actions = logged_result(calls.pop(text_in(step, "toolCallId"), {}), object_in(step, "result"))
        elif step.get("type") == "step.end" and step.get("finishReason") == "end_turn":
            actions = [Answered(answer)]
        answer += text_in(step.get("part"), "text")
        for action in actions:
            yield offset, Event(action, NAME, session, moment_of(row.get("time")), cwd, turn, branch="")


def _typed(row: JsonObject) -> str:
    if text_in(row.get("origin"), "kind") != "user":
        return ""
    return content_in(row, "input")


def _folder_if_used(path: Path) -> str | None:
    """Kimi begins a log as soon as it is opened."""
    if first_row(path).get("type") == "metadata" and not first_row(path, b'"origin"'):
        return None
    return _folder_of(path)


def _folder_of(path: Path) -> str:
    state = path.parents[2] / "state.json"
    if not state.is_file():
        return ""
    about = parse_object(state.read_bytes())
    return text_in(about, "cwd") or text_in(about, "workDir")
