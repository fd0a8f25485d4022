"""Quote records to an agent as data, inside a frame that no stored text can close."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model.memory import SOLUTION, TURN, Memory, Origin, Route
from cogniz_hooks.recall.passages import Digest, fit, quoted_length
from cogniz_hooks.system.clock import age
from cogniz_hooks.system.text import FRAME_NOTE, FRAME_TAG, MAX_CONTEXT_BYTES, clip, one_line

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

PROMPT_BUDGET, BRIEF_BUDGET, TOOL_BUDGET = 2500, 3000, 800

_OPENING = f"<{FRAME_TAG}>\n{FRAME_NOTE}\n"
_CLOSING = f"</{FRAME_TAG}>"
_HEADER_ALLOWANCE = 120
_SMALLEST_USEFUL_ROOM, _ONE_LINE = 60, 100
_GUARDED_TAGS = ("cogniz", "system", "hook")


class Record:
    """One memory, or turns of one conversation, to be quoted under one header."""

    def __init__(
        self,
        lead: Memory,
        *,
        memories: Sequence[Memory] = (),
        terms: Mapping[str, float] | None = None,
        matched: Sequence[str] = (),
        share: float = 1,
        heading: str = "",
        is_one_line: bool = False,
    ) -> None:
        self.lead = lead
        self.memories = list(memories) or [lead]
        self.terms = terms or {}
        self.matched = matched
        self.share = share
        self.heading = heading
        self.remarks: list[str] = []
        self.is_one_line = is_one_line
        self.freshness = ""
        self.is_undone = False
        self.follows: set[str] = set()
        self.digest = Digest("", {})

    def full_length(self) -> int:
        return len(self._first_line()) if self.is_one_line else sum(len(each.text) for each in self.memories)

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Digest:
        if self.is_one_line:
            line = clip(self._first_line(), room - 2)
            return Digest(line, {self.lead.id: line}, is_whole=line == self.lead.text)
        whole = "\n".join(memory.text for memory in self.memories)
        if quoted_length(whole) <= room and not any(memory.id in already_shown for memory in self.memories):
            return Digest(whole, {memory.id: memory.text for memory in self.memories}, is_whole=True)
        from cogniz_hooks.recall.digest import passages_of

        return fit(passages_of(self.memories, self.terms, self.matched), room, already_shown)

    def _first_line(self) -> str:
        return clip(self.lead.text.partition("\n")[0], _ONE_LINE)

    def header(self) -> str:
        lead = self.lead
        kind = "conversation" if len(self.memories) > 1 else lead.kind
        facts = [kind, age(self.memories[-1].created_at), _source(lead)]
        if lead.files and lead.kind not in (TURN, SOLUTION) and not self.is_one_line:
            facts.append(clip(", ".join(lead.files[:3]), 120) + (", …" if len(lead.files) > 3 else ""))
        if lead.disputed_by:
            facts.append(f"disputed by {clip(lead.disputed_by, 40)}")
        return one_line(
            f"[{lead.short_id}] " + " · ".join(filter(None, [*facts, self.freshness, *self.remarks]))
        )


class Quoted:
    def __init__(self, text: str, records: list[Record]) -> None:
        self.text = text
        self.records = records

    def quotations(self, *, may_continue: bool = False) -> list[tuple[str, bool, str]]:
        """Each memory's id, whether it needs no second mention, and what was shown of it.

        With `may_continue`, one that was cut short can be recalled again for the rest.
        """
        return [
            (memory_id, record.digest.is_whole or not may_continue, record.digest.shown.get(memory_id, ""))
            for record in self.records
            for memory_id in dict.fromkeys((record.lead.id, *record.matched, *record.digest.shown))
        ]


def quote(
    records: list[Record], budget: int, *, each: int | None = None, shown: Mapping[str, str] | None = None
) -> Quoted:
    """`each` is a configured length for every record, which then takes the place of the budget."""
    if each:
        budget = min(
            max(budget, len(_OPENING) + len(records) * (each + _HEADER_ALLOWANCE)), MAX_CONTEXT_BYTES
        )
    while True:
        quoted = _fill(records, budget, each, shown)
        size = len(quoted.text.encode("utf-8"))
        if size <= MAX_CONTEXT_BYTES:
            return quoted
        budget = len(quoted.text) * MAX_CONTEXT_BYTES // size - 50


def _fill(records: list[Record], budget: int, each: int | None, shown: Mapping[str, str] | None) -> Quoted:
    headers = {record: record.header() for record in records}
    records = list(records)
    while True:
        headings = {record.heading for record in records}
        room = budget - len(_OPENING + _CLOSING) - sum(len(heading) + 1 for heading in headings)
        room -= sum(len(headers[record]) + 2 for record in records)
        if not records or room >= _SMALLEST_USEFUL_ROOM * len(records):
            break
        records.pop()
    # Short records go first, so that the room they do not need passes to the long ones.
    shares = sum(record.share for record in records)
    for record in sorted(records, key=lambda record: record.full_length() / record.share):
        allowed = min(int(room * record.share / shares), each + 2 if each else room)
        record.digest = record.fill(allowed, shown or {})
        room -= quoted_length(record.digest.text)
        shares -= record.share
    records = [record for record in records if record.digest.text]
    return _framed(records, headers)


def quote_whole(records: list[Record]) -> Quoted:
    """For records that were asked for by id. A teammate's text is still held to the usual limit."""
    for record in records:
        lead = record.lead
        text = clip(lead.text, MAX_CONTEXT_BYTES) if lead.is_a_teammates else lead.text
        record.digest = Digest(text, {lead.id: text}, is_whole=True)
    return _framed(records, {record: record.header() for record in records})


def _framed(records: list[Record], headers: Mapping[Record, str]) -> Quoted:
    lines, heading = [], ""
    for record in records:
        if record.heading != heading:
            lines.append(one_line(heading := record.heading))
        lines.append(headers[record])
        lines += (f"> {line}" for line in record.digest.text.splitlines())
    return Quoted(f"{_OPENING}{_defused(lines)}\n{_CLOSING}" if records else "", records)


def _defused(lines: list[str]) -> str:
    """Neither our frame nor the agent's own wrapper around it can be opened or closed from inside."""
    first, *rest = "\n".join(lines).split("<")
    is_tag = (piece.lstrip("/ \t\n")[:9].lower().startswith(_GUARDED_TAGS) for piece in rest)
    return first + "".join(("‹" if tag else "<") + piece for tag, piece in zip(is_tag, rest, strict=True))


def _source(memory: Memory) -> str:
    if memory.origin is Origin.GIT:
        return "from git"
    is_captured = memory.origin is Origin.CAPTURE
    who = clip(memory.owner or (memory.agent if is_captured else memory.author or memory.agent), 40)
    route = {Route.REMOTE: "synced", Route.FILE: "imported"}.get(memory.route, "")
    branch = memory.branch and f"on {clip(memory.branch, 40)}"
    return " ".join(filter(None, (route, who and f"by {who}", branch))) or "written"
