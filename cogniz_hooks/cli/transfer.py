"""import and export."""

from typing import BinaryIO

import click

from cogniz_hooks.cli.project import opened, start_background_work
from cogniz_hooks.cli.terminal import json_option, print_json, with_progress
from cogniz_hooks.text import counted


@click.command("import")
@click.argument("file", type=click.File("rb"))
def import_memories(file: BinaryIO) -> None:
    """Add the memories in a JSON Lines FILE (- for stdin). Only `text` is required; ids are kept."""
    from cogniz_hooks.capture.json_lines import add_memories, read_memories

    with opened() as (workspace, store):
        memories = read_memories(workspace, file, file.name)
        added = sum(with_progress(add_memories(workspace, store, memories), "Importing", len(memories)))
        start_background_work(workspace, store)
    known = f"; {len(memories) - added:,} already here or forgotten" if added < len(memories) else ""
    click.echo(f"Imported {counted(added, 'memory', 'memories')}{known}.")


@click.command()
@json_option
def export(as_json: bool) -> None:
    """Print every memory, oldest first, as JSON Lines that `import` reads."""
    with opened() as (_, store):
        if as_json:
            print_json([memory.as_json() for memory in store.memories.every()])
            return
        for memory in store.memories.every():
            print_json(memory.as_json(), on_one_line=True)
