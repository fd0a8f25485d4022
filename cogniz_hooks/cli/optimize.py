"""The command `optimize`."""

import time

import click

from cogniz_hooks.cli.opening import opened
from cogniz_hooks.cli.terminal import confirm, examples, json_option, print_json, print_table, say, yes_option
from cogniz_hooks.model.record import summary_of
from cogniz_hooks.operations.opening import after_a_change
from cogniz_hooks.operations.optimize import Removable, find_removable
from cogniz_hooks.system.clock import DAY, age
from cogniz_hooks.system.text import clip, counted, one_line


@click.command(epilog=examples("optimize", "optimize --older-than 30 --json"))
@click.option(
    "--older-than",
    "days",
    type=click.IntRange(0, 100_000),
    default=90,
    show_default=True,
    metavar="DAYS",
    help="The age from which a turn counts as old.",
)
@yes_option
@json_option
def optimize(days: int, yes: bool, as_json: bool) -> None:
    """Remove near-duplicates and old turns that were never recalled. It shows them and asks first.

    No import brings them back. What a back end holds is left alone; `forget` removes that.
    """
    with opened() as (workspace, store):
        found = find_removable(store, older_than=time.time() - days * DAY)
        if as_json:
            print_json([summary_of(each.memory) | {"reason": _reason(each)} for each in found])
        else:
            print_table([_row(each) for each in found])
        amount = counted(len(found), "memory", "memories")
        if not found:
            say("There is nothing to remove.")
        elif not confirm(f"Remove {amount} from this machine?", yes=yes):
            say("Nothing was removed. To agree, run this on a terminal or with --yes.")
        else:
            with store.writing():
                for each in found:
                    store.memories.replace_with_tombstone(each.memory.id, time.time(), only_here=True)
            store.purge_deleted_text()
            say(f"Removed {amount}.", *after_a_change(workspace, store))


def _reason(removable: Removable) -> str:
    return f"repeats {removable.repeats.short_id}" if removable.repeats else "never recalled"


def _row(removable: Removable) -> tuple[str, ...]:
    memory = removable.memory
    gist = clip(one_line(memory.text[:400]), 70)
    return (
        click.style(memory.short_id, fg="yellow"),
        memory.kind,
        age(memory.created_at),
        _reason(removable),
        gist,
    )
