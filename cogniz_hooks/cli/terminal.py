"""Output and questions. Results go to stdout, and everything said about them to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import click

Item = TypeVar("Item")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Agree to every question.")


def say(message: str) -> None:
    click.echo(message, err=True)


def print_json(value: object, *, on_one_line: bool = False) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=None if on_one_line else 2))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(len(click.unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        padded = (
            cell + " " * (width - len(click.unstyle(cell))) for cell, width in zip(row, widths, strict=True)
        )
        click.echo("  ".join(padded).rstrip())


def is_interactive() -> bool:
    return sys.stdin.isatty()


def confirm(question: str, *, yes: bool) -> bool:
    """With nobody to ask, the answer is no."""
    return yes or (is_interactive() and click.confirm(question, err=True))


def read_stdin(limit: int) -> str:
    return sys.stdin.buffer.read(limit).decode("utf-8-sig", "replace")


def with_progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import track

    yield from track(items, label, total=total, console=Console(stderr=True), transient=True)
