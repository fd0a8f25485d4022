"""Read this project's past Kimi Code sessions as the events that the hooks would have been sent."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.fields import id_in, joined_text, object_in, objects_in, text_in
from cogniz_hooks.agents.kimi import NAME, logged_result
from cogniz_hooks.agents.kimi.setup import user_folder
from cogniz_hooks.agents.transcripts import (
    Events,
    Row,
    import_transcripts,
    moment_of,
    object_of,
    rows_holding,
)
from cogniz_hooks.model.event import Action, Answered, Event, Prompted
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    paths = user_folder().glob("sessions/*/*/agents/main/wire.jsonl")
    return import_transcripts(workspace, store, paths, _folder_of, events)


def events(file: BinaryIO, path: Path) -> Events:
    session, cwd, turn = path.parents[2].name, _folder_of(path), ""
    calls: dict[str, Row] = {}
    answer = ""
    for offset, row in rows_holding(file, b'"turn.prompt"', b'"context.append_loop_event"'):
        step = object_in(row, "event")
        action: Action | None = None
        if row.get("type") == "turn.prompt":
            is_typed = object_in(row, "origin").get("kind") == "user"
            action = Prompted(joined_text(objects_in(row, "input")) if is_typed else "")
            turn, calls = id_in(row, "promptId") or f"{session}:{offset}", {}
        elif step.get("type") == "tool.call":
            calls[text_in(step, "toolCallId")] = step
        elif step.get("type") == "tool.result":
            action = logged_result(calls.pop(text_in(step, "toolCallId"), {}), object_in(step, "result"))
        elif step.get("type") == "step.end" and step.get("finishReason") == "end_turn":
            action = Answered(answer)
        answer = "" if step.get("type") == "step.begin" else answer + text_in(object_in(step, "part"), "text")
        if action:
            at = moment_of(row.get("time"))
            yield offset, Event(action, agent=NAME, session=session, turn=turn, at=at, cwd=cwd, branch="")


def _folder_of(path: Path) -> str:
    state = path.parents[2] / "state.json"
    return text_in(object_of(state.read_bytes()), "cwd") if state.is_file() else ""
