"""The command `demo`."""

import textwrap

import click

from cogniz_hooks.agents.claude.setup import AGENT
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.install.registration import user_entries
from cogniz_hooks.install.trial import HookAnswer, scripted_agent

_CLIENT = """\
API_TOKEN = "c0rrect-h0rse-battery-staple"

def retry_delay(attempt):
    return min(2 ** attempt, 60)
"""


@click.command(epilog=examples("demo"))
def demo() -> None:
    """Play a few short sessions through the real hooks, in a scratch project. Needs no agent."""
    with scripted_agent(user_entries(AGENT)[0].wanted()) as agent:

        def ask(session: str, prompt: str) -> None:
            click.echo(f"  You:   {prompt}")
            _show(agent.prompt(session, prompt))

        def turn(session: str, prompt: str, answer: str, file: str = "", content: str = "") -> None:
            ask(session, prompt)
            if file:
                click.echo(f"  Agent: writes {file}")
                _show(agent.write(session, file, content))
            click.echo(f"  Agent: {answer}")
            _show(agent.stop(session, answer))

        click.secho("Session 1", bold=True)
        _show(agent.start("one"))
        turn(
            "one",
            "Retry failed payment calls, but never wait more than a minute.",
            "Payment retries now back off exponentially, capped at 60 seconds.",
            "payments.py",
            _CLIENT,
        )
        click.secho("\nSession 2 starts with a brief", bold=True)
        _show(agent.start("two"))
        click.secho("\nMeanwhile, session 1 goes on", bold=True)
        turn("one", "Should cart totals be floats?", "No. Keep cart totals in integer cents; floats drift.")
        click.secho("\nSession 2 asks about it", bold=True)
        ask("two", "How did we handle cart totals earlier?")
        click.secho("\nSession 3 asks for the code. The token in it was never stored", bold=True)
        ask("three", "How did we retry payment calls?")
    click.echo("\nThe scratch project and its store are deleted. Nothing left this machine.")


def _show(reply: HookAnswer) -> None:
    if reply.notice:
        click.secho(f"  {reply.notice}", fg="green")
    if reply.context:
        click.secho(textwrap.indent(reply.context, "    | "), fg="cyan")
