"""The markers, and the ways of searching text that the finders share."""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int]

REDACTED = "[redacted]"
PRIVATE = "[private]"
DIGITS = "0123456789"
ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + DIGITS
# How far to look along a line. A bound keeps the time linear on one huge line.
REACH = 200


def lower(text: str) -> str:
    """Lower the case and keep every offset. `str.lower` makes two characters of the Turkish İ."""
    return text.replace("İ", "i").lower()


def line_before(text: str, position: int) -> str:
    """The line up to `position`. Here and below, a line also ends at an escaped line break, as in JSON."""
    return text[max(position - REACH, 0) : position].rpartition("\n")[2].rpartition("\\n")[2]


def line_after(text: str, position: int) -> str:
    line = text[position : position + REACH].partition("\n")[0].partition("\\n")[0]
    return line.removesuffix("\\r").rstrip()


def occurrences(text: str, literal: str) -> Iterator[int]:
    position = text.find(literal)
    while position >= 0:
        yield position
        position = text.find(literal, position + len(literal))


def word_matches(text: str, searched: str, word: str, pattern: str) -> Iterator[re.Match[str]]:
    """Match `pattern` wherever a word begins with `word` in `searched`: the text, or its lower case."""
    end = 0
    for start in occurrences(searched, word):
        before = text[max(start - 3, 0) : start].rjust(3)
        follows_escape = before.endswith(("\\n", "\\r", "\\t")) or before[0] == "%"
        starts_word = before[-1] not in ALPHANUMERIC or follows_escape
        if start >= end and starts_word and (match := re.compile(pattern).match(text, start)):
            end = match.end()
            yield match


def mask(text: str, alphabet: str) -> bytearray:
    """An `x` for each character in `alphabet` and a space for any other, so that `find` can locate words."""
    return bytearray(text, "ascii", "replace").translate(_mask_table(alphabet)) + b" "


@cache
def _mask_table(alphabet: str) -> bytes:
    table = bytearray(b" " * 256)
    for code in alphabet.encode("ascii"):
        table[code] = ord("x")
    return bytes(table)
