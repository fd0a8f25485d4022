"""The command `mcp`."""

import gc

import click

from cogniz_hooks.agents import AGENTS, INSTALLED_ONLY
from cogniz_hooks.cli.terminal import examples
from cogniz_hooks.search.model_client import load_shared_model
from cogniz_hooks.warm.owner import own_warm_process


@click.command(epilog=examples("mcp"))
@click.option("--agent", type=click.Choice(list(AGENTS)), help="Recorded with what it writes.")
@click.option(INSTALLED_ONLY, is_flag=True, hidden=True)
def mcp(agent: str | None, installed_only: bool) -> None:
    """Serve this project's memory over MCP on stdin and stdout. `install` registers it."""
    own_warm_process()
    # Codex does not wait long for a server. Most of the SDK's time to load goes on collecting garbage and on
    # building validators, few of which are ever used.
    gc.disable()
    from pydantic import BaseModel

    BaseModel.model_config["defer_build"] = True
    from cogniz_hooks.mcp.client import Client
    from cogniz_hooks.mcp.server import serve

    gc.freeze()
    gc.enable()
    if not installed_only:  # Otherwise this may be a project without hooks, and its first prompt decides.
        load_shared_model()
    serve(Client(agent or "", is_installed_only=installed_only))
