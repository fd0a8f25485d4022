"""Cut memories down to a quotation: what was asked, then the one unbroken passage that is worth the most.

The passage keeps its line breaks, and begins and ends between lines or sentences. The cues for a rule are
English; other languages are judged by who spoke, and of what.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TURN, Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.parsing.prose import FENCES, count_symbols, own_words, split_sentences
from cogniz_hooks.search import weights
from cogniz_hooks.system.text import clip, one_line

_RULE_WORDS = frozenset(
    """
    always never must mustn't should shouldn't only don't dont doesn't cannot can't not no instead rather
    except unless exactly least most every everyone everything anyone anything keep stay stays leave avoid
    require required requires rule policy limit cap max allowed forbidden agreed decided decision settled
    anymore longer whatever whenever regardless until within now because
    """.split()
)
_LONGEST_PIECE = 400
_SHORTEST_TITLE = 30
_LONGEST_REQUEST = 160
_LONGEST_CHANGE = 300
_MOST_CHANGES = 2
_CHANGES_READ = 20
_SENTENCES_READ = 3000  # Characters of each part.
_LINE_COST = len("\n>   ")
_LABEL_COST = len("\n> Changed: … ")


@dataclass(eq=False, repr=False)
class Excerpt:
    text: str = ""
    shown: dict[str, str] = field(default_factory=dict)  # By memory id, what was quoted of it.
    is_whole: bool = False

    def add(self, memory_id: str, text: str) -> None:
        self.text = f"{self.text}\n{text}".lstrip("\n")
        self.shown[memory_id] = f"{self.shown.get(memory_id, '')}\n{text}"


class Relevance:
    """From 0 to 1: how much of the question a text repeats."""

    def __init__(self, terms: Mapping[str, float]) -> None:
        # Looking for stems inside the text is close enough to analysing it, and far quicker.
        self._stems = [(term.removesuffix("i"), weight) for term, weight in terms.items()]
        # Any three of the best terms of a short question, or a good half of a long one.
        self._enough = max(sum(sorted(terms.values())[-3:]), sum(terms.values()) / 2) or 1.0

    def of(self, text: str) -> float:
        lowered = text.lower()
        return min(sum(weight for stem, weight in self._stems if stem in lowered) / self._enough, 1)


@dataclass(eq=False, repr=False)
class _Piece:
    """What is quoted whole or not at all: a line, a block of code, or a sentence of a long line."""

    memory: Memory
    kind: str  # Of its part.
    text: str
    gap: str | None  # The white space before it, or None if it opens its part.
    worth: float = 0

    @property
    def cost(self) -> int:
        lead_in = _LABEL_COST if self.gap is None else 1
        return len(self.text) + lead_in + _LINE_COST * f"{self.gap or ''}{self.text}".count("\n")


def excerpt_of(
    memories: Sequence[Memory],
    lead: Memory,
    room: int,
    terms: Mapping[str, float],
    already_shown: Mapping[str, str],
) -> Excerpt:
    """`memories` is the lead alone, or turns of its conversation in order. `terms` are those that matched."""
    pieces = _pieces_of(memories, lead, Relevance(terms), min(_LONGEST_PIECE, room))
    pieces = [piece for piece in pieces if piece.text not in already_shown.get(piece.memory.id, "")]
    passage = _best_passage(pieces, room - 2)
    # A note's first line is not told twice, but a turn's outcome always stands under its request.
    has_titles = lead.kind == TURN or lead.id not in already_shown
    title_room = min(_LONGEST_REQUEST, room // 3)
    if passage and has_titles and not _opens(passage[0], opener_of(lead, memories)):
        passage = _best_passage(pieces, room - title_room - 2)
    if not passage:
        return Excerpt()

    # Above the passage stand the request that matched and, if it is another, the one that it answers.
    start = passage[0]
    titled = []
    for opener in dict.fromkeys(opener_of(memory, memories) for memory in (lead, start.memory)):
        if has_titles and opener.created_at <= start.memory.created_at and not _opens(start, opener):
            titled.append(opener)
    title_room = max(title_room, room - sum(piece.cost for piece in passage) - 2 * _LABEL_COST)
    excerpt = Excerpt()
    for opener in titled:
        excerpt.add(opener.id, clip(title_of(opener), min(title_room // len(titled) - 3, _LONGEST_REQUEST)))
    for memory, part in _joined(passage):
        if memory in titled and part.kind == turn.ASKED:  # It goes on from the title.
            excerpt.add(memory.id, "  " + part.text.replace("\n", "\n  "))
        else:
            excerpt.add(memory.id, str(part))
    return excerpt


def opener_of(memory: Memory, memories: Sequence[Memory]) -> Memory:
    """Of the memories, the first that shares this one's task."""
    return next(each for each in memories if each.task == memory.task)


