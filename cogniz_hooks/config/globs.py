"""Match paths against globs that the snapshot holds as regular expressions."""

import re

# The regular expression ("" for a plain file ending), a lower-case literal that every match contains,
# and False for a `!` pattern.
Glob = tuple[str, str, bool]


def matches(globs: list[Glob], path: str) -> bool:
    """As in .gitignore, the last pattern that matches decides."""
    lowered = path.lower()
    for expression, literal, is_positive in reversed(globs):
        # Compiling every pattern would take as long as the rest of the hook.
        if literal in lowered and (re.search(expression, path) if expression else path.endswith(literal)):
            return is_positive
    return False
