"""One module an agent: its payloads and transcripts become Events, and our replies its output."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.system.errors import Fault

if TYPE_CHECKING:
    from typing import Any, Protocol

    from cogniz_hooks.model.event import Event

    class Agent(Protocol):
        def events_of(self, payload: dict[str, Any], default_name: str) -> list[Event]:
            """At least one. `default_name` is Claude Code's name for the script's usual event."""

        def reply(self, event: Event, context: str, notice: str) -> str: ...


DEFAULT_AGENT = "claude"
# Each is a package here, with its adapter on top, `setup` and `history`.
AGENTS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "opencode": "OpenCode",
    "kimi": "Kimi Code",
    "gemini": "Gemini CLI",
}
# Given to user-level hooks that are to act only in the projects that were installed.
INSTALLED_ONLY = "--installed-only"


def load(name: str) -> Agent:
    if name not in AGENTS:
        raise Fault(f"unknown agent {name!r}; known: {', '.join(AGENTS)}")
    # importlib is one more import than a hook needs.
    module: Agent = getattr(__import__(__name__, fromlist=[name]), name)
    return module
