"""A turn's open piece while steps are added to it, with the evidence and the fixes that they give rise to."""

from cogniz_hooks.capture.echoes import without_echoes
from cogniz_hooks.capture.solutions import solutions_for
from cogniz_hooks.capture.steps import Step
from cogniz_hooks.model import turn
from cogniz_hooks.model.failures import RECENT_TURNS
from cogniz_hooks.model.fixes import awaiting_a_fix, settles
from cogniz_hooks.model.memory import MAX_FILES, MAX_LINKS, MAX_TEXT_LENGTH, Memory
from cogniz_hooks.parsing.error_lines import telling_part
from cogniz_hooks.parsing.fingerprints import Evidence, combined
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.system.text import clip_middle

# A turn keeps its opening and its last parts in detail. Between them it keeps the gist, since each event
# indexes all of it again.
_OPENING_LENGTH = 12_000
_LAST_PARTS = 8
_FAILURE_GIST_LENGTH = 300
_FINDING_GIST_LENGTH = 800
# Past this, parts are dropped from the middle.
_FULL_LENGTH = MAX_TEXT_LENGTH - 5000
_OPENING_PARTS = 20

_COMMANDS = (turn.FAILED, turn.RAN, turn.PASSED)
_WORK = (*_COMMANDS, turn.CHANGED, turn.FOUND)


