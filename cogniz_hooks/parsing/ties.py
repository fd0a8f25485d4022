"""Whether a command line or a path is one that a rule is tied to."""

import os
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.shell_syntax import Command, split, substitutions
from cogniz_hooks.system.files import NAMES_IGNORE_CASE, composed, folded

_DEEPEST_NESTING = 5
_RUNNERS = "uv uvx poetry pipenv pdm conda bundle npm npx pnpm yarn bunx mise".split()
_WITHOUT_A_VALUE = ("-q", "-v", "-y", "--no-", "--quiet", "--silent", "--verbose")
# By program, or by program and subcommand, other spellings of a word.
_SPELLINGS = {
    "git": {"-f": "--force"},
    "git add": {"-A": "--all"},
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "rm": {"-f": "--force", "-r": "--recursive", "-R": "--recursive"},
    "npm": {"i": "install", "add": "install"},
    "pnpm": {"i": "install"},
}
_TAKING_TARGETS = ("make", "gradle", "gradlew", "mvn", "mvnw")  # Any of several, and no subcommand.
_SHELLS = ("bash", "sh", "zsh", "dash")
_HEREDOC_FOR_A_SHELL = r"(?s)\b(?:ba|z|da)?sh(?: +-\w+)* *<<-? *['\"]?(\w+)[^\n]*\n(.*?)\n\s*\1\b"
_CHANGING_ALL = ("rm", "mv", "tee", "touch", "truncate", "unlink")


def runs(line: str, tie: str, rule_text: str = "") -> bool:
    """Whether the line runs the command, and does not merely mention it.

    A runner that the rule names is not looked behind: "Use uv run pytest" is not about `uv run pytest`.
    """
    named_runners = set(re.findall(r"\w+", rule_text.lower())).intersection(_RUNNERS)
    spellings = []
    for command in _commands_in(line):
        for words in shell.layers(command.words):
            spellings.append(words)
            if words[0] in named_runners:
                break
    wanted = [next(shell.layers(command.words), ()) for command in split(tie)]
    return bool(wanted) and all(any(_is_a_case_of(words, each) for words in spellings) for each in wanted)


def files_changed_by(line: str, folder: str) -> list[str]:
    """Those that it plainly writes or removes, as absolute paths. What a script does cannot be known."""
    paths = []
    for command in _commands_in(line):
        program, *arguments = _innermost(command)
        if program == "git" and arguments[:1] in (["rm"], ["mv"]):
            program, *arguments = arguments
        operands = [os.path.expanduser(word) for word in arguments if not word.startswith("-")]
        changed = [os.path.expanduser(command.output_file)] if command.output_file else []
        if program == "cd" and operands:
            folder = os.path.join(folder, operands[0])
        elif program in _CHANGING_ALL:
            changed += operands
        elif program == "cp" and operands[1:]:
            changed += _targets(operands, folder)
        elif program in ("sed", "perl") and any(
            re.match(r"-[a-zE]?i|--in-place", word) for word in arguments
        ):
            changed += [
                word for word in operands if "*" in word or os.path.isfile(os.path.join(folder, word))
            ]
        paths += [os.path.normpath(os.path.join(folder, path)) for path in changed if path]
    return paths


def covers(pattern: str, path: str) -> bool:
    """As in .gitignore: a pattern without a slash holds at any depth, and a folder covers what is in it."""
    if braces := re.search(r"\{([^{}]*,[^{}]*)\}", pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        if "{" not in after:
            return any(covers(before + each + after, path) for each in braces[1].split(","))
    pattern, path = _comparable(pattern), _comparable(path)
    steps = pattern.strip("/").split("/")
    if "/" not in pattern.rstrip("/"):
        steps.insert(0, "**")
    names = path.strip("/").split("/")
    reached = {0}  # How many of the names the steps so far can have matched.
    for step in steps:
        if step == "**" and reached:
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _is_like(names[at], step)}
    return bool(reached)


def _comparable(path: str) -> str:
    path = path.replace(os.sep, "/")
    return folded(path) if NAMES_IGNORE_CASE else composed(path)


def _targets(operands: list[str], folder: str) -> list[str]:
    *sources, target = operands
    if os.path.isdir(os.path.join(folder, target)):
        return [os.path.join(target, os.path.basename(source)) for source in sources]
    return [target]


@lru_cache(maxsize=1)
def _commands_in(line: str) -> tuple[Command, ...]:
    """A line is parsed once for all the rules."""
    return tuple(_every_command(line))


