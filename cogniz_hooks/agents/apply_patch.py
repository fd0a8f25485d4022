"""Turn the patches of Codex, and of OpenCode with some models, into edits."""

from cogniz_hooks.agents.payloads import written
from cogniz_hooks.model.event import AboutToAct, Action, Edited
from cogniz_hooks.parsing.diffs import FileDiff, parse_diff

MOST_FILES = 50


def edits_in(patch: str) -> list[Action]:
    edits: list[Action] = []
    for diff in parse_diff(patch.replace("\r\n", "\n"))[:MOST_FILES]:
        if diff.old_path:
            edits.append(of_hunks(diff.path or diff.old_path, diff.lines))
        else:
            edits.append(written(diff.path, "".join(f"{line}\n" for line in diff.added)))
    return edits


def about_to_apply(patch: str) -> AboutToAct:
    diffs = parse_diff(patch.replace("\r\n", "\n"))
    return AboutToAct(paths=[path for diff in diffs for path in (diff.old_path, diff.path) if path])


def of_hunks(path: str, lines: list[str]) -> Edited:
    """The edit that the body of a unified diff describes."""
    diff = FileDiff(path, path, lines)
    edit = Edited.of_parts(path, diff.replacements())
    edit.size = sum(len(line) + 1 for line in diff.added or diff.removed)
    return edit
