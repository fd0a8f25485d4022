"""Fit a memory or a whole conversation into a budget, keeping the sentences that settled it."""

from __future__ import annotations

from cogniz_hooks import turn
from cogniz_hooks.memory import TURN, Memory
from cogniz_hooks.recall.sentences import Wording, split_line, unwrapped
from cogniz_hooks.text import clip

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

_ESSENTIAL = 100.0
_LONGEST_SENTENCE = 500
_MOST_LINES = 60  # Of one part; the middle of a longer one is a pasted log or a long listing.
_LABEL_COST = 12


class Digest:
    def __init__(self, text: str, shown: dict[str, str], *, is_whole: bool) -> None:
        self.text = text
        self.shown = shown  # By memory id, what was quoted of it.
        self.is_whole = is_whole


class _Sentence:
    def __init__(self, text: str, worth: float, *, starts_line: bool = False) -> None:
        self.text = clip(text, _LONGEST_SENTENCE)
        self.worth = worth
        self.starts_line = starts_line
        self.is_chosen = False


class _Passage:
    def __init__(self, memory_id: str, label: str, sentences: list[_Sentence]) -> None:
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
        return text and str(turn.Part(self.label, text))


def digest_of(
    memories: list[Memory],
    room: int,
    *,
    terms: Mapping[str, float],
    matched: Collection[str] = (),
    already_shown: Mapping[str, str] | None = None,
) -> Digest:
    """`memories` is one memory, or the turns of a conversation in order; `matched` the ids that matched."""
    seen = already_shown or {}
    whole = "\n".join(memory.text for memory in memories)
    if quoted_length(whole) <= room and not any(memory.id in seen for memory in memories):
        return Digest(whole, {memory.id: memory.text for memory in memories}, is_whole=True)
    relevance = _Relevance(terms)
    if memories[0].kind == TURN:
        passages = _conversation(memories, relevance, matched)
    else:
        passages = [_written(memories[0], relevance)]
    for passage in passages:
        shown = seen.get(passage.memory_id, "")
        passage.sentences = [sentence for sentence in passage.sentences if sentence.text not in shown]
    _choose(passages, room)
    quoted = [(passage.memory_id, text) for passage in passages if (text := passage.chosen_text())]
    by_memory: dict[str, str] = {}
    for memory_id, text in quoted:
        by_memory[memory_id] = f"{by_memory.get(memory_id, '')}\n{text}"
    return Digest("\n".join(text for _, text in quoted), by_memory, is_whole=False)


def quoted_length(text: str) -> int:
    """With the mark that the frame puts before each line."""
    return len(text) + 2 * (text.count("\n") + 1)


class _Relevance:
    """From 0 to 1: how much of the question a text repeats."""

    def __init__(self, terms: Mapping[str, float]) -> None:
        self._terms = terms
        self._enough = sum(sorted(terms.values())[-3:]) or 1.0

    def of(self, text: str) -> float:
        lowered = text.lower()
        # Terms are stems, so looking for them inside the text is close enough, and far quicker.
        return min(sum(weight for term, weight in self._terms.items() if term in lowered) / self._enough, 1)


def _written(memory: Memory, relevance: _Relevance) -> _Passage:
    sentences: list[_Sentence] = []
    for line in _ends(unwrapped(memory.text)):
        for position, text in enumerate(split_line(line)):
            wording = Wording(text)
            worth = 1 + wording.gives_reason + 0.5 * min(wording.rules, 2) + 3 * relevance.of(text)
            worth = (worth if wording.is_prose else worth / 2) - 0.02 * len(sentences)
            sentences.append(_Sentence(text, worth if sentences else _ESSENTIAL, starts_line=not position))
    return _Passage(memory.id, "", sentences)


def _conversation(turns: list[Memory], relevance: _Relevance, matched: Collection[str]) -> list[_Passage]:
    parts = [turn.parse(memory.text) for memory in turns]
    objections = [
        bool(each) and each[0].label == turn.ASKED and Wording(each[0].head).objects for each in parts
    ]
    closeness = _closeness(turns, parts, relevance, matched)
    conclusion = max(at for at, close in enumerate(closeness) if close >= 0.9 * max(closeness))
    passages = []
    for at, memory in enumerate(turns):
        was_overruled = any(objections[at + 1 : at + 2])
        for part in parts[at]:
            if part.label == turn.ASKED:
                sentences = _prose(part.text, 1.5 + objections[at] + 0.5 * (at > 0), relevance)
            elif part.label in (turn.CHANGED, turn.FAILED):
                sentences = _work(part, relevance)
            else:
                standing = -1.5 if was_overruled else 1.5 if at == conclusion else at / len(turns)
                sentences = _prose(part.text, 0.5 + standing, relevance)
            for sentence in sentences:
                sentence.worth *= closeness[at]
            passages.append(_Passage(memory.id, part.label, sentences))
    if len(turns) == 1 and passages and passages[0].sentences:
        passages[0].sentences[0].worth = _ESSENTIAL
    return passages


def _closeness(
    turns: list[Memory], parts: list[list[turn.Part]], relevance: _Relevance, matched: Collection[str]
) -> list[float]:
    """How near each turn is to the matter in question. A session often drifts on to other chores."""
    on_topic = [memory.id in matched or relevance.of(memory.text) >= 0.5 for memory in turns]
    if not any(on_topic):
        return [1.0] * len(turns)
    closeness, level = [], 0.5
    for at in range(len(turns)):
        level = 1.0 if on_topic[at] else max(level * 0.85, 0.5)
        closeness.append(level)
    return closeness


def _prose(text: str, base: float, relevance: _Relevance) -> list[_Sentence]:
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
                _Sentence(sentence, worth, starts_line=is_code or (not position and line[0] in "-*"))
            )
    return sentences


def _work(part: turn.Part, relevance: _Relevance) -> list[_Sentence]:
    """A path or a command, then lines of the change or the error."""
    lines = part.body.split("\n")[:_MOST_LINES] if part.body else []
    head = _Sentence(part.head, 3.0 if part.label == turn.CHANGED else 1.0)
    details = [
        _Sentence(line, 0.4 + 0.3 * line.startswith("+") + relevance.of(line) - 0.01 * at, starts_line=True)
        for at, line in enumerate(lines)
    ]
    return [head, *details]


def _ends(lines: list[str]) -> list[str]:
    half = _MOST_LINES // 2
    return lines if len(lines) <= _MOST_LINES else lines[:half] + lines[-half:]


def _choose(passages: list[_Passage], room: int) -> None:
    candidates = [(sentence, passage) for passage in passages for sentence in passage.sentences]
    candidates.sort(key=lambda pair: -pair[0].worth)
    opened: set[_Passage] = set()
    for sentence, passage in candidates:
        wanted = [sentence]
        if passage.label in (turn.CHANGED, turn.FAILED) and sentence is not passage.sentences[0]:
            wanted.append(passage.sentences[0])  # Lines of a change mean little without their file.
        wanted = [each for each in wanted if not each.is_chosen]
        overhead = 5 * len(wanted) + (0 if passage in opened else _LABEL_COST if passage.label else -3)
        if not opened and len(wanted) == 1:
            sentence.text = clip(sentence.text, max(room - overhead, 1))
        cost = sum(len(each.text) for each in wanted) + overhead
        if wanted and (cost <= room or not opened):
            room -= cost
            opened.add(passage)
            for each in wanted:
                each.is_chosen = True
