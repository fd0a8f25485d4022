"""Take in what is new in an agent's transcripts, whichever agent wrote them."""

import importlib
import os
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cogniz_hooks.agents import unread
from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.tree_edits import edits_spelled_out
from cogniz_hooks.importers.past_turns import PastTurn
from cogniz_hooks.model.event import Action, Answered, Event, Prompted, Steered
from cogniz_hooks.project.locate import locate, starting_at
from cogniz_hooks.project.tenancy import EVENTS_JUDGED, Tenancy
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import MINUTE, from_iso
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import stamp
from cogniz_hooks.system.json_fields import JsonObject, parse_object
from cogniz_hooks.system.text import digest

MAX_ROW_BYTES = 16_000_000
# Raise this when the readers learn to hear more. Turns that were imported earlier are then completed.
_READERS_VERSION = 2
# After this long, what the agent said last is taken for its answer.
_QUIET_SECONDS = 10 * MINUTE
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"

Events = Iterator[tuple[int, Event]]  # Each with the offset from which its turn can be read again.
Reader = Callable[[BinaryIO, Path], Events]


class Progress(NamedTuple):
    """How far a session has been read."""

    stamp: object = ""  # Of its file, unless there is reason to read it again.
    offset: int = 0  # Of its last turn, which may yet grow.
    version: int = 1  # Of the readers.


class Subagent(NamedTuple):
    began_at: float
    events: Events  # Nothing is opened until these are read.


def import_transcripts(
    workspace: Workspace,
    store: Store,
    paths: Iterable[Path],
    folder_of: Callable[[Path], str | None],
    events_in: Reader,
) -> Iterator[bool]:
    """Yields for each turn whether it was added.

    `folder_of` gives the folder where a session ran: "" if the file does not tell, None if it is no session.
    """
    for path in sorted(filter(Path.is_file, paths), key=lambda path: path.stat().st_mtime):
        key, current_stamp = f"transcript:{digest(path)}", stamp(str(path))
        if is_read(store, key, current_stamp) or (folder := folder_of(path)) is None:
            continue
        if not folder:
            unread.note(store, path, is_unread=True)
        elif origin := workspace_at(workspace, folder):
            events_from = partial(_events_from, path, events_in)
            is_understood = yield from import_session(
                origin, store, key, current_stamp, events_from, str(path)
            )
            unread.note(store, path, is_unread=not is_understood)


def is_read(store: Store, key: str, current_stamp: object) -> bool:
    progress = Progress(*store.state.get(key, ()))
    return progress.stamp == current_stamp and progress.version == _READERS_VERSION


def import_session(
    workspace: Workspace,
    store: Store,
    key: str,
    current_stamp: object,
    events_from: Callable[[int], Events],
    transcript: str = "",
) -> Generator[bool, None, bool]:
    """Read on from where the state has it under `key`. Returns False if the session yields nothing."""
    progress = Progress(*store.state.get(key, ()))
    offset, imported_until = progress.offset, -1
    if progress.version != _READERS_VERSION and offset:
        # A turn that the store lacks up to there was left out or removed, and must not come back.
        offset, imported_until = 0, offset
    events = events_from(offset)
    if not offset:
        beginning = list(islice(events, EVENTS_JUDGED))
        first_events = [event for _, event in beginning]
        if not beginning or not Tenancy(workspace, store).admits_session(first_events, transcript):
            store.state.set(key, Progress(current_stamp, 0, _READERS_VERSION))
            return bool(beginning)
        events = chain(beginning, events)

    current: PastTurn | None = None
    has_work_outside_turns = False
    for position, event in events:
        event = _in_its_turn(event, current)
        if isinstance(event.action, Prompted):
            if current:
                yield current.save(is_over=True)
            current = PastTurn(workspace, store, event, may_be_new=position > imported_until)
            offset = position
        elif current:
            for each in (*edits_spelled_out(event), event):
                current.add(each)
        elif type(event.action) is not Action:
            has_work_outside_turns = True
    if current:
        answer = current.answer
        is_over = answer is not None and (answer.is_certain or time.time() - event.at > _QUIET_SECONDS)
        yield current.save(is_over=is_over)
        store.sessions.note_folder(event.session, workspace.redact_line(workspace.place.directory))
        if answer and not is_over:
            current_stamp = ""
    store.state.set(key, Progress(current_stamp, offset, _READERS_VERSION))
    return current is not None or not has_work_outside_turns


