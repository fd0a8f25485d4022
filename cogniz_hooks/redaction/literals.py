"""Finds where a value ends: quoted, bare, or a YAML block."""

import re
from collections.abc import Iterator

from .text import Span

# With its prefix, as in Python's b"…" and C#'s @"…", and with the backslashes that JSON puts before it.
_OPENING_QUOTE = r"""[bBrRuUfFNE@]{0,2}("{3}|'{3}|\\{0,7}["'`“‘])"""
_BARE_END = r"""\s|\\[nrt"]|["'`](?![^\W_])|[;&,][\w -]{1,30}=|&amp;|</|,["']"""
_LINE = r"\r?\n([+-]?[ \t]*)([^\r\n]*)"
_ESCAPED_LINE = r'\\n( *)((?:[^\\"\n]|\\")*)'


def opening_quote(text: str, position: int) -> re.Match[str] | None:
    """The start of a string at `position`. Its first group is the quote."""
    return re.compile(_OPENING_QUOTE).match(text, position)


def string_end(text: str, start: int, quote: str) -> int:
    """Where the string closes. Text gets cut short, so an unclosed string ends with its line."""
    if quote in ('"""', "'''") and (end := text.find(quote, start)) >= 0:
        return end
    closing = {"“": "”", "‘": "’"}.get(quote, quote)
    for match in re.compile(rf"{re.escape(closing)}|\\.|[\r\n“‘]").finditer(text, start):
        if match[0] == closing or not match[0].startswith("\\"):
            return match.start()
    return len(text)


def bare_end(text: str, start: int, limit: int) -> int:
    """Where an unquoted value ends, less the punctuation of whatever surrounds it."""
    if stop := re.compile(_BARE_END).search(text, start, limit):
        limit = stop.start()
    value = text[start:limit].rstrip(",;.:)]}\\")
    if "[" in value and text.startswith("]", start + len(value)):
        value += "]"
    return start + len(value)


def block_lines(text: str, column: int, position: int) -> Iterator[Span]:
    """The lines after `position` that are indented beyond `column`."""
    line = re.compile(_ESCAPED_LINE if text.startswith("\\n", position) else _LINE)
    while match := line.match(text, position):
        position = match.end()
        if match[2]:
            if len(match[1]) <= column:
                return
            yield match.span(2)
