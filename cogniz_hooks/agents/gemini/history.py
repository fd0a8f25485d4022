"""Read this project's past Gemini CLI sessions as the events that the hooks would have been sent."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.gemini import NAME, tool_result, typed
from cogniz_hooks.agents.gemini.setup import user_folder
from cogniz_hooks.agents.payloads import content_in, id_in
from cogniz_hooks.agents.transcripts import (
    Events,
    distinct_folders,
    first_row,
    import_transcripts,
    moment_of,
    roots_of,
    rows_holding,
)
from cogniz_hooks.model.event import Action, Answered, Event, Prompted
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import names_in
from cogniz_hooks.system.json_fields import JsonObject, object_in, objects_in, parse_object, text_in


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    paths: list[Path] = []
    for folder in distinct_folders(user_folder(), Path.home() / ".gemini"):
        for ending in ("jsonl", "json"):
            paths += folder.glob(f"tmp/*/chats/*.{ending}")
    by_hash = _folders_by_hash(workspace) if paths else {}

    def folder_of(path: Path) -> str | None:
        files = path.parent.parent
        if (files / ".project_root").is_file():
            return (files / ".project_root").read_text("utf-8", "replace").strip()
        return by_hash.get(files.name)

    def events_in(file: BinaryIO, path: Path) -> Events:
        return events(file, path, folder_of(path) or "")

    return import_transcripts(workspace, store, paths, folder_of, events_in)


def events(file: BinaryIO, path: Path, cwd: str = "") -> Events:
    """A message is written again whenever it grows. Its text is an answer only if no call joins it."""
    rows: Iterable[tuple[int, JsonObject]]
    if path.suffix == ".json":  # Older versions keep a session as one document, and rewrite it.
        about = parse_object(file.read())
        rows = [(0, message) for message in objects_in(about, "messages")]
    else:
        about = first_row(path)
        rows = rows_holding(file, b'"user"', b'"gemini"', b'"info"')
    session, turn = id_in(about, "sessionId") or path.stem, ""

    def event(action: Action, row: JsonObject) -> Event:
        return Event(action, NAME, session, moment_of(row.get("timestamp")), cwd, turn, branch="")

    # Neither is unreadable: a subagent's session, and one in which nothing has been said.
    is_empty = (
        path.suffix == ".jsonl"
        and about.get("sessionId")
        and not first_row(path, b'"content"').get("content")
    )
    if about.get("kind") == "subagent" or about.get("messages") == [] or is_empty:
        yield 0, event(Action(), about)
        return
    finished_calls: set[str] = set()
    for offset, row in rows:
        text = content_in(row, "content")
        if row.get("type") == "user" and (prompt := typed(text)):
            turn = id_in(row, "id") or f"{path.stem}:{offset or row.get('timestamp')!r}"
            finished_calls = set()
            yield offset, event(Prompted(prompt), row)
        elif row.get("type") in ("user", "info"):
            yield offset, event(Action(), row)
        elif row.get("type") == "gemini":
            for call in objects_in(row, "toolCalls"):
                if call.get("status") == "success" and text_in(call, "id") not in finished_calls:
                    finished_calls.add(text_in(call, "id"))
                    for action in _outcome(call):
                        yield offset, event(action, call)
            yield offset, event(Answered("" if row.get("toolCalls") else text), row)


def _folders_by_hash(workspace: Workspace) -> dict[str, str]:
    """Older versions file sessions only under a hash of the folder where they ran."""
    from hashlib import sha256  # It loads OpenSSL, which the warm process does without.

    folders = [workspace.place.directory]
    for root in roots_of(workspace):
        folders += [root, *(os.path.join(root, name) for name in names_in(root))]
    return {sha256(os.fsencode(folder)).hexdigest(): folder for folder in folders}


def _outcome(call: JsonObject) -> list[Action]:
    outputs = []
    for result in objects_in(call, "result"):
        outputs.append(text_in(object_in(object_in(result, "functionResponse"), "response"), "output"))
    tool, given = text_in(call, "name"), object_in(call, "args")
    return tool_result(tool, given, "\n".join(outputs), object_in(call, "resultDisplay"))
