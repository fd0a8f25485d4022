"""Read a command's output: whether it failed, which lines say why, and how to know those lines again."""

from __future__ import annotations

import re
from functools import lru_cache

from cogniz_hooks.parsing import shell
from cogniz_hooks.system.text import clip, clip_middle

MOST_ERRORS = 5
_LONGEST_LINE, _MOST_LINES = 240, 1500

# The patterns are compiled on first use, since most hooks need none of them.
_FILE = r"(?<![\w@./\\-])[\w@./\\-]*\w\.[A-Za-z]\w{0,6}"
# What a runner, or the tool that started it, says of the whole run.
_FAILED_VERDICT = (
    r"(?:^|[,;:=|(] ?|  |found )[1-9]\d* (?:tests? |examples? )?(?:fail(?:ed|ing|ures?)?|errors?|issues?)"
    r"(?:$|[,;:.)]| [|(=]| in | generated)|\b(?:failures|failed|errors): +[1-9]\d*(?:$|[,.)])"
    r"|^(?-i:(?:--- )?FAIL(?:$|: |\s+\S*[/.]\w|\t)|FAILED (?:\(|\S+\.py)|FAILURES!)"
    r"|^\(fail\) |^not ok \d|^(?:# |ℹ )fail [1-9]"
    r"|\bbuild fail(?:ed|ure)\b|^error: could not compile|^failed to compile|\btask failed$"
    r"|^g?make.*: \*\*\* |^npm (?:error|err!) |elifecycle|^err_pnpm|^error: (?:script|recipe) .* code [1-9]"
    r"|\bwould be reformatted|code style issues found"
    r"|^error command failed|^exit (?:status |code:? ?)[1-9]\d*$"
)
_PASSED_VERDICT = (
    r"(?:^|[,;:=|.] ?|  )[1-9]\d* (?:tests? )?pass(?:ed|ing)?\b|(?:^|, )0 (?:fail|issues|errors)"
    r"|\b(?:failures|failed): +0\b|^(?-i:ok\s+\S+\s+[(\d]|OK(?: \(|$)|PASS$)|^(?:# |ℹ )fail 0"
    r"|\ball (?:\w+ )?(?:tests|checks) passed|^success: no issues|\bbuild succe|\bbuilt in \d"
    r"|\bcompiled successfully|^finished .* target"
)
# A closing count with no failure in it. Whatever stands before it was printed by tests that passed.
_CLEAN_TOTAL = (
    r"^(?:0 fail|[#ℹ] fail 0|[= ]*\d+ passed(?:, \d+ (?:skipped|warnings?|deselected|xfailed))* in \d.*)$"
)
# Lines that only a compiler, a linter or a crash prints.
_DIAGNOSTIC = (
    rf"^(?:\w+: )?{_FILE}(?::\d+:\d+:? (?!warning|note)|[:(][\d:,]+\)?:? (?:- )?(?:fatal )?error\b)"
    r"|^error(?:\[\w+\]| TS\d+):|^\d+:\d+ +error |^Traceback \(most recent call|^panic: "
)
# The command was wrong, so the work that it was meant to start never began.
_MISTYPED = (
    r"command not found|: not found$|is not recognized as|no matches found:|^usage: |missing script"
    r"|\b(?:unknown|unrecognized|unexpected|invalid|illegal|no such) (?:sub)?"
    r"(?:command|option|flag|argument|switch|task|json field)|script not found|command \S+ not found"
    r"|no_script|no rule to make target|no tests? (?:files )?(?:found|ran)|file or directory not found"
    r"|^(?:\S*sh|\(eval\)|cd):.*(?:no such file|permission denied|syntax error|parse error)"
    r"|can't open file|python[\d.]*: no module named|no configuration file|could not find `cargo.toml`"
    r"|could not read package.json|no projects matched|does not contain main module"
    r"|(?:can't|cannot|could not) find .*config file"
)
_CUT_SHORT = (
    r"^exit code (?:124|130|137|143)$|command (?:timed out|was (?:killed|aborted|cancell?ed))|^killed\b"
    r"|^keyboardinterrupt|request interrupted|user doesn't want|permission to use|rejected by (?:the )?user"
    r"|\b(?:blocked|denied) by\b|requires approval"
)
_FAILED_TEST = r"(?:--- FAIL:|\(fail\)|●(?! Console| Test suite)|not ok \d+ -) (.+?)(?: [(\[][\d.]+ ?m?s.)?$"
_MESSAGE = (
    r"\b(?:\w+\.)*(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?:: .+|$)"
    r"|\b(?:fatal error|error|ERROR|fatal|panic)(?:\[\w+\]| [A-Z]+\d+)?: .+"
    r"|^assert(?:ion)? .+|^npm (?:error|ERR!) .+|undefined reference to .+|^ERR_\w+ .+"
)
# A linter's finding or a compiler's message, after the place or the mark that stands before it.
_FINDING = (
    rf"(?:(?:\w+: |\[ERROR\] )?{_FILE}:\[?\d+(?:[:,]\d+)?\]?:?|\d+:\d+ +error|×) +(?!in |warning|note)(.+ .+)"
)
_PLAIN_CAUSE = (
    r"not found|no such file|permission denied|connection refused|already in use|no matches found"
    r"|\b(?:unknown|illegal|invalid) (?:command|option|flag|json field)"
)
# What tools print after any failure, whatever its cause.
_SUMMARY = (
    r"could not compile|aborting due to|to rerun|ld returned|exit (?:code|status)|exited.with|too many errors"
    r"|(?:command|build|tests|task|script|generation).failed|complete log|make: \*\*\*|lifecycle script"
    r"|npm err\S+ (?:code|path|command)|were emitted|run_first_fail|for more information|^hint:"
)
_COMMONPLACE = (
    r"cannot read propert|'nonetype' object|index out of|nil pointer|nullpointer|division by zero"
    r"|connection refused|failed to connect|called `option::unwrap|expect\(|timed? ?out|invalid syntax"
    r"|unexpected (?:token|eof|end)|segmentation fault|internal server error"
)
_VARYING = (
    r"(?P<kept>\b(?:errno|status|http|code|error) \d{1,3}\b)"
    r"|(?P<folders>(?:[a-z]:)?[\w.~@\\/-]*[/\\](?=[\w.]))"
    r"|(?P<address>0x[0-9a-f]+|\b(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{6,}\b|\btmp\w{6,}|localhost|::1?(?=:\d)|::(?=:))"
    r"|(?<![\w.])\d[\d.:]*(?:m?s|[kmg]i?b)?\b"
)


