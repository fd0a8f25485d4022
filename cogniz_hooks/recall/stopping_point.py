"""Where a session's work stopped, read from its turns, whether or not the last one was finished."""

from collections.abc import Mapping
from typing import NamedTuple

from cogniz_hooks.model import turn
from cogniz_hooks.model.failures import is_edited_since, still_failing
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.parsing.prose import split_sentences
from cogniz_hooks.recall.excerpt import Excerpt, beginning_of, count_rule_words, quoted_length
from cogniz_hooks.recall.render import Record

TURNS_READ = 12

_MOST_FILES, _MOST_CONSTRAINTS, _MOST_TASKS = 15, 6, 8
_SHORTEST_REQUEST = 4  # Words. "Yes, go on" continues the request before it.
_SHORTEST_SECTION = 60


class _Section(NamedTuple):
    memory_id: str
    label: str
    text: str


def has_loose_ends(turns: list[Memory]) -> bool:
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

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        requests = self._requests()
        sections = [*requests, *self._constraints(requests), *self._work(), *self._loose_ends()]
        sections += self._of_lead(turn.of_kind(self.lead.parts, turn.ANSWERED)[-1:])
        # Short sections go first, so that the room they do not need passes to the long ones.
        fitted: dict[_Section, str] = {}
        for place, section in enumerate(sorted(sections, key=lambda section: len(section.text))):
            allowed = min(room, max(room // (len(sections) - place), _SHORTEST_SECTION))
            if allowed > 2 * len(section.label) + 10:
                text = beginning_of(section.text, allowed - len(section.label) - 5)
                fitted[section] = f"{section.label}: " + text.replace("\n", "\n  ")
                room -= quoted_length(fitted[section]) + 1
        excerpt = Excerpt()
        for section in sections:
            if section in fitted:
                excerpt.add(section.memory_id, fitted.pop(section))
        return excerpt

    def _requests(self) -> list[_Section]:
        asked = [
            _Section(memory_id, "Asked", part.text)
            for memory_id, part in self._parts
            if part.kind == turn.ASKED
        ]
        telling = [
            each for each in asked if len(each.text.split()) >= _SHORTEST_REQUEST or len(each.text) > 20
        ]
        return [each for each in asked if each in (*telling[:1], *telling[-1:], asked[-1])]

    def _constraints(self, requests: list[_Section]) -> list[_Section]:
        found = {}
        for memory_id, part in self._parts:
            if part.kind != turn.ASKED or any(part.text == request.text for request in requests):
                continue
            for line in part.text.split("\n")[:20]:
                for sentence in filter(count_rule_words, split_sentences(line)):
                    found[sentence] = _Section(memory_id, "The user also said", sentence)
        return list(found.values())[-_MOST_CONSTRAINTS:]

    def _work(self) -> list[_Section]:
        files = list(dict.fromkeys(path for memory in self.turns[::-1] for path in memory.files))
        changes = turn.of_kind(self.lead.parts, turn.CHANGED)[-4:]
        found = self._of_lead(turn.of_kind(self.lead.parts, turn.FOUND)[-1:])
        if set(files) <= {change.head for change in changes}:
            return self._of_lead(changes) + found
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        return [_Section(self.lead.id, "Files touched", ", ".join(files[:_MOST_FILES]) + more), *found]

    def _loose_ends(self) -> list[_Section]:
        parts = [part for _, part in self._parts]
        sections = []
        for part in still_failing(parts)[-2:]:
            errors = turn.errors_in(part)[:2] or part.body.split("\n")[-1:]
            claim = part.head
            if is_edited_since(parts, part):
                claim += " (when last run; files were edited since)"
            sections.append(_Section(self.lead.id, "Still failing", "\n".join([claim, *errors])))
        if subjects := [line.partition(": ")[2] for line in _open_tasks(parts)[:_MOST_TASKS]]:
            sections.append(_Section(self.lead.id, "Open tasks", "\n".join(subjects)))
        return sections

    def _of_lead(self, parts: list[turn.Part]) -> list[_Section]:
        return [_Section(self.lead.id, turn.LABELS[part.kind], part.text) for part in parts]
