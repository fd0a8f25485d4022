"""Finds where a value ends: quoted, bare, or a YAML block."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .text import ALPHANUMERIC

if TYPE_CHECKING:
    from collections.abc import Iterator

    from .text import Span

# How far to look around a name before deciding. A bound keeps the time linear on one huge line.
REACH = 200

_BARE_END = r"""\s|\\[nrt"]|["'`](?![^\W_])|[;&,][\w -]{1,30}=|&amp;|</|,["']"""
_LINE = r"\r?\n([+-]?[ \t]*)([^\r\n]*)"
_ESCAPED_LINE = r'\\n( *)([^\\"\n]*)'
# A word of these alone ends at the next space, which spares compiling the pattern.
_PLAIN = frozenset(ALPHANUMERIC + "_-.:()[]{}$=")


def line_before(text: str, position: int) -> str:
    return text[max(position - REACH, 0) : position].rpartition("\n")[2].rpartition("\\n")[2]


def line_after(text: str, position: int) -> str:
    return (
        text[position : position + REACH].partition("\n")[0].partition("\\n")[0].removesuffix("\\r").rstrip()
    )


def opening_quote(text: str, position: int) -> tuple[str, int]:
    """The quote that opens a string here, with any backslashes before it, and where the string begins."""
    ahead = text[position : position + 12]
    unprefixed = ahead[:2].lstrip("bBrRuUfFNE@") + ahead[2:]
    unescaped = unprefixed.lstrip("\\")
    if not unescaped.startswith(('"', "'", "`", "“", "‘")):
        return "", position
    quote = unprefixed[: len(unprefixed) - len(unescaped) + 1]
    if unprefixed.startswith(quote * 3):
        quote *= 3
    return quote, position + len(ahead) - len(unprefixed) + len(quote)


def string_end(text: str, start: int, quote: str) -> int:
    """Where the string closes. Text gets cut short, so an unclosed string ends with its line."""
    closing = {"“": "”", "‘": "’"}.get(quote, quote)
    if quote in ('"""', "'''") and (end := text.find(quote, start)) >= 0:
        return end
    content, is_closed, _ = text[start : start + REACH].partition(closing)
    if is_closed and "\\" not in content and "\n" not in content:
        return start + len(content)
    for match in re.compile(rf"{re.escape(closing)}|\\.|[\r\n“‘]").finditer(text, start):
        if match[0] == closing or match[0][0] != "\\":
            return match.start()
    return len(text)


def bare_end(text: str, start: int, limit: int) -> int:
    """Where an unquoted value ends, less the punctuation of whatever surrounds it."""
    word = text[start : start + REACH].partition(" ")[0].partition("\n")[0]
    if len(word) == REACH or not _PLAIN.issuperset(word.rstrip(",;")):
        stop = re.compile(_BARE_END).search(text, start, limit)
        word = text[start : stop.start() if stop else limit]
    kept = word.rstrip(",;.:)]}\\")
    return start + len(kept) + (word.startswith("]", len(kept)) and "[" in kept)


def block_lines(text: str, column: int, position: int) -> Iterator[Span]:
    """The lines after `position` that are indented beyond `column`."""
    line = re.compile(_ESCAPED_LINE if text.startswith("\\n", position) else _LINE)
    while match := line.match(text, position):
        position = match.end()
        if match[2]:
            if len(match[1]) <= column:
                return
            yield match.span(2)
