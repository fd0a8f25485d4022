"""Read this project's past Gemini CLI sessions as the events that the hooks would have been sent."""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.fields import id_in, joined_text, object_in, objects_in, text_in
from cogniz_hooks.agents.gemini import NAME, tool_result, typed
from cogniz_hooks.agents.gemini.setup import user_folder
from cogniz_hooks.agents.transcripts import (
    Events,
    Row,
    first_row,
    import_transcripts,
    moment_of,
    rows_holding,
)
from cogniz_hooks.model.event import Action, Answered, Event, Prompted
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store

_NOT_TYPED = ("<session_context>", "<state_snapshot>", "System: Please continue")


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    return import_transcripts(workspace, store, user_folder().glob("tmp/*/chats/*.jsonl"), _folder_of, events)


def events(file: BinaryIO, path: Path) -> Events:
    """A message is written again whenever it grows. Its text is an answer only if no call joins it."""
    about, cwd, turn = first_row(path), _folder_of(path), ""
    seen: set[str] = set()
    answer: Row = {}

    def event(action: Action, row: Row) -> Event:
        session, at = id_in(about, "sessionId") or path.stem, moment_of(row.get("timestamp"))
        return Event(action, agent=NAME, session=session, turn=turn, at=at, cwd=cwd, branch="")

    offset = 0
    for offset, row in rows_holding(file, b'"user"', b'"gemini"') if about.get("kind") != "subagent" else ():
        if row.get("type") == "gemini":
            answer = {} if row.get("toolCalls") else row
            for call in objects_in(row, "toolCalls"):
                if call.get("status") == "success" and text_in(call, "id") not in seen:
                    seen.add(text_in(call, "id"))
                    yield offset, event(_outcome(call), call)
        elif (
            row.get("type") == "user" and (prompt := typed(_text(row))) and not prompt.startswith(_NOT_TYPED)
        ):
            if turn and turn == id_in(row, "id"):
                continue
            if _text(answer):
                yield offset, event(Answered(_text(answer)), answer)
            turn, answer, seen = id_in(row, "id") or f"{path.stem}:{offset}", {}, set()
            yield offset, event(Prompted(prompt), row)
    if _text(answer):
        yield offset, event(Answered(_text(answer)), answer)


def _folder_of(path: Path) -> str:
    note = path.parent.parent / ".project_root"
    return note.read_text("utf-8", "replace").strip() if note.is_file() else ""


def _text(row: Row) -> str:
    return text_in(row, "content") or joined_text(objects_in(row, "content"))


def _outcome(call: Row) -> Action:
    responses = (
        object_in(object_in(each, "functionResponse"), "response") for each in objects_in(call, "result")
    )
    output = "\n".join(text_in(response, "output") for response in responses)
    return tool_result(
        text_in(call, "name"), object_in(call, "args"), output, object_in(call, "resultDisplay")
    )
