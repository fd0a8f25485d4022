"""Store a turn that was read from a transcript, or what the hooks and earlier imports lack of it."""

from dataclasses import replace

from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.draft import first_to_drop, may_have_lost_parts
from cogniz_hooks.capture.recorder import Recorder, StoredTurn, key_of_prompt
from cogniz_hooks.capture.steps import Step, step_for
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import Answered, Event, Planned, Prompted, Steered
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store

_MOST_STEPS = 2000
_SAME_MOMENT = 1.5  # Seconds.
_WORDS = (*turn.USERS_WORDS, turn.PLANNED)


class PastTurn:
    """Takes events one at a time and keeps only their steps, so a huge transcript needs little memory."""

    def __init__(self, workspace: Workspace, store: Store, opening: Event, *, may_be_new: bool) -> None:
        self.opening = opening
        self._workspace = workspace
        self._store = store
        self._may_be_new = may_be_new
        self._steps: list[Step] = []
        self._answer: Event | None = None
        self._pauses = off_record.past_pauses(workspace)
        stored = self._stored(opening.turn)
        self._is_wanted = not off_record.covers(opening) and not stored.was_forgotten
        self._wants_work = not _is_answered(stored)
        self.add(opening)

    @property
    def answer(self) -> Answered | None:
        """What the agent said last, unless it went on working."""
        if self._answer and isinstance(self._answer.action, Answered) and self._answer.action.text:
            return self._answer.action
        return None

    def add(self, event: Event) -> None:
        if off_record.falls_in(self._pauses, event.at):
            self._is_wanted = False  # What follows a pause in the same turn would tell of it.
            off_record.bar_retelling(event)
        if not self._is_wanted:
            return
        if isinstance(event.action, Answered):
            self._answer = event
        elif self._wants_work or isinstance(event.action, Prompted | Steered | Planned):
            self._add_step(event)

    def was_taken_for_a_prompt(self, text: str) -> bool:
        """Hooks that get no turn ids cannot tell a message typed during a turn from the start of the next."""
        step = step_for(self._workspace, replace(self.opening, action=Prompted(text)))
        return step is not None and self._stored(key_of_prompt(step.text)).exists

    def save(self, *, is_over: bool) -> bool:
        """True if it made a new memory."""
        if is_over and self._answer and self._wants_work:
            self._add_step(self._answer)
        if not self._steps:
            return False
        first = self._steps[0]
        with self._store.writing():
            stored = self._stored(key_of_prompt(first.text))  # Captured live, where no id was given.
            if not stored.exists:
                stored = self._stored(self.opening.turn)
            if stored.was_forgotten:
                return False
            if stored.exists:
                self._complete(stored, is_over=is_over)
                return False
            if not self._may_be_new or self._was_seen_in_other_words(first):
                return False
            if not self._store.sessions.claim_turn(first.session, first.turn, first.text):
                return False
            return Recorder(self._workspace, self._store).record_past(stored, self._steps, is_over=is_over)

    def _add_step(self, event: Event) -> None:
        if step := step_for(self._workspace, event):
            self._steps.append(step)
        if len(self._steps) > _MOST_STEPS:
            del self._steps[first_to_drop([each.kind for each in self._steps])]

    def _complete(self, stored: StoredTurn, *, is_over: bool) -> None:
        recorder = Recorder(self._workspace, self._store)
        if words := self._missing_words(stored):
            recorder.add_words(stored, words)
        if not _is_answered(stored) and (work := self._missing_work(stored)):
            recorder.record_past(stored, work, is_over=is_over)

    def _missing_words(self, stored: StoredTurn) -> list[Step]:
        heard = {part.text for part in turn.of_kind(stored.parts(), *_WORDS)}
        has_prompt = bool(turn.of_kind(stored.parts(), turn.ASKED))
        missing = []
        for step in self._steps:
            if step.kind == turn.ASKED and has_prompt:
                continue
            if step.kind in _WORDS and step.text and step.text not in heard:
                heard.add(step.text)
                missing.append(step)
        return missing

    def _missing_work(self, stored: StoredTurn) -> list[Step]:
        last_piece, parts = stored.pieces[-1], stored.parts()
        heard_until = self._store.memories.updated_at(last_piece)
        heads = {(part.kind, part.head) for part in parts}
        sealed_heads = {(part.kind, part.head) for part in stored.sealed_parts()}
        takes_earlier_work = not may_have_lost_parts(last_piece)
        missing = []
        for step in self._steps:
            part = turn.Part(step.kind, step.text)
            if step.kind in _WORDS:
                continue
            if step.at > heard_until or step.kind == turn.ANSWERED:
                # Work in a sealed piece is taken as all there was for that file or command.
                is_missing = part not in parts and (part.kind, part.head) not in sealed_heads
            else:
                is_missing = takes_earlier_work and (part.kind, part.head) not in heads
            if is_missing:
                missing.append(step)
        return missing

    def _stored(self, key: str) -> StoredTurn:
        return StoredTurn(self._store, self.opening.agent, self.opening.session, key)

    def _was_seen_in_other_words(self, first: Step) -> bool:
        """Where hooks get no id, they may also get a prompt in other words than the transcript has."""
        if not self._store.sessions.get(first.session).last_event:
            return False
        for memory in self._store.memories.turns_of(first.session):
            asked = turn.of_kind(memory.parts, turn.ASKED)
            is_at_the_same_moment = abs(memory.created_at - first.at) < _SAME_MOMENT
            if asked and is_at_the_same_moment and self._stored(key_of_prompt(asked[0].text)).exists:
                return True
        return False


def _is_answered(stored: StoredTurn) -> bool:
    return any(part.text != turn.UNRECORDED for part in turn.of_kind(stored.parts(), turn.ANSWERED))
