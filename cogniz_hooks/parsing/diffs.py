"""Read diffs: git's, and the patches that Codex and OpenCode edit files with."""

from typing import NamedTuple

_GIT_START = "diff --git "
_ADD, _UPDATE, _DELETE, _MOVE = "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "


class FileDiff(NamedTuple):
    old_path: str  # Empty for a new file.
    path: str  # Empty for a deleted one.
    lines: list[str]  # The hunks: each line starts with `+`, `-`, a space or `@@`.

    @property
    def added(self) -> list[str]:
        return [line[1:] for line in self.lines if line.startswith("+")]

    @property
    def removed(self) -> list[str]:
        return [line[1:] for line in self.lines if line.startswith("-")]

    def replacements(self) -> list[tuple[str, str]]:
        """The text of each hunk before and after, with its context."""
        hunks: list[list[str]] = [[]]
        for line in self.lines:
            if line.startswith("@@"):
                hunks.append([])
            elif not line.startswith("\\"):  # As in "\ No newline at end of file".
                hunks[-1].append(line)
        return [(_text_without(hunk, "+"), _text_without(hunk, "-")) for hunk in hunks if any(hunk)]


def parse_diff(text: str) -> list[FileDiff]:
    """git's diffs must be made with `--no-prefix`."""
    sections: list[list[str]] = []
    for line in text.split("\n"):
        if line.startswith((_GIT_START, _ADD, _UPDATE, _DELETE)):
            sections.append([])
        if sections:
            sections[-1].append(line)
    diffs = []
    for first, *lines in sections:
        if first.startswith(_GIT_START):
            diffs.append(_from_git(lines))
        else:
            diffs.append(_from_patch(first, lines))
    return diffs


def _from_git(lines: list[str]) -> FileDiff:
    old_path = path = ""
    for number, line in enumerate(lines):
        if line.startswith("@@"):
            return FileDiff(old_path, path, lines[number:])
        if line.endswith(" /dev/null"):
            continue
        # git puts a tab after a name that has a space in it.
        if line.startswith(("--- ", "rename from ")):
            old_path = line.removeprefix("--- ").removeprefix("rename from ").removesuffix("\t")
        elif line.startswith(("+++ ", "rename to ")):
            path = line.removeprefix("+++ ").removeprefix("rename to ").removesuffix("\t")
    return FileDiff(old_path, path, [])


def _from_patch(first: str, lines: list[str]) -> FileDiff:
    old_path = path = first.partition(": ")[2].strip()
    hunk_lines = []
    for line in lines:
        if line.startswith(_MOVE):
            path = line.removeprefix(_MOVE).strip()
        elif not line.startswith("*** "):
            hunk_lines.append(line)
    if first.startswith(_ADD):
        old_path = ""
    elif first.startswith(_DELETE):
        path = ""
    return FileDiff(old_path, path, hunk_lines)


def _text_without(hunk: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in hunk if not line.startswith(sign)).rstrip("\n")
