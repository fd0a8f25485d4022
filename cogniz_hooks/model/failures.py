"""Which of a session's failures still stand. A wrong claim costs more than a missing one."""

from __future__ import annotations

import re
from itertools import takewhile

from cogniz_hooks.model import turn
from cogniz_hooks.parsing import error_lines, shell

# How far back a failure is taken to be the session's present concern.
RECENT_TURNS = 8

# After these the work was accepted, or the files are no longer those that failed.
_GIT_MOVES = {
    "checkout",
    "commit",
    "merge",
    "pull",
    "rebase",
    "reset",
    "restore",
    "revert",
    "stash",
    "switch",
}


def still_failing(parts: list[turn.Part]) -> list[turn.Part]:
    """The last test, build and lint runs that really failed and that nothing has overtaken, oldest first."""
    failing: list[turn.Part] = []
    last_check_passed = False
    for part in parts:
        if part.kind == turn.ANSWERED and last_check_passed:
            failing = []
        elif part.kind == turn.CHANGED:
            failing = [failure for failure in failing if not _may_have_mended(part.head, failure)]
        elif part.kind == turn.FAILED and _is_a_failed_check(part):
            failing = [failure for failure in failing if not _kinds(failure) & _kinds(part)]
            failing.append(part)
            last_check_passed = False
        elif _has_passed(part):
            failing = [failure for failure in failing if not _overtakes(part.head, failure)]
            last_check_passed = last_check_passed or shell.is_check(part.head)
    return failing


def is_edited_since(parts: list[turn.Part], failure: turn.Part) -> bool:
    """Whether files were edited after the failure. Such an edit is often its cure, so a claim must say so."""
    later = takewhile(lambda part: part != failure, reversed(parts))
    return bool(turn.of_kind(later, turn.CHANGED))


def names_file(text: str, path: str) -> bool:
    """Whether the text has the file's name. `test_cart.py` does not name `cart.py`, nor `a/x.py` `b/x.py`."""
    name = re.escape(path.rpartition("/")[2])
    for folders in re.findall(rf"(?<![\w@./-])([\w@./-]*/)?{name}(?![\w-]|\.\w)", text.replace("\\", "/")):
        named = "/" + folders.lstrip("./") + path.rpartition("/")[2]
        if named.endswith(f"/{path}") or f"/{path}".endswith(named):
            return True
    return False


def _may_have_mended(path: str, failure: turn.Part) -> bool:
    """The path of a failed test is often cut from the output, but the test's name holds that of its file."""
    test_file = re.match(r"(.+)[._](?:test|spec)\.\w+$", path.rpartition("/")[2])
    if test_file and any(test_file[1] in error for error in turn.errors_in(failure)):
        return True
    return names_file(failure.text, path)


def _kinds(part: turn.Part) -> set[str]:
    return {check.kind for check in shell.checks(part.head)}


def _has_passed(part: turn.Part) -> bool:
    if part.kind == turn.FAILED:  # In `pytest && git push`, the tests may pass and the line fail.
        return error_lines.reports_success(part.head, _output(part))
    return part.kind in (turn.PASSED, turn.RAN)


def _output(failure: turn.Part) -> str:
    """Without the host's line on the exit status, which may be that of another command in the line."""
    return re.sub(r"(?m)^Exit code \d+$", "", failure.body)


def _is_a_failed_check(part: turn.Part) -> bool:
    if not shell.is_check(part.head) or _GIT_MOVES.intersection(shell.git_subcommands(part.head)):
        return False
    if error_lines.is_mistyped(part.body) or error_lines.was_cut_short(part.body):
        return False
    # Where the line holds other commands too, only the output can tell which of them failed.
    has_only_checks = all(words[0] == "cd" or shell.check_in(words) for words in shell.stages(part.head))
    return has_only_checks or error_lines.reports_failure(part.head, _output(part))


def _overtakes(passed: str, failure: turn.Part) -> bool:
    """Whether, after this command passed, the failure can no longer be said to stand."""
    if _GIT_MOVES.intersection(shell.git_subcommands(passed)):
        return True
    for words in shell.working_stages(passed):
        check = shell.check_in(words)
        if shell.installs(words) or (check and _repeats(check, failure)):
            return True
        # A command such as `sed -i` may have edited the file.
        if not check and any(names_file(failure.text, word) for word in words[1:] if "." in word.strip(".")):
            return True
    return False


def _repeats(check: shell.Check, failure: turn.Part) -> bool:
    """Whether the check may have run what failed again, under this name or another."""
    selected = [*check.places, *(each.partition(" ")[2] for each in check.filters)]
    is_aimed_at_it = any(name and name.rpartition("/")[2] in failure.body for name in selected)
    for failed in shell.checks(failure.head):
        if check.is_a_tool and failed.is_a_tool and check.name != failed.name:
            continue
        kinds = (check.kind, failed.kind)
        is_alike = check.kind == failed.kind or shell.ANY in kinds or kinds == (shell.TEST, shell.BUILD)
        if is_alike and (check.selects_all_of(failed) or is_aimed_at_it):
            return True
    return False
