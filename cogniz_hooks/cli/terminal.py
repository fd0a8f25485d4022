"""Output and questions. Results go to stdout, and everything said about them to stderr."""

import json
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import click

from cogniz_hooks.model.memory import usual_spelling

Item = TypeVar("Item")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Agree to every question.")
personal_option = click.option(
    "--personal", is_flag=True, help="Act on your personal back end, for all projects."
)
LIMIT = click.IntRange(min=1, max=1_000_000)
# So that text may start with a dash, as in `search --no-verify`.
TAKES_ANY_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class KindChoice(click.Choice[str]):
    """Takes `anti-pattern` too."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return usual_spelling(str(choice))


def examples(*lines: str) -> str:
    """For the end of a command's help. Click leaves a paragraph that starts with a backspace unwrapped."""
    return "\n".join(["\b", "Examples:", *(f"  cogniz-hooks {line}" for line in lines)])


def say(*messages: str) -> None:
    for message in messages:
        click.echo(message, err=True)


def print_json(value: object, *, on_one_line: bool = False) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=None if on_one_line else 2))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        line = ""
        for cell, width in zip(row, widths, strict=True):
            line += cell + " " * (width - _width(cell) + 2)
        click.echo(line.rstrip())


def room_after(columns: int) -> int:
    """The width that the terminal leaves for a table's last column."""
    return max(shutil.get_terminal_size((160, 0)).columns - columns, 40)


def _width(cell: str) -> int:
    return len(click.unstyle(cell))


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
    # rich is slow to load, and needed only on a terminal.
    from rich.console import Console
    from rich.progress import track

    yield from track(items, label, total=total, console=Console(stderr=True), transient=True)
