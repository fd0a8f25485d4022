"""Store a turn that was read from a transcript, unless the hooks or an earlier import have it."""

from dataclasses import dataclass, field

from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.recorder import Recorder, StoredTurn, key_of_prompt
from cogniz_hooks.capture.steps import Step, step_for
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import Event
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store

_MOST_STEPS = 2000
_SAME_MOMENT = 1.5  # Seconds.


@dataclass
class PastTurn:
    """Takes events one at a time and keeps only their steps, so a huge transcript needs little memory."""

    workspace: Workspace
    store: Store
    opening: Event
    steps: list[Step] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._key = self.opening.turn
        self._pauses = off_record.past_pauses(self.workspace)
        self._is_wanted = not off_record.covers(self.opening) and not self._is_complete()
        self.add(self.opening)

    def add(self, event: Event) -> None:
        # What follows a pause in the same turn would tell of it.
        self._is_wanted &= not off_record.falls_in(self._pauses, event.at)
        if self._is_wanted and (step := step_for(self.workspace, event)):
            self.steps[_MOST_STEPS:] = []
            self.steps.append(step)

    def save(self, *, is_over: bool) -> bool:
        """True if it made a new memory."""
        if not self.steps:
            return False
        with self.store.writing():
            first = self.steps[0]
            if self._turn(key_of_prompt(first.text)).exists:  # Captured live, where no id was given.
                self._key = key_of_prompt(first.text)
            if (
                self._is_complete()
                or self._was_seen_otherwise(first)
                or not self.store.sessions.claim_turn(first.session, first.turn, first.text)
            ):
                return False
            current = self._turn(self._key)
            # Work in a sealed piece is taken as all there was for that file or command.
            closed = [part for piece in current.pieces if piece.sealed for part in piece.parts]
            heads, present = {(part.kind, part.head) for part in closed}, current.parts()
            parts = [turn.Part(step.kind, step.text) for step in self.steps]
            missing = [
                step
                for step, part in zip(self.steps, parts, strict=True)
                if part not in present and (part.kind, part.head) not in heads
            ]
            recorder = Recorder(self.workspace, self.store)
            return (
                bool(missing)
                and recorder.record_past(current, missing, is_over=is_over)
                and not current.exists
            )

    def _turn(self, key: str) -> StoredTurn:
        return StoredTurn(self.store, self.opening.agent, self.opening.session, key)

    def _was_seen_otherwise(self, first: Step) -> bool:
        """Where hooks get no id, they may also get a prompt in other words than the transcript has."""
        if self._turn(self._key).exists or not self.store.sessions.get(first.session).last_event:
            return False
        turns = self.store.memories.turns_of(first.session)
        prompts = (
            turn.of_kind(each.parts, turn.ASKED)
            for each in turns
            if abs(each.created_at - first.at) < _SAME_MOMENT
        )
        return any(self._turn(key_of_prompt(asked[0].text)).exists for asked in prompts if asked)

    def _is_complete(self) -> bool:
        current = self._turn(self._key)
        return current.was_forgotten or bool(turn.of_kind(current.parts(), turn.ANSWERED))
