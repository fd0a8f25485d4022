"""Tell the user's own words from the logs, traces and code pasted among them."""

from __future__ import annotations

# How far a line is taken for what the user wants.
PROSE, PASTED_ERROR, PASTED = 1.0, 0.8, 0.5

_LEAST_PASTED = 200  # characters: a line or two of code is part of the request
_PASTED_ENDS = 20  # lines: between these, only errors are worth reading
_LONGEST_LINE = 400  # a longer one may be both, if its line breaks were lost
_SENTENCE_ENDS = (". ", "? ", "! ", "。", "？", "！")
_ERROR_SIGNS = ("error", "exception", "fail", "fatal", "panic", "denied", "refused", "cannot", "not found")
_PROSE_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ ,'`" + bytes(range(128, 256))


def trusted_lines(text: str) -> list[tuple[str, float]]:
    """Each line with its trust. Pasted lines that differ only in their numbers come once."""
    lines = [
        piece.rstrip()
        for line in text.splitlines()
        for piece in (split_sentences(line) if len(line) > _LONGEST_LINE else (line,))
    ]
    shapes = [line.encode("utf-8", "replace").translate(None, b"0123456789") for line in lines]
    openings: dict[bytes, int] = {}
    for shape in shapes:
        openings[shape[:8]] = openings.get(shape[:8], 0) + 1
    pasted = [_looks_pasted(line, openings[shape[:8]]) for line, shape in zip(lines, shapes, strict=True)]
    if sum(len(line) for line, is_pasted in zip(lines, pasted, strict=True) if is_pasted) < _LEAST_PASTED:
        return [(line, PROSE) for line in lines]
    trusted = []
    seen = set()
    for line, shape, is_pasted in zip(lines, shapes, pasted, strict=True):
        if not is_pasted:
            trusted.append((line, PROSE))
        elif shape not in seen:
            seen.add(shape)
            is_error = any(map(line.lower().__contains__, _ERROR_SIGNS))
            trusted.append((line, PASTED_ERROR if is_error else PASTED))
    middle = set([at for at, (_, trust) in enumerate(trusted) if trust == PASTED][_PASTED_ENDS:-_PASTED_ENDS])
    return [pair for at, pair in enumerate(trusted) if at not in middle]


def split_sentences(line: str) -> list[str]:
    for end in _SENTENCE_ENDS:
        line = line.replace(end, "\n")
    return line.split("\n")


def _looks_pasted(line: str, opening_alike: int) -> bool:
    """Machines repeat themselves, indent, and start a line with something other than a word."""
    symbols = len(line.encode("utf-8", "replace").translate(None, _PROSE_BYTES))
    is_statement = line[:1].islower() and "(" in line and line.endswith(("):", ";", "{"))
    if is_statement or (opening_alike >= 3 and symbols >= 3):
        return True
    words = line.lower().split()
    if words[1:2] == ["="] or line.startswith(("# ", "// ")):
        return True
    if words and not words[0].strip("-*•.)0123456789") and len(words[0]) <= 3:
        words = words[1:]  # an item of a list
    elif line.startswith(("    ", "\t")) or (line.startswith(" ") and symbols > 0.05 * len(line)):
        return True
    if not words or words[0].startswith("`") or words[0].strip('*"(),.:!?').replace("'", "").isalpha():
        return symbols > 0.15 * len(line) and len(line) > _LONGEST_LINE
    return symbols > 0.1 * len(line)
