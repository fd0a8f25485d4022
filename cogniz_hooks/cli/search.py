"""The command `search`."""

import io
import sys
from dataclasses import asdict

import click

from cogniz_hooks.cli.list_ import print_memories
from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import LIMIT, TAKES_ANY_TEXT, examples, json_option, print_json, say
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.searching import Explanation, Searcher
from cogniz_hooks.search.find import Hit


@click.command(
    context_settings=TAKES_ANY_TEXT,
    epilog=examples("search retry backoff", "search --explain cart total", "search --json - < queries.txt"),
)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=LIMIT, metavar="N", default=10, show_default=True, help="How many to show.")
@click.option("--explain", is_flag=True, help="Show each score's parts, and when it would be injected.")
@json_option
def search(query: tuple[str, ...], limit: int, explain: bool, as_json: bool) -> None:
    """Find memories, best first. With - as QUERY, answer each line of stdin, from this machine only."""
    is_batch = query == ("-",)
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "replace") if is_batch else [" ".join(query)]
    with opened() as (workspace, store):
        searcher = Searcher(workspace, store, limit)
        for line in lines:
            hits = searcher.find(line, remotely=not is_batch)
            explanations = searcher.explain(line, hits) if explain else {}
            if as_json:
                found = [_as_json(hit, explanations.get(hit.memory.id)) for hit in hits]
                print_json(found, on_one_line=is_batch)
            elif not hits:
                say("Nothing matches.")
            elif explain:
                for hit in hits:
                    print_memories([hit.memory], [hit.freshness])
                    _print_explanation(explanations[hit.memory.id])
            else:
                print_memories([hit.memory for hit in hits], [hit.freshness for hit in hits])


def _as_json(hit: Hit, explanation: Explanation | None) -> dict[str, object]:
    fields = summary_of(hit.memory) | {"score": round(hit.match.score, 4), "freshness": hit.freshness or None}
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
