"""What counts as the fix for an error. Capture keeps a fix by these rules, and recall asks them again."""

from __future__ import annotations

import re

from cogniz_hooks.model import turn
from cogniz_hooks.model.failures import names_file, still_failing
from cogniz_hooks.parsing import error_lines, shell, shell_syntax

# After this much other work, which part of it was the fix is anyone's guess.
LONGEST_SEARCH = 30
_MOST_STEPS, _MOST_UNNAMED_STEPS = 4, 2
# These get past a check without curing anything.
_BYPASSES = {"--force", "-f", "--no-verify", "--no-gpg-sign", "--passWithNoTests", "HUSKY=0"}
# Quoted text, the end of `undefined: total`, and words that can only be code.
_NAME = (
    r"""['"`‘]([\w@./-]{3,})['"`’]|(?:undefined|not found): ([\w.-]+)|([\w.-]+): (?:command )?not found"""
    r"|\b([a-z]+[A-Z]\w+|[A-Za-z]+_\w+)"
)
_MISSING = (
    r"no module|cannot find (?:module|package)|not found|(?:not|to) resolve|missing go.sum|no required module"
)
# Faults of the machine rather than of the code, which a command can cure without naming anything.
_SURROUNDINGS = (
    rf"{_MISSING}|refused|(?:to|not|n't) connect|in use|permission|\block\b"
    r"|no such (?:file|table|column)|does not exist$"
)
# A formatter cures these anywhere, and an edit only in the one place.
_STYLE = r"\b(?:re)?formatte[rd]|\bun-?sorted|not sorted|prettier|would reformat|code style"


def awaiting_a_fix(parts: list[turn.Part]) -> list[turn.Part]:
    """The failures for whose sake the commands that pass are worth keeping."""
    recent: list[turn.Part] = []
    for part in parts[-LONGEST_SEARCH:]:
        if part.kind == turn.PASSED:
            recent = [failure for failure in recent if not settles(part.head, failure)]
        elif part.kind == turn.FAILED and shell.working_stages(part.head):
            recent.append(part)
    return recent + [failure for failure in still_failing(parts) if failure not in recent]


def settles(passed: str, failure: turn.Part) -> bool:
    """Whether the command that passed did what the failed one set out to do."""
    if shell.hides_its_errors(passed) or (shell.hides_its_status(passed) and not shell.is_check(passed)):
        return False
    return _runs_again(passed, failure.head) or _corrects(passed, failure)


def fix_in(failure: turn.Part, work: list[turn.Part], passed: str) -> list[turn.Part] | None:
    """Of the edits and commands between a failure and its pass, those that cured it.

    Empty if the command that passed is itself the fix. None if nothing can be tied to the error.
    """
    if not turn.errors_in(failure) or error_lines.was_cut_short(failure.body) or not settles(passed, failure):
        return None
    if _BYPASSES & (_words(passed) - _words(failure.head)) and not shell.is_check(passed):
        return None
    if _corrects(passed, failure):
        return []
    commands = [step for step in turn.of_kind(work, turn.RAN) if _new_stages(step.head, failure)]
    lines = [passed, *(step.head for step in commands)]
    if any(map(_edits_unseen, lines)):
        return None
    edits = turn.of_kind(work, turn.CHANGED)
    tied = [step for step in work if step in edits + commands and _is_tied(step, failure)]
    if tied:
        return tied if len(tied) <= _MOST_STEPS else None
    if edits or len(commands) > _MOST_UNNAMED_STEPS:
        return None
    # No file was edited, so it was these commands, or something new in the line that passed.
    new_stages = [words for line in lines for words in _new_stages(line, failure)]
    if new_stages:
        return commands if any(_could_cure(words, failure) for words in new_stages) else None
    return [] if _setup(passed) - _setup(failure.head) else None


def repeats_mistake(line: str, failed: str, passed: str) -> bool:
    """Whether a line has a word or option that was taken out of `failed` to make it pass, if any was."""
    names = [
        {word.partition("=")[0] for word in words} for words in (_goal(failed), _goal(passed), _words(line))
    ]
    mistake = names[0] - names[1]
    return not mistake or bool(mistake & names[2])


def _goal(line: str) -> list[str]:
    """The words of the last command that does more than look."""
    stages = shell.working_stages(line)
    return stages[-1] if stages else []


def _words(line: str) -> set[str]:
    return {word for command in shell_syntax.split(line) for word in command.words}


