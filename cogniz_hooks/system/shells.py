"""Write a command for each kind of shell that agents run hooks in, and read it back."""

import json
import re
import shlex
from enum import Enum

_PLAIN_WORD = r"[A-Za-z0-9_-]+"
_SINGLE_QUOTE = "['\u2018\u2019\u201a\u201b]"  # PowerShell takes the typographic ones for quotes too.
# cmd expands `%NAME%` even in quotes. A variable cut to nothing keeps each sign from opening a name.
_CMD_PERCENT = "%%cd:~,%"
# A comment to PowerShell. To cmd it is a drive that does not exist, and cmd reads no further line.
_FOR_CMD_ALONE = "#: 2>NUL & "


class Shell(Enum):
    SH = "sh"
    POWERSHELL = "PowerShell"
    CMD = "cmd"
    POWERSHELL_OR_CMD = "PowerShell or cmd"  # The agent chooses as it runs.


def join(shell: Shell, command: list[str]) -> str:
    if shell is Shell.SH:
        return shlex.join(command)
    if shell is Shell.CMD:
        return " ".join(map(_cmd_word, command))
    return " ".join(["&", *map(_powershell_word, command)])


def unfailing_line(shell: Shell, command: list[str], notice: str = "") -> str:
    """It ends with status 0 and hides errors. If the command fails, it prints any notice for the user."""
    if shell is Shell.POWERSHELL_OR_CMD:
        lines = [unfailing_line(each, command, notice) for each in (Shell.CMD, Shell.POWERSHELL)]
        return _FOR_CMD_ALONE + "\n".join(lines)
    call, reply = join(shell, command), json.dumps({"systemMessage": notice})
    if shell is Shell.SH:
        on_failure = f"echo {shlex.quote(reply)}" if notice else "true"
        return f"{call} 2>/dev/null || {on_failure}"
    if shell is Shell.CMD:
        on_failure = f" & (if errorlevel 1 echo {reply})" if notice else ""
        return f"{call} 2>NUL{on_failure} & exit 0"
    # The call comes first, since Cursor pipes into it. The trap holds for the whole line, and silences a
    # program that is gone. Double quotes are avoided, as not every agent passes them on whole.
    statements = [f"{call} 2>$null"]
    if notice:
        tell = f"ConvertTo-Json -Compress @{{systemMessage = {_powershell_word(notice)}}}"
        statements.append(f"if ($LASTEXITCODE -ne 0) {{ {tell} }}")
    return "; ".join([*statements, "exit 0", "trap { continue }"])


def shell_of(line: str) -> Shell:
    """The one that `unfailing_line` wrote it for."""
    if line.startswith(_FOR_CMD_ALONE):
        return Shell.POWERSHELL_OR_CMD
    if line.startswith("& "):
        return Shell.POWERSHELL
    if " 2>NUL" in line:
        return Shell.CMD
    return Shell.SH


def words_in(line: str) -> list[str]:
    """Those of a line that `unfailing_line` wrote, without their quotes."""
    shell = shell_of(line)
    if shell is Shell.SH:
        return shlex.split(line)
    if shell is Shell.CMD:
        words = re.findall(r'(?:"[^"]*"|\S)+', line)
        return [word.replace(_CMD_PERCENT, "%").replace('"', "") for word in words]
    words = re.findall(r"'((?:[^']|'')*)'|(\S+)", line.rpartition("\n")[2])
    return [plain or re.sub(rf"({_SINGLE_QUOTE})\1", r"\1", quoted) for quoted, plain in words]


def _powershell_word(word: str) -> str:
    if re.fullmatch(_PLAIN_WORD, word):
        return word
    return "'" + re.sub(_SINGLE_QUOTE, r"\g<0>\g<0>", word) + "'"


def _cmd_word(word: str) -> str:
    if re.fullmatch(_PLAIN_WORD, word):
        return word
    return '"' + word.replace("%", _CMD_PERCENT) + '"'
