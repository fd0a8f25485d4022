"""Read this project's past Cursor sessions. Their format is not documented, and is as others report it.

They hold no results of tools, no ids of turns and no folder, and tell the time only to the minute.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO

from cogniz_hooks.agents.cursor import NAME, messages
from cogniz_hooks.agents.cursor.setup import user_folder
from cogniz_hooks.agents.payloads import joined_text
from cogniz_hooks.agents.transcripts import Events, import_transcripts, moment_of, roots_of, rows_holding
from cogniz_hooks.capture import off_record
from cogniz_hooks.model.event import Action, Answered, Event, Prompted
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import is_within
from cogniz_hooks.system.json_fields import JsonObject, text_in

_QUERY = r"(?s)<user_query>(.*)</user_query>"
_TIME = r"<timestamp>\w+, (\w+ \d+, \d+, \d+:\d+ [AP]M) \(UTC(?:([+-])(\d+)(?::(\d+))?)?\)</timestamp>"


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    for root in roots_of(workspace):
        name = re.sub(r"[^A-Za-z0-9]+", "-", root).strip("-")
        folder = user_folder() / "projects" / name / "agent-transcripts"
        paths = [*folder.glob("*.jsonl"), *folder.glob("*/*.jsonl")]
        folder_of, events_in = partial(_folder_of, store, root), partial(events, cwd=root)
        yield from import_transcripts(workspace, store, paths, folder_of, events_in)


def events(file: BinaryIO, path: Path, cwd: str = "") -> Events:
    turn, at = "", path.stat().st_mtime
    for offset, row in rows_holding(file, b"{"):
        text = joined_text(messages.blocks_in(row))
        actions = [Action()]
        if row.get("role") == "user" and (query := re.search(_QUERY, text)):
            turn, at = f"{path.stem}:{offset}", _time_in(text) or at
            actions = [Prompted(query[1].strip())]
        elif row.get("role") == "assistant":
            actions = [*_edits_in(row), Answered(messages.answer_in(row), is_certain=False)]
        for action in actions:
            yield offset, Event(action, NAME, path.stem, at, cwd, turn, branch="")


def _folder_of(store: Store, root: str, path: Path) -> str | None:
    """None for a session that hooks have seen, whose turns could not be matched with theirs."""
    session = Event(Action(), NAME, path.stem, 0, root)
    if store.sessions.get(path.stem).last_event or off_record.covers_some_of_the_session(session):
        return None
    # Cursor files `/a/b-c` and `/a/b/c` under one name, so the session's own paths must decide.
    named = []
    with suppress(OSError), path.open("rb") as file:
        for _, row in rows_holding(file, b'"tool_use"'):
            named += [messages.path_in(block.get("input")) for block in messages.blocks_in(row)]
    absolute = [name for name in named if os.path.isabs(name)]
    if absolute and not any(is_within(name, root) for name in absolute):
        return None
    return root


def _edits_in(row: JsonObject) -> list[Action]:
    edits = []
    for block in messages.blocks_in(row):
        edits += messages.edits(text_in(block, "name"), block.get("input"))
    return edits


def _time_in(text: str) -> float | None:
    if found := re.search(_TIME, text):
        moment, sign, hours, minutes = found.groups("")
        zone = f"{sign or '+'}{hours:0>2}{minutes:0>2}"
        with suppress(ValueError):
            return moment_of(datetime.strptime(f"{moment} {zone}", "%b %d, %Y, %I:%M %p %z").isoformat())
    return None
