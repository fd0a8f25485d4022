"""The command `mcp`."""

import gc
import os

import click

from cogniz_hooks.agents import AGENTS, DEFAULT_AGENT, INSTALLED_ONLY
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.project.installed import is_installed
from cogniz_hooks.project.locate import starting_at
from cogniz_hooks.warm.owner import own_warm_process


@click.command(epilog=examples("mcp"))
@click.option("--agent", type=click.Choice(list(AGENTS)), help="Recorded with what it writes.")
@click.option(INSTALLED_ONLY, is_flag=True, hidden=True)
def mcp(agent: str | None, installed_only: bool) -> None:
    """Serve this project's memory over MCP on stdin and stdout. `install` registers it."""
    own_warm_process()
    gc.disable()  # This halves the SDK's time to load. Codex does not wait long for a server.
    from cogniz_hooks.mcp import serve
    from cogniz_hooks.mcp.tools import Tools

    gc.freeze()
    gc.enable()
    directory = os.getcwd()
    # Another agent may have inherited the variable from a session in another project.
    if agent == DEFAULT_AGENT:
        directory = os.environ.get("CLAUDE_PROJECT_DIR") or directory
    if installed_only and not is_installed(agent or "", starting_at(directory)):
        serve(None)
    else:
        serve(Tools(directory, agent or ""))
