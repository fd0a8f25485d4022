"""The project that a command acts on, and the argument that names one of its memories."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import click
from click.shell_completion import CompletionItem

from cogniz_hooks.cli.terminal import say
from cogniz_hooks.operations import opening
from cogniz_hooks.project.handover import take_notices
from cogniz_hooks.project.workspace import Workspace, personal_workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import clip, one_line


@contextmanager
def opened(workspace: Workspace | None = None) -> Iterator[tuple[Workspace, Store]]:
    with opening.opened(workspace, warn=say) as (workspace, store):
        for notice in take_notices(workspace.project.store_id):
            say(f"Note: {notice}.")
        yield workspace, store


def opened_here_or_personal(personal: bool) -> AbstractContextManager[tuple[Workspace, Store]]:
    return opened(personal_workspace() if personal else None)


def _ids_starting_with(
    context: click.Context, parameter: click.Parameter, start: str
) -> list[CompletionItem]:
    try:
        with opening.opened() as (_, store):
            found = store.memories.starting_with(start, 20) if start else store.memories.newest(20)
    except (Fault, OSError, sqlite3.Error):
        return []
    return [CompletionItem(memory.short_id, help=clip(one_line(memory.text), 60)) for memory in found]


id_argument = click.argument("memory_id", metavar="ID", shell_complete=_ids_starting_with)
personal_option = click.option(
    "--personal", "--everywhere", "personal", is_flag=True, help="Use your personal store instead."
)
