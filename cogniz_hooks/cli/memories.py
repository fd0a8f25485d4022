"""remember, search, list, show and forget."""

import io
import os
import shutil
import sys
from collections.abc import Sequence
from itertools import zip_longest

import click

from cogniz_hooks.capture import forgetting, notes
from cogniz_hooks.cli.account import sync_now
from cogniz_hooks.cli.project import find_memory, opened, refresh_pages, start_background_work
from cogniz_hooks.cli.searching import Searcher
from cogniz_hooks.cli.terminal import json_option, print_json, print_table, read_stdin, say
from cogniz_hooks.clock import age, to_iso
from cogniz_hooks.errors import Fault
from cogniz_hooks.memory import (
    AGENT_NOTES,
    AUDIENCES,
    COMMIT,
    HANDOFF,
    MAX_TEXT_LENGTH,
    SOLUTION,
    TURN,
    WRITTEN_KINDS,
    Memory,
)
from cogniz_hooks.recall.freshness import Freshness
from cogniz_hooks.recall.search import Hit
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.text import clip, one_line

# So that text may start with a dash, as in `search --no-verify`.
TAKES_ANY_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}
_LIMIT = click.IntRange(min=1, max=1_000_000)


@click.command(context_settings=TAKES_ANY_TEXT)
@click.argument("text")
@click.option("--kind", type=click.Choice(WRITTEN_KINDS), help="Default: note.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it concerns.")
@click.option("--audience", type=click.Choice(AUDIENCES), help="Default: team, or me for a handoff.")
@click.option("--supersedes", metavar="ID", help="The memory that this one corrects.")
def remember(
    text: str, kind: str | None, files: tuple[str, ...], audience: str | None, supersedes: str | None
) -> None:
    """Write a memory and print its id. With - as TEXT, read it from stdin."""
    if text == "-":
        text = read_stdin(4 * MAX_TEXT_LENGTH + 4)
    with opened() as (workspace, store):
        memory = notes.remember(
            workspace,
            store,
            text,
            kind=kind,
            files=[os.path.abspath(path) for path in files],
            audience=audience,
            supersedes=None if supersedes is None else find_memory(store, supersedes),
        )
        click.echo(memory.id)
        if memory.text.count("[redacted]") > text.count("[redacted]"):
            say("A secret in the text was replaced by [redacted].")
        store.jobs.add(UPKEEP, "", memory.created_at)
        refresh_pages(workspace, store)
        start_background_work(workspace, store)


@click.command(context_settings=TAKES_ANY_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=_LIMIT, default=10, show_default=True)
@click.option("--explain", is_flag=True, help="Show each score's parts, and when it would be injected.")
@json_option
def search(query: tuple[str, ...], limit: int, explain: bool, as_json: bool) -> None:
    """Find memories, best first. With - as QUERY, answer each line of stdin."""
    with opened() as (workspace, store):
        searcher = Searcher(workspace, store, limit)
        is_batch = query == ("-",)
        lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace") if is_batch else [" ".join(query)]
        for line in lines:
            hits = searcher.find(line, remotely=not is_batch)
            reasons = searcher.explain(line, hits) if explain else [{} for _ in hits]
            if as_json:
                found = [_as_json(hit) | reason for hit, reason in zip(hits, reasons, strict=True)]
                print_json(found, on_one_line=is_batch)
            elif explain and hits:
                for hit, reason in zip(hits, reasons, strict=True):
                    _print_memories([hit.memory], labels=[hit.freshness])
                    click.echo(searcher.in_words(reason))
            else:
                labels = [hit.freshness for hit in hits]
                _print_memories([hit.memory for hit in hits], "Nothing matches.", labels)


@click.command("list")
@click.option("--limit", type=_LIMIT, default=20, show_default=True)
@json_option
def list_memories(limit: int, as_json: bool) -> None:
    """List the newest memories."""
    with opened() as (_, store):
        memories = store.memories.newest(limit)
    if as_json:
        print_json([memory.as_json() for memory in memories])
    else:
        _print_memories(memories, if_none="No memories yet.")


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
def show(memory_id: str, as_json: bool) -> None:
    """Print one memory whole. The start of its id is enough."""
    with opened() as (workspace, store):
        memory = find_memory(store, memory_id)
        freshness = Freshness(workspace, store).label([memory])
        corrections = [each.id for each in store.memories.corrections_of(memory.id)]
    fields = memory.as_json() | {"superseded_by": corrections, "freshness": freshness or None}
    if as_json:
        print_json(fields)
        return
    fields |= {"text": None, "created_at": f"{to_iso(int(memory.created_at))} ({age(memory.created_at)})"}
    shown = {name: ", ".join(value) if isinstance(value, list) else value for name, value in fields.items()}
    print_table([(click.style(name, dim=True), str(value)) for name, value in shown.items() if value])
    click.echo(f"\n{memory.text}")


@click.command()
@click.argument("memory_id", metavar="ID")
def forget(memory_id: str) -> None:
    """Erase a memory, here and on the back end. It does not ask."""
    with opened() as (workspace, store):
        memory = find_memory(store, memory_id)
        urls = forgetting.forget(store, memory.id)
        is_erased = store.erase_remains()
        click.echo(f"Forgot {memory.id}.")
        refresh_pages(workspace, store)
        derived = [
            each for kind in (SOLUTION, HANDOFF) for each in store.memories.of_session(memory.session, kind)
        ]
        if workspace.connection and workspace.connection.url in urls:
            try:
                sync_now(workspace, store, by_hand=False)
            except Fault as fault:
                say(f"{fault}.")
        waiting = {entry.url: entry.refusal for entry in store.outbox.entries_for(memory.id)}
    for url in urls:
        if url not in waiting:
            click.echo(f"Deleted at {url}. Other machines drop it when they next sync.")
        else:
            click.echo(
                f"A copy survives at {url}: {waiting[url] or 'it is deleted at the next sync with it'}."
            )
    if memory.kind == TURN and derived:
        ids = ", ".join(f"{each.short_id} ({each.kind})" for each in derived)
        click.echo(f"Parts of it may survive in what the same session left: {ids}.")
    if not is_erased:
        click.echo("A copy survives in the store's log, until the process that is reading it ends.")
    if original := _original_of(memory):
        click.echo(f"The original survives in {original}. It will not be imported again.")


def _original_of(memory: Memory) -> str:
    if memory.kind == TURN:
        return "the agent's own transcript"
    if memory.kind == COMMIT:
        return "the git history"
    return {"file": "the file that it was imported from", AGENT_NOTES: "the agent's own notes"}.get(
        memory.source, ""
    )


def _as_json(hit: Hit) -> dict[str, object]:
    return hit.memory.as_json() | {"score": round(hit.match.score, 4), "freshness": hit.freshness or None}


def _print_memories(memories: list[Memory], if_none: str = "", labels: Sequence[str] = ()) -> None:
    if not memories:
        say(if_none)
    width = max(shutil.get_terminal_size((160, 0)).columns - 42, 40)
    rows = []
    for memory, label in zip_longest(memories, labels):
        gist = clip(one_line(memory.text[: 4 * width]), width)
        rows.append((click.style(memory.short_id, fg="yellow"), memory.kind, age(memory.created_at), gist))
        rows += [("", "", "", click.style(f"({label})", dim=True))] if label else []
    print_table(rows)
