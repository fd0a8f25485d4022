"""What a shell command line does: whether it only looks, runs a check or makes a commit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cogniz_hooks.parsing.shell_syntax import Command, split

# The kinds of check. A task with a name such as `ci` or `verify` may be any of the other three.
TEST, BUILD, LINT, ANY = "test", "build", "lint", "any"

_LOOKING = """[ [[ : ag awk basename case cat cd column cut date df diff dirname du echo exit export false fd
    file find for grep head jq less ls lsof netstat nl popd printenv printf ps pushd pwd read realpath rg sed
    set sleep sort ss stat tail tee test tr tree true type uname uniq wc which whoami cogniz-hooks""".split()
_LOOKING_SUBCOMMANDS = """blame branch checks diff doc freeze grep images info list log logs ls ls-files
    outdated ps rev-parse show status tree version view""".split()
_KEYWORDS = "! { } do done elif else esac fi if then until while".split()
# Each runs the command that follows it, after any options of its own.
_WRAPPERS = (
    r"(?:sudo|time|env|exec|nice|nohup|xargs|npx|bunx|uvx|g?timeout|python -m|xvfb-run|cross-env"
    r"|(?:uv|poetry|pipenv|pdm|conda) run|(?:bundle|npm|pnpm|yarn|mise) (?:exec|dlx))(?= )"
)
_INTERPRETERS = "bash sh zsh python node ruby perl php tsx".split()
_OPTIONS_WITH_A_VALUE = """-C -F -W -c -f -j -n -o -u -count -timeout --config --cwd --dir --extra --group
    --maxfail --prefix --project --python --reporter --tb --timeout --with --workspace""".split()
# These leave some tests or packages out.
_FILTERS_WITH_A_VALUE = """-g -k -m -p -t -run --deselect --filter --grep --ignore --package --test
    --tests""".split()
_FILTERS = tuple("-Dtest --collect --doc --last-failed --lf --lib --list --no-run --only --skip".split())

_TOOLS = {
    TEST: "ava ctest jest karma mocha nextest phpunit pest pytest rspec unittest vitest",
    BUILD: "cc clang clang++ cmake g++ gcc javac msbuild ninja rustc tsc vue-tsc webpack xcodebuild",
    LINT: """biome black clippy eslint flake8 gofmt golangci-lint markdownlint mypy oxlint phpstan prettier
        pylint pyright rubocop ruff shellcheck staticcheck stylelint swiftlint vet""",
}
_TASKS = {
    TEST: "e2e spec test tests",
    BUILD: "assemble build compile typecheck",
    LINT: "analyze fmt format lint",
    ANY: "check ci nox pre-commit tox validate verify",
}
_KIND_OF_TOOL = {name: kind for kind, names in _TOOLS.items() for name in names.split()}
_KIND_OF_TASK = {name: kind for kind, names in _TASKS.items() for name in names.split()}
# With these, a word such as `build` or `pytest` is only the name of a file, branch or package.
_NEVER_CHECKING = """brew chmod cp createdb curl dropdb gh git glab jj kill killall kubectl ln mkdir mv mysql
    open pgrep pip pkill psql rm rmdir source tar touch wget""".split()
_INSTALLING = "add get i init install remove sync tidy uninstall update upgrade".split()


class Check(NamedTuple):
    """A run of tests, a build or a linter."""

    kind: str
    name: str  # Of the tool, such as `pytest`, or of the task, such as `lint:go`.
    places: frozenset[str]  # The files, folders and tests that it is given. Empty for all.
    filters: frozenset[str]

    @property
    def is_a_tool(self) -> bool:
        """False for a task or script, which may run any tool."""
        return self.name in _KIND_OF_TOOL

    def selects_all_of(self, other: Check) -> bool:
        if not self.filters <= other.filters:
            return False
        if not self.places:
            return True
        starts = tuple(place + separator for place in self.places for separator in ("/", "::"))
        return bool(other.places) and all(f"{place}/".startswith(starts) for place in other.places)


@lru_cache(maxsize=256)
def commands(line: str) -> tuple[Command, ...]:
    """Each begins with the bare name of its program: variables and wrappers such as `npx` are left out."""
    found: list[Command] = []
    for command in split(line)[:100]:
        words = _unwrapped(command.words[:200])
        if len(words) > 2 and words[0] in ("bash", "sh", "zsh") and words[1] in ("-c", "-lc"):
            found += commands(words[2])
            if found:
                found[-1] = found[-1]._replace(operator=command.operator)
        elif words:
            found.append(command._replace(words=words))
    return tuple(found)


def stages(line: str) -> list[list[str]]:
    """The words of each command."""
    return [list(command.words) for command in commands(line)]


def working_stages(line: str) -> list[list[str]]:
    """The words of each command that does more than look."""
    return [list(command.words) for command in commands(line) if not _only_looks(command)]


def checks(line: str) -> list[Check]:
    return [check for command in commands(line) if (check := check_in(command.words))]


def is_check(line: str) -> bool:
    """Whether it runs tests, a build or a linter."""
    return bool(checks(line))


def git_subcommands(line: str) -> list[str]:
    found = []
    for words in stages(line):
        if "git" in words[:2] and words[0] not in _LOOKING and "--dry-run" not in words:
            found += _operands(words[words.index("git") + 1 :])[:1]
    return found


def makes_commit(line: str) -> bool:
    """Whether it has made a git commit, given that it passed."""
    return "commit" in git_subcommands(line)


def installs(words: Sequence[str]) -> bool:
    if words[0] in ("git", "make", "mvn", "mvnw"):
        return False
    return list(words[:2]) == ["npm", "ci"] or any(word in _INSTALLING for word in _operands(words)[1:3])


def hides_its_status(line: str) -> bool:
    """Whether the line can exit with 0 although one of its working commands failed."""
    hiding = ("||", ";", "&") if "pipefail" in line else ("||", ";", "&", "|")
    has_worked = False
    for command in commands(line)[:-1]:
        has_worked = has_worked or not _only_looks(command)
        if has_worked and command.operator in hiding:
            return True
    return any(command.operator == "&" for command in commands(line))


def hides_its_errors(line: str) -> bool:
    """Whether it can fail and leave no sign in its status or its output, as `pytest | grep cart` can."""
    if not hides_its_status(line):
        return False
    is_piped = False
    for words, output_file, operator in commands(line):
        passes_errors_on = words[0] in ("cat", "head", "tail", "tee") or words[:2] == ("grep", "-v")
        if (is_piped and not passes_errors_on) or output_file or operator == "&":
            return True
        is_piped = operator == "|"
    return "2>/dev/null" in line


def check_in(words: Sequence[str]) -> Check | None:
    """The check that one command runs. A launcher that is not known, such as `just`, may stand before it."""
    if words[0] in _LOOKING or words[0] in _NEVER_CHECKING or installs(words) or _asks_for_help(words):
        return None
    if words[0] == "node" and "--test" in words:
        words = ["node", "test", *(word for word in words[1:] if word != "--test")]
    for operand in _operands(words)[:5]:
        at = words.index(operand)
        if words[0].startswith("docker") and "-" in operand and operand not in _KIND_OF_TOOL:
            continue  # The name of a container, such as `test-db`.
        is_script = at == 0 or words[0] in _INTERPRETERS
        if kind := _kind_of(operand, is_script=is_script):
            return _check(kind, operand, [*words[:at], *words[at + 1 :]], words[at + 1 :])
        if at and "." in operand and operand != "manage.py":  # What follows is for the program in that file.
            break
    if words[0] in ("make", "mvn", "mvnw") and set(_operands(words)[1:]) <= {"all", "clean", "package"}:
        return Check(BUILD, "build", frozenset(), frozenset())
    return None


def _kind_of(word: str, *, is_script: bool) -> str:
    if kind := _KIND_OF_TOOL.get(word) or _KIND_OF_TASK.get(word):
        return kind
    is_file = "." in word or "/" in word
    if " " in word or (is_file and not is_script) or word.startswith("/tmp/"):
        return ""
    for piece in re.split(r"[-_:.]|(?=[A-Z])", word.rpartition("/")[2]):
        if kind := _KIND_OF_TASK.get(piece.lower()):
            return kind
    return ""


def _check(kind: str, name: str, others: list[str], arguments: Sequence[str]) -> Check:
    filters = set()
    for at, word in enumerate(others):
        option, _, value = word.partition("=")
        if option in _FILTERS_WITH_A_VALUE:
            filters.add(f"{option} {value or ''.join(others[at + 1 : at + 2])}")
        elif word.startswith(_FILTERS):
            filters.add(word)
    places = set()
    for word in _operands(arguments):
        if word not in ("run", "check"):  # As in `vitest run` and `ruff check`.
            places.add(word.removesuffix("...").removeprefix("./").strip("/."))
    if "" in places:
        places.clear()
    return Check(kind, name, frozenset(places), frozenset(filters))


def _operands(words: Sequence[str]) -> list[str]:
    """The words that are neither an option nor the value of one."""
    operands, previous = [], ""
    for word in words:
        if not word.startswith("-") and previous not in _OPTIONS_WITH_A_VALUE + _FILTERS_WITH_A_VALUE:
            operands.append(word)
        previous = word
    return operands


def is_setting(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.isidentifier()


def _unwrapped(words: tuple[str, ...]) -> tuple[str, ...]:
    innermost = [(), *layers(words)][-1]
    return () if re.match(_WRAPPERS, " ".join(innermost[:3])) else innermost


def layers(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """The command, and then what each wrapper in it runs: `sudo pip install`, `pip install`."""
    while words:
        if is_setting(words[0]) or words[0] in _KEYWORDS:
            words = words[1:]
            continue
        program = re.sub(r"^.*\bbin/|^\./(?=gradlew|mvnw)|(?<=python)[\d.]+$|(?<=pip)[\d.]+$", "", words[0])
        words = (program, *words[1:])
        yield words
        wrapper = re.match(_WRAPPERS, " ".join(words[:3]))
        if not wrapper:
            break
        words = words[len(wrapper[0].split()) :]
        while words and (words[0].startswith("-") or words[0][:1].isdigit()):
            words = words[2:] if words[0] in _OPTIONS_WITH_A_VALUE else words[1:]


def _asks_for_help(words: Sequence[str]) -> bool:
    return "--help" in words or "--version" in words


def _only_looks(command: Command) -> bool:
    words = command.words
    if words[0] in _LOOKING:
        edits = words[0] in ("sed", "find") and any(word.startswith(("-i", "-delete")) for word in words)
        return not edits and command.output_file in ("", "/dev/null")
    if words[0] in _NEVER_CHECKING and words[0] not in ("git", "gh", "kubectl", "pip", "brew"):
        return False
    subcommands = _operands(words)[1:3] if words[0] == "gh" else _operands(words)[1:2]
    return _asks_for_help(words) or any(word in _LOOKING_SUBCOMMANDS for word in subcommands)
