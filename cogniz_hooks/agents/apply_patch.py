"""Read the patch format that Codex, and OpenCode with some models, edit files with."""

from __future__ import annotations

from cogniz_hooks.agents.fields import written
from cogniz_hooks.model.event import Action, Edited

MOST_FILES = 50


def edits_in(patch: str) -> list[Action]:
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        verb, separator, path = line.partition(": ")
        if separator and verb in ("*** Add File", "*** Update File", "*** Delete File"):
            sections.append((verb, path.strip(), []))
        elif sections and separator and verb == "*** Move to":
            sections[-1] = (sections[-1][0], path.strip(), sections[-1][2])
        elif sections and not line.startswith("*** "):
            sections[-1][2].append(line)
    return [
        written(path, "".join(f"{line[1:]}\n" for line in lines if line))
        if verb == "*** Add File"
        else of_hunks(path, lines)
        for verb, path, lines in sections[:MOST_FILES]
    ]


def of_hunks(path: str, lines: list[str]) -> Edited:
    """From the body of a unified diff."""
    hunks: list[list[str]] = [[]]
    for line in lines:
        if line.startswith("@@"):
            hunks.append([])
        elif not line.startswith("\\"):
            hunks[-1].append(line)

    def side(hunk: list[str], without: str) -> str:
        return "\n".join(line[1:] for line in hunk if not line.startswith(without)).rstrip("\n")

    edit = Edited.of_parts(path, [(side(hunk, "+"), side(hunk, "-")) for hunk in hunks if any(hunk)])
    added, removed = (sum(len(line) for line in lines if line.startswith(sign)) for sign in "+-")
    edit.size = added or removed
    return edit
