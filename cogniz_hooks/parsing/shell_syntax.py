"""Split a shell command line into its simple commands. Nothing is expanded, and no input is refused."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from cogniz_hooks.system.text import clip, one_line

_LONGEST_INPUT, _DEEPEST_NESTING, _LONGEST_WORD = 100_000, 20, 160
# Whatever matches none of these begins a word.
_PUNCTUATION = (
    r"(?P<blank>[ \t\r]+|\\\r?\n|#[^\n]*)"
    r"|(?P<heredoc><<-?(?!<))"
    r"|(?P<redirection>&>>?|\d?(?:<<<|[<>]&|>[>|]|[<>](?!\()))"
    r"|(?P<operator>&&|\|[|&]?|[;&()\n])"
)
# shlex knows quotes, but not that a substitution starts afresh, so the end of a word is found here.
_SPECIAL = r"""(?s)\\.|\$'(?:\\.|[^'\\])*'|'[^']*'|`[^`]*`|[$<>=]\(|[ \t\r\n"<>;&|()]"""
_SPECIAL_IN_QUOTES = r'(?s)\\.|`[^`]*`|\$\(|"'


class Command(NamedTuple):
    words: tuple[str, ...]  # Without their quotes, and without redirections.
    output_file: str  # Where its standard output is sent, if not to the terminal or a pipe.
    operator: str  # What follows it: `&&`, `||`, `|`, `&` or `;`.


class _Token(NamedTuple):
    kind: str
    text: str
    end: int


def split(line: str) -> list[Command]:
    """The commands in order. The body of a heredoc is data, and a substitution is part of a word."""
    commands: list[Command] = []
    words: list[str] = []
    redirection = output_file = ""
    for kind, text, _ in (*_tokens(line[:_LONGEST_INPUT]), _Token("operator", ";", 0)):
        if kind == "word" and redirection:
            if redirection.lstrip("1&") in (">", ">>", ">|"):
                output_file = _unquoted(text)
            redirection = ""
        elif kind == "word":
            words.append(_unquoted(text))
        elif kind in ("heredoc", "redirection"):
            redirection = text
        elif kind == "operator":
            operator = text.replace("|&", "|").strip("()\n") or ";"
            if words:
                commands.append(Command(tuple(words), output_file, operator))
            elif commands and commands[-1].operator == ";":  # As after the bracket in `(make) && ls`.
                commands[-1] = commands[-1]._replace(operator=operator)
            words, redirection, output_file = [], "", ""
    return commands


def substitutions(line: str) -> list[str]:
    """The command lines inside `$(…)` and backticks, other than in single quotes or the body of a heredoc."""
    found = []
    for kind, word, _ in _tokens(line[:_LONGEST_INPUT]):
        pattern, position = _SPECIAL, 0
        while kind == "word" and (mark := re.compile(pattern).search(word, position)):
            position = mark.end()
            if mark[0] == '"':
                pattern = _SPECIAL_IN_QUOTES if pattern is _SPECIAL else _SPECIAL
            elif mark[0].startswith("`"):
                found.append(mark[0].strip("`"))
            elif mark[0] in ("$(", "<(", ">("):
                position = _end_of_substitution(word, position, 1)
                found.append(word[mark.end() : position - 1])
    return found


def on_one_line(line: str) -> str:
    """The same commands, without comments and the bodies of heredocs, and with long words cut short."""
    result = ""
    for kind, text, _ in _tokens(line[:_LONGEST_INPUT]):
        if kind == "blank":
            text = " "
        elif text == "\n":
            result = result.rstrip()
            text = " " if result[-1:] in ("", ";", "&", "|", "(") else "; "
        elif "\n" in text or len(text) > _LONGEST_WORD:
            text = _shortened(text)
        result += text
    return one_line(result).removesuffix(";")


def _shortened(word: str) -> str:
    text = _unquoted(word)
    # This is how agents write a commit message of several lines.
    if message := re.match(r"\$\(cat <<\S+\n(.*)\n\s*\w+\s*\)$", text, re.DOTALL):
        text = message[1]
    return shlex.quote(clip(one_line(text).replace("'", '"'), _LONGEST_WORD))


def _tokens(line: str, position: int = 0, depth: int = 0) -> Iterator[_Token]:
    delimiters: list[str] = []  # Of the heredocs that begin on the next line.
    previous_kind = ""
    while position < len(line):
        if found := re.compile(_PUNCTUATION).match(line, position):
            kind, end = str(found.lastgroup), found.end()
        else:
            kind, end = "word", _end_of_word(line, position, depth)
        text = line[position:end]
        yield _Token(kind, text, end)
        position = end
        if kind == "word" and previous_kind == "heredoc":
            delimiters.append(_unquoted(text))
        while text == "\n" and delimiters:
            position = _end_of_heredoc(line, position, delimiters.pop(0))
        if kind != "blank":
            previous_kind = kind


def _end_of_word(line: str, position: int, depth: int) -> int:
    pattern = _SPECIAL
    while found := re.compile(pattern).search(line, position):
        position = found.end()
        if found[0] == '"':
            pattern = _SPECIAL_IN_QUOTES if pattern is _SPECIAL else _SPECIAL
        elif len(found[0]) == 1:
            return found.start()
        elif found[0] in ("$(", "<(", ">(", "=("):
            position = _end_of_substitution(line, position, depth + 1)
    return len(line)


def _end_of_substitution(line: str, position: int, depth: int) -> int:
    if depth > _DEEPEST_NESTING:
        return len(line)
    open_brackets = 1
    for token in _tokens(line, position, depth):
        open_brackets += {"(": 1, ")": -1}.get(token.text, 0)
        if not open_brackets:
            return token.end
    return len(line)


def _end_of_heredoc(line: str, position: int, delimiter: str) -> int:
    closing = re.compile(rf"^\t*{re.escape(delimiter)}(?=\r?$|\))", re.MULTILINE).search(line, position)
    return closing.end() if closing else len(line)


def _unquoted(word: str) -> str:
    if "$(" in word:
        return word.strip('"')
    if not any(mark in word for mark in "'\"\\"):
        return word
    try:
        return " ".join(shlex.split(word[:2000].replace("\\\n", "")))
    except ValueError:  # A quote is not closed.
        return word.strip("'\"")
