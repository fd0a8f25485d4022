"""Enough of a shell command's structure to compare it with another and to see whether it changes anything."""

from __future__ import annotations

_LOOKING = frozenset(
    [
        "[",
        "ag",
        "awk",
        "basename",
        "cat",
        "cd",
        "date",
        "df",
        "diff",
        "du",
        "echo",
        "env",
        "fd",
        "file",
        "find",
        "grep",
        "head",
        "jq",
        "less",
        "ls",
        "lsof",
        "netstat",
        "nl",
        "printenv",
        "printf",
        "ps",
        "pwd",
        "rg",
        "sed",
        "sleep",
        "sort",
        "ss",
        "stat",
        "tail",
        "tee",
        "test",
        "tree",
        "true",
        "type",
        "uname",
        "uniq",
        "wc",
        "which",
        "whoami",
        "cogniz-hooks",
    ]
)
_LOOKING_SUBCOMMANDS = frozenset(
    [
        "--help",
        "--version",
        "-V",
        "blame",
        "branch",
        "diff",
        "freeze",
        "grep",
        "images",
        "info",
        "list",
        "log",
        "logs",
        "ls",
        "ls-files",
        "outdated",
        "ps",
        "rev-parse",
        "show",
        "status",
        "tree",
        "version",
        "view",
    ]
)
_WRAPPERS = (
    ["sudo"],
    ["time"],
    ["npx"],
    ["uv", "run"],
    ["poetry", "run"],
    ["bundle", "exec"],
    ["python", "-m"],
)
_QUIETNESS = ("-q", "-qq", "-v", "-vv", "-x", "-s", "--quiet", "--verbose", "--silent", "2>&1", "2>/dev/null")


def stages(command: str) -> list[list[str]]:
    """The words of each command in a list, without what its output is piped into."""
    for separator in ("&&", "||", ";"):
        command = command.replace(separator, "\n")
    split = (_unwrapped(line.partition("|")[0].split()) for line in command[:4000].split("\n"))
    return [words for words in split if words]


def working_stages(command: str) -> list[list[str]]:
    return [words for words in stages(command) if not _only_looks(words)]


def hides_its_status(command: str) -> bool:
    return "|" in command or (
        ";" in command and _only_looks(stages(command)[-1] if stages(command) else ["true"])
    )


def settles(passed: str, failed: str) -> bool:
    """Whether the success of one command line shows that the other's failure is over."""
    goal = working_stages(failed)[-1:]
    return any(_covers(words, each) for words in working_stages(passed) for each in goal)


def _covers(passed: list[str], failed: list[str]) -> bool:
    """A whole test suite covers a part of it."""
    extra = failed[len(passed) :]
    is_narrowed = "test" in " ".join(passed) and all(
        not word.startswith("-") or word == "-k" for word in extra
    )
    return passed == failed[: len(passed)] and (not extra or is_narrowed)


def _unwrapped(words: list[str]) -> list[str]:
    words = [word for word in words if word not in _QUIETNESS and not word.startswith("--tb")]
    while words:
        program = words[0].rpartition("/bin/")[2].rpartition("/.bin/")[2]
        words[0] = "python" if program.rstrip("0123456789.") == "python" else program
        wrapper = next((each for each in _WRAPPERS if words[: len(each)] == each), None)
        if not wrapper:
            break
        words = words[len(wrapper) :]
    return words


def _only_looks(words: list[str]) -> bool:
    writes = any(
        word.startswith((">", "-i", "-delete", "-exec")) for word in words if "/dev/null" not in word
    )
    if words[0] in _LOOKING:
        return not writes or (
            words[0] in ("grep", "rg", "ls", "ag") and not any(">" in word for word in words)
        )
    return len(words) > 1 and words[1] in _LOOKING_SUBCOMMANDS
