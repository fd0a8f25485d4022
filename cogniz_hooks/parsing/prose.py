"""Read text that people write: its sentences, and which of it they pasted rather than typed."""

import re
from collections import Counter

FENCES = ("```", "~~~")

_SENTENCE_END = r"(?<=[.?!])\s+|(?<=。)|(?<=？)|(?<=！)"
_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "etc.", "cf.")

_DIGITS = b"0123456789"
_BYTES_OF_PROSE = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ ,'`" + bytes(range(128, 256))
LONGEST_LINE = 400  # A longer one is a paragraph, or a log whose line breaks were lost.

# How compilers, test runners and loggers open a message. All that follows on the line is theirs.
_DIAGNOSTIC = (
    r"(?<!\S)(?:\w*(?:Error|Exception|Warning)|error|warning|fatal|panic|Caused by)(?:\[\w+\]| \w+\d)?: .*"
    r"|(?<!\S)\[?(?:ERROR|npm ERR!|WARN|WARNING|FATAL|INFO|DEBUG|FAIL|FAILED)\]?:? .*"
    r"|^(?:note: |help: |hint: |remote: |Traceback \(|E {3}|\$ |\S+:\d+(?::\d+)?: ).*"
)
# Code, quotations and addresses inside a line. An apostrophe opens a quotation only at the start of a word.
_QUOTED = r"`[^`]*`|\"[^\"]*\"|“[^“”]*”|«[^«»]*»|「[^「」]*」|(?<!\S)'[^']*'(?!\w)|(?<![\w+])[\w+]+://\S+"
_OPENING_TAG = r"<([\w-]+)(?: [^<>]*)?>"


def split_sentences(line: str) -> list[str]:
    """The sentences of one line, each with its closing mark."""
    sentences: list[str] = []
    for piece in re.split(_SENTENCE_END, line.strip()):
        if sentences and _is_unfinished(sentences[-1]):
            sentences[-1] += " " + piece
        elif piece:
            sentences.append(piece)
    return sentences


def _is_unfinished(sentence: str) -> bool:
    """The full stop of an abbreviation, or of a list item's number, ends no sentence."""
    return sentence.endswith(_ABBREVIATIONS) or (sentence.endswith(".") and sentence[:-1].isdigit())


def own_words(text: str) -> str:
    """What the writer said themselves: the text without logs, code, quotations, tagged blocks and URLs.

    Lines keep their order, and blank lines still divide paragraphs. Where in doubt, words are left out.
    """
    lines = _outside_blocks(text.splitlines())
    kept = []
    for line, is_pasted in zip(lines, pasted_lines(lines), strict=True):
        if is_pasted or line.lstrip().startswith(">"):
            continue
        words = _without_insets(line).split()
        if words or not line.strip():
            kept.append(" ".join(words))
    return "\n".join(kept).strip()


def _without_insets(line: str) -> str:
    """Most lines have neither a quotation nor a message, and the patterns are slow to compile."""
    if any(mark in line for mark in ("`", '"', "“", "«", "「", " '", "://")) or line.startswith("'"):
        line = re.sub(_QUOTED, " ", line)
    if any(mark in line for mark in (": ", "ERR", "WARN", "FA", "INFO", "DEBUG")) or line.startswith(
        ("Traceback", "E ", "$ ")
    ):
        line = re.sub(_DIAGNOSTIC, "", line)
    return line


def _outside_blocks(lines: list[str]) -> list[str]:
    """The lines that are neither between code fences nor between a tag and its closing tag."""
    closing_tags = set(re.findall(r"</[\w-]+>", "\n".join(lines)))
    outside = []
    closing = ""
    for line in lines:
        start = line.strip()
        tag = re.match(_OPENING_TAG, start) if closing_tags else None
        if closing:
            if closing in line:
                closing = ""
        elif start.startswith(FENCES) and start.count(start[:3]) == 1:
            closing = start[:3]
        elif tag and f"</{tag[1]}>" in closing_tags:
            if f"</{tag[1]}>" not in line:
                closing = f"</{tag[1]}>"
        else:
            outside.append(line)
    return outside


def pasted_lines(lines: list[str]) -> list[bool]:
    """For each line, whether it looks like a program's output or source rather than like prose."""
    openings = [without_digits(line)[:8] for line in lines]
    counts = Counter(openings)
    return [_looks_pasted(line, counts[opening]) for line, opening in zip(lines, openings, strict=True)]


def without_digits(line: str) -> bytes:
    """A key that is equal for lines of a log that differ only in their times and counts."""
    return line.encode("utf-8", "replace").translate(None, _DIGITS)


def count_symbols(line: str) -> int:
    """The number of digits and punctuation marks, other than the commas and quotes of prose."""
    return len(line.encode("utf-8", "replace").translate(None, _BYTES_OF_PROSE))


def _looks_pasted(line: str, lines_opening_alike: int) -> bool:
    """Programs repeat themselves, indent, and start a line with something other than a word."""
    symbols = count_symbols(line)
    words = line.split()
    if lines_opening_alike >= 3 and symbols >= 3:
        return True
    is_statement = line[:1].islower() and "(" in line and line.endswith(("):", ";", "{"))
    if is_statement or words[1:2] == ["="] or line.startswith(("# ", "// ")):
        return True
    is_list_item = bool(words) and len(words[0]) <= 3 and not words[0].strip("-*•.)0123456789")
    if is_list_item:
        words = words[1:]
    elif line.startswith(("    ", "\t")) or (line.startswith(" ") and symbols > 0.05 * len(line)):
        return True
    if not words or words[0].startswith("`") or words[0].strip('*"(),.:!?').replace("'", "").isalpha():
        return len(line) > LONGEST_LINE and symbols > 0.15 * len(line)
    return symbols > 0.1 * len(line)
