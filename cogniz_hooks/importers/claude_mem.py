"""Read the observations and summaries in a database of claude-mem, which is never written to."""

import json
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from cogniz_hooks.model.memory import DECISION
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import read_inside
from cogniz_hooks.system.json_fields import JsonObject, number_in, object_in, parse_object, text_in

NAME = "claude-mem"

_FOLDER_SETTING = "CLAUDE_MEM_DATA_DIR"
_SQLITE_HEADER = b"SQLite format 3\0"
_KINDS = {"discovery": "research", "decision": DECISION}
_OTHER_KIND = "outcome"
_SUMMARY_FIELDS = ("request", "investigated", "learned", "completed", "next_steps", "notes")


class Row(NamedTuple):
    text: str
    kind: str
    at: float
    changed: list[str]  # Paths as its model wrote them: absolute, or from the project's root.
    read: list[str]


@dataclass
class PastSession:
    id: str  # The agent's.
    agent: str
    rows: list[Row] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # Where its tools ran. Only newer versions note that.


def usual_database() -> Path:
    folder = Path.home() / ".claude-mem"
    settings = parse_object(read_inside(os.path.realpath(folder), "settings.json", 1_000_000) or b"")
    chosen = text_in(object_in(settings, "env") or settings, _FOLDER_SETTING)
    return Path(os.path.expanduser(os.environ.get(_FOLDER_SETTING) or chosen or folder), "claude-mem.db")


def is_a_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


def sessions_named(path: Path, names: set[str]) -> list[PastSession]:
    """claude-mem files a session under its folder's name, and one in a worktree as `repository/worktree`."""
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            return _read(database, names)
    except sqlite3.Error as error:
        raise Fault(f"{path} cannot be read as a database of claude-mem ({error})") from None


def _read(database: sqlite3.Connection, names: set[str]) -> list[PastSession]:
    """Columns are taken by name, since they differ between its versions."""
    started = {_session_key(row): row for row in map(dict, database.execute("SELECT * FROM sdk_sessions"))}
    sessions: dict[str, PastSession] = {}
    for table, row_of in (("observations", _observation), ("session_summaries", _summary)):
        for fields in map(dict, database.execute(f"SELECT * FROM {table} ORDER BY id")):
            if text_in(fields, "project").partition("/")[0] not in names:
                continue
            row, start = row_of(fields), started.get(_session_key(fields), {})
            session_id = text_in(start, "content_session_id") or text_in(start, "claude_session_id")
            session_id = session_id or _session_key(fields)
            if row.text and text_in(fields, "type") != "sensitive":
                new = PastSession(session_id, text_in(start, "platform_source") or "claude")
                sessions.setdefault(session_id, new).rows.append(row)
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'tool_uses'").fetchone():
        query = "SELECT content_session_id, cwd FROM tool_uses WHERE cwd != '' GROUP BY 1, 2 ORDER BY min(id)"
        for session_id, folder in database.execute(query):
            if session_id in sessions:
                sessions[session_id].folders.append(str(folder))
    return list(sessions.values())


def _session_key(fields: JsonObject) -> str:
    return text_in(fields, "memory_session_id") or text_in(fields, "sdk_session_id")


def _observation(fields: JsonObject) -> Row:
    lines = [text_in(fields, name) for name in ("title", "subtitle")]
    lines.append(text_in(fields, "narrative") or text_in(fields, "text"))
    lines += [f"- {fact}" for fact in _list_in(fields, "facts")]
    kind = _KINDS.get(text_in(fields, "type"), _OTHER_KIND)
    return _row(fields, lines, kind, _list_in(fields, "files_modified"))


def _summary(fields: JsonObject) -> Row:
    lines = []
    for name in _SUMMARY_FIELDS:
        if text := text_in(fields, name).strip():
            lines.append(f"{name.replace('_', ' ').capitalize()}: {text}")
    return _row(fields, lines, _OTHER_KIND, _list_in(fields, "files_edited"))


def _row(fields: JsonObject, lines: list[str], kind: str, changed: list[str]) -> Row:
    text = "\n".join(line.strip() for line in lines if line.strip())
    at = (number_in(fields, "created_at_epoch") or 0) / 1000
    return Row(text, kind, at, changed, _list_in(fields, "files_read"))


def _list_in(fields: JsonObject, name: str) -> list[str]:
    """A column of JSON. Some rows have one bare value instead."""
    text = text_in(fields, name)
    try:
        values = json.loads(text)
    except ValueError:
        values = text
    if not isinstance(values, list):
        values = [values]
    return [value for value in values if isinstance(value, str) and value.strip() and "\0" not in value]
