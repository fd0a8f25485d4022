"""What an agent can do, and where it keeps its settings. `install` and `doctor` work from this alone."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from cogniz_hooks.agents import AGENTS
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.shells import Shell

SERVER_NAME = "cogniz-hooks"


class Format(Enum):
    JSON_HOOKS = auto()  # Groups of handlers by event, as in our own hooks.json.
    FLAT_JSON_HOOKS = auto()  # Handlers by event, without groups, in a file of `version` 1.
    TOML_HOOKS = auto()  # Flat `[[hooks]]` tables.
    JSON_SERVER = auto()
    TOML_SERVER = auto()
    PLUGIN = auto()  # A whole file of ours, made from opencode/plugin.js.


@dataclass(frozen=True)
class Slot:
    """Where our hooks or our MCP server go in one of the agent's files."""

    path: Path
    format: Format
    servers_at: tuple[str, ...] = ("mcpServers",)  # The keys that lead to a JSON file's servers.
    server_fields: dict[str, Any] = field(default_factory=dict)  # Besides the command and its arguments.
    allows_comments: bool = False
    allows_bom: bool = True


class HookEvent(NamedTuple):
    name: str
    matcher: str = ""


class Reopening(NamedTuple):
    """How the agent is taken back into a session, or handed another's brief."""

    resume: tuple[str, ...]  # The arguments before a session's id.
    # The arguments before the first prompt of an interactive session. None if it takes no such prompt.
    first_prompt: tuple[str, ...] | None = None
    # Whether it still has the session of this id. None if that cannot be told.
    has_session: Callable[[str], bool | None] = lambda session: None
    program: str = ""  # Where that is not the agent's name.
    needs_its_folder: bool = False  # It resumes a session only in the folder where that began.


class Approvals(NamedTuple):
    """The list of tools that an agent runs without a dialog, in the file that has its hooks."""

    keys: tuple[str, ...]  # That lead to it.
    prefix: str  # Before the name of each of our MCP tools.
    hides_users_list: bool = False  # A project's list takes the place of the user's own.


@dataclass(frozen=True)
class Agent:
    name: str  # Also its command.
    title: str
    user_folder: Callable[[], Path]
    # The slot of the hooks comes first in both lists.
    user_slots: Callable[[], list[Slot]]
    project_slots: Callable[[Place], list[Slot]] | None  # None if it reads only user-level settings.
    # The events of hooks.json that it has, and its own name for each. None for all, as they are.
    events: dict[str, HookEvent] | None = None
    further_events: tuple[str, ...] = ()  # Its own events that tell of work, which hooks.json lacks.
    timeout_units_per_second: int = 1
    windows_shell: Shell = (
        Shell.POWERSHELL
    )  # What it runs hooks in there. With sh, only if git has brought one.
    takes_shell_field: bool = False  # A handler can ask for PowerShell, where another shell is the default.
    shared_hooks_file: str = ""  # In the project, where the file of its usual slot is not for committing.
    trust_step: str = ""  # What the user must do in the agent before it runs hooks.
    reopening: Reopening | None = None
    approvals: Approvals | None = None  # None if it runs our harmless tools unasked.
    shell_variables: tuple[str, ...] = ()  # One of them is set in the commands that its model runs.
    session_variable: str = ""  # Has the session's id there.


def has_transcript(folder: Path, pattern: str) -> bool | None:
    """None where the folder is missing, since the agent may keep its files elsewhere."""
    if not folder.is_dir():
        return None
    return any(folder.glob(pattern))


def describe(name: str) -> Agent:
    agent: Agent = importlib.import_module(f"cogniz_hooks.agents.{name}.setup").AGENT
    return agent


def all_agents() -> list[Agent]:
    return [describe(name) for name in AGENTS]
