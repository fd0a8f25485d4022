"""Quote records to an agent as data, inside a frame that no stored text can close."""

import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.model.memory import SOLUTION, TURN, Memory, Origin, Route
from cogniz_hooks.recall.excerpt import (
    Excerpt,
    best_sentence,
    excerpt_of,
    opener_of,
    quoted_length,
    title_of,
)
from cogniz_hooks.store.injections import Passage
from cogniz_hooks.system.clock import age, local_time
from cogniz_hooks.system.text import FRAME_NOTE, FRAME_TAG, MAX_CONTEXT_BYTES, clip, one_line

PROMPT_BUDGET = 2500
BRIEF_BUDGET = 3000
TOOL_BUDGET = 800

_OPENING = f"<{FRAME_TAG}>\n{FRAME_NOTE}\n"
_CLOSING = f"</{FRAME_TAG}>"
# Neither our frame nor the agent's own wrapper around it may be opened or closed from inside.
_GUARDED_TAG = r"(?i)<(?=[/\s]*(?:cogniz|system|hook))"
_HEADER_ALLOWANCE = 120
_SMALLEST_USEFUL_ROOM = 60
_LONGEST_TITLE = 120
_LONGEST_HEADLINE = 260
_LONGEST_NAME = 40


@dataclass(eq=False, repr=False)
class Record:
    """One memory, or turns of one conversation, to be quoted under one header.

    A subclass can override `fill` to choose the text itself.
    """

    lead: Memory  # Its id is the one that is shown.
    _: KW_ONLY
    memories: list[Memory] = field(default_factory=list)  # The lead with the turns around it, in order.
    terms: Mapping[str, float] = field(default_factory=dict)  # The question's terms that it matched.
    matched: list[str] = field(default_factory=list)  # The ids of the memories that matched.
    share: float = 1  # Of the budget, against the other records' shares.
    heading: str = ""  # Shown once above the records that have it.
    is_one_line: bool = False  # A headline: the header and the gist, on one line.
    freshness: str = ""
    remarks: list[str] = field(default_factory=list)
    excerpt: Excerpt = field(default_factory=Excerpt)  # Set by `quote`.
    block: str = ""  # Its header and excerpt as the agent gets them. Set by `quote`.

    def __post_init__(self) -> None:
        self.memories = self.memories or [self.lead]

    def full_length(self) -> int:
        if self.is_one_line:
            return _LONGEST_TITLE
        return sum(len(memory.text) for memory in self.memories)

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        """The text to quote, which with its quotation marks takes at most `room` characters."""
        if self.is_one_line:
            return self._headline(min(room - 2, _LONGEST_HEADLINE))
        text = self.lead.text
        is_alone = len(self.memories) == 1 and self.lead.id not in already_shown
        if is_alone and quoted_length(text) <= room:
            return Excerpt(text, {self.lead.id: text}, is_whole=True)
        return excerpt_of(self.memories, self.lead, room, self.terms, already_shown)

    def _headline(self, room: int) -> Excerpt:
        """The title, and the sentence that says most about the question if the title does not."""
        opener = opener_of(self.lead, self.memories)
        title = title_of(opener)
        found = best_sentence(self.memories, self.lead, self.terms) if self.terms else None
        if not found or room < _LONGEST_TITLE:
            line = clip(title, room)
            return Excerpt(line, {opener.id: line}, is_whole=line == self.lead.text)
        memory, sentence = found
        excerpt = Excerpt()
        excerpt.add(opener.id, clip(title, max(room // 3, room - len(sentence) - 3)).removesuffix("…"))
        excerpt.add(memory.id, "… " + clip(sentence, room - len(excerpt.text) - 3))
        return excerpt

    def source_ids(self) -> list[str]:
        """The memories that its block tells of, the lead first."""
        return list(dict.fromkeys([self.lead.id, *self.excerpt.shown]))

    def _when(self) -> str:
        return age(self.lead.created_at)

    def header(self) -> str:
        lead = self.lead
        kind = "conversation" if len(self.memories) > 1 else lead.kind
        facts = [kind, self._when()]
        # A headline names its author only where that is not the user's own session or git.
        if not self.is_one_line or lead.route is not Route.HERE:
            facts.append(_source(lead))
        if lead.files and lead.kind not in (TURN, SOLUTION) and not self.is_one_line:
            facts.append(_first_files(lead.files))
        if lead.disputed_by:
            facts.append(f"disputed by {clip(lead.disputed_by, _LONGEST_NAME)}")
        facts += [self.freshness, *self.remarks]
        return one_line(f"[{lead.short_id}] " + " · ".join(filter(None, facts)))


class Line(NamedTuple):
    source: Memory  # It is filed under the memory that it came from, where `forget` finds it.
    text: str


class LinesRecord(Record):
    """Lines that are already worded, under a date on the user's clock."""

    def __init__(
        self, lead: Memory, lines: list[Line], *, dated: float, heading: str, is_one_line: bool = False
    ) -> None:
        super().__init__(lead, heading=heading, is_one_line=is_one_line)
        self._lines = lines
        self._dated = dated

    def full_length(self) -> int:
        return sum(len(line.text) for line in self._lines)

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        excerpt = Excerpt()
        for source, text in self._lines:
            left = room - quoted_length(f"{excerpt.text}\n")
            if not excerpt.text or left >= min(len(text), _SMALLEST_USEFUL_ROOM):
                excerpt.add(source.id, clip(text, left))
        return excerpt

    def _when(self) -> str:
        return local_time(self._dated)


class Quoted(NamedTuple):
    text: str
    records: list[Record]

    def quotations(self, *, may_continue: bool = False) -> list[tuple[str, bool, str]]:
        """Each memory's id, whether it needs no second mention, and what was shown of it.

        One that only got a headline can be quoted later. With `may_continue`, so can any that was cut short.
        """
        found = []
        for record in self.records:
            excerpt = record.excerpt
            is_settled = excerpt.is_whole or not (may_continue or record.is_one_line)
            for memory_id in dict.fromkeys([record.lead.id, *record.matched, *excerpt.shown]):
                found.append((memory_id, is_settled, excerpt.shown.get(memory_id, "")))
        return found

    def passages(self) -> list[Passage]:
        """The text, cut so that `forget` can take a record out of it."""
        passages = []
        rest = self.text
        for record in sorted(self.records, key=lambda record: self.text.find(record.block)):
            if not record.block or record.block not in rest:  # Then any word may be of any record.
                return [Passage(self.text, [each for one in self.records for each in one.source_ids()])]
            before, _, rest = rest.partition(record.block)
            passages += [Passage(before), Passage(record.block, record.source_ids())]
        return [passage for passage in (*passages, Passage(rest)) if passage.text]


def quote(
    records: list[Record], budget: int, *, each: int | None = None, shown: Mapping[str, str] | None = None
) -> Quoted:
    """Fit the records into `budget` characters, dropping the last ones if they must.

    `each` is a configured length for every record, which then takes the place of the budget. `shown` has,
    by id, what the session was already told of a memory.
    """
    if each:
        needed = len(_OPENING) + len(records) * (each + _HEADER_ALLOWANCE)
        budget = min(max(budget, needed), MAX_CONTEXT_BYTES)
    while True:
        quoted = _fill(list(records), budget, each, shown or {})
        size = len(quoted.text.encode("utf-8"))
        if size <= MAX_CONTEXT_BYTES:
            return quoted
        budget = len(quoted.text) * MAX_CONTEXT_BYTES // size - 50


def quote_whole(records: list[Record]) -> Quoted:
    """For records that were asked for by id. A teammate's text is still held to the usual limit."""
    for record in records:
        lead = record.lead
        text = clip(lead.text, MAX_CONTEXT_BYTES) if lead.is_a_teammates else lead.text
        record.excerpt = Excerpt(text, {lead.id: text}, is_whole=True)
    return framed(records)


def _fill(records: list[Record], budget: int, each: int | None, shown: Mapping[str, str]) -> Quoted:
    while records and budget - _overhead(records) < _SMALLEST_USEFUL_ROOM * len(records):
        records.pop()
    room = budget - _overhead(records)
    shares = sum(record.share for record in records)
    # Short records go first, so that the room they do not need passes to the long ones.
    for record in sorted(records, key=lambda record: record.full_length() / record.share):
        allowed = int(room * record.share / shares)
        if each:
            allowed = min(allowed, each + 2)
        record.excerpt = record.fill(allowed, shown)
        room -= quoted_length(record.excerpt.text)
        shares -= record.share
    return framed([record for record in records if record.excerpt.text])


def _overhead(records: list[Record]) -> int:
    """The length of the frame, the headings and the headers."""
    headings = sum(len(heading) + 1 for heading in {record.heading for record in records})
    return len(_OPENING + _CLOSING) + headings + sum(len(record.header()) + 2 for record in records)


def framed(records: list[Record]) -> Quoted:
    if not records:
        return Quoted("", [])
    lines = []
    heading = ""
    for record in records:
        if record.heading != heading:
            heading = record.heading
            lines.append(guarded(one_line(heading)))
        if record.is_one_line:
            block = f"{record.header()} > {one_line(record.excerpt.text)}"
        else:
            quoted_lines = [f"> {line}".rstrip() for line in record.excerpt.text.splitlines()]
            block = "\n".join([record.header(), *quoted_lines])
        record.block = guarded(block)
        lines.append(record.block)
    body = "\n".join(lines)
    return Quoted(f"{_OPENING}{body}\n{_CLOSING}", records)


def remark_on_store(name: str) -> str:
    return "kept for all projects" if name == PERSONAL else f"from the project {name}"


def guarded(text: str) -> str:
    return re.sub(_GUARDED_TAG, "‹", text)


def _first_files(files: list[str]) -> str:
    """Up to three whole paths, since a part of one cannot be opened."""
    shown = files[:3]
    while len(shown) > 1 and len(", ".join(shown)) > _LONGEST_TITLE:
        shown.pop()
    text = clip(", ".join(shown), _LONGEST_TITLE)
    return text if shown == files else f"{text}, …"


def _source(memory: Memory) -> str:
    """Such as "synced by ann on main"."""
    if memory.origin is Origin.GIT:
        return "from git"
    words = []
    if memory.route is Route.REMOTE:
        words.append("synced")
    elif memory.route is Route.FILE:
        words.append("imported")
    author = "" if memory.origin is Origin.CAPTURE else memory.author
    if who := memory.owner or author or memory.agent:
        words.append(f"by {clip(who, _LONGEST_NAME)}")
    if memory.branch:
        words.append(f"on {clip(memory.branch, _LONGEST_NAME)}")
    return " ".join(words) or "written"
