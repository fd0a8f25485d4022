"""Build turns out of steps. A step that is delivered twice changes nothing the second time."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.capture.steps import SESSION_END, SUMMARY, Step
from cogniz_hooks.capture.uploads import queue_upload
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import HANDOFF, MAX_FILES, TURN, Memory
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.text import digest

if TYPE_CHECKING:
    from cogniz_hooks.project.workspace import Workspace
    from cogniz_hooks.store.database import Store
    from cogniz_hooks.store.sessions import Session

IDLE_SECONDS = 30 * MINUTE


class Turn:
    """A turn is one memory, or several where it went on after being sealed."""

    def __init__(self, store: Store, agent: str, session: str, key: str) -> None:
        self.pieces: list[Memory] = []
        self.was_forgotten = False
        number = 0
        while store.memories.is_known(piece_id := digest(agent, session, key, number)):
            if piece := store.memories.get(piece_id):
                self.pieces.append(piece)
            else:
                self.was_forgotten = True
            number += 1
        self.exists = number > 0
        self.next_id = piece_id

    @property
    def open_piece(self) -> Memory | None:
        return self.pieces[-1] if self.pieces and not self.pieces[-1].sealed else None

    def parts(self, *, only_sealed: bool = False) -> list[turn.Part]:
        pieces = [piece for piece in self.pieces if piece.sealed or not only_sealed]
        return [part for piece in pieces for part in turn.parse(piece.text)]


def key_of_prompt(text: str) -> str:
    """Stands in for a turn's id where the agent gives none."""
    return "prompt:" + digest(text)


class Recorder:
    """Call its methods inside a transaction."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace = workspace
        self._store = store

    def record(self, step: Step) -> Memory | None:
        """Returns the memory that the step finished, if it finished one."""
        identity = "\0".join((step.session, step.turn, step.call, step.label, step.text))
        if step.call and not self._store.sessions.claim_call(identity, step.at):
            return None
        session = self._store.sessions.get(step.session)
        as_it_was = dict(vars(session))
        finished = None
        if step.label == turn.ASKED:
            self._begin(session, step)
        elif step.label == SUMMARY:
            self._keep_summary(step)
        elif step.label != turn.PASSED or session.is_failing:
            finished = self._go_on(session, step)
        if self._workspace.checkout:
            session.head = self._workspace.checkout.head()
        if vars(session) != as_it_was:
            self._store.sessions.save(session)
        return finished

    def record_past(self, current: Turn, steps: list[Step], *, is_over: bool) -> bool:
        """Store steps that a transcript told of, in one write. False if they came to nothing."""
        session = self._store.sessions.get(steps[0].session)
        piece = self._extend(session, current, steps)
        self._store.sessions.save(session)
        return piece is not None and (not is_over or self.seal(piece, steps[-1].at))

    def seal(self, piece: Memory, at: float) -> bool:
        """False if there was nothing in it to keep."""
        if _is_empty(turn.parse(piece.text)):
            self._store.memories.remove(piece)
            return False
        self._store.memories.seal(piece)
        queue_upload(self._workspace, self._store, piece, happened_at=at)
        return True

    def seal_untouched_since(self, moment: float) -> None:
        for piece, updated_at in self._store.memories.open_turns(untouched_since=moment):
            self.seal(piece, updated_at)

    def _begin(self, session: Session, step: Step) -> None:
        key = step.turn or key_of_prompt(step.text)
        current = Turn(self._store, step.agent, step.session, key)
        asked = turn.Part(turn.ASKED, step.text)
        if step.turn and (asked in current.parts() or (current.was_forgotten and key != session.turn)):
            return
        if current.open_piece and turn.parse(current.open_piece.text) == [asked]:
            return
        self._seal_session(session)
        session.turn, session.visited = key, ""
        session.prompts += bool(step.text)
        self._store.sessions.claim_turn(step.session, key, step.text)
        if step.text:
            current = Turn(self._store, step.agent, step.session, key)
            self._write(self._new_memory(current.next_id, step), [asked], step.at)

    def _go_on(self, session: Session, step: Step) -> Memory | None:
        key = step.turn or session.turn or "step:" + digest(step.text, step.at // MINUTE)
        current = Turn(self._store, step.agent, step.session, key)
        is_in_a_turn = key == session.turn or current.open_piece is not None
        ends_it = step.label in (turn.ANSWER, SESSION_END)
        piece = self._extend(session, current, [step]) or current.open_piece
        is_finished = piece is not None and (ends_it or not is_in_a_turn) and self.seal(piece, step.at)
        if ends_it and (key == session.turn or step.label == SESSION_END):
            self._seal_session(session)
            session.turn = ""
        return piece if is_finished and ends_it else None

    def _extend(self, session: Session, current: Turn, steps: list[Step]) -> Memory | None:
        """Returns the piece that took the steps, if they added anything."""
        from cogniz_hooks.capture.draft import Draft

        piece = current.open_piece or self._new_memory(current.next_id, steps[0])
        draft = Draft(self._store, session, piece, current.parts(only_sealed=True))
        for step in steps:
            draft.take(step)
        if draft.has_changed:
            piece.branch = steps[-1].branch or piece.branch  # An agent may make a branch for its work.
            self._write(piece, draft.parts, steps[-1].at)
        for solution in draft.save_findings():
            queue_upload(self._workspace, self._store, solution, happened_at=solution.created_at)
        return piece if draft.has_changed else None

    def _keep_summary(self, step: Step) -> None:
        from cogniz_hooks.capture.echoes import without_echoes

        summary = self._new_memory(digest(step.agent, step.session, SUMMARY, step.text), step)
        summary.kind, summary.sealed = HANDOFF, True
        summary.text = without_echoes(step.text, self._store.injections.ever_told(step.session))
        summary.supersedes = "".join(
            each.id for each in self._store.memories.of_session(step.session, HANDOFF, 1)
        )
        if summary.text not in ("", turn.ECHO) and self._store.memories.add(summary):
            queue_upload(self._workspace, self._store, summary, happened_at=step.at)

    def _new_memory(self, memory_id: str, step: Step) -> Memory:
        return Memory(
            id=memory_id,
            kind=TURN,
            text="",
            created_at=step.at,
            session=step.session,
            branch=step.branch,
            agent=step.agent,
            author=self._workspace.settings.author,
            source="session",
            sealed=False,
        )

    def _write(self, piece: Memory, parts: list[turn.Part], at: float) -> None:
        piece.text = turn.render(parts)
        piece.files = turn.changed_files(parts)[:MAX_FILES]
        if piece.row:
            self._store.memories.rewrite(piece, at)
        else:
            self._store.memories.add(piece)

    def _seal_session(self, session: Session) -> None:
        for piece, updated_at in self._store.memories.open_turns(session=session.id):
            self.seal(piece, updated_at)


def _is_empty(parts: list[turn.Part]) -> bool:
    if len(turn.labelled(parts, turn.ASKED, turn.ANSWER)) < len(parts):
        return False
    from cogniz_hooks.capture.smalltalk import is_smalltalk

    return is_smalltalk(parts)
