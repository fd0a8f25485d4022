"""Build turns out of steps. A step that is delivered twice changes nothing the second time."""

from dataclasses import replace

from cogniz_hooks.capture.draft import Draft
from cogniz_hooks.capture.echoes import without_echoes
from cogniz_hooks.capture.steps import SESSION_END, SUMMARY, Step
from cogniz_hooks.capture.upload_policy import queue_upload
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import HANDOFF, TURN, Memory, Origin
from cogniz_hooks.model.tasks import is_smalltalk
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.text import digest

IDLE_SECONDS = 30 * MINUTE


class StoredTurn:
    """What the store has of one turn: a memory, or several pieces where it went on after being sealed."""

    def __init__(self, store: Store, agent: str, session: str, key: str) -> None:
        self.pieces: list[Memory] = []
        self.was_forgotten = False
        self.ends_forgotten = False
        number = 0
        while store.memories.is_known(piece_id := digest(agent, session, key, number)):
            piece = store.memories.get(piece_id)
            self.ends_forgotten = piece is None
            if piece:
                self.pieces.append(piece)
            else:
                self.was_forgotten = True
            number += 1
        self.exists = number > 0
        self.next_id = piece_id

    @property
    def open_piece(self) -> Memory | None:
        if self.pieces and not self.pieces[-1].sealed:
            return self.pieces[-1]
        return None

    def parts(self) -> list[turn.Part]:
        return [part for piece in self.pieces for part in piece.parts]

    def sealed_parts(self) -> list[turn.Part]:
        return [part for piece in self.pieces if piece.sealed for part in piece.parts]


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
        session = self._store.sessions.get(step.session)
        finished = self.record_in(session, step)
        self._store.sessions.save(session)
        return finished

    def record_in(self, session: Session, step: Step) -> Memory | None:
        """The same, for a caller that has read the step's session and will save it."""
        if step.call and not self._store.sessions.claim_call(step.identity, step.at):
            return None
        finished = None
        if step.kind == turn.ASKED:
            self._begin(session, step)
        elif step.kind == SUMMARY:
            self._keep_summary(step)
        elif step.kind != turn.PASSED or session.is_failing:
            finished = self._go_on(session, step)
        if self._workspace.checkout:
            session.head = self._workspace.checkout.head()
        return finished

    def record_past(self, current: StoredTurn, steps: list[Step], *, is_over: bool) -> bool:
        """Store steps that a transcript told of, in one write. False if they came to nothing."""
        session = self._store.sessions.get(steps[0].session)
        piece = self._extend(session, current, steps)
        self._store.sessions.save(session)
        if piece is None:
            return False
        return not is_over or self._seal(piece, steps[-1].at)

    def add_words(self, current: StoredTurn, steps: list[Step]) -> None:
        """Add what the user said that no hook heard. It joins the memory, and is forgotten with it."""
        piece = current.pieces[0]
        draft = Draft(self._store, Session(piece.session), piece, [])
        for step in steps:
            draft.insert(turn.Part(step.kind, step.text))
        self._store.memories.update(piece, self._store.memories.updated_at(piece))

    def seal_untouched_since(self, moment: float) -> None:
        for piece, updated_at in self._store.memories.open_turns(untouched_since=moment):
            self._seal(piece, updated_at)

    def _begin(self, session: Session, step: Step) -> None:
        key = step.turn or key_of_prompt(step.text)
        current = StoredTurn(self._store, step.agent, step.session, key)
        asked = turn.Part(turn.ASKED, step.text)
        if step.turn and (asked in current.parts() or (current.was_forgotten and key != session.turn)):
            return
        if step.turn and step.turn == session.turn:  # It came while the agent was at work.
            if self._extend(session, current, [replace(step, kind=turn.STEERED)]):
                session.prompts += 1
            return
        if current.open_piece and current.open_piece.parts == [asked]:
            return
        self._seal_session(session)
        session.turn, session.visited = key, ""
        self._store.sessions.claim_turn(step.session, key, step.text)
        if step.text:
            session.prompts += 1
            # Sealing may have dropped an empty piece, whose id is then free again.
            piece_id = StoredTurn(self._store, step.agent, step.session, key).next_id
            self._store.memories.add(self._new_memory(piece_id, step, [asked]))

    def _go_on(self, session: Session, step: Step) -> Memory | None:
        key = step.turn or session.turn or "step:" + digest(step.text, step.at // MINUTE)
        current = StoredTurn(self._store, step.agent, step.session, key)
        is_in_a_turn = key == session.turn or current.open_piece is not None
        piece = None
        if not current.ends_forgotten:  # The rest of a forgotten turn would tell of it again.
            piece = self._extend(session, current, [step]) or current.open_piece
        if step.kind not in (turn.ANSWERED, SESSION_END):
            if piece and not is_in_a_turn:
                self._seal(piece, step.at)
            return None
        is_kept = piece is not None and self._seal(piece, step.at)
        if key == session.turn or step.kind == SESSION_END:
            self._seal_session(session)
            session.turn = ""
        if not is_kept:
            return None
        return piece

    def _extend(self, session: Session, current: StoredTurn, steps: list[Step]) -> Memory | None:
        """Returns the piece that took the steps, if they added anything."""
        piece = current.open_piece or self._new_memory(current.next_id, steps[0], [])
        old_parts, old_evidence = piece.parts, piece.evidence
        draft = Draft(self._store, session, piece, current.sealed_parts())
        for step in steps:
            draft.take(step)
        for solution in draft.solutions:
            self._add_sealed(solution)
        if piece.parts == old_parts:
            if piece.evidence and piece.evidence != old_evidence:
                self._store.memories.set_evidence(piece.id, piece.evidence)
            return None
        piece.branch = steps[-1].branch or piece.branch  # An agent may make a branch for its work.
        if piece.row:
            self._store.memories.update(piece, steps[-1].at)
        else:
            self._store.memories.add(piece)
        return piece

    def _keep_summary(self, step: Step) -> None:
        text = without_echoes(step.text, self._store.injections.ever_shown(step.session))
        if text in ("", turn.ECHO):
            return
        summary_id = digest(step.agent, step.session, SUMMARY, step.text)
        summary = self._new_memory(summary_id, step, turn.plain(text))
        summary.kind, summary.sealed = HANDOFF, True
        for former in self._store.memories.of_session(step.session, HANDOFF, 1):
            summary.supersedes = former.id
        self._add_sealed(summary)

    def _new_memory(self, memory_id: str, step: Step, parts: list[turn.Part]) -> Memory:
        return Memory(
            id=memory_id,
            kind=TURN,
            parts=parts,
            created_at=step.at,
            origin=Origin.CAPTURE,
            session=step.session,
            branch=step.branch,
            agent=step.agent,
            author=self._workspace.author(),
            sealed=False,
        )

    def _add_sealed(self, memory: Memory) -> None:
        if self._store.memories.add(memory):
            queue_upload(self._workspace, self._store, memory, happened_at=memory.created_at)

    def _seal(self, piece: Memory, at: float) -> bool:
        """False if there was nothing in it to keep."""
        if is_smalltalk(piece.parts):
            self._store.memories.remove(piece)
            return False
        self._store.memories.seal(piece)
        queue_upload(self._workspace, self._store, piece, happened_at=at)
        return True

    def _seal_session(self, session: Session) -> None:
        for piece, updated_at in self._store.memories.open_turns(session=session.id):
            self._seal(piece, updated_at)