def _opens(piece: _Piece, memory: Memory) -> bool:
    return piece.memory is memory and piece.gap is None and piece.kind == memory.parts[0].kind


def _pieces_of(memories: Sequence[Memory], lead: Memory, relevance: Relevance, longest: int) -> list[_Piece]:
    opener = opener_of(lead, memories)
    pieces = []
    for memory, standing in zip(memories, _standings(memories, lead), strict=True):
        for part in _parts_worth_quoting(memory, relevance):
            # Lines of a change or an error mean little without their file or command.
            is_work = memory.kind == TURN and part.kind in (turn.CHANGED, turn.FAILED)
            for gap, text in [(None, part.text)] if is_work else _split(part.text, longest):
                piece = _Piece(memory, part.kind, text, gap)
                # The request that matched is shown in any case, and must not draw the passage to it.
                if memory.kind != TURN or not _opens(piece, opener):
                    piece.worth = _worth(piece, standing, relevance)
                pieces.append(piece)
    return pieces


def _standings(memories: Sequence[Memory], lead: Memory) -> list[float]:
    """How likely each turn is to hold what was settled.

    That is usually the last one to change the files in question, or else the last of all. Earlier proposals
    were overruled, and later requests are often about something else.
    """
    tasks = list(dict.fromkeys(memory.task for memory in memories))
    from_the_lead = memories[memories.index(lead) :]
    files = next((set(memory.files) for memory in (*from_the_lead, *memories) if memory.files), set())
    settling = [memory for memory in memories if files.intersection(memory.files)] or memories
    settled = tasks.index(settling[-1].task)
    standings = []
    for memory in memories:
        distance = tasks.index(memory.task) - settled
        standing = weights.LATER_TASK if distance > 0 else weights.EARLIER_TASK**-distance
        if memory.task == tasks[0] and len(tasks) > 1:
            standing *= weights.FIRST_TASK
        standings.append(standing)
    return standings


def title_of(memory: Memory) -> str:
    """The line that says what a memory is about: a note's first, an error, or a request without its logs."""
    part = memory.parts[0]
    text = part.text[:2000]
    if part.kind == turn.FAILED and (errors := turn.errors_in(part)):
        return str(turn.Part(part.kind, errors[0]))
    if part.kind not in turn.USERS_WORDS:
        return str(turn.Part(part.kind, text.strip().partition("\n")[0]))
    # A request that begins with a log is known by the words after it, if there are more than a few.
    if not own_words(text.partition("\n")[0]) and len(words := own_words(text)) > 2 * _SHORTEST_TITLE:
        # Scraps of a terminal can pass for words, but seldom for a sentence without a colon.
        sentences = [line for line in words.split("\n") if len(line.split()) > 5 and ": " not in line]
        text = next((line for line in sentences if line in text), words)
    # "Implement this plan:" and "look at" only introduce the line after them.
    title = ""
    for line in text.split("\n"):
        title = one_line(f"{title} {line.lstrip('#')}")
        if len(title) > _SHORTEST_TITLE and not title.endswith(":"):
            break
    return str(turn.Part(part.kind, title))


def best_sentence(
    memories: Sequence[Memory], lead: Memory, terms: Mapping[str, float]
) -> tuple[Memory, str] | None:
    """The sentence that says most about the question, other than the title. For a headline."""
    relevance = Relevance(terms)
    title = title_of(opener_of(lead, memories))
    is_short = sum(len(memory.text) for memory in memories) <= weights.LONGEST_REMARK
    best = None
    best_worth = weights.FOR_RELEVANCE * relevance.of(title[:_LONGEST_REQUEST]) / 2
    for memory, standing in zip(memories, _standings(memories, lead), strict=True):
        for kind, sentence in _sentences_said(memory):
            if sentence in title or not (is_short or relevance.of(sentence) >= weights.RELEVANT_SENTENCE):
                continue
            worth = _worth(_Piece(memory, kind, sentence, " "), standing, relevance)
            if worth > best_worth:
                best, best_worth = (memory, sentence), worth
    return best