class Draft:
    """Changes `piece` in place. The caller writes it, and the `solutions`, to the store."""

    def __init__(self, store: Store, session: Session, piece: Memory, sealed_parts: list[turn.Part]) -> None:
        self._store = store
        self._session = session
        self._piece = piece
        self._sealed_parts = sealed_parts
        self.solutions: list[Memory] = []

    def take(self, step: Step) -> None:
        if step.evidence:
            self._add_evidence(step.evidence)
        if step.kind == turn.ANSWERED:
            told = self._store.injections.ever_shown(step.session)
            self._add(turn.Part(turn.ANSWERED, without_echoes(step.text, told)))
        elif step.kind == turn.PASSED:
            self._take_success(step)
        else:
            if step.kind == turn.FAILED:
                self._session.is_failing = True
            self._add(turn.Part(step.kind, step.text))

    def insert(self, part: turn.Part) -> None:
        """Add a part that is heard late: a prompt goes first, and anything else before the answer."""
        parts = list(self._piece.parts)
        if part.kind == turn.ASKED:
            parts.insert(0, part)
        elif parts and parts[-1].kind == turn.ANSWERED:
            parts.insert(-1, part)
        else:
            parts.append(part)
        self._piece.parts = _cut_to_fit(parts)

    def _add(self, part: turn.Part) -> None:
        parts = self._piece.parts
        history = self._sealed_parts + parts
        if not part.text or _is_repeat(part, history):
            return
        if part.kind == turn.TODO:
            part = turn.Part(turn.TODO, "\n".join(turn.todo_items([*parts, part]).values()))
            parts = [each for each in parts if each.kind != turn.TODO]
        elif part.kind == turn.CHANGED:
            self._add_file(part.head)
        elif _is_known_failure(part, history):
            part = _gist(part)
        self._piece.parts = _cut_to_fit(_with_the_middle_shortened([*parts, part]))

    def _add_file(self, path: str) -> None:
        files = self._piece.files
        if path not in files:
            files.append(path)
        if len(files) > MAX_FILES:
            del files[MAX_FILES // 2]

    def _add_evidence(self, evidence: Evidence) -> None:
        if not self._session.is_failing:  # An excerpt is kept only in case it proves to be a fix.
            for fingerprints in evidence.values():
                fingerprints.pop("excerpt", None)
        self._piece.evidence = combined(self._piece.evidence or {}, evidence)

    def _take_success(self, step: Step) -> None:
        """A successful command is kept only while another is failing: it is the pass, or may be the fix."""
        if not self._session.is_failing:
            return
        turns = self._store.memories.turns_of(step.session, RECENT_TURNS)
        turns = [*(memory for memory in turns if memory.id != self._piece.id), self._piece]
        history = [part for memory in turns for part in memory.parts]
        failing = awaiting_a_fix(history)
        remaining = [part for part in failing if not settles(step.text, part)]
        self._session.is_failing = bool(remaining)
        passed = turn.Part(turn.PASSED, step.text)
        if len(remaining) < len(failing):
            self._find_solutions(turns, step)
            self._add(passed)
        elif failing and history[-1:] != [passed]:
            self._add(turn.Part(turn.RAN, step.text))

    def _find_solutions(self, turns: list[Memory], passed: Step) -> None:
        evidence: Evidence = {}
        for memory in turns:
            evidence = combined(evidence, memory.evidence or {})
        history = []
        for memory in turns:
            for part in memory.parts:
                if part.kind == turn.CHANGED and (excerpt := evidence.get(part.text, {}).get("excerpt")):
                    part = turn.Part(turn.CHANGED, f"{part.text}\n{excerpt}")
                history.append(part)
        for solution in solutions_for(history, passed):
            solution.author = self._piece.author
            heads = {part.head for part in solution.parts}
            sources = [memory.id for memory in turns[:-1] if any(part.head in heads for part in memory.parts)]
            solution.derives_from = [*sources, self._piece.id][-MAX_LINKS:]
            self.solutions.append(solution)


def may_have_lost_parts(piece: Memory) -> bool:
    """Whether it is so long that some of its middle may have been dropped."""
    return len(piece.text) > _FULL_LENGTH // 2


def first_to_drop(kinds: list[str]) -> int:
    """The position of what a turn can best do without, given the kinds of its parts or steps."""
    earlier = kinds[:-_LAST_PARTS]
    for position, kind in enumerate(earlier):
        # Commands go oldest first, even from the opening, or a failure could outlast the pass that ended it.
        if kind in _COMMANDS or (kind in _WORK and position >= _OPENING_PARTS):
            return position
    for position, kind in enumerate(earlier):
        if kind in _WORK:
            return position
    return len(kinds) // 2


def _cut_to_fit(parts: list[turn.Part]) -> list[turn.Part]:
    while len(parts) > 2 and len(turn.render(parts)) > _FULL_LENGTH:
        del parts[first_to_drop([part.kind for part in parts])]
    return parts


def _with_the_middle_shortened(parts: list[turn.Part]) -> list[turn.Part]:
    """Reduce to its gist the part that has just ceased to be among the last."""
    position = len(parts) - _LAST_PARTS - 1
    if position < 0 or parts[position].kind not in _WORK:
        return parts
    before, after = parts[:position], parts[position + 1 :]
    if len(turn.render(before)) < _OPENING_LENGTH:
        return parts
    gist = _gist(parts[position])
    if _is_repeat(gist, before):
        return before + after
    return [*before, gist, *after]


def _is_repeat(part: turn.Part, history: list[turn.Part]) -> bool:
    if part.kind in (turn.STEERED, turn.PLANNED):
        return part in history
    if part == turn.Part(turn.ANSWERED, turn.UNRECORDED):
        return not history or history[-1].kind == turn.ANSWERED
    if part.kind == turn.TODO:
        return part.text in turn.todo_items(history).values()
    if part.kind in _COMMANDS:
        # The gist of a failure takes long to find, so the commands are compared first.
        return bool(history) and history[-1].head == part.head and history[-1] in (part, _gist(part))
    alike: list[turn.Part] = []
    for earlier in history:
        # A file that is changed again after a failure may be the fix, however small the change.
        if earlier.kind == turn.ASKED or (earlier.kind == turn.FAILED and part.kind == turn.CHANGED):
            alike = []
        if (earlier.kind, earlier.head) == (part.kind, part.head):
            alike.append(earlier)
    if not alike:
        return False
    if part.kind == turn.FOUND:
        return part in alike or _gist(part) in alike
    return part == alike[-1] or not part.body


def _is_known_failure(part: turn.Part, history: list[turn.Part]) -> bool:
    if part.kind != turn.FAILED or not (errors := turn.errors_in(part)):
        return False
    return any(turn.errors_in(earlier) == errors for earlier in turn.of_kind(history, turn.FAILED))


def _gist(part: turn.Part) -> turn.Part:
    if part.kind == turn.FAILED:
        # The verdict and the files that it names are the evidence for "still failing" and for a fix.
        output = telling_part(turn.output_of(part), _FAILURE_GIST_LENGTH)
        return turn.failure(part.head, turn.errors_in(part), output)
    if part.kind == turn.FOUND:
        return turn.Part(turn.FOUND, clip_middle(part.text, _FINDING_GIST_LENGTH))
    return turn.Part(part.kind, part.head)