def reports_failure(command: str, output: str) -> bool:
    """Whether a command whose exit status is not known has failed.

    A runner's verdict counts for more than a line that looks like an error, since passing tests log those
    too. A program that is no check may be printing any log, so only a crash or a refusal to start counts.
    """
    if not shell.is_check(command):
        has_worked = bool(shell.working_stages(command))
        return has_worked and (_has(r"^Traceback \(most recent call", output) or is_mistyped(output))
    if _has(_FAILED_VERDICT, _without_logs(command, output)):
        return True
    if _has(_PASSED_VERDICT, output):
        return False
    return _has(rf"{_DIAGNOSTIC}|^(?:error: |\[error\] |(?-i:ERROR |E   )|× )", output) or is_mistyped(output)


def reports_success(command: str, output: str) -> bool:
    """Whether the command is a check whose runner says that it passed."""
    return shell.is_check(command) and _has(_PASSED_VERDICT, output) and not reports_failure(command, output)


def is_mistyped(output: str) -> bool:
    """Whether the fault is in the command itself. Once the work has begun, such words are its own output."""
    has_begun = rf"\b[1-9]\d* (?:fail|pass)|^(?:--- )?(?-i:FAIL)|{_DIAGNOSTIC}"
    return _has(_MISTYPED, output) and not _has(has_begun, output)


def was_cut_short(output: str) -> bool:
    """Whether the command timed out, was stopped or was not allowed to start."""
    return _has(_CUT_SHORT, output)


def error_lines(output: str) -> list[str]:
    """The lines that say what went wrong, without their places in files. Failed tests come first."""
    raw_lines = _lines(output)
    lines = [line.removeprefix("E  ").strip() for line in raw_lines]
    tests = [f"FAIL: {found[1]}" for line in lines if (found := re.match(_FAILED_TEST, line))]
    errors = {error_key(test): test for test in tests[:2]}
    test = ""
    for at, line in enumerate(lines):
        if line.startswith(("___", "---- ")) and line.strip("_- "):
            test = line.strip("_- ").removesuffix(" stdout")
        elif line.startswith(("FAILED ", "ERROR ")) and (errors or line.endswith("...")):
            continue  # pytest's closing list repeats the errors, cut short.
        elif not _is_quoted_code(raw_lines[at]) and (message := _message(lines, at, test)):
            errors.setdefault(error_key(message), message)
        if len(errors) == MOST_ERRORS:
            break
    return [error[:_LONGEST_LINE] for error in errors.values()] or _last_sentence(lines)


def telling_part(output: str, limit: int) -> str:
    """As much as fits. Of a long output, that is the lines that name a file or give the verdict."""
    if len(output) <= limit:
        return output
    pattern = rf"{_FILE}(?:[:(]\d|\", line|::)|^(?:at |--> )?{_FILE}(?: \w+ ━|$)"
    pattern = "|".join((pattern, _FAILED_VERDICT, _PASSED_VERDICT, _DIAGNOSTIC, _MISTYPED, _CUT_SHORT))
    lines = [clip(line.strip(), 160) for line in _lines(output)]
    own_lines = [
        line for line in lines if not re.search(r"node_modules|site-packages|node:|/lib/python", line)
    ]
    telling = dict.fromkeys(line for line in own_lines if re.search(pattern, line, re.IGNORECASE))
    if len(telling) < 2:
        return clip_middle(output, limit)
    return clip_middle("\n".join(telling), limit)


