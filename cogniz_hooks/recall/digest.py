"""Weigh the sentences of a memory or a whole conversation, so that those which settled it are quoted."""

from __future__ import annotations

from cogniz_hooks import turn
from cogniz_hooks.memory import SOLUTION, TURN, Memory
from cogniz_hooks.recall.passages import ESSENTIAL, Passage, Sentence
from cogniz_hooks.recall.sentences import Wording, split_line, unwrapped

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

_MOST_LINES = 60  # Of one part; the middle of a longer one is a pasted log or a long listing.
_HEAD_WORTH = {turn.CHANGED: 3.0, turn.RAN: 0.8, turn.FAILED: 1.0, turn.PASSED: 0.8, turn.TASKS: 0.3}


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
        return _conversation(memories, relevance, matched)
    if first.kind == SOLUTION and turn.parse(first.text)[0].label:
        return _fix(first, relevance)
    return [_written(first, relevance)]


def prose(text: str, base: float, relevance: Relevance) -> list[Sentence]:
    sentences = []
    is_code = is_recap = False
    for line in _ends(text.split("\n")):
        if line.lstrip().startswith("```"):
            is_code = not is_code
            continue
        for position, sentence in enumerate([line] if is_code else split_line(line)):
            wording = Wording(sentence)
            is_recap = is_recap or wording.recaps
            worth = base + 0.6 * min(wording.rules, 3) + 0.4 * wording.has_number + 0.3 * wording.gives_reason
            worth += 1.5 * relevance.of(sentence) + is_recap - wording.is_question
            if is_code or not wording.is_prose or wording.length < 3:
                worth = min(worth, worth / 3)
            sentences.append(
                Sentence(sentence, worth, starts_line=is_code or (not position and line[0] in "-*"))
            )
    return sentences


def work(part: turn.Part, relevance: Relevance) -> list[Sentence]:
    """A path or a command, then lines of the change or the error."""
    lines = part.body.split("\n")[:_MOST_LINES] if part.body else []
    details = [
        Sentence(
            line, 0.4 + 0.3 * line.startswith(("+", "!")) + relevance.of(line) - 0.01 * at, starts_line=True
        )
        for at, line in enumerate(lines)
    ]
    return [Sentence(part.head, _HEAD_WORTH[part.label]), *details]


def _written(memory: Memory, relevance: Relevance) -> Passage:
    sentences: list[Sentence] = []
    for line in _ends(unwrapped(memory.text)):
        for position, text in enumerate(split_line(line)):
            wording = Wording(text)
            worth = 1 + wording.gives_reason + 0.5 * min(wording.rules, 2) + 3 * relevance.of(text)
            worth = (worth if wording.is_prose else worth / 2) - 0.02 * len(sentences)
            sentences.append(Sentence(text, worth if sentences else ESSENTIAL, starts_line=not position))
    return Passage(memory.id, "", sentences)


def _fix(memory: Memory, relevance: Relevance) -> list[Passage]:
    """What was done comes before the error, which the agent has in front of it."""
    passages = []
    for part in turn.labelled(turn.parse(memory.text), *_HEAD_WORTH):
        passages.append(Passage(memory.id, part.label, work(part, relevance)))
        for sentence in passages[-1].sentences if part.label in (turn.CHANGED, turn.RAN) else ():
            sentence.worth += 2
    return passages


def _conversation(turns: list[Memory], relevance: Relevance, matched: Collection[str]) -> list[Passage]:
    parts = [turn.parse(memory.text) for memory in turns]
    openings = [Wording(each[0].head if each and each[0].label == turn.ASKED else "") for each in parts]
    closeness = _closeness(turns, relevance, matched)
    conclusion = max(at for at, close in enumerate(closeness) if close >= 0.9 * max(closeness))
    passages = []
    for at, memory in enumerate(turns):
        was_overruled = any(opening.objects for opening in openings[at + 1 : at + 2])
        for part in parts[at]:
            if part.label == turn.ASKED:
                sentences = prose(part.text, 1.5 + openings[at].objects + 0.5 * (at > 0), relevance)
            elif part.label in _HEAD_WORTH:
                sentences = work(part, relevance)
            elif part.label == turn.FOUND:
                sentences = [Sentence(part.head, 0), *prose(part.body, 0.5, relevance)]
                for sentence in sentences[1:2]:
                    sentence.starts_line = True
            else:
                standing = -1.5 if was_overruled else 1.5 if at == conclusion else at / len(turns)
                sentences = prose(part.text, 0.5 + standing, relevance)
            for sentence in sentences:
                sentence.worth *= closeness[at]
            passages.append(Passage(memory.id, part.label, sentences))
    if len(turns) == 1 and passages and passages[0].sentences:
        passages[0].sentences[0].worth = ESSENTIAL
    return passages


def _closeness(turns: list[Memory], relevance: Relevance, matched: Collection[str]) -> list[float]:
    """How near each turn is to the matter in question. A session often drifts on to other chores."""
    on_topic = [memory.id in matched or relevance.of(memory.text) >= 0.5 for memory in turns]
    if not any(on_topic):
        return [1.0] * len(turns)
    closeness, level = [], 0.5
    for at in range(len(turns)):
        level = 1.0 if on_topic[at] else max(level * 0.85, 0.5)
        closeness.append(level)
    return closeness


def _ends(lines: list[str]) -> list[str]:
    half = _MOST_LINES // 2
    return lines if len(lines) <= _MOST_LINES else lines[:half] + lines[-half:]
