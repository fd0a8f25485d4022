"""search, list and show."""

import io
import shutil
import sys
from collections.abc import Sequence
from itertools import zip_longest

import click

from cogniz_hooks.cli.project import opened
from cogniz_hooks.cli.terminal import (
    TAKES_ANY_TEXT,
    KindChoice,
    examples,
    id_argument,
    json_option,
    print_json,
    print_table,
    say,
)
from cogniz_hooks.model.memory import KINDS, RULE_KINDS, Memory
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.project import find_memory
from cogniz_hooks.operations.searching import Searcher
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.freshness import Freshness
from cogniz_hooks.search.find import Hit
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import age, to_iso
from cogniz_hooks.system.text import clip, one_line

_RULES = "rules"
_LIMIT = click.IntRange(min=1, max=1_000_000)


@click.command(
    context_settings=TAKES_ANY_TEXT,
    epilog=examples("search retry backoff", "search --explain cart total", "search --json - < queries.txt"),
)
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


@click.command("list", epilog=examples("list", "list --kind rules --limit 100"))
@click.option("--limit", type=_LIMIT, default=20, show_default=True)
@click.option("--kind", type=KindChoice((*KINDS, _RULES)), help="`rules` is decisions and anti-patterns.")
@json_option
def list_memories(limit: int, kind: str | None, as_json: bool) -> None:
    """List the newest memories."""
    with opened() as (_, store):
        kinds = RULE_KINDS if kind == _RULES else (kind or "",)
        memories = store.memories.newest_of(kinds, limit) if kind else store.memories.newest(limit)
    if as_json:
        print_json([summary_of(memory) for memory in memories])
    else:
        _print_memories(memories, if_none="No memories yet.")


@click.command(epilog=examples("show 3f2a91c0"))
@id_argument
@json_option
def show(memory_id: str, as_json: bool) -> None:
    """Print one memory whole. The start of its id is enough."""
    with opened() as (workspace, store):
        print_whole(workspace, store, find_memory(store, memory_id), as_json=as_json)


def print_whole(workspace: Workspace, store: Store, memory: Memory, *, as_json: bool = False) -> None:
    fields = summary_of(memory) | {
        "superseded_by": [each.id for each in store.memories.corrections_of(memory.id)],
        "disputed_by": memory.disputed_by or None,
        "freshness": Freshness(workspace, store).label([memory]) or None,
    }
    if as_json:
        print_json(fields)
        return
    fields |= {"text": None, "created_at": f"{to_iso(int(memory.created_at))} ({age(memory.created_at)})"}
    shown = {name: ", ".join(value) if isinstance(value, list) else value for name, value in fields.items()}
    print_table([(click.style(name, dim=True), str(value)) for name, value in shown.items() if value])
    click.echo(f"\n{memory.text}")


def _as_json(hit: Hit) -> dict[str, object]:
    return summary_of(hit.memory) | {"score": round(hit.match.score, 4), "freshness": hit.freshness or None}


def _print_memories(memories: list[Memory], if_none: str = "", labels: Sequence[str] = ()) -> None:
    if not memories:
        say(if_none)
    width = max(shutil.get_terminal_size((160, 0)).columns - 42, 40)
    rows = []
    for memory, label in zip_longest(memories, labels):
        gist = clip(one_line(memory.text[: 4 * width]), width)
        rows.append((click.style(memory.short_id, fg="yellow"), memory.kind, age(memory.created_at), gist))
        remarks = [f"by {memory.owner}" if memory.is_a_teammates else "", label]
        remarks.append(memory.disputed_by and f"disputed by {memory.disputed_by}")
        if remark := "; ".join(filter(None, remarks)):
            rows.append(("", "", "", click.style(f"({remark})", dim=True)))
    print_table(rows)
