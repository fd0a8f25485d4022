"""The command `mcp`."""

import gc

import click

from cogniz_hooks.agents import AGENTS, INSTALLED_ONLY
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.warm.owner import own_warm_process


@click.command(epilog=examples("mcp"))
@click.option("--agent", type=click.Choice(list(AGENTS)), help="Recorded with what it writes.")
@click.option(INSTALLED_ONLY, is_flag=True, hidden=True)
def mcp(agent: str | None, installed_only: bool) -> None:
    """Serve this project's memory over MCP on stdin and stdout. `install` registers it."""
    own_warm_process()
    gc.disable()  # This halves the SDK's time to load. Codex does not wait long for a server.
    from cogniz_hooks.mcp import serve
    from cogniz_hooks.mcp.client import Client

    gc.freeze()
    gc.enable()
    serve(Client(agent or "", is_installed_only=installed_only))
