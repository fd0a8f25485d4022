"""import and export."""

import json
import time
from pathlib import Path
from typing import BinaryIO

import click

from cogniz_hooks.cli import filling
from cogniz_hooks.cli.project import opened
from cogniz_hooks.cli.terminal import examples, json_option, print_json, say, with_progress
from cogniz_hooks.model.record import to_record
from cogniz_hooks.operations.export_markdown import write_pages
from cogniz_hooks.operations.project import after_a_change
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.text import counted


@click.command("import", epilog=examples("import", "import memories.jsonl", "import docs/DECISIONS.md"))
@click.argument("files", metavar="[FILE]...", type=click.File("rb"), nargs=-1)
@click.option("--commits", type=click.IntRange(0, 1_000_000), help="How many of the newest. Default: 5,000.")
@json_option
def import_memories(files: tuple[BinaryIO, ...], commits: int | None, as_json: bool) -> None:
    """Take in this project's git log, past agent sessions and agent notes.

    With a JSON Lines FILE (- for stdin), add the memories in it instead; only `text` is required.
    With a Markdown FILE, add a memory for each heading, and follow the file's later edits.
    """
    with opened() as (workspace, store):
        if files:
            outcomes = [_import_file(workspace, store, file) for file in files]
            counts = {name: sum(each[name] for each in outcomes) for name in outcomes[0]}
            filling.finish_embedding(workspace, store)
            summary = f"Imported {counted(counts['added'], 'memory', 'memories')}"
            summary += f"; {counts['skipped']:,} already here or forgotten." if counts["skipped"] else "."
        else:
            counts = filling.import_the_past(workspace, store, commits)
            summary = filling.in_words(counts)
            store.jobs.add(UPKEEP, "", time.time())
        say(*after_a_change(workspace, store))
    click.echo(json.dumps(counts) if as_json else summary)


def _import_file(workspace: Workspace, store: Store, file: BinaryIO) -> dict[str, int]:
    from cogniz_hooks.importers import markdown_files
    from cogniz_hooks.importers.jsonl import add_memories, read_memories

    if file.name.lower().endswith(markdown_files.SUFFIXES):
        added, skipped = markdown_files.import_markdown(workspace, store, Path(file.name)), 0
    else:
        memories = read_memories(workspace, file, file.name)
        added = sum(with_progress(add_memories(workspace, store, memories), "Importing", len(memories)))
        skipped = len(memories) - added
    return {"added": added, "skipped": skipped}


@click.command(epilog=examples("export > memories.jsonl", "export --markdown docs/memory"))
@click.option(
    "--markdown",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Write STATUS.md, DECISIONS.md and MEMORY.md into this folder instead.",
)
@click.option("--private", is_flag=True, help="With --markdown, include `local` and `me` memories.")
@json_option
def export(folder: Path | None, private: bool, as_json: bool) -> None:
    """Print every memory, oldest first, as JSON Lines that `import` reads."""
    with opened() as (workspace, store):
        if folder:
            for path in write_pages(workspace, store, folder.absolute(), with_private=private):
                click.echo(path)
            return
        if as_json:
            print_json([to_record(memory) for memory in store.memories.every()])
            return
        for memory in store.memories.every():
            print_json(to_record(memory), on_one_line=True)
