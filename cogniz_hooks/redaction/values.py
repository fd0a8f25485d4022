"""Judges a value: is it a secret, or a placeholder, a name or a word?"""

from __future__ import annotations

import re

from .names import CREDENTIAL, KEY, PASSWORD, grade_of, split_words
from .text import DIGITS, PRIVATE, REDACTED

_REFERENCES = (REDACTED, PRIVATE, "${", "$(", "{{", "#{", "%(", "<%", "process.env.", "op://", "arn:", "env(")
_PATHS = ("./", "../", "~/", "http://", "https://", "file:")
_NO_VALUES = frozenset(
    [
        "none",
        "null",
        "nil",
        "undefined",
        "true",
        "false",
        "yes",
        "no",
        "on",
        "off",
        "required",
        "optional",
        "%s",
        "%r",
        "%v",
    ]
)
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
        or lowered.startswith(("your_", "your-", "$env:"))
        or (value[0] + value[-1] in ("<>", "{}", "%%") and not is_random(value[1:-1]))
        or (value[0] == "$" and (value[1:].isdigit() or _is_variable(value[1:])))
    )


def is_random(value: str) -> bool:
    """Whether it switches between digits, small and capital letters more often than words do."""
    if len(value) < 12 or " " in value or not value.isascii():
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", value)
    wordy = sum(len(piece) for piece in pieces if len(piece) > 3 and piece.isalpha() and _has_vowels(piece))
    longest = max(map(len, re.split(r"[^A-Za-z0-9+/]", value)))
    return longest >= 10 and len(pieces) >= 5 and wordy < 0.6 * len(value)


def is_password_like(value: str) -> bool:
    """Whether it is one word that mixes letters with digits or symbols, as `hunter2` and `s3cret!` do."""
    if len(value) < 6 or not value.isascii() or any(character in value for character in " ()[]{}<>\\"):
        return False
    lowered = value.lower()
    return (
        lowered != value.upper()
        and any(character in value for character in DIGITS + "!@#$%^&*")
        and not lowered.startswith(
            ("sha", "md5", "utf", "base", "argon", "pbkdf", "aes", "rsa", "ed25", "x509")
        )
        and not lowered.startswith(("oauth", "rfc", "int", "uint", "float", "#", "&", "*", "@"))
        and not re.fullmatch(r"v?\d+[.-].*|.*\.[a-z]{1,4}(:\d+)?|\d+[a-z]+", lowered)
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
        return any(word in value.lower() for word in ("password", "passphrase", " key", "token"))
    words = split_words(value)
    return (
        len(words) > 1
        and "".join(words).isalpha()
        and not value.islower()
        and grade_of(value) is not None
        and ("_" in value or "-" in value)
    ) or value == "Password"
