"""The command `import`."""

import json
import time
from pathlib import Path

import click

from cogniz_hooks.agents import unread
from cogniz_hooks.capture.branches import note_checkout
from cogniz_hooks.capture.inheriting import take_over_tombstones
from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.cli.embedding import queue_embedding
from cogniz_hooks.cli.opening import opened_here_or_personal, personal_option
from cogniz_hooks.cli.terminal import examples, json_option, say, with_progress
from cogniz_hooks.importers import claude_mem
from cogniz_hooks.importers.jsonl import add_memories, read_memories
from cogniz_hooks.importers.markdown import files as markdown
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.model.rule import RuleState
from cogniz_hooks.operations import moving_in
from cogniz_hooks.operations.agent_rules import caller_in_this_shell
from cogniz_hooks.operations.opening import after_a_change
from cogniz_hooks.operations.past import past_imports
from cogniz_hooks.project.tenancy import Tenancy, tell_of_skipped
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import counted


@click.command("import", epilog=examples("import", "import memories.jsonl", "import DECISIONS.md docs/adr"))
@click.argument("files", metavar="[FILE]...", type=click.Path(exists=True, allow_dash=True), nargs=-1)
@click.option(
    "--commits", type=click.IntRange(0, 1_000_000), metavar="N", help="Read the newest N. Default: 5,000."
)
@click.option("--claim", is_flag=True, help="Also take sessions that seem to be another project's.")
@personal_option
@json_option
def import_memories(
    files: tuple[str, ...], commits: int | None, claim: bool, personal: bool, as_json: bool
) -> None:
    """Take in this project's git log, past agent sessions and agent notes.

    With a JSON Lines FILE (- for stdin), add the memories in it instead; only `text` is required.
    With a Markdown FILE or a folder of them, add a memory for each heading, and follow later edits.
    With a database of claude-mem, add its records of this project.
    """
    if personal and (not files or any(map(_is_markdown, files))):
        raise Fault("only a JSON Lines file can be imported into the personal store")
    with opened_here_or_personal(personal) as (workspace, store):
        if files:
            counts = {"added": 0, "skipped": 0}
            for file in files:
                added, skipped = import_file(workspace, store, file, claim=claim)
                counts["added"] += added
                counts["skipped"] += skipped
            queue_embedding(store)
            summary = f"Imported {counted(counts['added'], 'memory', 'memories')}"
            summary += f"; {counts['skipped']:,} already here or forgotten." if counts["skipped"] else "."
        else:
            counts = import_the_past(workspace, store, commits, claim=claim)
            summary = summary_of_the_past(counts)
            store.jobs.add(UPKEEP, "", time.time())
        say(*after_a_change(workspace, store))
    click.echo(json.dumps(counts) if as_json else summary)


def import_the_past(
    workspace: Workspace, store: Store, commits: int | None = None, *, claim: bool = False
) -> dict[str, int]:
    """Returns how many commits, turns and notes were new."""
    if is_paused(workspace):
        raise Fault("capture is paused; run `cogniz-hooks resume` first")
    if claim:
        Tenancy(workspace, store).claim_all()
        take_over_tombstones(workspace.project.store_id, store)
    with store.writing():
        note_checkout(workspace, store, time.time())
    imports = past_imports(workspace, store, commits=commits, only_new=False)
    counts = {name: sum(with_progress(items, f"Importing {name}s")) for name, items in imports.items()}
    if workspace.git_fault:
        say(f"Warning: {workspace.git_fault}.")
    if skipped := tell_of_skipped(workspace, store):
        say(f"Note: {skipped}.")
    if unread_ones := unread.tell(workspace, store):
        say(f"Warning: {unread_ones}.")
    return counts


def summary_of_the_past(counts: dict[str, int]) -> str:
    return "Imported " + ", ".join(counted(count, name) for name, count in counts.items()) + "."


def _is_markdown(name: str) -> bool:
    return name != "-" and (Path(name).is_dir() or name.lower().endswith(markdown.SUFFIXES))


def import_file(workspace: Workspace, store: Store, name: str, *, claim: bool = False) -> tuple[int, int]:
    """Returns how many memories were added, and how many skipped."""
    if _is_markdown(name):
        return _import_markdown(workspace, store, Path(name))
    if claude_mem.is_a_database(Path(name)):
        memories = _read_claude_mem(workspace, store, Path(name), claim=claim)
    else:
        with click.open_file(name, "rb") as file:
            memories = read_memories(workspace, file, "<stdin>" if name == "-" else name)
    if caller_in_this_shell(store):
        for memory in memories:
            if memory.rule and memory.rule.is_in_force:
                memory.rule = memory.rule._replace(state=RuleState.PROPOSED)
    added = sum(with_progress(add_memories(workspace, store, memories), "Importing", len(memories)))
    return added, len(memories) - added


def _read_claude_mem(workspace: Workspace, store: Store, database: Path, *, claim: bool) -> list[Memory]:
    if is_paused(workspace):
        raise Fault("capture is paused; run `cogniz-hooks resume` first")
    share = moving_in.share_of(workspace, store, database, claim=claim)
    if share.in_doubt:
        say(share.doubts(database))
    return share.memories


def _import_markdown(workspace: Workspace, store: Store, path: Path) -> tuple[int, int]:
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
    return sum(each.added for each in outcomes), sum(each.unchanged for each in outcomes)
