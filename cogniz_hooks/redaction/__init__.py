"""Removes secrets and `<private>` blocks from text before it is stored.

Every hook imports this package, and loading one module or compiling one pattern takes as long as scanning a
whole prompt. So literals are looked for first, and a finder is loaded only once its literal is there.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from .rules import rule_matches
from .text import PRIVATE, REDACTED, lower_ascii, occurrences

if TYPE_CHECKING:
    from collections.abc import Iterable

    from .text import Span

__all__ = ["block_start", "redact"]

_SHORTEST_KNOWN = 6
_MOST_PASSES = 5
_NAME_STEMS = (
    "pass",
    "pw",
    "secret",
    "token",
    "key",
    "auth",
    "cred",
    "cookie",
    "salt",
    "sessi",
    "_pat",
    "psk",
)


def redact(text: str, known: Iterable[str] = ()) -> str:
    """Replace secrets, including the literal ones in `known`, by `[redacted]`, and blocks by `[private]`."""
    literals = [
        secret
        for secret in known
        if len(secret) >= _SHORTEST_KNOWN and secret not in REDACTED and secret not in PRIVATE
    ]
    if "<" in text and "<private>" in (lowered := lower_ascii(text)):
        from .blocks import private_blocks

        text = _replace(text, private_blocks(lowered), PRIVATE)
    # A replacement changes how its neighbours read. Repeating leaves nothing for a later call to find.
    for _ in range(_MOST_PASSES):
        before, text = text, _replace(text, _secrets(text, literals), REDACTED)
        if text == before:
            break
    return text


def block_start(text: str, position: int) -> int:
    """Where an excerpt from `position` must begin for `redact` to see the block or key it lies in, if any."""
    # `position` may be in the middle of a marker, so look a little further.
    lowered = lower_ascii(text[: position + 100])
    if "<private>" not in lowered and "private key" not in lowered:
        return position
    from .blocks import open_block_start, open_key_start

    return open_block_start(lowered, open_key_start(text, lowered, position))


def _secrets(text: str, literals: list[str]) -> list[Span]:
    lowered = lower_ascii(text)
    spans = [(start, start + len(secret)) for secret in literals for start in occurrences(text, secret)]
    spans += rule_matches(text, lowered)
    if "private key" in lowered:
        from .blocks import private_keys

        spans += private_keys(text, lowered)
    if stems := [stem for stem in _NAME_STEMS if stem in lowered]:
        from .names import secret_names

        if names := secret_names(text, lowered, stems):
            from .assignments import assigned_secrets

            spans += assigned_secrets(text, names)
    return spans


def _replace(text: str, spans: Iterable[Span], marker: str) -> str:
    """Put one marker in place of each group of overlapping spans."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += (text[position:start], marker)
        position = max(position, end)
    return "".join([*pieces, text[position:]])
