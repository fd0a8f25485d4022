"""Keep the project's rules in a marked block of AGENTS.md, for those who do not have our hooks."""

import re
from pathlib import Path

from cogniz_hooks.config.text_files import read_text
from cogniz_hooks.model.memory import LOCAL, Memory
from cogniz_hooks.model.rule import RuleState
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import is_within, read_inside, write_atomically

FILE_NAME = "AGENTS.md"

_START, _END = "<!-- cogniz-hooks rules: start -->", "<!-- cogniz-hooks rules: end -->"
_HEADING = "## Rules"
_RULE_LINE = r"- .* <!-- (\S+) -->"
_MAX_FILE_BYTES = 1_000_000


def write_rules(workspace: Workspace, store: Store) -> int:
    """Returns how many of this user's rules the block has. Lines that others put there stay."""
    lines = {}
    for memory in reversed(store.memories.rules()):
        if memory.rule and memory.rule.state is RuleState.ACCEPTED and memory.audience != LOCAL:
            lines[memory.short_id] = _line_of(memory)
    _rewrite(workspace, store, lines)
    return len(lines)


def drop_ended_rules(workspace: Workspace, store: Store) -> None:
    """Or the file would go on giving agents a rule that was withdrawn, replaced or forgotten."""
    if _START.encode() in (read_inside(workspace.root, FILE_NAME, _MAX_FILE_BYTES) or b""):
        _rewrite(workspace, store, {})


def _rewrite(workspace: Workspace, store: Store, wanted: dict[str, str]) -> None:
    path = Path(workspace.root, FILE_NAME).resolve()
    if not is_within(str(path), workspace.root):
        raise Fault(f"{FILE_NAME} is a link to {path}, which is outside the project")
    read_text(path, _MAX_FILE_BYTES)  # For its faults.
    whole = path.read_bytes().decode("utf-8") if path.exists() else ""
    text = whole.removeprefix("\ufeff")
    newline = "\r\n" if "\r\n" in text else "\n"
    before, block, after = _around_the_block(text)

    missing, lines = dict(wanted), []
    for line in block:
        found = re.fullmatch(_RULE_LINE, line.strip())
        if not found or not _has_ended(store, found[1]):
            lines.append(line)
        if found:
            missing.pop(found[1], None)
    if lines == block and not missing:
        return
    if not block:
        lines = [_HEADING, ""]
    while before.strip() and not block and not before.endswith(2 * newline):
        before += newline
    new_block = "".join(line + newline for line in (_START, *lines, *missing.values(), _END))
    mode = path.stat().st_mode & 0o777 if path.exists() else 0o644
    write_atomically(str(path), whole.removesuffix(text) + before + new_block + after, mode)


def _around_the_block(text: str) -> tuple[str, list[str], str]:
    """The text before it, its lines without the marks, and the text after it."""
    lines = text.splitlines(keepends=True)
    marks = [(number, line.strip()) for number, line in enumerate(lines) if line.strip() in (_START, _END)]
    if not marks:
        return text, [], ""
    if [mark for _, mark in marks] != [_START, _END]:
        raise Fault(f"{FILE_NAME} must have the line {_START} once, and then {_END} once")
    (start, _), (end, _) = marks
    block = [line.rstrip("\r\n") for line in lines[start + 1 : end]]
    return "".join(lines[:start]), block, "".join(lines[end + 1 :])


def _has_ended(store: Store, short_id: str) -> bool:
    """A teammate's rule that was only turned down here still stands for them."""
    for memory in store.memories.starting_with(short_id, 1):
        if store.memories.is_hidden(memory.id):
            return True
        return bool(memory.rule and not memory.rule.is_in_force and not memory.owner)
    forgotten = [each for each in store.memories.forgotten_ids() if each.startswith(short_id)]
    return any(map(store.memories.is_forgotten_everywhere, forgotten))


def _line_of(memory: Memory) -> str:
    assert memory.rule
    text = memory.text
    if ties := (*memory.rule.commands, *memory.rule.files):
        text += f" (applies to {', '.join(f'`{tie}`' for tie in ties)})"
    return f"- {text.replace('<!--', '&lt;!--')} <!-- {memory.short_id} -->"
