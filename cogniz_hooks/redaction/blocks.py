"""Secrets that span lines: `<private>` blocks and private keys."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .text import occurrences

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .text import Span

_OPEN, _CLOSE = "<private>", "</private>"
_KEY_MARKER = r"-{4,5} ?(begin|end) [a-z0-9 ]{0,30}private key(?: block)? ?-{4,5}"
# A line also ends at an escaped line break, as in JSON.
_LINE = r"(?:\n|\\n)*([^\n]*?)(?=\n|\\n|\Z)"
_FULL_KEY_LINE = r"[A-Za-z0-9+/]{40}"
_ARMOUR_HEADERS = ("Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:")
# What diffs, comments, quoting and string concatenation put around the lines of a key.
_DECORATION = " \t\r\\\"'`+-#>*/,;.|"


def open_key_start(text: str, lowered: str, position: int) -> int:
    markers = [marker for marker in _key_markers(lowered) if marker.start() < position]
    if markers and markers[-1][1] == "end" and position < markers[-1].end():
        markers.pop()
    if markers and markers[-1][1] == "begin":
        begin = markers[-1]
        following = text[begin.end() : begin.end() + 1000]
        if position < begin.end() or _opens_key(following):
            return begin.start()
    return position


def open_block_start(lowered: str, position: int) -> int:
    return next((start for start, end in private_blocks(lowered) if start < position < end), position)


def private_blocks(lowered: str) -> Iterator[Span]:
    """The outermost blocks. One that is never closed reaches past the end of the text."""
    depth = start = 0
    for position in sorted([*occurrences(lowered, _OPEN), *occurrences(lowered, _CLOSE)]):
        if lowered.startswith(_OPEN, position):
            if not depth:
                start = position
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, position + len(_CLOSE)
    if depth:
        yield start, len(lowered) + 1


def private_keys(text: str, lowered: str) -> Iterator[Span]:
    """PEM, PGP and SSH keys, whole or cut at either end. Code that only names a marker is left alone."""
    markers = _key_markers(lowered)
    for previous, marker, following in zip([None, *markers], markers, [*markers[1:], None], strict=False):
        if marker[1] == "begin":
            body = text[marker.end() : following.start() if following else None]
            if following and following[1] == "end" and (_opens_key(body) or re.search(_FULL_KEY_LINE, body)):
                yield marker.start(), following.end()
            elif lines := _key_lines(re.finditer(_LINE, body)):
                yield marker.start(), marker.end() + lines[-1].start(1) + len(lines[-1][1].rstrip("\r\\"))
        else:
            start = previous.end() if previous else 0
            if lines := _key_lines(reversed(list(re.finditer(_LINE, text[start : marker.start()])))):
                yield start + lines[-1].start(1), marker.end()


def _key_markers(lowered: str) -> list[re.Match[str]]:
    if "----" not in lowered:
        return []
    return list(re.finditer(_KEY_MARKER, lowered))


def _opens_key(body: str) -> bool:
    return body.startswith(("\n", "\r\n")) or bool(_key_lines(re.finditer(_LINE, body)))


def _key_lines(lines: Iterable[re.Match[str]]) -> list[re.Match[str]]:
    """The lines of key material at the start of `lines`."""
    found = []
    for line in lines:
        content = re.sub(r"^\d+[\t:→]", "", line[1].lstrip()).strip(_DECORATION)
        if not content or any(header in content for header in _ARMOUR_HEADERS):
            continue
        if not (re.search(_FULL_KEY_LINE, content) or re.fullmatch(r"[A-Za-z0-9+/=]+", content)):
            break
        found.append(line)
    return found
