"""The command `export`."""

from pathlib import Path

import click

from cogniz_hooks.cli.opening import opened_here_or_personal, personal_option
from cogniz_hooks.cli.terminal import examples, json_option, print_json
from cogniz_hooks.model.record import to_record
from cogniz_hooks.operations.export_markdown import write_pages


@click.command(epilog=examples("export > memories.jsonl", "export --markdown docs/memory"))
@click.option(
    "--markdown",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write STATUS.md, DECISIONS.md and MEMORY.md into this folder instead.",
)
@click.option("--private", is_flag=True, help="With --markdown, include `local` and `me` memories.")
@personal_option
@json_option
def export(folder: Path | None, private: bool, personal: bool, as_json: bool) -> None:
    """Print every memory, oldest first, as JSON Lines that `import` reads."""
    with opened_here_or_personal(personal) as (workspace, store):
        if folder:
            for path in write_pages(workspace, store, folder.absolute(), with_private=private):
                click.echo(path)
        elif as_json:
            print_json([to_record(memory) for memory in store.memories.every()])
        else:
            for memory in store.memories.every():
                print_json(to_record(memory), on_one_line=True)
