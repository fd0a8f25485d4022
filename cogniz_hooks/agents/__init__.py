"""One module an agent: its payloads and transcripts become Events, and our replies its output."""

from __future__ import annotations

from cogniz_hooks.errors import Fault

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Protocol

    from cogniz_hooks.event import Event

    class Agent(Protocol):
        def event_of(self, payload: dict[str, Any], default_name: str) -> Event: ...

        def reply(self, event: Event, context: str, notice: str) -> str: ...


DEFAULT_AGENT = "claude"
AGENTS = {"claude": "cogniz_hooks.agents.claude"}


def load(name: str) -> Agent:
    if name not in AGENTS:
        raise Fault(f"unknown agent {name!r}; known: {', '.join(AGENTS)}")
    # importlib is one more import than a hook needs.
    module: Agent = __import__(AGENTS[name], fromlist=["_"])
    return module