def _sentences_said(memory: Memory) -> Iterator[tuple[str, str]]:
    """The sentences of prose that the user or the agent wrote, each after the kind of its part."""
    for part in turn.of_kind(memory.parts, *turn.USERS_WORDS, turn.ANSWERED, turn.PLAIN):
        for line in part.text[:_SENTENCES_READ].split("\n"):
            for sentence in filter(_is_prose, split_sentences(line.replace("**", "").lstrip("-*# "))):
                yield part.kind, sentence


def _beginning_of(text: str, room: int) -> str:
    """As many whole lines or sentences from its start as fit."""
    kept = ""
    for gap, piece in _split(text, min(_LONGEST_PIECE, room)):
        longer = f"{kept}{gap or ''}{piece}"
        if len(longer) + _LINE_COST * longer.count("\n") > room:
            return kept or clip(piece.partition("\n")[0], room)
        kept = longer
    return kept


def count_rule_words(text: str) -> int:
    """How many words of ruling or forbidding a statement has. Questions, logs and code have none."""
    if text.endswith(("?", "？")) or not _is_prose(text):
        return 0
    return len(_RULE_WORDS.intersection(re.findall(r"[a-z']+", text.lower().replace("’", "'"))))


def quoted_length(text: str) -> int:
    """With the mark that the frame puts before each line."""
    return len(text) + 2 * (text.count("\n") + 1)


def _is_prose(text: str) -> bool:
    """Logs and code are full of digits and punctuation."""
    is_phrase = len(text.split()) > 2 or not text.isascii()
    return is_phrase and 4 * count_symbols(text) < len(text)


def _parts_worth_quoting(memory: Memory, relevance: Relevance) -> list[turn.Part]:
    """Of a turn: what was said, and a little of the work that bears most on the question."""
    if memory.kind != TURN:
        return memory.parts
    changes = turn.of_kind(memory.parts, turn.CHANGED)
    excerpts = {change: _telling_lines(change, relevance) for change in changes[:_CHANGES_READ]}
    best = sorted(excerpts, key=lambda change: -relevance.of(excerpts[change].text))[:_MOST_CHANGES]
    parts = []
    for part in memory.parts:
        if part.kind == turn.ASKED and memory.task != memory.id and is_chore(part.text):
            continue  # Its outcome then stands under the request of its task.
        if part.kind in (*turn.USERS_WORDS, turn.ANSWERED, turn.PLAIN, turn.PLANNED, turn.FOUND):
            parts.append(part)
        elif part in best:
            is_all_the_work = len(changes) <= _MOST_CHANGES and excerpts[part] == part
            if is_all_the_work or relevance.of(excerpts[part].text) >= weights.RELEVANT_WORK:
                parts.append(excerpts[part])
        elif part.kind == turn.FAILED:
            failure = turn.failure(clip(part.head, _LONGEST_REQUEST), turn.errors_in(part)[:2])
            if relevance.of(failure.text) >= weights.RELEVANT_WORK:
                parts.append(failure)
    return parts


def _telling_lines(change: turn.Part, relevance: Relevance) -> turn.Part:
    """A change's path, with the lines around the one that bears most on the question."""
    if len(change.text) <= _LONGEST_CHANGE:
        return change
    lines = change.body.split("\n")
    best = max(range(len(lines)), key=lambda at: relevance.of(lines[at]))
    body = _beginning_of("\n".join(lines[max(best - 1, 0) :]), _LONGEST_CHANGE)
    return turn.Part(turn.CHANGED, f"{change.head}\n{body}")


