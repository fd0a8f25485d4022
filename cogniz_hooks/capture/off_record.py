"""Turns that happened while saving was off, so that no later import of their transcript brings them in."""

from __future__ import annotations

import os

from cogniz_hooks.config.paths import home, in_home
from cogniz_hooks.event import Event, Prompted
from cogniz_hooks.system.files import create_private_file
from cogniz_hooks.text import digest


def note(event: Event) -> None:
    # Where the product has never run, switching it off leaves no trace.
    if isinstance(event.action, Prompted) and os.path.isdir(home()):
        create_private_file(_mark(event.agent, event.session, event.turn))


def covers(event: Event) -> bool:
    return any(os.path.exists(_mark(event.agent, event.session, turn)) for turn in (event.turn, ""))


def _mark(agent: str, session: str, turn: str) -> str:
    return in_home("off-record", digest(agent, session, turn))
