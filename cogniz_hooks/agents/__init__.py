"""The coding agents that we work with, a package each.

To add one, name it in AGENTS and give its package three modules:

- `__init__.py`, an Adapter, knows its hooks' payloads, and turns them into Events and replies into output;
- `setup.py` has `AGENT`, the `descriptor.Agent` that says what it can do and where its settings are;
- `history.py` has `import_sessions`, which reads its past sessions.
"""

import importlib
from typing import Any, Protocol, cast

from cogniz_hooks.agents.marks import is_unmarked
from cogniz_hooks.model.event import Event
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import ancestors, is_within

AGENTS = ("claude", "codex", "opencode", "kimi", "gemini", "copilot", "cursor", "qwen", "kilo")
DEFAULT_AGENT = "claude"
# Given to user-level hooks that are to act only in the projects that were installed.
INSTALLED_ONLY = "--installed-only"
# Given to the hooks that a team commits, which act only in the clones where this user has installed.
SHARED = "--shared"

# Copilot in VS Code shares its name and its settings with Copilot CLI, but not its payloads.
_ADAPTERS = (*AGENTS, "copilot.vscode")


class Adapter(Protocol):
    def is_sender(self, payload: dict[str, Any]) -> bool:
        """Whether the payload bears this agent's marks."""

    def events_of(self, payload: dict[str, Any], default_name: str) -> list[Event]:
        """At least one. `default_name` is Claude Code's name for the script's usual event."""

    def reply(self, event: Event, context: str, notice: str) -> str:
        """What the hook prints: `context` is for the model, and `notice` for the user."""

    def refusal(self, event: Event, reason: str) -> str:
        """What the hook prints to stop a call. Only an adapter that reports `AboutToAct` needs it."""


def load(name: str) -> Adapter:
    if name not in _ADAPTERS:
        raise Fault(f"unknown agent {name!r}; known: {', '.join(AGENTS)}")
    return cast(Adapter, importlib.import_module(f"{__name__}.{name}"))


def instruction_files(name: str, place: Place) -> list[str]:
    """Those that the agent reads by itself when it starts there, as far as its adapter tells.

    That may define `instruction_files(folder)` and `user_instruction_files()`.
    """
    adapter = load(name)
    paths: list[str] = getattr(adapter, "user_instruction_files", list)()
    if in_folder := getattr(adapter, "instruction_files", None):
        for folder in ancestors(place.directory):
            if is_within(folder, place.root):
                paths += in_folder(folder)
    return paths


def sender_of(payload: dict[str, Any], registered_for: str) -> Adapter | None:
    """None for an agent that we do not know.

    Agents run each other's hooks. The one that a hook was registered for is only asked first, and stands
    for a payload that has no marks at all, such as one written by hand.
    """
    if is_unmarked(payload):
        return load(registered_for)
    for name in (registered_for, *_ADAPTERS):
        adapter = load(name)
        if adapter.is_sender(payload):
            return adapter
    return None
