"""Read this project's past OpenCode sessions, from its SQLite file, as the plugin would have sent them."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from cogniz_hooks.agents.fields import object_in, text_in
from cogniz_hooks.agents.opencode import NAME, tool_result, typed
from cogniz_hooks.agents.transcripts import Events, Row, import_turns, moment_of, object_of, workspace_at
from cogniz_hooks.model.event import Action, Answered, Event, Prompted
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import digest

_SESSIONS = """SELECT id, directory, (SELECT max(time_updated) FROM message WHERE session_id = session.id)
    FROM session WHERE parent_id IS NULL AND directory = ? ORDER BY time_created"""
_MESSAGES = """SELECT id, time_created, CAST(data AS BLOB) FROM message
    WHERE session_id = ? AND time_created >= ? ORDER BY time_created, id"""
_PARTS = "SELECT CAST(data AS BLOB) FROM part WHERE message_id = ? ORDER BY id"


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    path = Path(
        os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share", "opencode", "opencode.db"
    )
    if not path.is_file():
        return
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        for origin, session, updated_at in _sessions(workspace, database):
            key = f"transcript:{digest(NAME, session)}"
            seen_at, start = store.state.get(key, (0, 0))
            if seen_at != updated_at:
                start = yield from import_turns(
                    origin, store, _events(database, session, origin, start), start
                )
                store.state.set(key, (updated_at, start))


def _sessions(workspace: Workspace, database: sqlite3.Connection) -> list[tuple[Workspace, str, int]]:
    try:
        for query in (_MESSAGES, _PARTS):
            database.execute(f"EXPLAIN {query}", [""] * query.count("?"))
        return [
            (origin, session, updated_at)
            for (folder,) in database.execute("SELECT DISTINCT directory FROM session").fetchall()
            if (origin := workspace_at(workspace, str(folder)))
            for session, _, updated_at in database.execute(_SESSIONS, (folder,))
        ]
    except sqlite3.Error:  # Another version's tables, or a locked file, must not stop the other imports.
        return []


def _events(database: sqlite3.Connection, session: str, origin: Workspace, start: int) -> Events:
    turn, cwd = "", origin.place.directory
    for message_id, created_at, data in database.execute(_MESSAGES, (session, start)).fetchall():
        message = object_of(data)
        parts = [object_of(part) for (part,) in database.execute(_PARTS, (message_id,))]
        for action, at in _actions(message, parts):
            turn = message_id if isinstance(action, Prompted) else turn
            moment = moment_of(at or created_at)
            yield (
                created_at,
                Event(action, agent=NAME, session=session, turn=turn, at=moment, cwd=cwd, branch=""),
            )


def _actions(message: Row, parts: list[Row]) -> Iterator[tuple[Action, object]]:
    texts = [part for part in parts if part.get("type") == "text"]
    if message.get("role") == "user":
        if prompt := typed(texts):
            yield Prompted(prompt), None
        return
    for part in parts:
        if (state := object_in(part, "state")).get("status") == "completed":
            for action in tool_result(text_in(part, "tool"), object_in(state, "input"), state):
                yield action, object_in(state, "time").get("end")
    if texts and message.get("finish") == "stop" and message.get("summary") is not True:
        yield Answered(text_in(texts[-1], "text")), object_in(message, "time").get("completed")