def _setup(line: str) -> set[str]:
    """The variables and launchers that stand before its programs."""
    bare_words = {word for words in shell.stages(line) for word in words}
    return {word for word in _words(line) - bare_words if not re.fullmatch(r"g?timeout|time|\d+\w?", word)}


def _folders(line: str) -> list[list[str]]:
    return [words[1:] for words in shell.stages(line) if words[0] == "cd"]


def _runs_again(passed: str, failed: str) -> bool:
    if not shell.check_in(_goal(failed) or [":"]):
        if shell.makes_commit(failed) and "commit" in _goal(failed):  # Its message may have been reworded.
            return shell.makes_commit(passed)
        return "<<" not in failed and _goal(failed) in shell.working_stages(passed)
    if _folders(passed) and _folders(failed) and _folders(passed) != _folders(failed):
        return False
    for check in shell.checks(failed):
        if not any(each.name == check.name and each.selects_all_of(check) for each in shell.checks(passed)):
            return False
    return True


def _corrects(passed: str, failure: turn.Part) -> bool:
    """Whether it is the failed command with its mistake put right."""
    before, after = _goal(failure.head), _goal(passed)
    if not before or not after or not error_lines.is_mistyped(failure.body):
        return False
    if before == after:
        return bool(_setup(passed) - _setup(failure.head)) or _folders(passed) not in (
            [],
            _folders(failure.head),
        )
    if any(" " in word for word in set(before) ^ set(after)):  # Another script or query is another job.
        return False
    checks = [shell.check_in(before), shell.check_in(after)]
    if checks[0] and checks[1] and checks[0].name != checks[1].name:
        return False
    shared = set(before) & set(after)
    return len(shared) >= 0.6 * max(len(set(before)), len(set(after))) or before[1:] == after[1:] != []


def _new_stages(line: str, failure: turn.Part) -> list[list[str]]:
    """The commands in a line that were not tried with the failure, and that may have changed something."""
    tried = shell.working_stages(failure.head)
    stages = []
    for words in shell.working_stages(line):
        if (
            words in tried
            or words[0] in ("curl", "gh")
            or ("git" in words[:2] and {"add", "commit"} & {*words})
        ):
            continue
        check = shell.check_in(words)
        if not check or _is_a_formatter(words) or (check.kind == shell.BUILD and _says(_MISSING, failure)):
            stages.append(words)
    return stages


def _edits_unseen(line: str) -> bool:
    """Whether it may rewrite files by a script, of which too little is kept to show as a fix."""
    for words in shell.working_stages(line):
        is_inline = words[0] in ("node", "python") and words[1:2] in ([], ["-"], ["-c"], ["-e"])
        if is_inline or words[0] in ("cat", "perl", "sed"):
            return True
    return False


def _is_a_formatter(words: list[str]) -> bool:
    is_named_so = re.search(r"\b(?:fix|write|fmt|format|black|isort)\b|^gofmt .*-w\b", " ".join(words))
    return is_named_so is not None and "--check" not in words


def _could_cure(words: list[str], failure: turn.Part) -> bool:
    """Whether a command that names nothing of the error is still of the kind that cures it."""
    kinds = {check.kind for check in shell.checks(failure.head)}
    if _says(_MISSING, failure):
        return shell.installs(words) or re.search("build|generate|activate", " ".join(words)) is not None
    if _is_a_formatter(words):
        return bool(kinds & {shell.LINT, shell.ANY}) or _says(_STYLE, failure)
    # A check or a commit hook prints much besides its error, so the error must point away from the code.
    return _says(_SURROUNDINGS, failure) or not (kinds or shell.makes_commit(failure.head))


def _says(pattern: str, failure: turn.Part) -> bool:
    return re.search(pattern, turn.errors_in(failure)[0], re.IGNORECASE) is not None


def _is_tied(step: turn.Part, failure: turn.Part) -> bool:
    """Whether an edit or a command touches what the error names."""
    if step.kind == turn.CHANGED:
        if _says(_STYLE, failure):
            return False
        if names_file(failure.body, step.head):
            return True
        if step.head.endswith((".md", ".rst", ".adoc")):
            return False
    elif _says(_MISSING, failure):
        installs = [words for words in shell.working_stages(step.head) if shell.installs(words)]
        if any("-r" in words or len(words) == 2 for words in installs):  # It installs all that is missing.
            return True
        if not installs:
            return False
    for groups in re.findall(_NAME, "\n".join(turn.errors_in(failure))):
        name = "".join(groups).rpartition("/")[2]
        if len(name) > 2 and re.search(rf"(?<!\w){re.escape(name)}(?!\w)", step.text):
            return True
    return False
