"""The command `list`."""

from collections.abc import Sequence
from itertools import zip_longest

import click

from cogniz_hooks.cli.narrowing import branch_option, period_options, selection_of, session_option
from cogniz_hooks.cli.opening import opened_here_or_personal, personal_option
from cogniz_hooks.cli.terminal import (
    LIMIT,
    KindChoice,
    examples,
    json_option,
    print_json,
    print_table,
    room_after,
    say,
)
from cogniz_hooks.model.memory import KINDS, RULE, RULE_KINDS, Memory
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.dated_search import nothing_matches
from cogniz_hooks.operations.narrowing import with_its_commits
from cogniz_hooks.parsing.periods import read_period
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.system.clock import age
from cogniz_hooks.system.text import clip, one_line

_RULES = "rules"


@click.command("list", epilog=examples("list", "list last week", "list --kind rules --limit 100"))
@click.argument("period", nargs=-1)
@click.option("--limit", type=LIMIT, metavar="N", default=20, show_default=True, help="How many to list.")
@click.option(
    "--kind", type=KindChoice((*KINDS, _RULES)), help="`rules` is rules, decisions and anti-patterns."
)
@period_options
@branch_option
@session_option
@personal_option
@json_option
def list_memories(
    period: tuple[str, ...], limit: int, kind: str | None, personal: bool, as_json: bool, **narrowing: str
) -> None:
    """List the newest memories, or those of a PERIOD such as `last week`."""
    with opened_here_or_personal(personal) as (workspace, store):
        among = with_its_commits(workspace, store, selection_of(store, **narrowing))
        if period:
            among = among.during(read_period(" ".join(period)))
        if kind:
            memories = []
            for each in (RULE, *RULE_KINDS) if kind == _RULES else [kind]:
                memories += store.memories.newest_among(among._replace(kind=each), limit)
            memories.sort(key=lambda memory: (memory.created_at, memory.row), reverse=True)
            del memories[limit:]
        else:
            memories = store.memories.newest(limit, among)
    if as_json:
        print_json([summary_of(memory) for memory in memories])
    elif memories:
        print_memories(memories)
    elif among != Selection():
        say(nothing_matches(among))
    else:
        say("No memories yet.")


def print_memories(memories: list[Memory], freshness_labels: Sequence[str] = ()) -> None:
    """Print a line for each, and below it anything that a reader should be warned of."""
    width = room_after(42)
    rows = []
    for memory, label in zip_longest(memories, freshness_labels):
        gist = clip(one_line(memory.text[: 4 * width]), width)
        rows.append((click.style(memory.short_id, fg="yellow"), memory.kind, age(memory.created_at), gist))
        remarks = []
        if memory.is_a_teammates:
            remarks.append(f"by {memory.owner}")
        if memory.rule and not memory.rule.is_in_force:
            remarks.append(memory.rule.state.value)
        if label:
            remarks.append(label)
        if memory.disputed_by:
            remarks.append(f"disputed by {memory.disputed_by}")
        if remarks:
            rows.append(("", "", "", click.style(f"({'; '.join(remarks)})", dim=True)))
    print_table(rows)
