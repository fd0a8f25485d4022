"""Read this project's past OpenCode sessions, from its SQLite files, as the plugin would have sent them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from cogniz_hooks.agents import unread
from cogniz_hooks.agents.opencode import NAME, tool_result, typed
from cogniz_hooks.agents.payloads import rejection
from cogniz_hooks.agents.transcripts import (
    Events,
    Subagent,
    distinct_folders,
    import_session,
    is_read,
    moment_of,
    with_subagents,
    workspace_at,
)
from cogniz_hooks.model.event import Action, Answered, Event, Prompted
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store, is_busy
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in
from cogniz_hooks.system.text import digest

_SESSIONS = """SELECT id, (SELECT max(time_updated) FROM message WHERE session_id = session.id)
    FROM session WHERE parent_id IS NULL AND directory = ? ORDER BY time_created"""
_SUBAGENTS = "SELECT id, time_created FROM session WHERE parent_id = ?"
_MESSAGES = """SELECT id, time_created, CAST(data AS BLOB) FROM message
    WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id"""
_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"
_REJECTED = "The user rejected permission to use this specific tool call with the following feedback:"


def import_sessions(workspace: Workspace, store: Store, agent: str = NAME) -> Iterator[bool]:
    for path in _databases(agent):
        with _opened(path) as database:
            try:
                sessions = _sessions(workspace, database)
            except sqlite3.Error as error:  # Another version's tables must not stop the other imports.
                unread.note(store, path, is_unread=not is_busy(error))
                continue
            unread.note(store, path, is_unread=False)
            for origin, session, updated_at in sessions:
                key = f"transcript:{digest(agent, session)}"
                if not is_read(store, key, updated_at):
                    events_from = partial(_events, agent, database, session, origin.place.directory)
                    yield from import_session(origin, store, key, updated_at, events_from)


def has_session(agent: str, session: str) -> bool | None:
    """None if there is no database that can be read."""
    found = None
    for path in _databases(agent):
        with suppress(sqlite3.Error), _opened(path) as database:
            if database.execute("SELECT 1 FROM session WHERE id = ?", (session,)).fetchone():
                return True
            found = False
    return found


def _opened(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True))


def _databases(agent: str) -> list[Path]:
    """Each of OpenCode's release channels has its own, and a variable can name another."""
    usual = Path.home() / ".local" / "share"
    paths: list[Path] = []
    for data in distinct_folders(Path(os.environ.get("XDG_DATA_HOME") or usual), usual):
        paths += data.glob(f"{agent}/{agent}*.db")
        paths.append(data / agent / os.environ.get(f"{agent.upper()}_DB", ""))
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def _sessions(workspace: Workspace, database: sqlite3.Connection) -> list[tuple[Workspace, str, int]]:
    for query in (_MESSAGES, _PARTS):
        database.execute(f"EXPLAIN {query}", [""] * query.count("?"))
    sessions = []
    for (folder,) in database.execute("SELECT DISTINCT directory FROM session").fetchall():
        if origin := workspace_at(workspace, str(folder)):
            for session, updated_at in database.execute(_SESSIONS, (folder,)):
                sessions.append((origin, session, updated_at))
    return sessions


def _events(agent: str, database: sqlite3.Connection, session: str, cwd: str, start: int) -> Events:
    subagents = []
    for child, created_at in database.execute(_SUBAGENTS, (session,)).fetchall():
        subagents.append(Subagent(moment_of(created_at), _own_events(agent, database, child, cwd, 0)))
    return with_subagents(_own_events(agent, database, session, cwd, start), subagents)


def _own_events(agent: str, database: sqlite3.Connection, session: str, cwd: str, start: int) -> Events:
    turn = ""
    for message_id, created_at, data in database.execute(_MESSAGES, (session, start)).fetchall():
        parts = [parse_object(part) for (part,) in database.execute(_PARTS, (message_id,))]
        for action, at in _actions(parse_object(data), parts):
            if isinstance(action, Prompted):
                turn = message_id
            yield created_at, Event(action, agent, session, moment_of(at or created_at), cwd, turn, branch="")


def _actions(message: JsonObject, parts: list[JsonObject]) -> Iterator[tuple[Action, object]]:
    """Each with its time, if that is not the message's."""
    texts = [part for part in parts if part.get("type") == "text"]
    if message.get("role") == "user":
        if prompt := typed(texts):
            yield Prompted(prompt), None
        return
    for part in parts:
        tool, state = text_in(part, "tool"), object_in(part, "state")
        ended_at = object_in(state, "time").get("end")
        if state.get("status") == "completed":
            for action in tool_result(tool, object_in(state, "input"), state):
                yield action, ended_at
        elif (error := text_in(state, "error").removeprefix("Error: ")).startswith(_REJECTED):
            yield rejection(tool, error.removeprefix(_REJECTED)), ended_at
    if texts and message.get("finish") == "stop" and message.get("summary") is not True:
        yield Answered(text_in(texts[-1], "text")), object_in(message, "time").get("completed")
