"""A session in a folder of several repositories: each piece of work goes to the one that it is done in."""

import os
import sqlite3

from cogniz_hooks.capture.filters import is_excluded, paths_in_project
from cogniz_hooks.capture.recorder import StoredTurn
from cogniz_hooks.capture.steps import Step
from cogniz_hooks.capture.store_access import open_store
from cogniz_hooks.hooks.handling import LOCK_WAIT, handle, is_saved
from cogniz_hooks.hooks.reply import Reply
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import (
    AboutToAct,
    Answered,
    CommandFailed,
    CommandPassed,
    Edited,
    Event,
    FileRead,
    SessionEnded,
)
from cogniz_hooks.project.locate import locate
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.errors import StoreFault
from cogniz_hooks.system.files import relative_to


def handle_in_plain_folder(folder: Workspace, event: Event, reply: Reply) -> None:
    is_saving = is_saved(folder, event)
    if is_saving and (inner := repository_of(folder, event)):
        handle(inner, event, reply, opening=_visit(folder, inner, event))
        return
    handle(folder, event, reply)
    if is_saving and isinstance(event.action, Answered | SessionEnded):
        for root in _visited(folder, event):
            handle(Workspace(locate(root)), event, reply)


def _visited(folder: Workspace, event: Event) -> list[str]:
    try:
        with open_store(folder, LOCK_WAIT, is_hurried=True) as store:
            return store.sessions.get(event.session).visited.splitlines()
    except (sqlite3.Error, StoreFault):
        return []  # The user has been told of the fault.


def repository_of(folder: Workspace, event: Event) -> Workspace | None:
    """The repository below the folder in which the event took place, if that is another project."""
    action = event.action
    if isinstance(action, AboutToAct) and action.paths:
        action = FileRead(action.paths[0])
    if isinstance(action, Edited | FileRead):
        names = paths_in_project(folder, os.path.join(event.cwd, action.path))
        # The folder's own exclusions hold below it too.
        if not names or any(is_excluded(folder, name) for name in names):
            return None
        directory = os.path.dirname(os.path.join(folder.root, names[0]))
    elif isinstance(action, CommandFailed | CommandPassed | AboutToAct):
        directory = event.cwd
        words = action.command.replace(";", " ").split()
        if len(words) > 1 and words[0] == "cd":
            directory = os.path.join(event.cwd, words[1].strip("\"'"))
    else:
        return None
    place = locate(directory)
    if not place.checkout or not relative_to(place.root, folder.root):
        return None
    inner = Workspace(place)
    if inner.project.store_id == folder.project.store_id:
        return None
    return inner


def _visit(folder: Workspace, inner: Workspace, event: Event) -> Step | None:
    """Note that the turn works in this repository. The first time, returns its prompt to be filed there."""
    if isinstance(event.action, FileRead | CommandPassed):
        return None
    try:
        with open_store(folder, LOCK_WAIT, is_hurried=True) as store, store.writing():
            session = store.sessions.get(event.session)
            if not session.turn:
                return None
            session.visited = "\n".join(dict.fromkeys([*session.visited.splitlines(), inner.root]))
            store.sessions.save(session)
            asked = turn.of_kind(
                StoredTurn(store, event.agent, event.session, session.turn).parts(), turn.ASKED
            )
    except (sqlite3.Error, StoreFault):
        return None  # The work is still saved, as an edit outside any turn.
    prompt = inner.redact(asked[-1].text) if asked else ""
    return Step(turn.ASKED, prompt, event.agent, event.session, session.turn, event.at, inner.branch())
