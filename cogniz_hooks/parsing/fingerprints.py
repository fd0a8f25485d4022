"""Fingerprints of changed lines, by which a change is later found in a file, or missed.

They ignore whitespace, quotes, commas, semicolons and round brackets, which is what formatters alter.
The types here are stored as JSON, so they are plain tuples and dictionaries whose keys must not change.
"""

import math
import re
from binascii import crc32
from enum import Enum
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypedDict

from cogniz_hooks.system.json_fields import texts_in
from cogniz_hooks.system.text import common_length

# Of one line: its checksum, its length, a few characters from its middle to look for (the anchor),
# and whether it is only a fragment of a statement.
Fingerprint = tuple[int, int, str, bool]


class FileEvidence(TypedDict, total=False):
    added: list[Fingerprint]
    removed: list[Fingerprint]
    came: list[int]  # Checksums of all the added lines, until the change is combined with another.
    went: list[int]  # Likewise of all the removed lines.
    excerpt: str  # Of edits too short for the turn's text, kept in case they prove to be a fix.
    seam: tuple[int, int]  # Short checksums of the two lines that an addition came between.
    whole: int  # For a note about the file: the checksum of all of it, with `added` as a sample.
    traces: list[str]  # Of each edit, for `why`. parsing/traces.py has their form.
    checkout: str  # A digest of the folder in which an edit was made. It never leaves this machine.


# What a memory did to each file, by path.
Evidence = dict[str, FileEvidence]

MAX_FILE_BYTES = 1_000_000
# A line shorter than this turns up in unrelated files by chance.
DISTINCTIVE_LENGTH = 16

_IGNORED = b" \t\r\f\v\"'`,;()\\"
_SHORTEST_LINE = 3
_ANCHOR_LENGTH = 4
_MOST_FINGERPRINTS = 12
_MOST_CHECKSUMS = 1000
_EXCERPT_LENGTH = 600
_TRACES_LENGTH, _ALL_TRACES_LENGTH = 100_000, 300_000  # Of one file, and of all. A line takes about 12.
_TRACE = r"(?:(?:[-+=][0-9a-f]{9,14}|\*[0-9a-f]*|\|)(?: |\Z))+"


class Presence(Enum):
    WHOLE = "as one or more entire lines"
    INSIDE = "as part of a longer line"
    ABSENT = "not at all"


class Content:
    """A text, ready to be searched for fingerprints."""

    def __init__(self, data: bytes) -> None:
        self._lines = data.removeprefix(b"\xef\xbb\xbf").translate(None, _IGNORED).split(b"\n")
        self.flat = b"".join(self._lines)

    @classmethod
    def of_text(cls, text: str) -> "Content":
        return cls(text.encode("utf-8", "replace"))

    def checksum(self) -> int:
        return crc32(self.flat)

    def find(self, fingerprint: Fingerprint) -> Presence:
        checksum, length, anchor, _ = fingerprint
        if checksum in self._line_checksums:
            return Presence.WHOLE
        needle, offset = anchor.encode("latin-1"), _anchor_offset(length)
        presence = Presence.ABSENT
        start = self.flat.find(needle, offset) - offset
        while start >= 0:
            if crc32(self.flat[start : start + length]) == checksum:
                if {start, start + length} <= self._line_breaks:
                    return Presence.WHOLE
                presence = Presence.INSIDE
            start = self.flat.find(needle, start + offset + 1) - offset
        return presence

    def missing(self, fingerprints: list[Fingerprint]) -> list[Fingerprint]:
        """Those whose lines this text lacks."""
        presences = [self.find(fingerprint) for fingerprint in fingerprints]
        # Lines that a formatter joined are each inside the longer one. So is `x = 1` in `x = 10`, but alone.
        were_joined = Presence.ABSENT not in presences and presences.count(Presence.INSIDE) > 1
        missing = []
        for fingerprint, presence in zip(fingerprints, presences, strict=True):
            may_be_inside = were_joined or fingerprint[3]
            if presence is Presence.ABSENT or (presence is Presence.INSIDE and not may_be_inside):
                missing.append(fingerprint)
        return missing

    def has_most_of(self, fingerprints: list[Fingerprint]) -> bool:
        return 2 * len(self.missing(fingerprints)) <= len(fingerprints)

    def short_checksums(self) -> list[int]:
        """One for each line, too short to guess the line from, with a zero for either end of the text."""
        return [0, *(crc32(line) % 65535 + 1 for line in self._lines if line), 0]

    def has_seam(self, seam: tuple[int, int]) -> bool:
        """Whether the two lines stand next to each other."""
        above, below = seam
        return (above, below) in pairwise(self.short_checksums())

    @cached_property
    def _line_checksums(self) -> set[int]:
        return set(map(crc32, self._lines))

    @cached_property
    def _line_breaks(self) -> set[int]:
        return set(accumulate(map(len, self._lines), initial=0))


def evidence_of_change(removed: list[str], added: list[str], before: str, after: str) -> FileEvidence:
    """Of the lines that tell two versions apart. The lines must be redacted; the versions are not kept."""
    old, new = Content.of_text(before), Content.of_text(after)
    if old.flat == new.flat:
        return {}
    return {
        "added": _fingerprints(added, absent_from=old),
        "removed": _fingerprints(removed, absent_from=new),
        "came": [crc32(squeezed(line)) for line in added[:_MOST_CHECKSUMS]],
        "went": [crc32(squeezed(line)) for line in removed[:_MOST_CHECKSUMS]],
    }


def evidence_of_file(redacted: str, data: bytes) -> FileEvidence:
    sample = _fingerprints(redacted.split("\n"), absent_from=Content(b""))
    return {"whole": Content(data).checksum(), "added": sample}


