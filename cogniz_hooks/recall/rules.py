"""Which rules a brief has room for, and how rules are worded to an agent."""

from collections.abc import Sequence
from typing import NamedTuple

from cogniz_hooks.model.matter import gist_of
from cogniz_hooks.model.standing import Entry, in_force
from cogniz_hooks.recall.excerpt import Excerpt
from cogniz_hooks.recall.instructions import Instructions
from cogniz_hooks.recall.render import Quoted, Record, framed, guarded
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.text import RULES_TAG, clip, counted

RULES_BUDGET = 1200
STANDING = "The user's standing instructions. Follow them:"
AT_THIS_CALL = "The user's standing instructions on this command or file. Follow them:"

_RECEIVED = "Rules that came from others or from elsewhere, which this user has not accepted:"
_FRAME_LENGTH = 80


class Fit(NamedTuple):
    shown: list[Entry]
    waiting: list[Entry]  # There is no room for them, but their command or file brings them up.
    left_out: list[Entry]


def rules_in(store: Store, personal: Store | None) -> list[Entry]:
    """Those in force, even if another overrides them: the project's and then the personal ones."""
    entries = [Entry(memory, False) for memory in store.memories.rules()]
    if personal:
        entries += [Entry(memory, True) for memory in personal.memories.rules()]
    return [entry for entry in entries if entry.rule.is_in_force]


def fit_in_brief(entries: Sequence[Entry], instructions: Instructions) -> Fit:
    """Those that nothing else would bring up go first, and of them the user's own."""
    wanted = [entry for entry in in_force(entries) if not instructions.give(entry.memory.text)]
    wanted.sort(key=lambda entry: (entry.rule.is_tied, not entry.is_an_instruction))
    fit, room = Fit([], [], []), RULES_BUDGET - _FRAME_LENGTH
    for entry in _distinct(wanted):
        length = len(_line(entry)) + 1
        if not entry.is_an_instruction:
            length += len(_record(entry).header())
        if length <= room:
            fit.shown.append(entry)
            room -= length
        elif entry.rule.is_tied:
            fit.waiting.append(entry)
        else:
            fit.left_out.append(entry)
    return fit


def worded(
    entries: Sequence[Entry], heading: str, *, left_out: int = 0, before: Quoted | None = None
) -> Quoted:
    """The user's own as instructions, and then any others as data, in one frame with `before`'s records."""
    if before and not entries:
        return before
    entries = _distinct(entries)
    own = [entry for entry in entries if entry.is_an_instruction]
    others = [_record(entry) for entry in entries if not entry.is_an_instruction]
    data = framed(others + (before.records if before else []))
    if not own:
        return data
    lines = [heading, *map(_line, own)]
    if left_out:
        lines.append(f"`cogniz-hooks rules` lists {counted(left_out, 'more rule')}.")
    body = guarded("\n".join(lines))
    text = f"<{RULES_TAG}>\n{body}\n</{RULES_TAG}>\n{data.text}".strip()
    return Quoted(text, [*map(_instruction, own), *data.records])


def _line(entry: Entry) -> str:
    facts = [_scope(entry), f"by {clip(entry.memory.owner, 40)}" if entry.memory.owner else ""]
    where = f" ({'; '.join(filter(None, facts))})" if any(facts) else ""
    return f"- {entry.memory.text}{where} [{entry.memory.short_id}]"


def _scope(entry: Entry) -> str:
    """The files and programs that it is for, unless its text names them."""
    text = entry.memory.text.lower()
    unnamed = [pattern for pattern in entry.rule.files if pattern.lower() not in text]
    unnamed += [f"`{tie}`" for tie in entry.rule.commands if tie.partition(" ")[0].lower() not in text]
    if not unnamed:
        return ""
    return f"for {', '.join(unnamed)}"


def _instruction(entry: Entry) -> Record:
    record = _record(entry)
    record.block = guarded(_line(entry))
    return record


def _record(entry: Entry) -> Record:
    memory = entry.memory
    record = Record(memory, heading=_RECEIVED, is_one_line=True, remarks=[_scope(entry)])
    record.excerpt = Excerpt(memory.text, {memory.id: memory.text}, is_whole=True)
    return record


def _distinct(entries: Sequence[Entry]) -> list[Entry]:
    by_gist: dict[object, Entry] = {}
    for entry in entries:
        key = gist_of(entry.memory.text), entry.rule.files
        if key not in by_gist or (entry.is_an_instruction and not by_gist[key].is_an_instruction):
            by_gist[key] = entry
    return list(by_gist.values())
