"""Install's offer to import what the project already has."""

import os
import shlex
from pathlib import Path

import click

from cogniz_hooks.cli.import_ import import_file
from cogniz_hooks.cli.terminal import confirm, say
from cogniz_hooks.importers import claude_mem
from cogniz_hooks.operations import moving_in
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted


def offer_to_move_in(workspace: Workspace, store: Store, *, yes: bool) -> None:
    """A source that cannot be read is named, and stops nothing."""
    offers = {}
    for path in moving_in.decision_records(workspace, store):
        name = Path(os.path.relpath(path))
        offers[name] = f"the decision records in {name}"
    database = claude_mem.usual_database()
    try:
        offers |= _offer_of_claude_mem(workspace, store, database)
    except (Fault, OSError) as fault:
        say(f"Skipped: {fault}.")
    for path, what in offers.items():
        if not confirm(f"Import {what}?", yes=yes):
            click.echo(f"To import {what}, run: cogniz-hooks import {shlex.quote(str(path))}")
            continue
        try:
            added, _ = import_file(workspace, store, str(path))
            click.echo(f"Imported {counted(added, 'memory', 'memories')} from {path}.")
        except (Fault, OSError) as fault:
            say(f"Skipped: {fault}.")


def _offer_of_claude_mem(workspace: Workspace, store: Store, database: Path) -> dict[Path, str]:
    if not database.is_file():
        return {}
    share = moving_in.share_of(workspace, store, database)
    if new := [memory for memory in share.memories if not store.memories.is_known(memory.id)]:
        return {database: f"claude-mem's {counted(len(new), 'record')} of this project"}
    if share.in_doubt and not share.memories:
        say(share.doubts(database))
    return {}
