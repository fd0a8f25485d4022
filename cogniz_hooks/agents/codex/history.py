"""Read this project's past Codex sessions as the events that the hooks would have been sent."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cogniz_hooks.agents.apply_patch import MOST_FILES, of_hunks
from cogniz_hooks.agents.codex import NAME
from cogniz_hooks.agents.codex.setup import user_folder
from cogniz_hooks.agents.fields import (
    command_ended,
    id_in,
    joined_text,
    object_in,
    objects_in,
    text_in,
    written,
)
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
from cogniz_hooks.system.files import is_within
from cogniz_hooks.system.text import digest

_FOREIGN = "codex:foreign"


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    """Codex files sessions by date, so those found to be another project's are noted and not opened again."""
    others = workspace.checkout.siblings() if workspace.checkout else []
    roots = sorted({workspace.root, *(other.root for other in others)})
    noted_for, noted = store.state.get(_FOREIGN, ([], []))
    foreign, ours = set(noted if noted_for == roots else ()), []
    for path in user_folder().glob("*sessions/**/rollout-*.jsonl"):
        if (mark := digest(path.name, length=12)) not in foreign and (folder := _folder_of(path)):
            if any(is_within(str(Path(folder).resolve()), root) for root in roots):
                ours.append(path)
            else:
                foreign.add(mark)
    if foreign and [roots, sorted(foreign)] != [noted_for, noted]:
        store.state.set(_FOREIGN, (roots, sorted(foreign)))
    yield from import_transcripts(workspace, store, ours, _folder_of, events)


def events(file: BinaryIO, path: Path) -> Events:
    about, turn = object_in(first_row(path), "payload"), ""
    for offset, row in rows_holding(file, b'"item_completed"', b'"task_complete"'):
        payload = object_in(row, "payload") if row.get("type") == "event_msg" else {}
        item = object_in(payload, "item")
        if item.get("type") == "UserMessage":
            if turn and turn == id_in(payload, "turn_id"):
                continue
            turn = id_in(payload, "turn_id") or id_in(item, "id")
        cwd = text_in(item, "cwd") or text_in(about, "cwd")
        for action in _actions(payload, item):
            yield (
                offset,
                Event(
                    action,
                    agent=NAME,
                    session=id_in(about, "id") or path.stem,
                    turn=turn,
                    at=moment_of(row.get("timestamp")),
                    cwd=url2pathname(urlsplit(cwd).path) if cwd.startswith("file:///") else cwd,
                    branch=text_in(object_in(about, "git"), "branch"),
                ),
            )


def _folder_of(path: Path) -> str:
    """Empty for a subagent's session, whose prompts are not the user's."""
    about = object_in(first_row(path), "payload")
    return "" if "subagent" in object_in(about, "source") else text_in(about, "cwd").replace("\0", "")


def _actions(payload: Row, item: Row) -> list[Action]:
    if payload.get("type") == "task_complete":
        return [Answered(text_in(payload, "last_agent_message"))]
    if item.get("type") == "UserMessage":
        return [Prompted(joined_text(objects_in(item, "content")))]
    if item.get("type") == "CommandExecution" and isinstance(item.get("command"), list):
        words = list(map(str, item["command"]))
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
        return [command_ended(command, text_in(item, "aggregated_output"), item.get("exit_code"))]
    if item.get("type") == "FileChange" and item.get("status") == "completed":
        changes = object_in(item, "changes")
        return [_edit(path, object_in(changes, path)) for path in list(changes)[:MOST_FILES]]
    return []


def _edit(path: str, change: Row) -> Action:
    if change.get("type") == "add":
        return written(path, text_in(change, "content"))
    return of_hunks(text_in(change, "move_path") or path, text_in(change, "unified_diff").split("\n"))
