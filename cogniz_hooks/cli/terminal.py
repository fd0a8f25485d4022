"""Output and questions. Results go to stdout, and everything said about them to stderr."""

import json
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

import click
from click.shell_completion import CompletionItem

from cogniz_hooks.model.memory import usual_spelling
from cogniz_hooks.operations.project import opened
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import clip, one_line

Item = TypeVar("Item")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Agree to every question.")
# So that text may start with a dash, as in `search --no-verify`.
TAKES_ANY_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


class KindChoice(click.Choice[str]):
    """Takes `anti-pattern` too."""

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return usual_spelling(str(choice))


def _ids_starting_with(
    context: click.Context, parameter: click.Parameter, start: str
) -> list[CompletionItem]:
    try:
        with opened() as (_, store):
            found = store.memories.starting_with(start, 20) if start else store.memories.newest(20)
    except (Fault, OSError, sqlite3.Error):
        return []
    return [CompletionItem(memory.short_id, help=clip(one_line(memory.text), 60)) for memory in found]


id_argument = click.argument("memory_id", metavar="ID", shell_complete=_ids_starting_with)


def examples(*lines: str) -> str:
    """For the end of a command's help. Click leaves a paragraph that starts with a backspace unwrapped."""
    return "\n".join(["\b", "Examples:", *(f"  cogniz-hooks {line}" for line in lines)])


def say(*messages: str) -> None:
    for message in messages:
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
