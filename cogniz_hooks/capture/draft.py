"""A turn's open piece while steps are added to it, with the marks and solutions that they give rise to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.capture.parts import extended
from cogniz_hooks.model import turn
from cogniz_hooks.store.evidence import EvidenceTable

if TYPE_CHECKING:
    from cogniz_hooks.capture.steps import Step
    from cogniz_hooks.model.memory import Memory
    from cogniz_hooks.parsing.fingerprints import Evidence
    from cogniz_hooks.store.database import Store
    from cogniz_hooks.store.sessions import Session


class Draft:
    def __init__(self, store: Store, session: Session, piece: Memory, sealed_parts: list[turn.Part]) -> None:
        self._store = store
        self._session = session
        self._piece = piece
        self._sealed_parts = sealed_parts
        self._table = EvidenceTable(store.db)
        self._evidence: Evidence | None = None
        self._solutions: list[Memory] = []
        self.parts = turn.parse(piece.text)
        self.has_changed = False

    def take(self, step: Step) -> None:
        part: turn.Part | None = turn.Part(step.label, step.text)
        if step.label == turn.ANSWER and (told := self._store.injections.ever_told(step.session)):
            from cogniz_hooks.capture.echoes import without_echoes

            part = turn.Part(turn.ANSWER, without_echoes(step.text, told))
        elif step.label == turn.FAILED:
            self._session.is_failing = True
        elif step.label == turn.PASSED:
            part = self._success(step) if self._session.is_failing else None
        if step.evidence:
            self._add_evidence(step.evidence)
        if part and (parts := extended(self.parts, part, self._sealed_parts)) is not self.parts:
            self.parts, self.has_changed = parts, True

    def save_findings(self) -> list[Memory]:
        """Once the piece itself is written. Returns the solutions that are new."""
        if self._evidence:
            self._table.put(self._piece.id, self._evidence)
        return [memory for memory in self._solutions if self._store.memories.add(memory)]

    def _own_evidence(self) -> Evidence:
        return self._evidence or self._table.get(self._piece.row) or {}

    def _add_evidence(self, evidence: Evidence) -> None:
        from cogniz_hooks.parsing.fingerprints import combined

        if not self._session.is_failing:
            for marks in evidence.values():
                marks.pop("excerpt", None)
        self._evidence = combined(self._own_evidence(), evidence)

    def _success(self, step: Step) -> turn.Part | None:
        """A successful command is kept only while another is failing: it is the pass, or may be the fix."""
        from cogniz_hooks.model.failures import RECENT_TURNS, still_failing
        from cogniz_hooks.parsing import shell

        turns = self._store.memories.turns_of(step.session, RECENT_TURNS)
        turns = [memory for memory in turns if memory.id != self._piece.id]
        history = [part for memory in turns for part in turn.parse(memory.text)] + self.parts
        failing = still_failing(history)
        remaining = [part for part in failing if not shell.settles(step.text, part.head)]
        self._session.is_failing = bool(remaining)
        if len(remaining) < len(failing):
            self._find_solutions(history, turns, step)
            return turn.Part(turn.PASSED, step.text)
        is_second_delivery = history[-1:] == [turn.Part(turn.PASSED, step.text)]
        return turn.Part(turn.RAN, step.text) if failing and not is_second_delivery else None

    def _find_solutions(self, history: list[turn.Part], turns: list[Memory], passed: Step) -> None:
        from cogniz_hooks.capture.solutions import solutions_for
        from cogniz_hooks.parsing.fingerprints import combined

        evidence: Evidence = {}
        for each in (*(self._table.get(memory.row) or {} for memory in turns), self._own_evidence()):
            evidence = combined(evidence, each)
        excerpts = {path: marks.get("excerpt", "") for path, marks in evidence.items()}
        shown = [
            turn.Part(turn.CHANGED, f"{part.text}\n{excerpts.get(part.text, '')}".rstrip())
            if part.label == turn.CHANGED
            else part
            for part in history
        ]
        for solution in solutions_for(shown, passed):
            solution.author = self._piece.author
            self._solutions.append(solution)
