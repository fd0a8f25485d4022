"""Removes secrets and `<private>` blocks from text before it is stored.

Every hook imports this package, and compiling one pattern takes as long as scanning a whole prompt. So each
finder looks for literals first, and compiles or imports what it needs only once one of them is there.
"""

from __future__ import annotations

from .blocks import block_start, private_blocks, private_keys
from .names import secret_names
from .rules import rule_matches
from .text import PRIVATE, REDACTED, lower_ascii, occurrences

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from .text import Span

__all__ = ["block_start", "redact"]

_SHORTEST_KNOWN = 6
_MOST_PASSES = 5


def redact(text: str, known: Iterable[str] = ()) -> str:
    """Replace secrets, including the literal ones in `known`, by `[redacted]`, and blocks by `[private]`."""
    literals = [
        secret
        for secret in known
        if len(secret) >= _SHORTEST_KNOWN and secret not in REDACTED and secret not in PRIVATE
    ]
    text = _replace(text, private_blocks(lower_ascii(text)), PRIVATE)
    # A replacement changes how its neighbours read. Repeating leaves nothing for a later call to find.
    for _ in range(_MOST_PASSES):
        before, text = text, _replace(text, _secrets(text, literals), REDACTED)
        if text == before:
            break
    return text


def _secrets(text: str, literals: list[str]) -> list[Span]:
    lowered = lower_ascii(text)
    spans = [(start, start + len(secret)) for secret in literals for start in occurrences(text, secret)]
    spans += private_keys(text, lowered)
    spans += rule_matches(text, lowered)
    if names := secret_names(text, lowered):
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
