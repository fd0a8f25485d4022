"""Decide by content which turn wrote a line, from the traces of the turns' edits.

A trace is laid over the file with all line breaks and formatting taken out, so that it fits wherever the
code has moved and however it is wrapped. It must cover the whole line, and fit nowhere else in the file.
"""

from binascii import crc32
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from typing import NamedTuple

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.parsing.diffs import FileDiff
from cogniz_hooks.parsing.fingerprints import squeezed
from cogniz_hooks.parsing.traces import BESIDE, REMOVED, WHOLE_FILE, WRITTEN, base_of, key_of, trace_of

_SHORTEST_FIT = 8  # Less text than this matches by chance.
_MOST_WRAPPED = 12  # The lines that a formatter may have made of one.
_LONGEST_JOINED = 400
_NEARBY = 3  # Entries to either side, by which a move is told.


class Fit(NamedTuple):
    """A trace that has the line."""

    memory: Memory
    path: str
    text: bytes  # The stretch of the file that the trace matches, squeezed.
    nearby: list[str]  # The keys of the written entries at the line and around it.
    base: str | None  # Of its trace. None unless the edit gave the whole file, and not what that had held.


class SourceLine:
    """One line of a file as it is now."""

    def __init__(self, lines: list[str], number: int) -> None:
        squeezed_lines = [squeezed(line) for line in lines]
        at = number - 1
        # A line of nothing but brackets and commas goes with the line above, which it ends.
        while at and not squeezed_lines[at] and lines[at].strip():
            at -= 1
        self.text = squeezed_lines[at]
        self._flat = b"".join(squeezed_lines)
        offsets = list(accumulate(map(len, squeezed_lines), initial=0))
        self._start, self._end = offsets[at], offsets[at + 1]
        self._breaks = set(offsets)
        # By the key of each piece that an edit may have written as one line, where that piece starts.
        self._starts = {}
        for start in offsets[max(at - _MOST_WRAPPED, 0) : at + 1]:
            for end in offsets[at + 1 : at + 2 + _MOST_WRAPPED]:
                self._starts[key_of(self._flat[start:end])] = start
        for length in range(1, min(len(self.text), _LONGEST_JOINED)):
            self._starts[key_of(self.text[:length])] = self._start

    def is_unique(self) -> bool:
        return self._flat.count(self.text) == 1

    def telling_text(self, fit: Fit) -> bytes:
        """What to look for in another version of the file: the line, with its neighbours if it has a twin."""
        return self.text if self.is_unique() else fit.text

    def fit_of(self, memory: Memory, path: str) -> Fit | None:
        """The best of the turn's edits to the file."""
        fits = []
        for trace in traces_of(memory, path):
            entries = trace.split()
            for at, entry in enumerate(entries):
                if entry[0] == WRITTEN and entry[1:] in self._starts and (text := self._fit(entries, at)):
                    nearby = entries[max(at - _NEARBY, 0) : at + _NEARBY + 1]
                    keys = [each[1:] for each in nearby if each[0] == WRITTEN]
                    fits.append(Fit(memory, path, text, keys, base_of(trace)))
        return max(fits, key=lambda fit: len(fit.text), default=None)

    def _fit(self, entries: list[str], at: int) -> bytes:
        """The stretch that matches if this entry is laid on the line. Empty if that proves nothing."""
        start = end = self._starts[entries[at][1:]]
        is_covered = False
        for entry in entries[at:]:
            if not self._has(entry, end) or (entry[0] != WRITTEN and not is_covered):
                break
            end += _length(entry)
            is_covered = is_covered or (end >= self._end and end in self._breaks)
        if not is_covered:
            return b""
        for entry in reversed(entries[:at]):
            if not self._has(entry, start - _length(entry)):
                break
            start -= _length(entry)
        text = self._flat[start:end]
        is_telling = len(text) >= _SHORTEST_FIT or text == self._flat
        if not is_telling or self._flat.find(text) != self._flat.rfind(text):
            return b""
        return text

    def _has(self, entry: str, start: int) -> bool:
        if entry[0] not in (WRITTEN, BESIDE) or start < 0:
            return False
        return crc32(self._flat[start : start + _length(entry)]) == int(entry[1:9], 16)


def writer_of(
    line: SourceLine,
    turns: list[tuple[Memory, str]],
    turns_on: Callable[[str], list[tuple[Memory, str]]],
    was_there_before: Callable[[Fit], bool],
) -> Fit | None:
    """`turns` changed the file, newest first, each with the name that the file had then.

    `turns_on` gives the same of another file, from which the line may have been moved.
    """
    best: Fit | None = None
    for memory, path in turns:
        fit = line.fit_of(memory, path)
        if fit is None:
            if best and best.base is not None and _took_out(memory, path, line):
                break
        elif source := _moved_from(fit):
            if source != path and best is None:
                earlier = [each for each in turns_on(source) if each[0].created_at < memory.created_at]
                return writer_of(line, earlier, turns_on, was_there_before)
        elif not was_there_before(fit) and (best is None or _is_better(fit, best, line)):
            best = fit
    return best


def traces_of(memory: Memory, path: str) -> list[str]:
    """A turn of version 0.1, or from a back end, has only its excerpts to make them from."""
    if traces := (memory.evidence or {}).get(path, {}).get("traces"):
        return traces
    traces = []
    for part in turn.of_kind(memory.parts, turn.CHANGED):
        if part.head == path:
            diff = FileDiff(path, path, [line for line in part.body.split("\n") if not line.endswith("…")])
            traces.append(trace_of(diff.removed, diff.added))
    return traces


def _is_better(older: Fit, newer: Fit, line: SourceLine) -> bool:
    if newer.base is not None:  # It wrote the whole file, with whatever that already had.
        return line.is_unique() or older.text in newer.text
    # Of two like lines, the newer turn wrote the other one, whose surroundings match less.
    return not line.is_unique() and len(older.text) > len(newer.text) and older.base is None


def _took_out(memory: Memory, path: str, line: SourceLine) -> bool:
    """Of a turn whose traces lack the line: whether the file was without it afterwards."""
    removal = REMOVED + key_of(line.text)
    return any(trace.startswith(WHOLE_FILE) or removal in trace for trace in traces_of(memory, path))


def _moved_from(fit: Fit) -> str:
    """The file from which the same turn removed these lines, if it only moved them."""
    written = _count(fit.memory, fit.path, WRITTEN)
    for path in dict.fromkeys([fit.path, *fit.memory.files]):
        removed = _count(fit.memory, path, REMOVED)
        if path == fit.path:
            is_moved = all(removed[key] >= written[key] for key in fit.nearby)
        else:  # One line alone, such as an import, may be dropped here and needed there by chance.
            is_moved = len(fit.nearby) > 1 and all(removed[key] for key in fit.nearby)
        if is_moved:
            return path
    return ""


def _count(memory: Memory, path: str, sign: str) -> Counter[str]:
    entries = " ".join(traces_of(memory, path)).split()
    return Counter(entry[1:] for entry in entries if entry[0] == sign)


def _length(entry: str) -> int:
    return int(entry[9:], 16) if entry[0] in (WRITTEN, BESIDE) else 0
