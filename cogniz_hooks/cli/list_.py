"""The command `list`."""

import shutil
from collections.abc import Sequence
from itertools import zip_longest

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import LIMIT, KindChoice, examples, json_option, print_json, print_table, say
from cogniz_hooks.model.memory import KINDS, RULE_KINDS, Memory
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.system.clock import age
from cogniz_hooks.system.text import clip, one_line

_RULES = "rules"


@click.command("list", epilog=examples("list", "list --kind rules --limit 100"))
@click.option("--limit", type=LIMIT, metavar="N", default=20, show_default=True, help="How many to list.")
@click.option("--kind", type=KindChoice((*KINDS, _RULES)), help="`rules` is decisions and anti-patterns.")
@json_option
def list_memories(limit: int, kind: str | None, as_json: bool) -> None:
    """List the newest memories."""
    with opened() as (_, store):
        if kind == _RULES:
            memories = store.memories.newest_of(RULE_KINDS, limit)
        elif kind:
            memories = store.memories.newest_of([kind], limit)
        else:
            memories = store.memories.newest(limit)
    if as_json:
        print_json([summary_of(memory) for memory in memories])
    elif memories:
        print_memories(memories)
    else:
        say("No memories yet.")


def print_memories(memories: list[Memory], freshness_labels: Sequence[str] = ()) -> None:
    """Print a line for each, and below it anything that a reader should be warned of."""
    width = max(shutil.get_terminal_size((160, 0)).columns - 42, 40)
    rows = []
    for memory, label in zip_longest(memories, freshness_labels):
        gist = clip(one_line(memory.text[: 4 * width]), width)
        rows.append((click.style(memory.short_id, fg="yellow"), memory.kind, age(memory.created_at), gist))
        remarks = []
        if memory.is_a_teammates:
            remarks.append(f"by {memory.owner}")
        if label:
            remarks.append(label)
        if memory.disputed_by:
            remarks.append(f"disputed by {memory.disputed_by}")
        if remarks:
            rows.append(("", "", "", click.style(f"({'; '.join(remarks)})", dim=True)))
    print_table(rows)
