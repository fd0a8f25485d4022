"""Build turns out of steps. A step that is delivered twice changes nothing the second time."""

from __future__ import annotations

from cogniz_hooks import turn
from cogniz_hooks.capture.steps import SESSION_END, Step
from cogniz_hooks.capture.uploads import queue_upload
from cogniz_hooks.clock import MINUTE
from cogniz_hooks.memory import MAX_FILES, MAX_TEXT_LENGTH, TURN, Memory
from cogniz_hooks.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cogniz_hooks.config.workspace import Workspace
    from cogniz_hooks.store.database import Store

IDLE_SECONDS = 30 * MINUTE
# Past this size a turn takes only names of files and commands, since each event indexes all of it again.
_DETAIL_LENGTH = 12_000
_ROOM_FOR_THE_ANSWER = 10_000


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

    def parts(self) -> list[turn.Part]:
        return [part for piece in self.pieces for part in turn.parse(piece.text)]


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
        if step.label == turn.ASKED:
            self._begin(step)
            return None
        session = self._store.sessions.get(step.session)
        key = step.turn or session.turn or "step:" + digest(step.text, step.at // MINUTE)
        current = Turn(self._store, step.agent, step.session, key)
        is_in_a_turn = key == session.turn or current.open_piece is not None
        if step.label not in (turn.ANSWER, SESSION_END):
            piece = self._extend(current, step)
            if piece and not is_in_a_turn:
                self.seal(piece, step.at)
            return None
        piece = self._extend(current, step) or current.open_piece
        is_kept = piece is not None and self.seal(piece, step.at)
        if key == session.turn or step.label == SESSION_END:
            self._seal_session(step)
            session.turn = ""
            self._store.sessions.save(session)
        return piece if is_kept else None

    def record_past(self, current: Turn, steps: list[Step], *, is_over: bool) -> bool:
        """Store steps that a transcript told of, in one write. False if they came to nothing."""
        piece = current.open_piece or self._new_piece(current, steps[0])
        earlier, parts = current.parts(), turn.parse(piece.text)
        for step in steps:
            parts += self._addition(earlier + parts, parts, step)
        if not parts or (not piece.row and self._is_empty(parts)):
            return False
        self._write(piece, parts, steps[-1].at)
        return not is_over or self.seal(piece, steps[-1].at)

    def seal(self, piece: Memory, at: float) -> bool:
        """False if there was nothing in it to keep."""
        if self._is_empty(turn.parse(piece.text)):
            self._store.memories.remove(piece)
            return False
        self._store.memories.seal(piece)
        queue_upload(self._workspace, self._store, piece, happened_at=at)
        return True

    def seal_untouched_since(self, moment: float) -> None:
        for piece, updated_at in self._store.memories.open_turns():
            if updated_at <= moment:
                self.seal(piece, updated_at)

    def _begin(self, step: Step) -> None:
        session = self._store.sessions.get(step.session)
        key = step.turn or key_of_prompt(step.text)
        current = Turn(self._store, step.agent, step.session, key)
        asked = turn.Part(turn.ASKED, step.text)
        if step.turn and (asked in current.parts() or (current.was_forgotten and key != session.turn)):
            return
        if current.open_piece and turn.parse(current.open_piece.text) == [asked]:
            return
        self._seal_session(step)
        session.turn = key
        session.prompts += bool(step.text)
        self._store.sessions.save(session)
        self._store.sessions.claim_turn(step.session, key, step.text)
        if step.text:
            current = Turn(self._store, step.agent, step.session, key)
            self._write(self._new_piece(current, step), [asked], step.at)

    def _extend(self, current: Turn, step: Step) -> Memory | None:
        piece = current.open_piece or self._new_piece(current, step)
        parts = turn.parse(piece.text)
        if addition := self._addition(current.parts(), parts, step):
            self._write(piece, parts + addition, step.at)
            return piece
        return None

    def _addition(self, history: list[turn.Part], parts: list[turn.Part], step: Step) -> list[turn.Part]:
        part = turn.Part(step.label, step.text)
        size = len(turn.render(parts))
        if step.label in (turn.CHANGED, turn.FAILED):
            if size > _DETAIL_LENGTH or size + len(str(part)) > MAX_TEXT_LENGTH - _ROOM_FOR_THE_ANSWER:
                part = turn.Part(step.label, part.head)
            if size > MAX_TEXT_LENGTH - _ROOM_FOR_THE_ANSWER:
                return []
        asked_at = max((at for at, each in enumerate(history) if each.label == turn.ASKED), default=0)
        alike = [each for each in history[asked_at:] if (each.label, each.head) == (part.label, part.head)]
        is_repeat = bool(alike) and (alike[-1] == part or not part.body)
        return [part] if step.text and not is_repeat else []

    def _new_piece(self, current: Turn, step: Step) -> Memory:
        return Memory(
            id=current.next_id,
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

    def _seal_session(self, step: Step) -> None:
        for piece, updated_at in self._store.memories.open_turns():
            if piece.session == step.session:
                self.seal(piece, updated_at)

    @staticmethod
    def _is_empty(parts: list[turn.Part]) -> bool:
        if turn.labelled(parts, turn.CHANGED, turn.FAILED):
            return False
        from cogniz_hooks.capture.smalltalk import is_smalltalk

        return is_smalltalk(parts)
