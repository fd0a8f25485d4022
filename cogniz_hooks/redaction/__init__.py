"""Removes secrets and `<private>` blocks from text before it is stored.

A secret is found by its own shape (`tokens`, `blocks`), by its place in a URL or a known command (`places`),
by the name that it is assigned to (`assignments`), or by looking like a password near a word that means
credentials (`nearby`). Every hook runs this, and compiling a pattern takes as long as scanning a prompt, so
each finder looks for a literal before it uses a pattern.
"""

from collections.abc import Iterable

from .assignments import assigned_secrets
from .blocks import private_blocks, private_keys
from .nearby import nearby_secrets
from .places import placed_secrets
from .text import PRIVATE, REDACTED, Span, lower, occurrences
from .tokens import token_spans

_SHORTEST_KNOWN = 6
_MOST_PASSES = 5


def redact(text: str, known: Iterable[str] = ()) -> str:
    """Replace secrets, including the literal ones in `known`, by `[redacted]`, and blocks by `[private]`."""
    literals = [each for each in known if len(each) >= _SHORTEST_KNOWN and each not in REDACTED + PRIVATE]
    text = _replace(text, private_blocks(text), PRIVATE)
    # A replacement changes how its neighbours read. Repeating leaves nothing for a later call to find.
    for _ in range(_MOST_PASSES):
        redacted = _replace(text, _secrets(text, literals), REDACTED)
        if redacted == text:
            break
        text = redacted
    return text


def block_start(text: str, position: int) -> int:
    """Where an excerpt from `position` must begin for `redact` to see the block or key it lies in, if any."""
    for start, end in [*private_keys(text), *private_blocks(text)]:
        if start < position < end:
            position = start
    return position


def has_unclosed_block(text: str) -> bool:
    """Whether `redact` hides the end of the text because a `<private>` is never closed."""
    return any(end > len(text) for _, end in private_blocks(text))


def _secrets(text: str, literals: list[str]) -> list[Span]:
    spans, lowered = [*token_spans(text), *private_keys(text)], lower(text)
    for find in (placed_secrets, assigned_secrets, nearby_secrets):
        spans += find(text, lowered)
    for secret in literals:
        spans += [(start, start + len(secret)) for start in occurrences(text, secret)]
    return spans


def _replace(text: str, spans: Iterable[Span], marker: str) -> str:
    """Put one marker in place of each group of overlapping spans."""
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += (text[position:start], marker)
        position = max(position, end)
    return "".join(pieces) + text[position:]