def seam_of(before: str, after: str) -> tuple[int, int]:
    """The short checksums of the two old lines between which the versions first differ."""
    old = Content.of_text(before).short_checksums()
    new = Content.of_text(after).short_checksums()
    at = min(common_length(old, new), len(old) - 1)
    return old[at - 1], old[at]


def combined(earlier: Evidence, later: Evidence) -> Evidence:
    """The net change of two that followed each other."""
    result = dict(earlier)
    for path, second in later.items():
        result[path] = _net_change(earlier.get(path, {}), second)
    # A record must stay small enough to be imported and synced, so the longest traces may have to go.
    lengths = {path: sum(map(len, each.get("traces", []))) for path, each in result.items()}
    while sum(lengths.values()) > _ALL_TRACES_LENGTH:
        longest = max(lengths, key=lengths.__getitem__)
        result[longest] = result[longest].copy()
        del result[longest]["traces"], lengths[longest]
    return result


def checked_evidence(value: object) -> Evidence:
    """What is well-formed of evidence that came from outside, or is about to leave. It holds no excerpt."""
    evidence: Evidence = {}
    if not isinstance(value, dict):
        return evidence
    for path, given in value.items():
        if not isinstance(given, dict):
            continue
        evidence[path] = {"added": _checked(given.get("added")), "removed": _checked(given.get("removed"))}
        match given.get("seam"):
            case [int(above), int(below)]:
                evidence[path]["seam"] = above, below
        if isinstance(given.get("whole"), int):
            evidence[path]["whole"] = given["whole"]
        if traces := [trace for trace in texts_in(given, "traces") if re.fullmatch(_TRACE, trace)]:
            evidence[path]["traces"] = _last_that_fit(traces)
    return evidence


def squeezed(line: str) -> bytes:
    """The line without what formatters alter."""
    return line.encode("utf-8", "replace").translate(None, _IGNORED)


def total_length(fingerprints: list[Fingerprint]) -> int:
    return sum(length for _, length, _, _ in fingerprints)


def _net_change(first: FileEvidence, second: FileEvidence) -> FileEvidence:
    first_added, first_removed = first.get("added", []), first.get("removed", [])
    second_added, second_removed = second.get("added", []), second.get("removed", [])
    already_changed = _checksums(first_added + first_removed)
    still_added = _without(first_added, second.get("went") or _checksums(second_removed))
    still_removed = _without(first_removed, second.get("came") or _checksums(second_added))
    added = still_added + _without(second_added, already_changed)
    removed = still_removed + _without(second_removed, already_changed)
    net: FileEvidence = {"added": added[-2 * _MOST_FINGERPRINTS :], "removed": removed[:_MOST_FINGERPRINTS]}
    if seam := first.get("seam") or second.get("seam"):
        net["seam"] = seam
    if traces := first.get("traces", []) + second.get("traces", []):
        net["traces"] = _last_that_fit(traces)
    if checkout := second.get("checkout"):
        net["checkout"] = checkout
    excerpts = dict.fromkeys([first.get("excerpt"), second.get("excerpt")])
    if excerpt := "\n".join(filter(None, excerpts)):
        net["excerpt"] = excerpt[-_EXCERPT_LENGTH:]
    return net


def _last_that_fit(traces: list[str]) -> list[str]:
    lengths = accumulate(map(len, reversed(traces)))
    count = len([length for length in lengths if length <= _TRACES_LENGTH])
    return traces[len(traces) - count :]


def _fingerprints(lines: list[str], absent_from: Content) -> list[Fingerprint]:
    """Of the longest lines in an even sample."""
    step = math.ceil(len(lines) / (4 * _MOST_FINGERPRINTS)) or 1
    by_checksum: dict[int, Fingerprint] = {}
    for line in sorted(lines[::step], key=len, reverse=True):
        text = squeezed(line)
        if len(text) < _SHORTEST_LINE or "[redacted]" in line or "[private]" in line:
            continue
        checksum, offset = crc32(text), _anchor_offset(len(text))
        anchor = text[offset : offset + _ANCHOR_LENGTH].decode("latin-1")
        fingerprint = (checksum, len(text), anchor, _is_fragment(line.strip()))
        if text not in absent_from.flat:
            by_checksum[checksum] = fingerprint
        elif len(lines) == 1 and absent_from.find(fingerprint) is Presence.INSIDE:
            # A line that only lost its end is inside the old one, and still tells the versions apart.
            by_checksum[checksum] = (checksum, len(text), anchor, False)
        if len(by_checksum) == _MOST_FINGERPRINTS:
            break
    return list(by_checksum.values())


def _checked(given: object) -> list[Fingerprint]:
    if not isinstance(given, list):
        return []
    fingerprints = []
    for item in given[: 2 * _MOST_FINGERPRINTS]:
        match item:
            case [int(checksum), int(length), str(anchor), bool(is_fragment)]:
                is_anchor = _SHORTEST_LINE <= len(anchor) <= _ANCHOR_LENGTH and max(anchor) <= "\xff"
                if is_anchor and 0 < length <= MAX_FILE_BYTES:
                    fingerprints.append((checksum, length, anchor, is_fragment))
    return fingerprints


def _is_fragment(line: str) -> bool:
    return line.endswith((",", "(", "[", "\\")) or line.startswith((".", ")", "]"))


def _checksums(fingerprints: list[Fingerprint]) -> list[int]:
    return [fingerprint[0] for fingerprint in fingerprints]


def _without(fingerprints: list[Fingerprint], checksums: list[int]) -> list[Fingerprint]:
    return [fingerprint for fingerprint in fingerprints if fingerprint[0] not in checksums]


def _anchor_offset(length: int) -> int:
    return max(length - _ANCHOR_LENGTH, 0) // 2
