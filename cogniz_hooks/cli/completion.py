"""The command `completion`."""

import click
from click.shell_completion import get_completion_class

from cogniz_hooks.cli.terminal import examples


@click.command(epilog=examples("completion bash >> ~/.bashrc", "completion fish | source"))
@click.argument("shell", type=click.Choice(("bash", "zsh", "fish")))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and ids in a shell."""
    completer = get_completion_class(shell)
    assert completer
    click.echo(completer(context.find_root().command, {}, "cogniz-hooks", "_COGNIZ_HOOKS_COMPLETE").source())
