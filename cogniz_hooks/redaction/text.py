"""The markers, and ways to search text that need no compiled pattern."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

    Span = tuple[int, int]

REDACTED = "[redacted]"
PRIVATE = "[private]"
DIGITS = "0123456789"
ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" + DIGITS


def lower_ascii(text: str) -> str:
    """Lower the case and keep every offset, which `str.lower` does not. Other characters become `?`."""
    return text.encode("ascii", "replace").lower().decode("ascii")


def occurrences(text: str, literal: str) -> Iterator[int]:
    position = text.find(literal)
    while position >= 0:
        yield position
        position = text.find(literal, position + len(literal))


def mask(text: str, alphabet: str) -> bytearray:
    """An `x` for each character in `alphabet` and a space for any other, so that `find` can locate words."""
    table = bytearray(b" " * 256)
    for code in alphabet.encode("ascii"):
        table[code] = 120
    return bytearray(text, "ascii", "replace").translate(table) + b" "


def long_words(text: str, alphabet: str, shortest: int) -> Iterator[Span]:
    words, wanted = mask(text, alphabet), b"x" * shortest
    end = 0
    while (start := words.find(wanted, end)) >= 0:
        end = words.find(b" ", start)
        yield start, end


def starts_word(text: str, position: int) -> bool:
    """Whether a word may begin here, also straight after an escape such as `\\n` or `%3D`."""
    before = text[max(position - 3, 0) : position]
    return (
        not before
        or before[-1] not in ALPHANUMERIC
        or before.endswith(("\\n", "\\r", "\\t"))
        or before[0] == "%"
    )


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
