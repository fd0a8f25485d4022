"""What happened while saving was off or paused, so that nothing brings it in later.

All of it is kept beside the store and not in it, so that a pause holds even while the store cannot be opened.
"""

import json
import os
from collections.abc import Iterable
from typing import Any

from cogniz_hooks.config.paths import PAST_PAUSES, PAUSED, PAUSED_LINES, home, in_home
from cogniz_hooks.model.event import Answered, Event, Prompted, SessionEnded, SessionStarted, TaskChanged
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import create_private_file, remove_if_present, write_atomically
from cogniz_hooks.system.text import digest, one_line

# These stand in the place of a turn's id.
_SOME_TURN, _TURN_UNDER_WAY, _LAST_REQUEST, _TODO_ITEM = "*", "*under way", "*last request", "*to-do "


def is_paused(workspace: Workspace) -> bool:
    return os.path.exists(workspace.data_path(PAUSED))


def paused_since(workspace: Workspace) -> float | None:
    try:
        with open(workspace.data_path(PAUSED), encoding="utf-8") as file:
            return float(json.load(file)["since"])
    except FileNotFoundError:
        return None


def is_saving(workspace: Workspace) -> bool:
    settings = workspace.settings
    return settings.auto_save.enabled and not settings.disabled and not is_paused(workspace)


def past_pauses(workspace: Workspace) -> list[tuple[float, float]]:
    return [(start, end) for start, end in _read_list(workspace.data_path(PAST_PAUSES))]


def falls_in(pauses: list[tuple[float, float]], moment: float) -> bool:
    return any(start <= moment <= end for start, end in pauses)


def note(event: Event) -> None:
    """Note that this event was not saved."""
    # Where the product has never run, switching it off leaves no trace.
    if isinstance(event.action, SessionStarted | SessionEnded) or not os.path.isdir(home()):
        return
    bar_retelling(event)
    create_private_file(_flag(event.agent, event.session, _LAST_REQUEST))
    under_way = _flag(event.agent, event.session, _TURN_UNDER_WAY)
    if isinstance(event.action, Answered):
        remove_if_present(under_way)
    else:
        create_private_file(under_way)
    if event.turn or isinstance(event.action, Prompted):
        create_private_file(_flag(event.agent, event.session, event.turn))


def covers_live(event: Event) -> bool:
    """Whether the event goes on with a turn that a pause touched. Its answer would tell of the pause."""
    if not covers_some_of_the_session(event) or isinstance(event.action, SessionStarted | SessionEnded):
        return False
    if event.turn and os.path.exists(_flag(event.agent, event.session, event.turn)):
        return True
    under_way = _flag(event.agent, event.session, _TURN_UNDER_WAY)
    if isinstance(event.action, Prompted):
        last_request = _flag(event.agent, event.session, _LAST_REQUEST)
        if not event.action.text:  # Work in the background has ended, and the agent is about to report it.
            return os.path.exists(last_request)
        remove_if_present(last_request)
        remove_if_present(under_way)
    return not event.turn and os.path.exists(under_way)


def covers_last_request(agent: str, session: str) -> bool:
    return os.path.exists(_flag(agent, session, _LAST_REQUEST))


def covers(event: Event) -> bool:
    """Whether a turn from a transcript was off the record. Where hooks got no turn ids, its session is."""
    return any(os.path.exists(_flag(event.agent, event.session, turn)) for turn in (event.turn, ""))


def bar_retelling(event: Event) -> None:
    """See that no later turn of the session repeats an event that was not saved."""
    bar_summaries(event.agent, event.session)
    if isinstance(event.action, TaskChanged):
        bar_todo_item(event.agent, event.session, event.action.task_id)


def bar_summaries(agent: str, session: str) -> None:
    """Keep none of the session's compaction summaries and subagents' reports, which may retell any turn."""
    create_private_file(_flag(agent, session, _SOME_TURN))


def bar_todo_item(agent: str, session: str, item_id: str) -> None:
    create_private_file(_flag(agent, session, _TODO_ITEM + item_id))


def covers_todo_item(event: Event, item_id: str) -> bool:
    return os.path.exists(_flag(event.agent, event.session, _TODO_ITEM + item_id))


def covers_some_of_the_session(event: Event) -> bool:
    return os.path.exists(_flag(event.agent, event.session, _SOME_TURN))


def line_digests(text: str) -> set[str]:
    """Headings are left out, since without them the text that follows would lose its place."""
    return {
        _line_digest(line) for line in text.splitlines() if any(map(str.isalnum, line)) and line[:1] != "#"
    }


def keep_lines_out(store: Store, digests: Iterable[str]) -> None:
    """Note lines of notes or commit messages that were written during a pause, or have been forgotten."""
    path = os.path.join(os.path.dirname(store.path), PAUSED_LINES)
    write_atomically(path, json.dumps(sorted({*_read_list(path), *digests})))


def without_paused_lines(workspace: Workspace, text: str) -> str:
    paused = set(_read_list(workspace.data_path(PAUSED_LINES)))
    if not paused:
        return text
    return "\n".join(line for line in text.split("\n") if _line_digest(line) not in paused)


def _line_digest(line: str) -> str:
    """The same for a line that has since become an item of a list."""
    return digest(one_line(line).lstrip("\ufeff-*+> "), length=12)


def _read_list(path: str) -> list[Any]:
    try:
        with open(path, encoding="utf-8") as file:
            return list(json.load(file))
    except FileNotFoundError:
        return []


def _flag(agent: str, session: str, turn: str) -> str:
    return in_home("off-record", digest(agent, session, turn))
