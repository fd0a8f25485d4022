"""Finds where a value ends: quoted, bare, or a YAML block."""

from __future__ import annotations

import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .text import Span

# How far to look around a name before deciding. A bound keeps the time linear on one huge line.
REACH = 200

_BARE_END = r"""\s|\\[nrt"]|["'`](?![^\W_])|[;&,][\w -]{1,30}=|&amp;|</|,["']"""


def line_before(text: str, position: int) -> str:
    return text[max(position - REACH, 0) : position].rpartition("\n")[2].rpartition("\\n")[2]


def line_after(text: str, position: int) -> str:
    return (
        text[position : position + REACH].partition("\n")[0].partition("\\n")[0].removesuffix("\\r").rstrip()
    )


def opening_quote(text: str, position: int) -> tuple[str, int]:
    """The quote that opens a string here, with the backslashes that escape it, and where the string begins."""
    ahead = text[position : position + 12]
    unprefixed = ahead[:2].lstrip("bBrRuUfFNE@") + ahead[2:]
    unescaped = unprefixed.lstrip("\\")
    if not unescaped.startswith(('"', "'", "`", "“", "‘")):
        return "", position
    marks = 3 if unescaped.startswith(('"""', "'''")) else 1
    quote = unprefixed[: len(unprefixed) - len(unescaped) + marks]
    return quote, position + len(ahead) - len(unprefixed) + len(quote)


def string_end(text: str, start: int, quote: str) -> int:
    """Where the string closes. Text gets cut short, so an unclosed string ends with its line."""
    closing = {"“": "”", "‘": "’"}.get(quote, quote)
    if quote in ('"""', "'''") and (end := text.find(quote, start)) >= 0:
        return end
    for match in re.compile(rf"{re.escape(closing)}|\\.|[\r\n“‘]").finditer(text, start):
        if match[0] == closing or match[0][0] != "\\":
            return match.start()
    return len(text)


def bare_end(text: str, start: int, limit: int) -> int:
    """Where an unquoted value ends, less the punctuation of whatever surrounds it."""
    stop = re.compile(_BARE_END).search(text, start, limit)
    word = text[start : stop.start() if stop else limit]
    kept = word.rstrip(",;.:)]}\\")
    return start + len(kept) + (word.startswith("]", len(kept)) and "[" in kept)


def block_scalar(text: str, name_start: int, position: int) -> Span | None:
    """The lines after `position` that are indented more deeply than the name."""
    column = len(line_before(text, name_start))
    start = end = 0
    line = re.compile(r"\r?\n([+-]?[ \t]*)([^\r\n]*)")
    while match := line.match(text, position):
        position = match.end()
        if match[2]:
            if len(match[1]) <= column:
                break
            start, end = start or match.start(2), position
    return (start, end) if start else None
