"""Judges a value: is it a secret, or a placeholder, a name or a word?"""

from __future__ import annotations

import re

from .names import CREDENTIAL, KEY, PASSWORD, grade_of, split_words
from .text import ALPHANUMERIC, DIGITS, PRIVATE, REDACTED, mask, word_set

_REFERENCES = (REDACTED, PRIVATE, "${", "$(", "{{", "#{", "%(", "<%", "process.env.", "op://", "arn:", "env(")
_PATHS = ("./", "../", "~/", "http://", "https://", "file:")
_NO_VALUES = word_set("none null nil undefined true false yes no on off required optional %r %v")
_NUMBERED_TERMS = word_set(
    "sha md utf base argon pbkdf aes rsa ed x oauth rfc int uint float hs rs es cram-md #"
)
_SECRET_WORDS = word_set("password passwords passphrase key token")
_HEX = DIGITS + "abcdefABCDEF-"


def is_secret(value: str, grade: str) -> bool:
    """Whether a literal is a secret, given the grade of its name. The vaguer the name, the more it takes."""
    if is_placeholder(value) or _is_path(value):
        return False
    if grade == PASSWORD:
        return not _is_label(value)
    if grade == CREDENTIAL:
        return len(value) > 3 and not _is_label(value)
    if grade == KEY:
        # Plain keys are often digests and UUIDs, which name things and open nothing.
        return len(value) >= 16 and is_random(value) and bool(value.strip(_HEX))
    return is_random(value) or (len(value) >= 8 and is_password_like(value))


def is_placeholder(value: str) -> bool:
    """Whether the value only stands for a secret: `${VAR}`, `<token>`, `****`, `YOUR_KEY`."""
    lowered = value.lower()
    return (
        not any(character.isalnum() and character != "x" for character in lowered)
        or value.startswith(_REFERENCES)
        or lowered in _NO_VALUES
        or not lowered.replace("%s", "").strip(":@")
        or (value[0] in "^~" and value[1:].replace(".", "").isdigit())
        or (len(value) < 14 and value.rstrip(".…*").endswith(("_", "-")) and value[-1] in ".…*")
        or lowered.startswith(("your_", "your-", "$env:"))
        or (value[0] + value[-1] in ("<>", "{}", "%%") and not is_random(value[1:-1]))
        or (value[0] == "$" and (value[1:].isdigit() or _is_variable(value[1:])))
    )


def is_random(value: str) -> bool:
    """Whether it switches between digits, small and capital letters more often than words do."""
    if len(value) < 12 or not value.isascii() or any(character in value for character in " {\\"):
        return False
    if b"x" * 10 not in mask(value, ALPHANUMERIC + "+/"):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", value[:200])
    wordy = sum(len(piece) for piece in pieces if len(piece) > 3 and _has_vowels(piece))
    return len(pieces) >= 5 and wordy < 0.6 * sum(map(len, pieces))


def is_generated(value: str) -> bool:
    """Whether it is a password manager's jumble, whose brackets and dots would otherwise read as code."""
    if not 10 <= len(value) <= 64 or value.islower() or value.isupper():
        return False
    if not any(symbol in value for symbol in "!@#$%^&*") or any(mark in value for mark in " ,;\"'\\"):
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+|.", value)
    return 2 * len(pieces) >= len(value) and max(map(len, pieces)) < 6 and value.count(".") < 2


def is_expression(value: str) -> bool:
    """Whether it begins as a call, subscript, attribute, path or generic type does."""
    if is_generated(value):
        return False
    name = value.lstrip("&*!@$-")
    rest = name.lstrip(ALPHANUMERIC + "_$")
    if rest == name or name[0].isdigit():
        return False
    if rest.startswith(("(", "!(", "[", "<", "::", "->", "?.", "!.", ".#")):
        return True
    is_attribute = rest.startswith(".") and rest[1:2].isidentifier()
    return is_attribute and (
        "(" in rest or not any(len(part) >= 16 and is_random(part) for part in name.split("."))
    )


def is_password_like(value: str) -> bool:
    """Whether it is one word that mixes letters with digits or symbols, as `hunter2` and `s3cret!` do."""
    if is_generated(value):
        return True
    if len(value) < 6 or not value.isascii() or any(character in value for character in " ()[]{}<>\\"):
        return False
    lowered = value.lower()
    return (
        not value.startswith("/")
        and lowered != value.upper()
        and any(character in value for character in DIGITS + "!@#$%^&*")
        and lowered.rstrip(DIGITS + "-_") not in _NUMBERED_TERMS
        and not re.fullmatch(r"v?\d+[.-].*|.*\.[a-z]{1,4}(:\d+)?|\d+[a-z]{1,5}", lowered)
    )


def _has_vowels(word: str) -> bool:
    return 4 * sum(map(word.lower().count, "aeiouy")) >= len(word) - 1


def _is_variable(name: str) -> bool:
    return name.isidentifier() and (name.isupper() or not any(digit in name for digit in DIGITS))


def _is_path(value: str) -> bool:
    return value.startswith(_PATHS) or (value[0] == "/" and value.count("/") > 1 and value.islower())


def _is_label(value: str) -> bool:
    """Whether it names or describes a secret: "X-Api-Key", "OPENAI_API_KEY", "Enter your password"."""
    if " " in value:
        words = value.lower().rstrip(":.?!").split()
        is_message = value[0].isupper() or value[-1] in ":.?" or value.endswith(": ")
        return is_message and not _SECRET_WORDS.isdisjoint(words) and not words[-1].isdigit()
    words = split_words(value)
    return (
        len(words) > 1
        and "".join(words).isalpha()
        and not value.islower()
        and grade_of(value) is not None
        and ("_" in value or "-" in value)
    ) or value == "Password"
