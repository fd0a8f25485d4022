"""Fingerprints of changed lines, by which a change is later found in a file, or missed.

They ignore whitespace, quotes, commas, semicolons and round brackets, which is what formatters alter.
"""

from __future__ import annotations

from binascii import crc32
from typing import TYPE_CHECKING

from cogniz_hooks.system.text import common_length

if TYPE_CHECKING:
    from typing import TypedDict

    # The line's checksum and length, a few characters from its middle to look for, and whether it is
    # only a part of a statement.
    Mark = tuple[int, int, str, bool]

    class FileMarks(TypedDict, total=False):
        added: list[Mark]
        removed: list[Mark]
        came: list[int]  # Checksums of all the lines added and removed, until the change is combined.
        went: list[int]
        excerpt: str  # Of edits too short for the turn's text, kept in case they prove to be a fix.
        seam: tuple[int, int]  # Short checksums of the two lines that the change came between.
        whole: int  # For a note about the file: the checksum of all of it, with `added` as a sample.

    Evidence = dict[str, FileMarks]

MAX_FILE_BYTES = 1_000_000
WHOLE, INSIDE, ABSENT = 2, 1, 0

_IGNORED = b" \t\r\f\v\"'`,;()\\"
_SHORTEST, _ANCHOR, _MOST_MARKS, _EXCERPT_LENGTH = 3, 4, 12, 600


class Content:
    """A text, ready to be searched for marks."""

    def __init__(self, data: bytes) -> None:
        self._lines = data.removeprefix(b"\xef\xbb\xbf").translate(None, _IGNORED).split(b"\n")
        self.flat = b"".join(self._lines)
        self._sums: set[int] | None = None
        self._breaks: set[int] | None = None

    def checksum(self) -> int:
        return crc32(self.flat)

    def find(self, mark: Mark) -> int:
        """WHOLE as one or more entire lines, INSIDE as part of a longer line, or ABSENT."""
        checksum, length, anchor, _ = mark
        if self._sums is None:
            self._sums = set(map(crc32, self._lines))
        if checksum in self._sums:
            return WHOLE
        needle, offset, best = anchor.encode("latin-1"), _anchor_offset(length), ABSENT
        start = self.flat.find(needle, offset) - offset
        while start >= 0:
            if crc32(self.flat[start : start + length]) == checksum:
                if {start, start + length} <= self._line_breaks():
                    return WHOLE
                best = INSIDE
            start = self.flat.find(needle, start + offset + 1) - offset
        return best

    def line_sums(self) -> list[int]:
        """Too short to guess a line from. Zero stands for either end."""
        return [0, *(crc32(line) % 65535 + 1 for line in self._lines if line), 0]

    def has_seam(self, seam: tuple[int, int]) -> bool:
        from itertools import pairwise

        return (seam[0], seam[1]) in pairwise(self.line_sums())

    def _line_breaks(self) -> set[int]:
        if self._breaks is None:
            from itertools import accumulate

            self._breaks = set(accumulate(map(len, self._lines), initial=0))
        return self._breaks


def marks_of_change(removed: list[str], added: list[str], before: str, after: str) -> FileMarks:
    """Only lines that tell the two versions apart. The lines must be redacted; the versions are not kept."""
    old, new = (Content(text.encode("utf-8", "replace")) for text in (before, after))
    if old.flat == new.flat:
        return {}
    came, went = ([crc32(squeezed(line)) for line in lines[:1000]] for lines in (added, removed))
    return {"added": _telling(added, old), "removed": _telling(removed, new), "came": came, "went": went}


def seam_of(before: str, after: str) -> tuple[int, int]:
    old, new = (Content(text.encode("utf-8", "replace")).line_sums() for text in (before, after))
    at = min(common_length(old, new), len(old) - 1)
    return old[at - 1], old[at]


def marks_of_file(redacted: str, data: bytes) -> FileMarks:
    return {"whole": Content(data).checksum(), "added": _telling(redacted.split("\n"), Content(b""))}


def combined(earlier: Evidence, later: Evidence) -> Evidence:
    """The net change of two that followed each other."""
    result = dict(earlier)
    for path, second in later.items():
        first = earlier.get(path, {})
        came = second.get("came") or _checksums(second.get("added", []))
        went = second.get("went") or _checksums(second.get("removed", []))
        old_added, old_removed = first.get("added", []), first.get("removed", [])
        added = _without(old_added, went) + _without(
            second.get("added", []), _checksums(old_added + old_removed)
        )
        removed = _without(old_removed, came) + _without(
            second.get("removed", []), _checksums(old_added + old_removed)
        )
        result[path] = {"added": added[-2 * _MOST_MARKS :], "removed": removed[:_MOST_MARKS]}
        if seam := first.get("seam") or second.get("seam"):
            result[path]["seam"] = seam
        if excerpt := "\n".join(dict.fromkeys(filter(None, (first.get("excerpt"), second.get("excerpt"))))):
            result[path]["excerpt"] = excerpt[-_EXCERPT_LENGTH:]
    return result


def squeezed(line: str) -> bytes:
    return line.encode("utf-8", "replace").translate(None, _IGNORED)


def _telling(lines: list[str], other: Content) -> list[Mark]:
    marks: dict[int, Mark] = {}
    for line in sorted(_spread(lines, 4 * _MOST_MARKS), key=len, reverse=True):
        text = squeezed(line)
        if len(text) < _SHORTEST or "[redacted]" in line or "[private]" in line:
            continue
        offset = _anchor_offset(len(text))
        is_fragment = line.rstrip().endswith((",", "(", "[", "\\")) or line.lstrip().startswith(
            (".", ")", "]")
        )
        mark = (crc32(text), len(text), text[offset : offset + _ANCHOR].decode("latin-1"), is_fragment)
        # A line that only lost its end is inside the old one, and still tells the versions apart.
        found_elsewhere = other.find(mark) if text in other.flat else ABSENT
        if found_elsewhere == ABSENT or (found_elsewhere == INSIDE and len(lines) == 1):
            marks[mark[0]] = mark if found_elsewhere == ABSENT else (*mark[:3], False)
        if len(marks) == _MOST_MARKS:
            break
    return list(marks.values())


def _spread(lines: list[str], count: int) -> list[str]:
    return lines[:: -(-len(lines) // count) or 1]


def _checksums(marks: list[Mark]) -> list[int]:
    return [mark[0] for mark in marks]


def _without(marks: list[Mark], checksums: list[int]) -> list[Mark]:
    return [mark for mark in marks if mark[0] not in checksums]


def _anchor_offset(length: int) -> int:
    return max(length - _ANCHOR, 0) // 2
