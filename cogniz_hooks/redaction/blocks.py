"""Finds what spans lines: `<private>` blocks and private keys."""

import re
from collections.abc import Iterable, Iterator

from .text import Span, line_after, line_before, lower, occurrences

_OPEN, _CLOSE = "<private>", "</private>"
# Apple's logs print a lone <private> in place of each value that they withhold.
_LOG_LINE = r"\w\[\d+(:\w+)?\]|\d:\d\d:\d\d\.\d{3}|com\.apple\.|error domain="
_TALK_OF_LOGS = r"\b(logs|os_log|nslog|macos|ios|console)\b.*<private> (instead|in place|for|everywhere)\b"
_ENCLOSURES = ("``", '""', "''", "()", "[]")

_KEY_MARKER = r"-{4,5} ?(begin|end) [a-z0-9 ]{0,30}private key(?: block)? ?-{4,5}"
_LINE = r"(?:\n|\\n)*([^\n]*?)(?=\n|\\n|\Z)"
_FULL_KEY_LINE = r"[A-Za-z0-9+/]{40}"
_ARMOUR_HEADERS = ("Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:")
# What diffs, comments, quoting and string concatenation put around the lines of a key.
_DECORATION = " \t\r\\\"'`+-#>*/,;.|"


def private_blocks(text: str) -> Iterator[Span]:
    """The outermost blocks. One that is never closed reaches past the end of the text."""
    lowered = lower(text)
    openings, closings = set(occurrences(lowered, _OPEN)), set(occurrences(lowered, _CLOSE))
    for position in sorted(openings, reverse=True):
        if len(openings) > len(closings) and _is_only_a_word(lowered, position):
            openings.remove(position)
    depth = start = 0
    for position in sorted(openings | closings):
        if position in openings:
            if depth == 0:
                start = position
            depth += 1
        elif depth > 0:
            depth -= 1
            if depth == 0:
                yield start, position + len(_CLOSE)
    if depth > 0:
        yield start, len(text) + 1


def _is_only_a_word(lowered: str, position: int) -> bool:
    """Whether this `<private>` is a log's placeholder or is being talked about. In doubt, it is not."""
    before, after = line_before(lowered, position), line_after(lowered, position + len(_OPEN))
    if before[-1:] + after[:1] in _ENCLOSURES:
        return True
    if after[:1].isalnum() or _CLOSE in after:
        return False
    return bool(re.search(_LOG_LINE, before) or re.search(_TALK_OF_LOGS, before + _OPEN + after[:12]))


def private_keys(text: str) -> Iterator[Span]:
    """PEM, PGP and SSH keys, whole or cut at either end. Code that only names a marker is left alone."""
    if "----" not in text or "private key" not in lower(text):
        return
    markers = list(re.finditer(_KEY_MARKER, lower(text)))
    for previous, marker, following in zip([None, *markers], markers, [*markers[1:], None], strict=False):
        if marker[1] == "end":
            start = previous.end() if previous else 0
            lines_above = list(re.finditer(_LINE, text[start : marker.start()]))
            if first := _last_key_line(reversed(lines_above)):
                yield start + first.start(1), marker.end()
            continue
        body = text[marker.end() : following.start() if following else None]
        last = _last_key_line(re.finditer(_LINE, body))
        is_key = last or body.startswith(("\n", "\r\n")) or re.search(_FULL_KEY_LINE, body)
        if is_key and following and following[1] == "end":
            yield marker.start(), following.end()
        elif last:
            yield marker.start(), marker.end() + last.start(1) + len(last[1].rstrip("\r\\"))


def _last_key_line(lines: Iterable[re.Match[str]]) -> re.Match[str] | None:
    """The last line of the key material that `lines` begin with, if they begin with any."""
    last = None
    for line in lines:
        content = re.sub(r"^\d+[\t:→]", "", line[1].lstrip()).strip(_DECORATION)
        if not content or any(header in content for header in _ARMOUR_HEADERS):
            continue
        if not (re.search(_FULL_KEY_LINE, content) or re.fullmatch(r"[A-Za-z0-9+/=]+", content)):
            break
        last = line
    return last
