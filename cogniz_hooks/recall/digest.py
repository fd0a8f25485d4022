"""Weigh the sentences of a memory, so that its rules and reasons are what gets quoted."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import SOLUTION, TURN, Memory
from cogniz_hooks.recall.passages import ESSENTIAL, Passage, Sentence
from cogniz_hooks.recall.sentences import Wording, split_line, unwrapped

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

_MOST_LINES = 60  # Of one part; the middle of a longer one is a pasted log or a long listing.
_HEAD_WORTH = {turn.CHANGED: 3.0, turn.RAN: 0.8, turn.FAILED: 1.0, turn.PASSED: 0.8, turn.TODO: 0.3}
WORK_LABELS = tuple(_HEAD_WORTH)


class Relevance:
    """From 0 to 1: how much of the question a text repeats."""

    def __init__(self, terms: Mapping[str, float]) -> None:
        # Looking for stems inside the text is close enough to analysing it, and far quicker.
        self._stems = [(term.removesuffix("i"), weight) for term, weight in terms.items()]
        self._enough = sum(sorted(terms.values())[-3:]) or 1.0

    def of(self, text: str) -> float:
        lowered = text.lower()
        return min(sum(weight for stem, weight in self._stems if stem in lowered) / self._enough, 1)


def passages_of(
    memories: list[Memory], terms: Mapping[str, float], matched: Collection[str]
) -> list[Passage]:
    """`memories` is one memory, or the turns of a conversation in order; `matched` the ids that matched."""
    relevance, first = Relevance(terms), memories[0]
    if first.kind == TURN:
        from cogniz_hooks.recall.conversation import weigh_conversation

        return weigh_conversation(memories, relevance, matched)
    if first.kind == SOLUTION and first.parts[0].kind != turn.PLAIN:
        return _fix(first, relevance)
    return [_written(first, relevance)]


def prose(text: str, base: float, relevance: Relevance) -> list[Sentence]:
    sentences = []
    is_code = False
    for line in _ends(text.split("\n")):
        if line.lstrip().startswith("```"):
            is_code = not is_code
            continue
        starts_line = is_code or line.startswith(("-", "*", "|"))
        for sentence in [line] if is_code else split_line(line):
            wording = Wording(sentence)
            worth = base + 0.7 * relevance.of(sentence)
            if is_code or not wording.is_prose():
                worth = min(worth, worth / 4)
            else:
                worth += 1.1 * min(wording.rules(), 2) + 0.2 * wording.gives_reason() + wording.tells_state()
                worth -= 0.4 * wording.is_question + 1.2 * (len(wording.words) < 7 and sentence.isascii())
            sentences.append(Sentence(sentence, worth, starts_line=starts_line))
            starts_line = False
    return sentences


def work(part: turn.Part, relevance: Relevance) -> list[Sentence]:
    """A path or a command, then lines of the change or the error."""
    lines = part.body.split("\n")[:_MOST_LINES] if part.body else []
    details = [
        Sentence(
            line, 0.4 + 0.3 * line.startswith(("+", "!")) + relevance.of(line) - 0.005 * at, starts_line=True
        )
        for at, line in enumerate(lines)
    ]
    return [Sentence(part.head, _HEAD_WORTH[part.kind]), *details]


def _written(memory: Memory, relevance: Relevance) -> Passage:
    sentences: list[Sentence] = []
    for line in _ends(unwrapped(memory.text)):
        for position, text in enumerate(split_line(line)):
            wording = Wording(text)
            worth = 2 + wording.gives_reason() + 0.5 * min(wording.rules(), 2) + 3 * relevance.of(text)
            worth = (worth if wording.is_prose() else worth / 2) - 0.5 * len(sentences) / (
                len(sentences) + 10
            )
            sentences.append(Sentence(text, worth if sentences else ESSENTIAL, starts_line=not position))
    return Passage(memory.id, "", sentences)


def _fix(memory: Memory, relevance: Relevance) -> list[Passage]:
    """What was done comes before the error, which the agent has in front of it."""
    passages = []
    for part in turn.of_kind(memory.parts, *WORK_LABELS):
        passages.append(Passage(memory.id, part.kind, work(part, relevance)))
        for sentence in passages[-1].sentences if part.kind in (turn.CHANGED, turn.RAN) else ():
            sentence.worth += 2
    return passages


def _ends(lines: list[str]) -> list[str]:
    half = _MOST_LINES // 2
    return lines if len(lines) <= _MOST_LINES else lines[:half] + lines[-half:]
