"""How a fix, and notes on a file or a command, are quoted."""

import re
from collections.abc import Mapping

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.excerpt import Excerpt, quoted_length
from cogniz_hooks.recall.freshness import Freshness
from cogniz_hooks.recall.on_tool import SHORT_NOTE, was_captured
from cogniz_hooks.recall.render import TOOL_BUDGET, Quoted, Record, quote
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.system.text import clip

_MOST_RECORDS = 3


def quote_for_tool(
    workspace: Workspace,
    store: Store,
    session: Session,
    fixes: list[Memory],
    notes: list[Memory],
    subjects: list[str],
    personal: Store | None = None,
) -> Quoted:
    """`subjects` are the names of the file or command that called the notes up."""
    told = store.injections.already_shown(session)
    if personal:
        told_of_personal = personal.injections.already_shown(session)
        told.shown |= told_of_personal.shown
        told.settled |= told_of_personal.settled
    notes = list({note.id: note for note in notes}.values())
    # An agent that was told a fix for this error, or has just made one, needs no other.
    is_known = any(
        fix.id in told.shown or (fix.session == session.id and fix.created_at > session.compacted_at)
        for fix in fixes
    )
    records: list[Record] = [Fix(fixes[0])] if fixes and not is_known else []
    records += [Note(note, subjects) for note in notes if note.id not in told.settled]
    del records[_MOST_RECORDS:]
    freshness = Freshness(workspace, store)
    for record in records:
        record.freshness = freshness.label(record.memories)
    return quote(records, TOOL_BUDGET, shown=told.shown)


class Fix(Record):
    """A solution, quoted so that no cut takes away the error that it cured or the command that passed."""

    def __init__(self, solution: Memory) -> None:
        super().__init__(solution, share=3, heading="This error was fixed before:")

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        parts = self.lead.parts
        if not was_captured(parts):
            return super().fill(room, already_shown)
        failure, *steps, passed = parts
        errors = [clip(error, 130) for error in turn.errors_in(failure)[: 1 if steps[1:] else 2]]
        opening = str(turn.failure(clip(failure.head, 90), errors))
        closing = clip(str(passed), 130 if steps else 250)
        share = max(room - quoted_length(f"{opening}\n{closing}"), 0) // max(len(steps), 1)
        text = "\n".join([opening, *(_clipped(str(step), share) for step in steps), closing])
        return Excerpt(text, {self.lead.id: text}, is_whole=text == self.lead.text)


class Note(Record):
    """A note on a file or command. Of a long one, only its title and the lines on that subject are quoted."""

    def __init__(self, note: Memory, subjects: list[str]) -> None:
        super().__init__(note, heading="Noted about this:")
        self._subjects = [subject.lower() for subject in subjects]

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        pieces = re.split(r"\n(?=\s*(?:[-*#]|\d+\.|\n))", self.lead.text)  # List items and paragraphs.
        on_subject = [piece for piece in pieces if any(each in piece.lower() for each in self._subjects)]
        if len(self.lead.text) <= SHORT_NOTE or len(pieces) == 1 or not on_subject:
            return super().fill(room, already_shown)
        if on_subject[0] != pieces[0]:
            on_subject.insert(0, clip(self.lead.text.partition("\n")[0], 80))
        text = _clipped("\n".join(piece.strip() for piece in on_subject), room)
        return Excerpt(text, {self.lead.id: text})


def _clipped(text: str, room: int) -> str:
    """Each line also takes room for the mark that quotes it."""
    return clip(text, max(room - 3 * (text[:room].count("\n") + 1), 30))
