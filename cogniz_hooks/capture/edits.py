"""What is kept of an edit: its file, the few lines that show the change, and their marks."""

from __future__ import annotations

import json
import os
from typing import TYPE_CHECKING

from cogniz_hooks.capture import filters
from cogniz_hooks.model import turn
from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES, marks_of_change, seam_of
from cogniz_hooks.project.workspace import REDACTION_WINDOW
from cogniz_hooks.redaction import block_start
from cogniz_hooks.system.files import read_inside
from cogniz_hooks.system.text import clip, common_length, without_frames

if TYPE_CHECKING:
    from collections.abc import Callable

    from cogniz_hooks.model.event import Edited
    from cogniz_hooks.parsing.fingerprints import Evidence
    from cogniz_hooks.project.workspace import Workspace

# A value is often only known to be secret by a name on a line nearby.
_CONTEXT_LINES = 12


class Change:
    """Redacted lines."""

    def __init__(self, removed: list[str], added: list[str]) -> None:
        self.removed = removed
        self.added = added

    def excerpt(self, limit: int) -> str:
        """What was added gets the room first."""
        added = "\n".join(f"+ {line}" for line in self.added)
        removed = "\n".join(f"- {line}" for line in self.removed)
        if removed and added:
            removed = clip(removed, max(limit - len(added) - 1, limit // 4))
        return clip("\n".join(filter(None, (removed, added))), limit)


def change_of(workspace: Workspace, edit: Edited, cwd: str) -> tuple[turn.Part | None, Evidence]:
    path = filters.project_path(workspace, os.path.join(cwd, edit.path))
    if path is None or not filters.is_wanted_type(workspace, path) or "\0" in edit.after:
        return None, {}
    is_ignored, name = filters.is_ignored(workspace, path), workspace.redact_line(path)
    if is_ignored is not False:
        return None if is_ignored else turn.Part(turn.CHANGED, name), {}
    before, after = _in_their_file(workspace, path, edit) if edit.replaced else (edit.before, edit.after)
    is_notebook = path.lower().endswith(".ipynb")
    if is_notebook and not edit.is_cell:
        before, after = _notebook_source(before), _notebook_source(after)
    change = _change_between(before, after, lambda text: without_frames(workspace.redact(text)))
    # A notebook holds its lines escaped, where marks would not find them.
    marks = {} if is_notebook else marks_of_change(change.removed, change.added, before, after)
    if marks and not change.removed:
        marks["seam"] = seam_of(before, after)
    rules = workspace.settings.auto_save
    excerpt = change.excerpt(rules.max_content_length)
    if edit.size < rules.min_content_length:
        return turn.Part(turn.CHANGED, name), {name: {**marks, "excerpt": excerpt}}
    return turn.Part(turn.CHANGED, f"{name}\n{excerpt}".rstrip()), {name: marks}


def _in_their_file(workspace: Workspace, path: str, edit: Edited) -> tuple[str, str]:
    """Both versions of the whole file, since a part alone may not show that it is a secret."""
    data = read_inside(workspace.root, path, MAX_FILE_BYTES) or b""
    before = after = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    for old, new in reversed(edit.replaced):
        if not new or before.count(new) != 1:
            break
        before = before.replace(new, old)
    else:
        return before, after
    # Where the part cannot be placed, none of it is kept that the file would show to be a secret.
    lines = [line.strip() for line in workspace.redact_and_clip(edit.after, MAX_FILE_BYTES).split("\n")]
    safe = workspace.redact_and_clip(after, MAX_FILE_BYTES)
    is_secret = any(line in after and line not in safe for line in lines)
    return ("", "") if is_secret else (edit.before, edit.after)


def _change_between(before: str, after: str, redact: Callable[[str], str]) -> Change:
    before, after = before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
    old, new = before.split("\n"), after.split("\n")
    same_start = common_length(old, new)
    same_end = common_length(old[same_start:][::-1], new[same_start:][::-1])
    first, tail = max(same_start - _CONTEXT_LINES, 0), max(same_end - _CONTEXT_LINES, 0)
    start = block_start(after, sum(len(line) + 1 for line in new[:first]))
    old_window = _window(before, start, old[len(old) - tail :])
    new_window = _window(after, start, new[len(new) - tail :])
    old_lines, new_lines = (redact(window).split("\n") for window in (old_window, new_window))
    if max(len(before), len(after)) > REDACTION_WINDOW:
        # A line that only slid out of the other window has not changed.
        unchanged = set(old).intersection(new)
        old_lines, new_lines = (
            [each for each in lines if each not in unchanged] for lines in (old_lines, new_lines)
        )
    return Change(_lines_only_in(old_lines, new_lines), _lines_only_in(new_lines, old_lines))


def _notebook_source(text: str) -> str:
    """The cells without their outputs, which hold data and images."""
    try:
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""


def _window(text: str, start: int, tail: list[str]) -> str:
    window = text[start : len(text) - sum(len(line) + 1 for line in tail)]
    # Whole lines only, so that no secret is cut into a part that looks harmless.
    return window if len(window) <= REDACTION_WINDOW else window[:REDACTION_WINDOW].rpartition("\n")[0]


def _lines_only_in(lines: list[str], others: list[str]) -> list[str]:
    unmatched: dict[str, int] = {}
    for line in others:
        unmatched[line] = unmatched.get(line, 0) + 1
    found = []
    for line in lines:
        if unmatched.get(line):
            unmatched[line] -= 1
        elif line.strip():
            found.append(line.rstrip())
    return found
