"""Finds the secret in the value of an Authorization or Cookie header."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from .literals import line_after
from .names import COOKIE, TOKEN
from .text import word_set
from .values import is_expression, is_placeholder, is_random, is_secret

if TYPE_CHECKING:
    from .text import Span

_SCHEMES = word_set("basic bearer token bot digest negotiate ntlm apikey oauth")
_WORDS_AFTER_SCHEMES = word_set(
    "token tokens header headers auth authentication scheme and or is with in for"
)


def header_secret(text: str, start: int, end: int, grade: str) -> Span | None:
    """All of a list of cookies, or what follows the scheme."""
    first, _, rest = text[start:end].partition(" ")
    if grade == COOKIE and "=" in first.rstrip("="):
        name, _, content = first.partition("=")
        is_code = any(mark in name for mark in "([{") or (not rest and is_placeholder(content.rstrip(";")))
        return None if is_code else (start, end)
    has_scheme = bool(rest) and first.replace("-", "").isalnum() and not is_random(first)
    if has_scheme:
        start += len(first) + 1
    credential = (rest.partition(" ")[0] if has_scheme else first).rstrip("\"'`,;.)\\")
    if has_scheme and first[0].isupper() and "=" in credential.rstrip("="):
        return start, end  # A list of parameters, as Digest and AWS signatures have.
    if is_placeholder(credential) or is_expression(credential) or credential[0] in "<[{":
        return None
    is_announced = has_scheme and first.lower() in _SCHEMES and credential.lower() not in _WORDS_AFTER_SCHEMES
    return (start, start + len(credential)) if is_announced or is_secret(credential, TOKEN) else None


def unquoted_header_secret(text: str, start: int, before_name: str, grade: str) -> Span | None:
    """The value runs to the end of its line, or of the string that holds the header, as in `curl -H`."""
    line = line_after(text, start)
    quote = before_name[-1] if before_name.endswith(("'", '"', "`")) else ""
    closing = "\\" + quote if quote and before_name.endswith("\\" + quote) else quote
    if not header_secret(text, start, start + len(line.partition(closing or "\n")[0]), grade):
        return None
    unescaped_closing = rf"|(?<!\\){re.escape(closing)}" if closing else ""
    stop = re.compile(r"[\r\n]|\\[rn]" + unescaped_closing).search(text, start)
    return header_secret(text, start, stop.start() if stop else len(text), grade)