def _every_command(line: str, depth: int = 0) -> Iterator[Command]:
    """Also those in a substitution, or handed to another shell."""
    if depth > _DEEPEST_NESTING:
        return
    commands = split(line)
    for before, command in zip([None, *commands], commands, strict=False):
        yield command
        program, *arguments = _innermost(command)
        if program in _SHELLS and all(word.startswith("-") for word in arguments):
            for script in _scripts_fed(line, before):
                yield from _every_command(script, depth + 1)
        elif program == "docker-compose":
            yield command._replace(words=("docker", "compose", *arguments))
        elif program == "eval":
            yield from _every_command(" ".join(arguments), depth + 1)
        elif program in ("command", "builtin") and not "".join(arguments).startswith("-"):
            yield command._replace(words=tuple(arguments))
        elif program in _SHELLS and arguments:  # It runs a script.
            yield Command(tuple(arguments), "", ";")
        for at, word in enumerate(arguments[:-1]):
            if program in _SHELLS and re.fullmatch(r"-[a-z]*c[a-z]*", word):
                yield from _every_command(arguments[at + 1], depth + 1)
            elif program == "find" and word in ("-exec", "-execdir"):
                yield Command(tuple(arguments[at + 1 :]), "", ";")
    for inner in substitutions(line):
        yield from _every_command(inner, depth + 1)


def _innermost(command: Command) -> tuple[str, ...]:
    """Its words without `sudo` and the like. The program is empty if there is none."""
    return [("",), *shell.layers(command.words)][-1]


def _scripts_fed(line: str, before: Command | None) -> list[str]:
    """What a shell without a script reads: an `echo` that is piped to it, or a heredoc."""
    if before and before.operator == "|" and before.words[0] == "echo":
        return [" ".join(before.words[1:])]
    return [body for _, body in re.findall(_HEREDOC_FOR_A_SHELL, line)]


def _is_a_case_of(words: Sequence[str], tie: Sequence[str]) -> bool:
    """It has the tie's program and subcommand, its further words in order, and its options anywhere."""
    if not tie or not _is_like(_program(words), _program(tie)) or ("--help" in words and "--help" not in tie):
        return False
    given, wanted = _spelt_out(words), _spelt_out(tie)
    for option in wanted:
        if option.startswith("-") and not any(_is_like(word, option) for word in given):
            return False
    operands = [word for word in wanted if not word.startswith("-")]
    previous = ""
    is_under_way = _program(words) in _TAKING_TARGETS
    for word in given:
        may_be_a_value = previous.startswith("-") and not previous.startswith(_WITHOUT_A_VALUE)
        if operands and _is_like(word, operands[0]):
            del operands[0]
            is_under_way = True
        elif operands and not is_under_way and not word.startswith("-") and not may_be_a_value:
            return False  # It is another subcommand.
        previous = word
    return not operands


def _program(words: Sequence[str]) -> str:
    return words[0].rpartition("/")[2]


def _spelt_out(words: Sequence[str]) -> list[str]:
    """The arguments, with `-rf` as two options, `--env=prod` as two words, and each in its usual spelling."""
    program, arguments = _program(words), []
    for word in words[1:]:
        if program == "git" and "push" in arguments and not word.startswith("-"):
            arguments += _refspec_spelt_out(word)
        elif re.fullmatch(r"-[A-Za-z]{2,4}", word):
            arguments += [f"-{letter}" for letter in word[1:]]
        elif word.startswith("--"):
            arguments += word.split("=", 1)
        else:
            arguments.append(word.removeprefix("./").rstrip("/") or word)
    if program in ("npm", "pnpm", "yarn") and arguments[:2] in (["run", "test"], ["run", "start"]):
        del arguments[0]
    spellings = _SPELLINGS.get(program, {}) | _SPELLINGS.get(" ".join([program, *arguments[:1]]), {})
    return [spellings.get(word, word) for word in arguments]


def _refspec_spelt_out(refspec: str) -> list[str]:
    """`+HEAD:main` is a forced push to main."""
    branch = refspec.removeprefix("+").rpartition(":")[2].removeprefix("refs/heads/")
    if refspec.startswith("+"):
        return ["--force", branch]
    return [branch]


def _is_like(word: str, pattern: str) -> bool:
    return word == pattern or (any(mark in pattern for mark in "*?[") and fnmatchcase(word, pattern))
