"""The project that a command acts on."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from cogniz_hooks.capture.access import catch_up, open_store
from cogniz_hooks.cli.terminal import confirm, say
from cogniz_hooks.config.workspace import Workspace, open_workspace
from cogniz_hooks.errors import Fault
from cogniz_hooks.memory import Memory
from cogniz_hooks.recall.markdown import keep_pages_current
from cogniz_hooks.store.database import Store
from cogniz_hooks.sync import launch

_SHORTEST_PREFIX = 4


def current_workspace() -> Workspace:
    return open_workspace(os.getcwd())


@contextmanager
def opened(workspace: Workspace | None = None) -> Iterator[tuple[Workspace, Store]]:
    workspace = workspace or current_workspace()
    with open_store(workspace) as store:
        try:
            catch_up(workspace, store)
        except sqlite3.OperationalError as error:
            say(f"Some saves are still kept aside: {error}.")  # Reading must work all the same.
        yield workspace, store


def start_background_work(workspace: Workspace, store: Store) -> None:
    if launch.has_work(workspace, store):
        launch.start_worker(workspace)


def refresh_pages(workspace: Workspace, store: Store) -> None:
    try:
        keep_pages_current(workspace, store)
    except Fault as fault:
        say(f"The Markdown export is out of date: {fault}.")


def find_memory(store: Store, prefix: str) -> Memory:
    prefix = prefix.strip().strip("[]")
    if memory := store.memories.get(prefix):
        return memory
    found = store.memories.starting_with(prefix, 4) if len(prefix) >= _SHORTEST_PREFIX else []
    if len(found) > 1:
        raise Fault(f"{prefix} starts several ids ({', '.join(each.id for each in found)}); give more of it")
    if not found:
        raise Fault(f"no memory has the id {prefix!r}; `cogniz-hooks list` shows ids")
    return found[0]


def ask_for_approvals(workspace: Workspace, *, yes: bool) -> Workspace:
    """Show what awaits approval. Returns the workspace as it is after the answers."""
    from cogniz_hooks.config.trust import approve

    asked = set()
    # One approval can bring up another, such as an approved URL that is plain HTTP.
    while question := next((each for each in workspace.project.questions if each[1] not in asked), None):
        asked.add(question[1])
        say(f"Needs your approval: {question[0]}.")
        if confirm("Use it?", yes=yes):
            approve(question)
            workspace = Workspace(workspace.place)
        else:
            say("It stays unused. To approve it, run this command on a terminal or with --yes.")
    return workspace