def _in_its_turn(event: Event, current: PastTurn | None) -> Event:
    """Settle whether a message begins a turn or steers the one under way, as the hooks did or would have."""
    if current is None:
        return event
    action = event.action
    if isinstance(action, Prompted) and event.turn == current.opening.turn:
        if vars(action) == vars(current.opening.action):  # Some agents write a prompt twice.
            return replace(event, action=Action())
        action = Steered(action.text)
        event = replace(event, action=action)
    if isinstance(action, Steered) and action.text and current.was_taken_for_a_prompt(action.text):
        return replace(event, action=Prompted(action.text), turn=f"{event.turn}:{digest(action.text)}")
    return event


def with_subagents(events: Events, subagents: list[Subagent]) -> Events:
    """Put the work of each subagent into the turn that started it."""
    waiting = sorted(subagents, key=lambda subagent: subagent.began_at)
    # A subagent's call may be written in the session's transcript too.
    own_calls: set[str] = set()
    their_calls: set[str] = set()
    last: tuple[int, Event] | None = None

    def work_begun_before(moment: float) -> Events:
        while waiting and waiting[0].began_at < moment:
            subagent = waiting.pop(0)
            # A subagent can be taken up again in a later turn, which may be one that must stay out.
            if last is None or off_record.covers_some_of_the_session(last[1]):
                continue
            for _, event in subagent.events:
                if not isinstance(event.action, Prompted | Answered) and event.call not in own_calls:
                    their_calls.add(event.call)
                    yield last[0], replace(event, session=last[1].session, turn=last[1].turn)

    for position, event in events:
        yield from work_begun_before(event.at)
        last = position, event
        if event.call:
            own_calls.add(event.call)
        if not event.call or event.call not in their_calls:
            yield last
    yield from work_begun_before(time.time() + 1)


def subagent_in(path: Path, began_at: object, events_in: Reader) -> Subagent:
    return Subagent(moment_of(began_at), _events_from(path, events_in, 0))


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
    if not origin.settings.auto_save.enabled or origin.settings.disabled:
        return None
    if origin.project.store_id != workspace.project.store_id:
        return None
    return origin


def roots_of(workspace: Workspace) -> list[str]:
    """Of all the project's worktrees."""
    roots = {workspace.root, workspace.place.main_root}
    if workspace.checkout:
        roots.update(other.root for other in workspace.checkout.siblings())
    return sorted(roots)


def distinct_folders(*folders: Path) -> list[Path]:
    """An agent that has been told to keep its files elsewhere leaves the older ones where they were."""
    by_real_path: dict[str, Path] = {}
    for folder in folders:
        by_real_path.setdefault(os.path.realpath(folder), folder)
    return list(by_real_path.values())


def rows_holding(file: BinaryIO, *marks: bytes) -> Iterator[tuple[int, JsonObject]]:
    """With their offsets. Most of a transcript is bookkeeping, which is not worth parsing."""
    while True:
        offset, line = file.tell(), file.readline(MAX_ROW_BYTES)
        if not line:
            return
        if len(line) == MAX_ROW_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(1 << 20)
        elif any(mark in line for mark in marks) and (row := parse_object(line)):
            yield offset, row


def first_row(path: Path, mark: bytes = b"{") -> JsonObject:
    """The first that holds the mark. Empty if there is none, or the file cannot be read."""
    with suppress(OSError), _opened(path) as file:
        for _, row in rows_holding(file, mark):
            return row
    return {}


def moment_of(value: object) -> float:
    """From an ISO time or milliseconds, and never in the future."""
    try:
        moment = value / 1000 if isinstance(value, int) else from_iso(str(value))
    except (ValueError, OverflowError):
        return time.time()
    return max(min(moment, time.time()), 0)


def _events_from(path: Path, events_in: Reader, offset: int) -> Events:
    """They end where the file cannot be read further, so that one bad file stops no other."""
    with suppress(OSError), _opened(path) as file:
        if offset:
            file.seek(offset - 1)
            if file.read(1) != b"\n":  # The file was rewritten.
                file.seek(0)
        yield from events_in(file, path)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """Raises OSError for a damaged archive too."""
    if path.suffix != ".zst":
        with path.open("rb") as file:
            yield file
        return
    zstd = importlib.import_module(_ZSTD)  # Few users ever need it.
    try:
        with zstd.open(path) as file:
            yield file
    except (EOFError, zstd.ZstdError) as error:
        raise OSError(str(error)) from error
