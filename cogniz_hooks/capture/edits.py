"""What is kept of an edit: its file, the few lines that show the change, and their fingerprints."""

import json
import os
from collections import Counter

from cogniz_hooks.capture.filters import kept_path
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import Edited
from cogniz_hooks.parsing.fingerprints import (
    MAX_FILE_BYTES,
    Evidence,
    FileEvidence,
    evidence_of_change,
    seam_of,
)
from cogniz_hooks.parsing.traces import trace_of, trace_of_whole_file
from cogniz_hooks.project.workspace import REDACTION_WINDOW, Workspace
from cogniz_hooks.redaction import block_start
from cogniz_hooks.system.files import read_inside
from cogniz_hooks.system.text import clip, common_length, digest, without_frames

# A value is often only known to be secret by a name on a line nearby.
_CONTEXT_LINES = 12


def change_of(
    workspace: Workspace, edit: Edited, cwd: str, *, is_live: bool
) -> tuple[turn.Part | None, Evidence]:
    path = kept_path(workspace, os.path.join(cwd, edit.path))
    if path is None or "\0" in edit.after:
        return None, {}
    before, after = edit.before, edit.after
    if edit.replaced:
        before, after = _whole_versions(workspace, path, edit)
    is_notebook = path.lower().endswith(".ipynb")
    if is_notebook and not edit.is_cell:
        before, after = _notebook_source(before), _notebook_source(after)
    old_lines, new_lines = _changed_region(
        workspace, before.replace("\r\n", "\n"), after.replace("\r\n", "\n")
    )
    removed, added = _lines_only_in(old_lines, new_lines), _lines_only_in(new_lines, old_lines)

    evidence: FileEvidence = {}
    if not is_notebook:  # A notebook holds its lines escaped, where fingerprints would not find them.
        evidence = evidence_of_change(removed, added, before, after)
    if evidence and before:
        evidence["traces"] = [trace_of(old_lines, new_lines)]
    elif evidence:
        head = workspace.checkout.head() if is_live and workspace.checkout else ""
        evidence["traces"] = [trace_of_whole_file(new_lines, head)]
    if evidence and not removed:
        evidence["seam"] = seam_of(before, after)
    evidence["checkout"] = digest(workspace.root)

    name, rules = workspace.redact_line(path), workspace.settings.auto_save
    excerpt = _excerpt(removed, added, rules.max_content_length)
    if edit.size < rules.min_content_length:
        evidence["excerpt"] = excerpt
        return turn.Part(turn.CHANGED, name), {name: evidence}
    return turn.Part(turn.CHANGED, f"{name}\n{excerpt}".rstrip()), {name: evidence}


def _excerpt(removed: list[str], added: list[str], limit: int) -> str:
    """What was added gets the room first."""
    added_text = "\n".join(f"+ {line}" for line in added)
    removed_text = "\n".join(f"- {line}" for line in removed)
    if not removed or not added:
        return clip(added_text or removed_text, limit)
    removed_text = clip(removed_text, max(limit - len(added_text) - 1, limit // 4))
    return clip(f"{removed_text}\n{added_text}", limit)


def _whole_versions(workspace: Workspace, path: str, edit: Edited) -> tuple[str, str]:
    """The whole file before and after, since a part alone may not show that it is a secret."""
    data = read_inside(workspace.root, path, MAX_FILE_BYTES) or b""
    before = after = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    for old, new in reversed(edit.replaced):
        if not new or before.count(new) != 1:
            return _parts_unless_secret(workspace, edit, after)
        before = before.replace(new, old)
    return before, after


def _parts_unless_secret(workspace: Workspace, edit: Edited, file_text: str) -> tuple[str, str]:
    """For parts that cannot be placed in their file: nothing, if the file shows any line to be a secret."""
    redacted_file = workspace.redact_and_clip(file_text, MAX_FILE_BYTES)
    for line in workspace.redact_and_clip(edit.after, MAX_FILE_BYTES).split("\n"):
        if line.strip() in file_text and line.strip() not in redacted_file:
            return "", ""
    return edit.before, edit.after


def _changed_region(workspace: Workspace, before: str, after: str) -> tuple[list[str], list[str]]:
    """The lines that changed and those around them, redacted, before and after."""
    old, new = before.split("\n"), after.split("\n")
    same_at_start = common_length(old, new)
    same_at_end = common_length(old[same_at_start:][::-1], new[same_at_start:][::-1])
    head = new[: max(same_at_start - _CONTEXT_LINES, 0)]
    tail = new[len(new) - max(same_at_end - _CONTEXT_LINES, 0) :]
    start = block_start(after, _length(head))
    old_lines = _redacted_lines(workspace, before[start : len(before) - _length(tail)])
    new_lines = _redacted_lines(workspace, after[start : len(after) - _length(tail)])
    if max(len(before), len(after)) > REDACTION_WINDOW:
        # A line that only slid out of the other window has not changed.
        unchanged = set(old).intersection(new)
        old_lines = [line for line in old_lines if line not in unchanged]
        new_lines = [line for line in new_lines if line not in unchanged]
    return old_lines, new_lines


def _length(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines)


def _redacted_lines(workspace: Workspace, text: str) -> list[str]:
    if len(text) > REDACTION_WINDOW:
        # Whole lines only, so that no secret is cut into a part that looks harmless.
        text = text[:REDACTION_WINDOW].rpartition("\n")[0]
    return without_frames(workspace.redact(text)).split("\n")


def _lines_only_in(lines: list[str], others: list[str]) -> list[str]:
    unmatched = Counter(others)
    found = []
    for line in lines:
        if unmatched[line]:
            unmatched[line] -= 1
        elif line.strip():
            found.append(line.rstrip())
    return found


def _notebook_source(text: str) -> str:
    """The cells without their outputs, which hold data and images."""
    try:
        return "\n".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
