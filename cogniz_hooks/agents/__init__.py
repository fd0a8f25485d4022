"""The coding agents that we work with, a package each.

To add one, name it in AGENTS and give its package three modules:

- `__init__.py`, an Adapter, turns its hooks' payloads into Events and our replies into its output;
- `setup.py` has `AGENT`, the `descriptor.Agent` that says what it can do and where its settings are;
- `history.py` has `import_sessions`, which reads its past sessions.
"""

import importlib
from typing import Any, Protocol, cast

from cogniz_hooks.model.event import Event
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import ancestors, is_within

AGENTS = ("claude", "codex", "opencode", "kimi", "gemini")
DEFAULT_AGENT = "claude"
# Given to user-level hooks that are to act only in the projects that were installed.
INSTALLED_ONLY = "--installed-only"


class Adapter(Protocol):
    def events_of(self, payload: dict[str, Any], default_name: str) -> list[Event]:
        """At least one. `default_name` is Claude Code's name for the script's usual event."""

    def reply(self, event: Event, context: str, notice: str) -> str:
        """What the hook prints: `context` is for the model, and `notice` for the user."""

    def refusal(self, event: Event, reason: str) -> str:
        """What the hook prints to stop a call. Only an adapter that reports `AboutToAct` needs it."""


def load(name: str) -> Adapter:
    if name not in AGENTS:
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
