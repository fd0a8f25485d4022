"""Where a session's work stopped, read from its turns, whether or not the last one was finished."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.recall.digest import Relevance, prose, work
from cogniz_hooks.recall.passages import ESSENTIAL, Digest, Passage, Sentence, fit
from cogniz_hooks.recall.render import Record
from cogniz_hooks.recall.sentences import Wording, split_line

if TYPE_CHECKING:
    from collections.abc import Mapping

TURNS_READ = 12

_MOST_FILES, _MOST_CONSTRAINTS, _MOST_TASKS = 15, 6, 8
_SHORTEST_REQUEST = 4  # Words. "Yes, go on" continues the request before it.
_ANY = Relevance({})


def has_loose_ends(turns: list[Memory]) -> bool:
    from cogniz_hooks.model.failures import still_failing

    parts = [part for memory in turns for part in memory.parts]
    return _was_cut_off(parts) or bool(_open_tasks(parts) or still_failing(parts))


def _was_cut_off(parts: list[turn.Part]) -> bool:
    return parts[-1].kind != turn.ANSWERED and bool(turn.of_kind(parts, turn.ASKED))


def _open_tasks(parts: list[turn.Part]) -> list[str]:
    return [line for line in turn.todo_items(parts).values() if line.startswith(turn.OPEN_ITEM)]


class StoppingPoint(Record):
    def __init__(self, turns: list[Memory], heading: str) -> None:
        super().__init__(turns[-1], share=5, heading=heading)
        self.turns = turns
        self._parts = [(memory.id, part) for memory in turns for part in memory.parts]
        if _was_cut_off([part for _, part in self._parts]):
            self.remarks.append("not finished")

    def full_length(self) -> int:
        return len(self.lead.text) + 200 * len(self.turns)

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Digest:
        requests = self._requests()
        passages = [
            *requests,
            *self._constraints(" ".join(each.text for passage in requests for each in passage.sentences)),
            *self._work(),
            *self._loose_ends(),
            *self._last(turn.ANSWERED, 3),
        ]
        return fit(passages, room, already_shown)

    def _requests(self) -> list[Passage]:
        asked = [(memory_id, part) for memory_id, part in self._parts if part.kind == turn.ASKED]
        telling = [
            pair for pair in asked if len(pair[1].text.split()) >= _SHORTEST_REQUEST or len(pair[1].text) > 20
        ]
        chosen = [pair for pair in asked if pair in (*telling[:1], *telling[-1:], asked[-1])]
        passages = []
        for memory_id, part in chosen:
            is_latest = (memory_id, part) in (*telling[-1:], asked[-1])
            sentences = prose(part.text, 5 if is_latest else 2, _ANY)
            for sentence in sentences[:1]:
                sentence.worth = ESSENTIAL if is_latest else 8
            passages.append(Passage(memory_id, turn.ASKED, sentences))
        return passages

    def _constraints(self, requests: str) -> list[Passage]:
        found = {}
        for memory_id, part in self._parts:
            lines = part.text.split("\n")[:20] if part.kind == turn.ASKED else []
            for sentence in (each for line in lines for each in split_line(line) if each not in requests):
                wording = Wording(sentence)
                if (wording.rules() or wording.objects()) and wording.is_prose() and not wording.is_question:
                    found[sentence] = Passage(memory_id, "The user also said", [Sentence(sentence, 9)])
        return list(found.values())[-_MOST_CONSTRAINTS:]

    def _work(self) -> list[Passage]:
        files = list(dict.fromkeys(path for memory in self.turns[::-1] for path in memory.files))
        changes = [
            Passage(self.lead.id, part.kind, work(part, _ANY))
            for part in turn.of_kind(self.lead.parts, turn.CHANGED)[-4:]
        ]
        if set(files) <= {passage.sentences[0].text for passage in changes}:
            for passage in changes:
                passage.sentences[0].worth = 20
            return changes + self._last(turn.FOUND, 1.5)
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        listing = Passage(
            self.lead.id, "Files touched", [Sentence(", ".join(files[:_MOST_FILES]) + more, 20)]
        )
        return [listing, *(each for each in changes if len(each.sentences) > 1), *self._last(turn.FOUND, 1.5)]

    def _loose_ends(self) -> list[Passage]:
        parts, passages = [part for _, part in self._parts], []
        if turn.of_kind(parts, turn.FAILED):
            from cogniz_hooks.model.failures import is_edited_since, still_failing

            for part in still_failing(parts)[-2:]:
                errors = turn.errors_in(part)[:2] or part.body.split("\n")[-1:]
                lines = [Sentence(line, 10 - at, starts_line=True) for at, line in enumerate(errors) if line]
                claim = part.head
                if is_edited_since(parts, part):
                    claim += " (when last run; files were edited since)"
                passages.append(Passage(self.lead.id, "Still failing", [Sentence(claim, 30), *lines]))
        tasks = _open_tasks(parts)
        subjects = [Sentence(line.partition(": ")[2], 15, starts_line=True) for line in tasks[:_MOST_TASKS]]
        return [*passages, Passage(self.lead.id, "Open tasks", subjects)]

    def _last(self, label: str, worth: float) -> list[Passage]:
        passages = []
        for part in turn.of_kind(self.lead.parts, label)[-1:]:
            sentences = prose(part.text, worth, _ANY)
            for sentence in sentences[:1]:
                sentence.worth += worth
            passages.append(Passage(self.lead.id, label, sentences))
        return passages
