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
_RUNNERS = ("test", "tests", "jest", "mocha", "rspec", "phpunit", "tox")
_FILTERS_WITH_A_VALUE = (
    "-k",
    "-m",
    "-p",
    "-t",
    "-run",
    "--grep",
    "--filter",
    "--deselect",
    "--ignore",
    "--test",
)
_FILTERS = (
    "--lf",
    "--last-failed",
    "--collect",
    "--no-run",
    "--lib",
    "--doc",
    "--list",
    "--only",
    "--help",
    "--skip",
)
_OPTIONS_WITH_A_VALUE = ("-n", "-j", "-c", "-W", "--maxfail", "--timeout", "-timeout", "-count", ">")
_BUILDING = (
    "test",
    "build",
    "check",
    "lint",
    "install",
    "compile",
    "cargo",
    "make",
    "gcc",
    "g++",
    "clang",
    "tsc",
    "git",
)


def stages(command: str) -> list[list[str]]:
    """The words of each command in a list, without what its output is piped into."""
    for separator in ("&&", "||", ";"):
        command = command.replace(separator, "\n")
    split = (_unwrapped(line.partition("|")[0].split()) for line in command[:4000].split("\n"))
    return [words for words in split if words]


def working_stages(command: str) -> list[list[str]]:
    return [words for words in stages(command) if not _only_looks(words)]


def hides_its_status(command: str) -> bool:
    return "|" in command or (";" in command and all(map(_only_looks, stages(command)[-1:])))


def builds_or_tests(command: str) -> bool:
    return any(sign in word for words in working_stages(command) for word in words[:3] for sign in _BUILDING)


def settles(passed: str, failed: str) -> bool:
    """Whether the success of one command line shows that the other's failure is over."""
    goal = working_stages(failed)[-1:]
    # What stands before `||` may have failed.
    passed = passed.rpartition("||")[2]
    return any(_covers(words, each) for words in working_stages(passed) for each in goal)


def settings_of(command: str) -> set[str]:
    """The variables that it sets for itself."""
    return set(filter(_is_a_setting, command.split()))


def _covers(passed: list[str], failed: list[str]) -> bool:
    """A run of tests covers any run of a part of them."""
    passed, failed = _without_run(passed), _without_run(failed)
    length = next((at + 1 for at, word in enumerate(failed[:3]) if word.endswith(_RUNNERS)), 0)
    if not length or passed[:length] != failed[:length]:
        return passed == failed
    (places, filters), (failed_places, failed_filters) = (
        _selection(passed[length:]),
        _selection(failed[length:]),
    )
    is_within = bool(failed_places) and all(
        any(each == place or each.startswith((f"{place}/", f"{place}::")) for place in places)
        for each in failed_places
    )
    return filters <= failed_filters and (not places or "" in places or is_within)


def _without_run(words: list[str]) -> list[str]:
    """`npm run test` is `npm test`."""
    is_a_script = words[0] in ("npm", "pnpm", "yarn", "bun") and words[1:2] == ["run"]
    return [words[0], *words[2:]] if is_a_script else words


def _selection(arguments: list[str]) -> tuple[set[str], set[str]]:
    """The places that a run of tests is given, "" for all, and the options that leave tests out."""
    places, filters, words = set(), set(), iter(arguments)
    for word in words:
        if word in _FILTERS_WITH_A_VALUE:
            filters.add(f"{word} {next(words, '')}")
        elif word.startswith((*_FILTERS, *(f"{each}=" for each in _FILTERS_WITH_A_VALUE))):
            filters.add(word)
        elif word in _OPTIONS_WITH_A_VALUE:
            next(words, "")
        elif not word.startswith(("-", ">")):
            places.add(word.strip("\"'").removesuffix("...").removeprefix("./").strip("/."))
    return places, filters


def _is_a_setting(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier() and name.isupper()


def _unwrapped(words: list[str]) -> list[str]:
    words = [word for word in words if word not in _QUIETNESS and not word.startswith("--tb")]
    while words:
        if _is_a_setting(words[0]) or (words[0] in ("timeout", "env") and words[1:]):
            words = words[2 if words[0] == "timeout" else 1 :]
            continue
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
