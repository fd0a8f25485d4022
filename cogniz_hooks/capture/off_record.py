"""What happened while saving was off or paused, so that no later import brings it in."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from cogniz_hooks.config.paths import home, in_home
from cogniz_hooks.model.event import Event, Prompted, SessionStarted
from cogniz_hooks.system.files import create_private_file
from cogniz_hooks.system.text import digest

if TYPE_CHECKING:
    from cogniz_hooks.project.workspace import Workspace

# Beside the store and not in it, so that a pause holds even while the store cannot be opened.
PAUSED, PAST_PAUSES = "paused.json", "pauses.json"

_ANY_TURN = "*"


def is_paused(workspace: Workspace) -> bool:
    return os.path.exists(workspace.data_path(PAUSED))


def is_saving(workspace: Workspace) -> bool:
    return (
        workspace.settings.auto_save.enabled and not workspace.settings.disabled and not is_paused(workspace)
    )


def past_pauses(workspace: Workspace) -> list[tuple[float, float]]:
    try:
        with open(workspace.data_path(PAST_PAUSES), encoding="utf-8") as file:
            return [(start, end) for start, end in json.loads(file.read())]
    except FileNotFoundError:
        return []


def falls_in(pauses: list[tuple[float, float]], moment: float) -> bool:
    return any(start <= moment <= end for start, end in pauses)


def note(event: Event) -> None:
    # Where the product has never run, switching it off leaves no trace.
    if isinstance(event.action, SessionStarted) or not os.path.isdir(home()):
        return
    create_private_file(_mark(event, _ANY_TURN))
    if isinstance(event.action, Prompted):
        create_private_file(_mark(event, event.turn))


def covers(event: Event) -> bool:
    return any(os.path.exists(_mark(event, turn)) for turn in (event.turn, ""))


def covers_some_of_the_session(event: Event) -> bool:
    return os.path.exists(_mark(event, _ANY_TURN))


def _mark(event: Event, turn: str) -> str:
    return in_home("off-record", digest(event.agent, event.session, turn))
