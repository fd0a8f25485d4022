"""The command `search`."""

import io
import sys
from dataclasses import asdict

import click

from cogniz_hooks.cli.list_ import print_memories
from cogniz_hooks.cli.narrowing import branch_option, period_options, selection_of, session_option
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import (
    LIMIT,
    TAKES_ANY_TEXT,
    examples,
    json_option,
    print_json,
    print_table,
    room_after,
    say,
)
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.operations.dated_search import DatedQuery, nothing_matches
from cogniz_hooks.operations.narrowing import authors_in, with_its_commits, with_the_named_authors
from cogniz_hooks.operations.reach import other_stores
from cogniz_hooks.operations.searching import Explanation, Searcher
from cogniz_hooks.parsing.periods import UnclearDate
from cogniz_hooks.recall.period import Entry, entries_in
from cogniz_hooks.recall.render import remark_on_store
from cogniz_hooks.search.find import Hit
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.system.clock import local_time
from cogniz_hooks.system.text import clip


@click.command(
    context_settings=TAKES_ANY_TEXT,
    epilog=examples(
        "search retry backoff",
        "search retry last week",
        "search --explain cart total",
        "search --json - < queries.txt",
    ),
)
@click.argument("query", nargs=-1)
@click.option("--limit", type=LIMIT, metavar="N", default=10, show_default=True, help="How many to show.")
@click.option("--explain", is_flag=True, help="Show each score's parts, and when it would be injected.")
@click.option("--all-projects", is_flag=True, help="Search every project on this machine.")
@period_options
@branch_option
@session_option
@json_option
def search(
    query: tuple[str, ...], limit: int, explain: bool, all_projects: bool, as_json: bool, **narrowing: str
) -> None:
    """Find memories, best first. A date in QUERY narrows the search, and a date alone lists its tasks.

    With - as QUERY, answer each line of stdin, from this machine only.
    """
    if not query and not any(narrowing.values()):
        raise click.UsageError("Missing argument 'QUERY...'.")
    is_batch = query == ("-",)
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace") if is_batch else [" ".join(query)]
    with (
        opened() as (workspace, store),
        other_stores(workspace, of_all_projects=all_projects, warn=say) as others,
    ):
        if all_projects:
            check_is_the_user(store, "search all projects")
        among = with_its_commits(workspace, store, selection_of(store, **narrowing))
        searcher = Searcher(workspace, store, limit, others=others)
        for line in lines:
            try:
                dated = DatedQuery(line, among)
            except UnclearDate as fault:
                if not is_batch:
                    raise
                say(f"{fault}.")
                dated = DatedQuery("", Selection())
            stores = {"": store, **others} if all_projects else {"": store}
            if dated.is_a_listing and (entries := _newest_entries(stores, dated.among, limit)):
                _print_entries(entries, as_json=as_json, is_batch=is_batch)
                continue
            hits = dated.find(searcher, remotely=not is_batch)
            hits = with_the_named_authors(hits, store, authors_in(store, line, dated.among), limit)
            explanations = searcher.explain(line, hits) if explain else {}
            if as_json:
                found = [_as_json(hit, explanations.get(hit.memory.id)) for hit in hits]
                print_json(found, on_one_line=is_batch)
            elif not hits:
                say(nothing_matches(dated.among))
            elif explain:
                for hit in hits:
                    print_memories([hit.memory], [_label(hit)])
                    _print_explanation(explanations[hit.memory.id])
            else:
                print_memories([hit.memory for hit in hits], [_label(hit) for hit in hits])


def _label(hit: Hit) -> str:
    return remark_on_store(hit.match.store) if hit.match.store else hit.freshness


def _newest_entries(stores: dict[str, Store], among: Selection, limit: int) -> list[tuple[str, Entry]]:
    """Each after the name of its store, which is empty for this project's."""
    entries = [(name, entry) for name, store in stores.items() for entry in entries_in(store, among, limit)]
    return sorted(entries, key=lambda named: -named[1].at)[:limit]


def _print_entries(entries: list[tuple[str, Entry]], *, as_json: bool, is_batch: bool) -> None:
    found, rows, width = [], [], room_after(42)
    for project, (memory, at, title, outcome) in entries:
        found.append(summary_of(memory) | {"score": 0, "freshness": None})
        line = f"{clip(title, width // 2)} → {outcome.text}" if outcome else title
        if project:
            found[-1]["project"] = project
            line = f"({remark_on_store(project)}) {line}"
        rows.append(
            (click.style(memory.short_id, fg="yellow"), memory.kind, local_time(at), clip(line, width))
        )
    if as_json:
        print_json(found, on_one_line=is_batch)
    else:
        print_table(rows)


def _as_json(hit: Hit, explanation: Explanation | None) -> dict[str, object]:
    fields = summary_of(hit.memory) | {"score": round(hit.match.score, 4), "freshness": hit.freshness or None}
    if hit.match.store:
        fields["project"] = hit.match.store
    if explanation:
        fields["explain"] = asdict(explanation)
    return fields


def _print_explanation(explanation: Explanation) -> None:
    verdict = "not injected"
    if explanation.injected_on:
        verdict = f"injected on {', '.join(explanation.injected_on)}"
    if headlined := [each for each in explanation.injected_on if each not in explanation.quoted_on]:
        verdict += f" (only as a headline on {', '.join(headlined)})"
    click.echo(f"    score: {_named_numbers(explanation.parts)}")
    click.echo(f"    terms: {_named_numbers(explanation.terms) or 'none'}")
    click.echo(f"    confidence {explanation.confidence}: {verdict}")


def _named_numbers(numbers: dict[str, float]) -> str:
    return ", ".join(f"{name} {number:g}" for name, number in numbers.items())
