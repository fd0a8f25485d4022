"""import and export."""

import json
import time
from pathlib import Path

import click

from cogniz_hooks.cli import filling
from cogniz_hooks.cli.project import opened
from cogniz_hooks.cli.terminal import examples, json_option, print_json, say, with_progress
from cogniz_hooks.importers.jsonl import add_memories, read_memories
from cogniz_hooks.importers.markdown import files as markdown
from cogniz_hooks.model.record import to_record
from cogniz_hooks.operations.export_markdown import write_pages
from cogniz_hooks.operations.project import after_a_change
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.text import counted


@click.command("import", epilog=examples("import", "import memories.jsonl", "import DECISIONS.md docs/adr"))
@click.argument("files", metavar="[FILE]...", type=click.Path(exists=True, allow_dash=True), nargs=-1)
@click.option("--commits", type=click.IntRange(0, 1_000_000), help="How many of the newest. Default: 5,000.")
@click.option("--claim", is_flag=True, help="Also take sessions that seem to be another project's.")
@json_option
def import_memories(files: tuple[str, ...], commits: int | None, claim: bool, as_json: bool) -> None:
    """Take in this project's git log, past agent sessions and agent notes.

    With a JSON Lines FILE (- for stdin), add the memories in it instead; only `text` is required.
    With a Markdown FILE or a folder of them, add a memory for each heading, and follow later edits.
    """
    with opened() as (workspace, store):
        if files:
            outcomes = [_import_file(workspace, store, file) for file in files]
            counts = {name: sum(each[name] for each in outcomes) for name in outcomes[0]}
            filling.finish_embedding(workspace, store)
            summary = f"Imported {counted(counts['added'], 'memory', 'memories')}"
            summary += f"; {counts['skipped']:,} already here or forgotten." if counts["skipped"] else "."
        else:
            counts = filling.import_the_past(workspace, store, commits, claim=claim)
            summary = filling.in_words(counts)
            store.jobs.add(UPKEEP, "", time.time())
        say(*after_a_change(workspace, store))
    click.echo(json.dumps(counts) if as_json else summary)


def _import_file(workspace: Workspace, store: Store, name: str) -> dict[str, int]:
    if name != "-" and (Path(name).is_dir() or name.lower().endswith(markdown.SUFFIXES)):
        return _import_markdown(workspace, store, Path(name))
    with click.open_file(name, "rb") as file:
        memories = read_memories(workspace, file, "<stdin>" if name == "-" else name)
    added = sum(with_progress(add_memories(workspace, store, memories), "Importing", len(memories)))
    return {"added": added, "skipped": len(memories) - added}


def _import_markdown(workspace: Workspace, store: Store, path: Path) -> dict[str, int]:
    if path.is_dir():
        outcomes, faults = markdown.import_folder(workspace, store, path)
        say(*(f"Skipped: {fault}." for fault in faults))
    else:
        outcomes = [markdown.import_file(workspace, store, path)]
    if waiting := sum(outcome.waiting for outcome in outcomes):
        say(
            f"Left {counted(waiting, 'section')} unchanged, since this branch or commit does not settle them."
        )
    if partial := sum(outcome.partial for outcome in outcomes):
        say(f"Left out the lines of {counted(partial, 'section')} that were forgotten or paused.")
    return {
        "added": sum(outcome.added for outcome in outcomes),
        "skipped": sum(outcome.unchanged for outcome in outcomes),
    }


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
