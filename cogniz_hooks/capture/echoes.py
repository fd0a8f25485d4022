"""Keep what we told an agent from being remembered again when it repeats it."""

from __future__ import annotations

from cogniz_hooks.model import turn
from cogniz_hooks.system.text import FRAME_NOTE

_SHORTEST_ECHO = 24


def without_echoes(answer: str, told: str) -> str:
    if not told:
        return answer
    known = _folded(told)
    told_lines = [line for line in map(_unlabelled, told.split("\n")) if len(line) >= _SHORTEST_ECHO]
    kept, has_echo = [], False
    lines = answer.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_quoted = line.startswith(">") and _folded(line) in known
        sentences = (
            [] if is_quoted or _is_of_the_frame(line, following) else line.replace(". ", ".\n").split("\n")
        )
        fresh = [
            each for each in sentences if len(_folded(each)) < _SHORTEST_ECHO or _folded(each) not in known
        ]
        rest = " ".join(fresh)
        for told_line in told_lines:
            rest = rest.replace(told_line, "…")
        has_echo = has_echo or rest != line
        if rest or not line:
            kept.append(rest)
    if not has_echo:
        return answer
    rest = "\n".join(kept).strip()
    # A few words that only introduced the echo are not an answer of their own.
    return rest if len(_folded(rest)) >= 2 * _SHORTEST_ECHO or _has_number(rest) else turn.ECHO


def _unlabelled(line: str) -> str:
    return turn.parse(line)[0].text.strip() if line else ""


def _folded(text: str) -> str:
    return " ".join(text.lower().split()).strip('>-*•"“”. ')


def _is_of_the_frame(line: str, following: str) -> bool:
    return line == FRAME_NOTE or _is_header(line) or (line.endswith(":") and _is_header(following))


def _is_header(line: str) -> bool:
    return line.startswith("[") and " · " in line


def _has_number(text: str) -> bool:
    return any(word.strip(".,").isdigit() for word in text.split())
