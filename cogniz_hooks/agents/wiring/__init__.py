"""Register the hooks and the MCP server with agents, and take them out again."""

import importlib
import shutil
from pathlib import Path
from typing import Protocol, cast

from cogniz_hooks.agents import AGENTS, DEFAULT_AGENT
from cogniz_hooks.agents.wiring.entries import Entry
from cogniz_hooks.project.locate import Place


class Setup(Protocol):
    """An agent's `setup` module."""

    TRUST_STEP: str  # What the user must do in the agent before it runs hooks.

    def user_folder(self) -> Path: ...

    def user_entries(self, flags: list[str]) -> list[Entry]:
        """`flags` are for the hooks and the MCP server."""

    def project_entries(self, place: Place) -> list[Entry]:
        """Empty where the agent reads only user-level settings."""


def setup_of(agent: str) -> Setup:
    return cast(Setup, importlib.import_module(f"cogniz_hooks.agents.{agent}.setup"))


def detected() -> list[str]:
    return [
        agent
        for agent in AGENTS
        if agent == DEFAULT_AGENT or shutil.which(agent) or setup_of(agent).user_folder().is_dir()
    ]