def error_key(line: str) -> str:
    """The same for one error wherever and whenever it happens."""
    line = line[:_LONGEST_LINE].lower().translate({0x2018: "'", 0x2019: "'"})
    keeps_numbers = "assert" in line  # There the values are what tells one failure from another.

    def replacement(found: re.Match[str]) -> str:
        if found["folders"]:
            return ""
        if found["kept"] or (keeps_numbers and not found["address"]):
            return found[0]
        return "#"

    return " ".join(re.sub(_VARYING, replacement, line).replace("#:#", "#").split())


def is_commonplace(line: str) -> bool:
    """Whether faults that have nothing in common give this same message."""
    return _has(_COMMONPLACE, line)


def is_summary(line: str) -> bool:
    """Whether it only says that something failed."""
    return _has(_SUMMARY, line)


def _lines(output: str) -> list[str]:
    lines = output.split("\n")
    if len(lines) > _MOST_LINES:
        lines = lines[: _MOST_LINES // 2] + lines[-_MOST_LINES // 2 :]
    return [line[:500] for line in lines]


@lru_cache(maxsize=64)
def _plain(output: str) -> str:
    """Without colours, indents, our mark on an error, and a task runner's `[name]` before each line."""
    lines = (re.sub(r"\x1b\[[\d;]*m", "", line).strip() for line in _lines(output))
    return re.sub(r"(?m)^! |^\[[a-z][\w:-]*\] +", "", "\n".join(lines))


def _has(pattern: str, output: str) -> bool:
    return re.search(pattern, _plain(output), re.IGNORECASE | re.MULTILINE) is not None


def _without_logs(command: str, output: str) -> str:
    text = re.sub(
        r"(?m)^(?:(?:ERROR(?! task)|WARN\w*|INFO|DEBUG)[ :]|\W?\d+[-/:]\d\d[-/:]\d\d).*", "", _plain(output)
    )
    if len(shell.checks(command)) > 1:  # A clean total says nothing of an earlier check.
        return text
    return re.split(_CLEAN_TOTAL, text, flags=re.MULTILINE)[-1]


def _is_quoted_code(raw_line: str) -> bool:
    if raw_line.startswith("    ") and raw_line.lstrip().startswith("assert"):
        return True
    return re.match(r"(?:raise|throw|except|at) |[>|#]|\d[\d ]* [|│]", raw_line.lstrip()) is not None


def _message(lines: list[str], at: int, test: str) -> str:
    """The error that one line gives, if it gives any."""
    line = lines[at]
    if re.search(_SUMMARY, line, re.IGNORECASE):
        return ""
    if line.startswith(("FAILED ", "ERROR ")):
        test, _, line = line.rpartition("::")[2].partition(" - ")
    if "panicked at" in line and at + 1 < len(lines):
        return "" if lines[at + 1].startswith("assertion") else f"panic: {lines[at + 1]}"
    if re.search("rror|ERR|xception|assert|panic|fatal|undefined", line) and (
        found := re.search(_MESSAGE, line)
    ):
        return _with_context(found[0], lines, at, test)
    if found := re.match(_FINDING, line):
        return found[1]
    if re.match(r"[A-Z]+\d+ ", line) and "".join(lines[at + 1 : at + 2]).startswith("--> "):
        return line
    if re.search(_PLAIN_CAUSE, line, re.IGNORECASE):
        return re.sub(r"^(?:/bin/\w+|bash|sh): ", "", line)
    return ""


def _with_context(message: str, lines: list[str], at: int, test: str) -> str:
    """Some messages are the same for unrelated faults, and need the lines around them."""
    following = [line for line in lines[at + 1 : at + 7] if line]
    if message.startswith("error[E") and "`" not in message:
        labels = [line.rpartition("^")[2].strip() for line in following if "^" in line]
        if labels and labels[0]:
            return f"{message} ({labels[0]})"
    if " " not in message:  # A bare class name says nothing, unless the traceback shows the failed assertion.
        for line in lines[max(at - 2, 0) : at]:
            if line.startswith("assert ") and lines[at] == "AssertionError":
                return f"{message}: {line}"
        return ""
    if "ssert" not in message:
        return message
    if message.endswith((":", "failed")):
        details = [line for line in following[:3] if not line.startswith(("at ", "note:", "stack backtrace"))]
        message = " ".join([message, *details])
    return f"{message[:160]} (in {test})" if test else message


def _last_sentence(lines: list[str]) -> list[str]:
    """A script of the project's own may just print a sentence and exit."""
    last = next((line for line in reversed(lines) if line), "")
    words = [word for word in last.split() if word.strip(".,:").isalpha()]
    if len(words) < 4 or _has(rf"{_SUMMARY}|\d (?:passed|failed|errors|problems|tests)", last):
        return []
    return [last[:_LONGEST_LINE]]
