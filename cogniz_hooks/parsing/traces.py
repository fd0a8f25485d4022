"""The trace of an edit: a diff that has a checksum and a length in place of each line.

It holds no text, and like a fingerprint it ignores what formatters alter. Its entries are divided by spaces:

    +CRCLENGTH   a line that the edit wrote; both numbers are hexadecimal, and the first has eight digits
    =CRCLENGTH   a line beside those, which tells like lines apart
    -CRCLENGTH   a line that it removed
    |            a gap
    *COMMIT      first, where the file's earlier text is not known; the commit that was checked out, if known
"""

from binascii import crc32
from collections import Counter
from itertools import accumulate, groupby

from cogniz_hooks.parsing.fingerprints import squeezed
from cogniz_hooks.system.text import common_length

WRITTEN, BESIDE, REMOVED, GAP, WHOLE_FILE = "+", "=", "-", "|", "*"

_LINES_BESIDE = 3
_MOST_LINES = 3000


def trace_of(old_lines: list[str], new_lines: list[str]) -> str:
    """The lines must be redacted."""
    old, new = _squeezed_lines(old_lines), _squeezed_lines(new_lines)
    written, removed = _changed(new, old), _changed(old, new)
    shown = {at + step for at in written for step in range(-_LINES_BESIDE, _LINES_BESIDE + 1)}
    entries = []
    for at, line in enumerate(new):
        if at in shown:
            entries.append((WRITTEN if at in written else BESIDE) + key_of(line))
        elif at - 1 in shown:
            entries.append(GAP)
    return " ".join([*entries, GAP, *(REMOVED + key_of(old[at]) for at in sorted(removed))])


def trace_of_whole_file(lines: list[str], commit: str) -> str:
    return f"{WHOLE_FILE}{commit} {trace_of([], lines)}"


def base_of(trace: str) -> str | None:
    """None where the edit's earlier text is known. Otherwise the commit that was checked out, or ""."""
    if not trace.startswith(WHOLE_FILE):
        return None
    return trace[1:].partition(" ")[0]


def key_of(line: bytes) -> str:
    """A squeezed line's entry, without its sign."""
    return f"{crc32(line):08x}{len(line):x}"


def _squeezed_lines(lines: list[str]) -> list[bytes]:
    return list(filter(None, (squeezed(line.removeprefix("\ufeff")) for line in lines)))[:_MOST_LINES]


def _changed(lines: list[bytes], others: list[bytes]) -> set[int]:
    """The positions of the lines that the other version lacks. One that was only moved or wrapped is none."""
    first = common_length(lines, others)
    last = len(lines) - common_length(lines[first:][::-1], others[first:][::-1])
    surplus = Counter(lines) - Counter(others)
    # Of several like lines, the new ones are those with the fewest of their old neighbours.
    old_pairs = set(zip([b"", *others], [*others, b""], strict=True))
    pairs = list(zip([b"", *lines], [*lines, b""], strict=True))
    changed = set()
    for at in sorted(range(first, last), key=lambda at: len(old_pairs.intersection(pairs[at : at + 2]))):
        if surplus[lines[at]]:
            surplus[lines[at]] -= 1
            changed.add(at)
    return changed - _only_wrapped(lines, changed, others)


def _only_wrapped(lines: list[bytes], changed: set[int], others: list[bytes]) -> set[int]:
    """The runs of changed lines that the other version has too, with its line breaks elsewhere."""
    flat, whole_lines = b"".join(others), set(others)
    breaks = set(accumulate(map(len, others), initial=0))
    wrapped = set()
    for is_changed, positions in groupby(range(len(lines)), changed.__contains__):
        run = list(positions)
        if is_changed and not whole_lines.issuperset(lines[at] for at in run):
            text = b"".join(lines[at] for at in run)
            start = flat.find(text)
            if {start, start + len(text)} <= breaks:
                wrapped.update(run)
    return wrapped
