"""What was done in a period: its tasks, a line each, and then its notes and commits."""

from typing import NamedTuple

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import COMMIT, TURN, WRITTEN_KINDS, Memory, Origin
from cogniz_hooks.recall.excerpt import title_of
from cogniz_hooks.recall.questions import question_with_a_date
from cogniz_hooks.recall.render import Line, LinesRecord, Quoted, Record, quote
from cogniz_hooks.recall.task_record import gist
from cogniz_hooks.recall.task_state import Task
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.system.clock import Period
from cogniz_hooks.system.text import clip

_MOST_LINES, _BUDGET, _LINE_LENGTH = 25, 4500, 110
_PLAN_OPENING = "Implement the following plan: "
_TURNS_OF_A_TASK = 20  # So many turns are read for each task that is wanted.


class Entry(NamedTuple):
    """A task, a note or a commit."""

    memory: Memory  # Of a task, the turn that holds its request.
    at: float
    title: str
    outcome: Line | None = None


def entries_in(store: Store, among: Selection, limit: int) -> list[Entry]:
    """Newest first. Where there are too many, tasks go before notes, and notes before commits."""
    entries = []
    if among.kind in ("", TURN):
        entries += _tasks(store, among, limit)
    for kinds in (WRITTEN_KINDS, [COMMIT]):
        found: list[Memory] = []
        for kind in kinds:
            if among.kind in ("", kind):
                found += store.memories.newest_among(among._replace(kind=kind), limit)
        for memory in sorted(found, key=lambda memory: -memory.created_at):
            if among.kind or memory.origin is not Origin.CAPTURE:  # Those retell the tasks.
                entries.append(Entry(memory, memory.created_at, title_of(memory)))
    return sorted(entries[:limit], key=lambda entry: -entry.at)


def quote_period(store: Store, among: Selection) -> Quoted:
    period = Period(among.since, among.until)
    entries = entries_in(store, among, _MOST_LINES)
    if not entries:
        return Quoted(f"cogniz-hooks has no record of work {period}.", [])
    heading = f"Work {period}, newest first:"
    if len(entries) == _MOST_LINES:
        heading = f"The latest work {period} (`cogniz-hooks sessions --since DATE` has the rest):"
    return quote([record_of(entry, heading) for entry in entries], _BUDGET)


def entry_of(task: Task) -> Entry:
    request = task.request or task.turns[0]
    outcome = None
    if said := gist(task.answer, _LINE_LENGTH):
        outcome = Line(task.last_turn, said)
    return Entry(request, task.turns[-1].created_at, request_in(request), outcome)


def request_in(memory: Memory) -> str:
    """A turn's title without its label, or the words with which an agent passes on an approved plan."""
    title = title_of(memory).removeprefix(f"{turn.LABELS[turn.ASKED]}: ")
    return title.removeprefix(_PLAN_OPENING).removeprefix("Plan: ")


def record_of(entry: Entry, heading: str) -> Record:
    lines = [Line(entry.memory, clip(entry.title, _LINE_LENGTH))]
    if entry.outcome:
        lines.append(Line(entry.outcome.source, f"→ {entry.outcome.text}"))
    return LinesRecord(entry.memory, lines, heading=heading, is_one_line=True, dated=entry.at)


def is_worth_listing(task: Task) -> bool:
    """Not a chore, nor a question about the past, whose answer only retells other tasks."""
    if task.files:
        return True
    opening = task.turns[0].parts[0]
    if opening.kind == turn.PLAIN:  # Another program's record of a turn.
        return True
    return task.request is not None and not question_with_a_date(task.request.parts[0].text)


def _tasks(store: Store, among: Selection, limit: int) -> list[Entry]:
    by_task: dict[str, list[Memory]] = {}
    for memory in store.memories.newest_among(among._replace(kind=TURN), limit * _TURNS_OF_A_TASK):
        by_task.setdefault(memory.task or memory.id, []).insert(0, memory)
    entries = []
    for task_id, turns in by_task.items():
        if turns[0].id != task_id and (opener := store.memories.get(task_id)):  # It began earlier.
            turns.insert(0, store.memories.standing_version(opener, opener.owner))
        task = Task(turns, turns, [])
        if is_worth_listing(task):
            entries.append(entry_of(task))
        if len(entries) == limit:
            break
    return entries
