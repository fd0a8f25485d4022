"""import and export."""

import json
import time
from typing import BinaryIO

import click

from cogniz_hooks.cli import filling
from cogniz_hooks.cli.project import opened, start_background_work
from cogniz_hooks.cli.terminal import json_option, print_json, with_progress
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.text import counted


@click.command("import")
@click.argument("file", type=click.File("rb"), required=False)
@click.option("--commits", type=click.IntRange(0, 1_000_000), help="How many of the newest. Default: 5,000.")
@json_option
def import_memories(file: BinaryIO | None, commits: int | None, as_json: bool) -> None:
    """Take in this project's git log, past agent sessions and agent notes.

    With FILE (- for stdin), add the memories in that JSON Lines file instead. Only `text` is required.
    """
    with opened() as (workspace, store):
        if file:
            counts = _import_file(workspace, store, file)
            summary = f"Imported {counted(counts['added'], 'memory', 'memories')}"
            summary += f"; {counts['skipped']:,} already here or forgotten." if counts["skipped"] else "."
        else:
            counts = filling.import_the_past(workspace, store, commits)
            summary = filling.in_words(counts)
            store.jobs.add(UPKEEP, "", time.time())
        start_background_work(workspace, store)
    click.echo(json.dumps(counts) if as_json else summary)


def _import_file(workspace: Workspace, store: Store, file: BinaryIO) -> dict[str, int]:
    from cogniz_hooks.capture.json_lines import add_memories, read_memories

    memories = read_memories(workspace, file, file.name)
    added = sum(with_progress(add_memories(workspace, store, memories), "Importing", len(memories)))
    filling.finish_embedding(workspace, store)
    return {"added": added, "skipped": len(memories) - added}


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
