"""Take in what is new in an agent's transcripts, whichever agent wrote them."""

import json
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from cogniz_hooks.importers.past_turns import PastTurn
from cogniz_hooks.model.event import Answered, Event, Prompted
from cogniz_hooks.project.locate import locate, starting_at
from cogniz_hooks.project.tenancy import EVENTS_JUDGED, Tenancy
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import from_iso
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import stamp
from cogniz_hooks.system.text import digest

MAX_ROW_BYTES = 16_000_000

Row = dict[str, Any]
Events = Iterator[tuple[int, Event]]  # Each with the offset from which its turn can be read again.


def import_transcripts(
    workspace: Workspace,
    store: Store,
    paths: Iterable[Path],
    folder_of: Callable[[Path], str],
    events_in: Callable[[BinaryIO, Path], Events],
) -> Iterator[bool]:
    """Yields for each turn whether it was added."""
    for path in sorted(filter(Path.is_file, paths), key=lambda path: path.stat().st_mtime):
        key = f"transcript:{digest(path)}"
        seen_stamp, offset = store.state.get(key, ("", 0))
        current_stamp = stamp(str(path))
        if seen_stamp == current_stamp or not (origin := workspace_at(workspace, folder_of(path))):
            continue
        with path.open("rb") as file:
            file.seek(max(offset - 1, 0))
            if offset and file.read(1) != b"\n":  # The file was rewritten.
                offset = file.seek(0)
            offset = yield from import_turns(origin, store, events_in(file, path), offset)
        store.state.set(key, (current_stamp, offset))


def import_turns(
    workspace: Workspace, store: Store, events: Events, offset: int = 0
) -> Generator[bool, None, int]:
    """Returns the offset of the last turn, which may yet grow."""
    beginning = [] if offset else list(islice(events, EVENTS_JUDGED))
    if beginning and not Tenancy(workspace, store).admits_session([event for _, event in beginning]):
        return offset
    current, is_over = None, False
    for position, event in chain(beginning, events):
        if isinstance(event.action, Prompted):
            if current:
                yield current.save(is_over=True)
            current, offset = PastTurn(workspace, store, event), position
        elif current:
            current.add(event)
        is_over = isinstance(event.action, Answered)
    if current:
        yield current.save(is_over=is_over)
    return offset


def workspace_at(workspace: Workspace, folder: str) -> Workspace | None:
    """Of the folder where a session ran, if that is in this project and saving is on there."""
    if not folder or "\0" in folder:
        return None
    place = starting_at(folder) if workspace.checkout else locate(folder)
    if not place.shares_repository_with(workspace.place):
        return None
    try:
        origin = Workspace(place)
    except ConfigFault:
        return None
    is_saving = origin.settings.auto_save.enabled and not origin.settings.disabled
    return origin if is_saving and origin.project.store_id == workspace.project.store_id else None


def rows_holding(file: BinaryIO, *marks: bytes) -> Iterator[tuple[int, Row]]:
    """With their offsets. Most of a transcript is bookkeeping, which is not worth parsing."""
    while True:
        offset, line = file.tell(), file.readline(MAX_ROW_BYTES)
        if not line:
            return
        if len(line) == MAX_ROW_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(1 << 20)
        elif any(mark in line for mark in marks) and (row := object_of(line)):
            yield offset, row


def first_row(path: Path) -> Row:
    try:
        with path.open("rb") as file:
            return object_of(file.readline(MAX_ROW_BYTES))
    except OSError:
        return {}


def object_of(data: bytes) -> Row:
    """Empty for anything else, such as a half-written line."""
    try:
        found = json.loads(data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def moment_of(value: object) -> float:
    """From an ISO time or milliseconds, and never in the future."""
    try:
        moment = value / 1000 if isinstance(value, int) else from_iso(str(value))
    except (ValueError, OverflowError):
        return time.time()
    return max(min(moment, time.time()), 0)
