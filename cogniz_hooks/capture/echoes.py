"""Keep what we told an agent from being remembered again when it repeats it."""

from cogniz_hooks.model import turn
from cogniz_hooks.system.text import FRAME_NOTE

_SHORTEST_ECHO = 24


def without_echoes(answer: str, told: str) -> str:
    """The answer without what only repeats `told`; ECHO if nothing of its own is left."""
    if not told:
        return answer
    known = _folded(told)
    told_lines = [line for line in map(_unlabelled, told.split("\n")) if len(line) >= _SHORTEST_ECHO]
    lines = answer.split("\n")
    kept = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_quoted = line.startswith(">") and _folded(line) in known
        if is_quoted or _is_of_the_frame(line, following):
            continue
        rest = _without_known_sentences(line, known)
        for told_line in told_lines:
            rest = rest.replace(told_line, "…")
        if rest or not line:
            kept.append(rest)
    if kept == lines:
        return answer
    rest = "\n".join(kept).strip()
    # A few words that only introduced the echo are not an answer of their own.
    if len(_folded(rest)) < 2 * _SHORTEST_ECHO and not _has_number(rest):
        return turn.ECHO
    return rest


def _without_known_sentences(line: str, known: str) -> str:
    fresh = []
    for sentence in line.replace(". ", ".\n").split("\n"):
        folded = _folded(sentence)
        if len(folded) < _SHORTEST_ECHO or folded not in known:
            fresh.append(sentence)
    return " ".join(fresh)


def _unlabelled(line: str) -> str:
    label, _, rest = line.partition(": ")
    return rest.strip() if label in turn.KINDS_BY_LABEL else line.strip()


def _folded(text: str) -> str:
    return " ".join(text.lower().split()).strip('>-*•"“”. ')


def _is_of_the_frame(line: str, following: str) -> bool:
    return line == FRAME_NOTE or _is_header(line) or (line.endswith(":") and _is_header(following))


def _is_header(line: str) -> bool:
    return line.startswith("[") and " · " in line


def _has_number(text: str) -> bool:
    return any(word.strip(".,").isdigit() for word in text.split())
