"""Choose the most worthwhile sentences that fit into a given room, and keep them in their order."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.system.text import clip

if TYPE_CHECKING:
    from collections.abc import Mapping

ESSENTIAL = 100.0

_LONGEST_SENTENCE = 500
_JOINT_COST = 5
_HEADED = (turn.CHANGED, turn.FAILED, turn.FOUND)


class Digest:
    def __init__(self, text: str, shown: dict[str, str], *, is_whole: bool = False) -> None:
        self.text = text
        self.shown = shown  # By memory id, what was quoted of it.
        self.is_whole = is_whole


class Sentence:
    def __init__(self, text: str, worth: float, *, starts_line: bool = False) -> None:
        self.text = clip(text, _LONGEST_SENTENCE)
        self.worth = worth
        self.starts_line = starts_line
        self.is_chosen = False


class Passage:
    def __init__(self, memory_id: str, label: str, sentences: list[Sentence]) -> None:
        self.memory_id = memory_id
        self.label = label
        self.sentences = sentences

    def chosen_text(self) -> str:
        text, has_gap = "", False
        for sentence in self.sentences:
            if sentence.is_chosen:
                joint = "\n" if sentence.starts_line else " … " if has_gap else " "
                text += joint + sentence.text if text else sentence.text
            has_gap = not sentence.is_chosen
        if not text or not self.label:
            return text
        return f"{turn.LABELS.get(self.label, self.label)}: " + text.replace("\n", "\n  ")


def fit(passages: list[Passage], room: int, already_shown: Mapping[str, str]) -> Digest:
    candidates = [
        (sentence, passage)
        for passage in passages
        for sentence in passage.sentences
        if sentence.worth > 0 and sentence.text not in already_shown.get(passage.memory_id, "")
    ]
    opened: set[Passage] = set()
    for sentence, passage in sorted(candidates, key=lambda pair: -pair[0].worth):
        # Lines of a change or an error mean little without their file or command.
        head = passage.sentences[0] if passage.label in _HEADED else sentence
        wanted = [each for each in dict.fromkeys((head, sentence)) if not each.is_chosen]
        overhead = _JOINT_COST * len(wanted) + (0 if passage in opened else len(passage.label))
        if not opened and len(wanted) == 1:
            sentence.text = clip(sentence.text, max(room - overhead, 1))
        cost = sum(len(each.text) for each in wanted) + overhead
        if wanted and cost <= room:
            room -= cost
            opened.add(passage)
            for each in wanted:
                each.is_chosen = True
    quoted = [(passage.memory_id, passage.chosen_text()) for passage in passages if passage in opened]
    shown: dict[str, str] = {}
    for memory_id, text in quoted:
        shown[memory_id] = f"{shown.get(memory_id, '')}\n{text}"
    return Digest("\n".join(text for _, text in quoted), shown)


def quoted_length(text: str) -> int:
    """With the mark that the frame puts before each line."""
    return len(text) + 2 * (text.count("\n") + 1)
