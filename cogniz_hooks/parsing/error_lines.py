"""Pick the lines that say what went wrong out of a command's output, and recognise them again."""

from __future__ import annotations

import re

MOST_ERRORS = 5
_LONGEST_LINE, _MOST_LINES = 240, 1500

_HINTS = ("rror", "ERR", "xception", "assert", "panic", "fatal", "undefined reference")
_PHRASES = ("not found", "no such file", "permission denied", "connection refused", "already in use")
_MESSAGE = (
    r"\b(?:\w+\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?:: .+|$)"
    r"|\b(?:fatal error|error|ERROR|fatal|panic)(?:\[\w+\]| TS\d+)?: .+"
    r"|^assert(?:ion)? .+|^npm (?:error|ERR!) .+|undefined reference to .+"
)
_COMMONPLACE = (
    *("cannot read propert", "'nonetype' object", "index out of", "nil pointer", "nullpointer"),
    *("division by zero", "connection refused", "failed to connect", "called `option::unwrap"),
)
# What tools print after any failure, whatever its cause.
_SUMMARIES = (
    *(
        "could not compile",
        "aborting due to",
        "test failed, to rerun",
        "ld returned",
        "linker command failed",
    ),
    *("exit code", "exit status", "exited with", "exited-with-error", "command failed", "build failed"),
    *("complete log", "make: ***", "metadata-generation-failed", "tests failed", "lifecycle script"),
    *("npm error code", "npm err! code", "npm error path", "npm err! path", "npm error command"),
)
_VARYING = (
    r"(?P<kept>\b(?:errno|status|http|code|error) \d{1,3}\b)"
    r"|(?P<folders>(?:[a-z]:)?[\w.~@\\/-]*[/\\](?=[\w.]))"
    r"|(?P<address>0x[0-9a-f]+|\b(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{6,}\b|\btmp\w{6,}|localhost|::1?(?=:\d)|::(?=:))"
    r"|(?<![\w.])\d[\d.:]*(?:m?s|[kmg]i?b)?\b"
)


def error_lines(output: str) -> list[str]:
    """Each stands by itself, without its place in a file. Empty if the output names no cause."""
    raw = output.split("\n")
    raw = raw if len(raw) <= _MOST_LINES else raw[: _MOST_LINES // 2] + raw[-_MOST_LINES // 2 :]
    lines = [line[:1000].removeprefix("E  ").strip() for line in raw]
    found: dict[str, str] = {}
    test = ""
    for at, line in enumerate(lines):
        if line.startswith(("___", "---- ")) and line.strip("_- "):
            test = line.strip("_- ").removesuffix(" stdout")
        elif not _is_quoted_code(raw[at], line) and (message := _message(lines, at, test, bool(found))):
            found.setdefault(error_key(message), message[:_LONGEST_LINE])
            if len(found) == MOST_ERRORS:
                break
    return list(found.values()) or _last_words(lines)


def error_key(line: str) -> str:
    """The same for one error wherever and whenever it happens."""
    line = line[:_LONGEST_LINE].lower().translate({0x2018: "'", 0x2019: "'"})
    keeps_numbers = "assert" in line  # There the values are what tells one failure from another.

    def replacement(found: re.Match[str]) -> str:
        if found["folders"]:
            return ""
        return found[0] if found["kept"] or (keeps_numbers and not found["address"]) else "#"

    return " ".join(re.sub(_VARYING, replacement, line).replace("#:#", "#").split())


def is_commonplace(line: str) -> bool:
    """Whether faults that have nothing in common give this same message."""
    return any(phrase in line.lower() for phrase in _COMMONPLACE)


def reports_failure(output: str, *, is_of_a_build: bool = True) -> bool:
    """For a command whose exit status is hidden. Any other program may just be printing a log."""
    starts: tuple[str, ...] = ("FAILED ", "error[E", "npm error ", "Traceback (most recent call", "E   ")
    starts += ("ERROR ", "ERROR: ", "error: ") if is_of_a_build else ()
    return any(
        line.startswith(starts) or "): error TS" in line or ": error: " in line
        for line in output[-20_000:].split("\n")
    )


def _is_quoted_code(raw: str, line: str) -> bool:
    if line.startswith(("raise ", "throw ", "except ", "at ", ">", "|", "#")):
        return True
    return line.partition(" |")[0].isdigit() or (raw.startswith("    ") and line.startswith("assert"))


def _message(lines: list[str], at: int, test: str, has_others: bool) -> str:
    line = lines[at]
    lowered = line.lower()
    if any(summary in lowered for summary in _SUMMARIES):
        return ""
    if line.startswith(("FAILED ", "ERROR ")):  # pytest's closing list repeats errors, cut short.
        if has_others or line.endswith("..."):
            return ""
        test, _, line = line.rpartition("::")[2].partition(" - ")
    if "panicked at" in line and at + 1 < len(lines):
        return "" if lines[at + 1].startswith("assertion") else f"panic: {lines[at + 1]}"
    found = re.search(_MESSAGE, line) if any(hint in line for hint in _HINTS) else None
    if not found:
        is_named = any(phrase in lowered for phrase in _PHRASES)
        return (
            line.partition(": ")[2]
            if is_named and line.startswith(("/bin/", "bash: ", "sh: "))
            else line * is_named
        )
    return _with_context(found[0], lines, at, test)


def _with_context(message: str, lines: list[str], at: int, test: str) -> str:
    """Some messages are the same for unrelated faults, and need the lines around them."""
    following = [line for line in lines[at + 1 : at + 7] if line]
    if message.startswith("error[E"):
        label = next((line.rpartition("^")[2].strip() for line in following if "^" in line), "")
        return f"{message} ({label})" if label and "`" not in message else message
    if " " not in message:  # A bare class name says nothing, unless the traceback shows the failed assertion.
        source = next((line for line in lines[max(at - 2, 0) : at] if line.startswith("assert ")), "")
        return f"{message}: {source}" if source and message == "AssertionError" == lines[at] else ""
    if "ssert" not in message:
        return message
    if message.endswith((":", "failed")):
        details = [line for line in following[:3] if not line.startswith(("at ", "note:", "stack backtrace"))]
        message = " ".join([message, *details])
    return f"{message[:160]} (in {test})" if test else message


def _last_words(lines: list[str]) -> list[str]:
    """A script of the project's own may just print a sentence and exit."""
    last = next((line for line in reversed(lines) if line), "")
    words = [word for word in last.lower().split() if word.strip(".,:").isalpha()]
    is_tally = any(word.strip(".,:") in ("passed", "failed", "errors", "problems") for word in words)
    is_sentence = len(words) >= 4 and not is_tally and not any(each in last.lower() for each in _SUMMARIES)
    return [last[:_LONGEST_LINE]] if is_sentence else []