def _split(text: str, longest: int) -> list[tuple[str | None, str]]:
    """The pieces of a text, each with the white space before it. The first has None instead."""
    pieces: list[tuple[str | None, str]] = []
    gap = ""
    is_code = False
    for line in text.split("\n"):
        gap += "\n"
        if not line.strip():
            continue
        # A block of code stays together, and so does a sentence that was broken for width.
        continues = is_code or (gap == "\n" and line[0].islower())
        if pieces and continues and len(pieces[-1][1]) + len(line) < longest:
            pieces[-1] = (pieces[-1][0], pieces[-1][1] + gap + line)
        elif len(line) <= longest or is_code:
            pieces.append((gap[:2] if pieces else None, line))
        else:
            for sentence in split_sentences(line):
                pieces.append((gap[:2] if pieces else None, sentence))
                gap = " " if sentence[-1].isascii() else ""
        if line.lstrip().startswith(FENCES):
            is_code = not is_code
        gap = ""
    return pieces


def _worth(piece: _Piece, standing: float, relevance: Relevance) -> float:
    worth = weights.FOR_RELEVANCE * relevance.of(piece.text)
    rule_words = min(count_rule_words(piece.text), weights.MOST_RULE_WORDS)
    if piece.kind in turn.USERS_WORDS and not own_words(piece.text):
        worth = 0  # The agent has the new log in front of it, and needs what came of the old one.
    elif piece.kind in turn.USERS_WORDS:
        worth += weights.FOR_USERS_RULE_WORD * rule_words
    else:
        worth += weights.FOR_RULE_WORD * rule_words
    if piece.kind == turn.CHANGED or (piece.kind == turn.ANSWERED and piece.gap is None):
        worth += weights.FOR_OUTCOME
    if piece.kind == turn.FOUND or not _is_prose(piece.text):
        worth *= weights.OUTPUT
    worth *= standing
    if piece.memory.kind == TURN:
        return worth - weights.FOR_A_CHARACTER * len(piece.text)
    # All of a note was written to be read.
    return worth + weights.FOR_A_CHARACTER * len(piece.text)


def _best_passage(pieces: list[_Piece], room: int) -> list[_Piece]:
    """The run of pieces of the highest worth that fits, or else the start of the best piece."""
    costs = [piece.cost for piece in pieces]
    best = None
    best_worth = float("-inf")
    for start, first in enumerate(pieces):
        worth = 0.0
        spare = room if first.gap is None else room - _LABEL_COST
        for end in range(start, len(pieces)):
            spare -= costs[end]
            if spare < 0:
                break
            worth += pieces[end].worth
            if worth > best_worth + 1e-9:
                best, best_worth = (start, end + 1, spare), worth
    if best:
        start, end, spare = best
        return pieces[start:end] + _ending(pieces[end - 1], pieces[end:], spare)
    if not pieces or room <= 2 * _LABEL_COST:
        return []
    piece = max(pieces, key=lambda piece: piece.worth)
    return [_Piece(piece.memory, piece.kind, clip(one_line(piece.text), room - _LABEL_COST), piece.gap)]


def _ending(last: _Piece, following: list[_Piece], room: int) -> list[_Piece]:
    """The rest of the last piece's task if that is short, or else what a request or a colon leads up to."""
    rest = list(takewhile(lambda piece: piece.memory.task == last.memory.task, following))
    if sum(piece.cost for piece in rest) <= min(room, _LONGEST_PIECE):
        return rest
    ending = []
    for piece in rest:
        room -= piece.cost
        is_unanswered = last.kind in turn.USERS_WORDS and piece.kind not in turn.USERS_WORDS
        if room < 0 or not (is_unanswered or last.text.endswith(":")):
            break
        ending.append(piece)
        last = piece
    return ending


def _joined(passage: list[_Piece]) -> list[tuple[Memory, turn.Part]]:
    """The passage as parts again. One that begins in the middle of a part says so."""
    parts: list[tuple[Memory, turn.Part]] = []
    for piece in passage:
        if piece.gap is None:
            parts.append((piece.memory, turn.Part(piece.kind, piece.text)))
        elif parts and (parts[-1][0], parts[-1][1].kind) == (piece.memory, piece.kind):
            parts[-1] = (piece.memory, turn.Part(piece.kind, parts[-1][1].text + piece.gap + piece.text))
        else:
            parts.append((piece.memory, turn.Part(piece.kind, f"… {piece.text}")))
    return parts
