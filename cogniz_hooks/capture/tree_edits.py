"""Find in the working tree the edits that a shell command or an MCP tool has made.

A file is taken for the call's work if it differs from HEAD and changed while the call ran. Where something
else may have changed it in that time, the call must also name it. Of its text, only what the call spells
out is kept, since the rest of the difference may be the user's own.
"""

import os
import re
import shlex
from dataclasses import replace

from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.activity import Activity
from cogniz_hooks.capture.filters import kept_path
from cogniz_hooks.capture.steps import Step, step_for
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import (
    Answered,
    CommandFailed,
    CommandPassed,
    Edited,
    Event,
    Prompted,
    SessionEnded,
    ToolCalled,
)
from cogniz_hooks.parsing import shell
from cogniz_hooks.parsing.diffs import FileDiff
from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.files import read_inside, real_path, relative_to
from cogniz_hooks.system.git import Checkout
from cogniz_hooks.system.process import time_allowance

_GIT_SECONDS = 1.5
_HOOK_DELAY = 2.0  # The most seconds between the end of a call and the start of its hook.
# During a longer call, the user may well have edited something.
_SHORT_CALL = MINUTE
_MOST_FILES = 50
_MOST_EXCERPTS = 10

_NEVER_WRITING = "curl docker gh glab kill killall kubectl mkdir open pgrep pkill psql ssh".split()
_WRITING_GIT = ("apply", "mv", "rm")
_HARMLESS_GIT = ("add", "blame", "branch", "diff", "fetch", "log", "push", "rev-parse", "show", "status")


class TreeEdits:
    """Of one event. Ask for its `steps` outside a transaction, since that runs git, and `save` inside one."""

    def __init__(self, workspace: Workspace, store: Store, event: Event) -> None:
        self._workspace = workspace
        self._store = store
        self._event = event
        self._doubtful: dict[str, float] = {}

    def steps(self) -> list[Step]:
        action = self._event.action
        if isinstance(action, ToolCalled):
            edits = self._made_by(action.arguments, [], may_write_others=True)
        elif isinstance(action, CommandPassed | CommandFailed) and shell.working_stages(action.command):
            targets = _targets(action.command, self._event.cwd)
            edits = self._made_by(action.command, targets, may_write_others=_may_write_others(action.command))
        elif isinstance(action, Answered):
            edits = [_unseen_edit(self._workspace, path) for path in self._unclaimed()]
        else:
            return []
        steps = [step_for(self._workspace, replace(self._event, action=edit)) for edit in edits]
        return [step for step in steps if step]

    def save(self, steps: list[Step]) -> None:
        """Note the event, and the files that these steps have credited to its turn."""
        event = self._event
        activity = Activity(self._store, self._workspace.root)
        activity.note(event)
        if isinstance(event.action, CommandPassed | CommandFailed) and _has_git_move(event.action.command):
            activity.git_ran_at = event.at
        for step in steps:
            if step.kind == turn.CHANGED:
                activity.credit(step.text.partition("\n")[0], event.at)
        visitor = activity.of(event.session)
        for path, changed_at in self._doubtful.items():
            visitor.doubtful[path] = changed_at
            if any(other.doubtful.get(path) == changed_at for other in activity.others_at_work(event, 0)):
                activity.credit(path, changed_at)  # Either may have made the change, so neither gets it.
        if isinstance(event.action, Prompted | Answered | SessionEnded):
            visitor.doubtful = {}
        activity.save(event.at)

    def _made_by(self, call: str, targets: list[str], *, may_write_others: bool) -> list[Edited]:
        """`targets` are the files that the call plainly writes to."""
        if not targets and not may_write_others:
            return []
        workspace, event = self._workspace, self._event
        activity = Activity(self._store, workspace.root)
        earliest_start, start = self._starts(activity)
        plain = {relative_to(real_path(target), workspace.root) or "" for target in targets} - {""}
        changed = []
        if may_write_others and workspace.checkout and not _has_moved(workspace.checkout, start):
            changed = _uncommitted(workspace.checkout)
        named, unnamed = [], {}
        for path in dict.fromkeys([*sorted(plain), *changed]):
            changed_at = _changed_at(os.path.join(workspace.root, path), event.at)
            if changed_at < earliest_start or activity.is_credited(path, changed_at):
                continue
            if path in plain or _names(call, path):
                named.append(path)
            elif changed_at >= start and os.path.exists(os.path.join(workspace.root, path)):
                unnamed[path] = changed_at
        if event.at - start > _SHORT_CALL:
            unnamed = {}
        paths = _kept(workspace, [*named, *unnamed])
        if activity.others_at_work(event, start):
            self._doubtful = {path: unnamed[path] for path in paths if path in unnamed}
        edits = []
        for number, path in enumerate(paths):
            if path in named and number < _MOST_EXCERPTS:
                edits.append(_spelled_out_edit(workspace, path, call))
            elif path not in self._doubtful:
                edits.append(_unseen_edit(workspace, path))
        return edits

    def _starts(self, activity: Activity) -> tuple[float, float]:
        """The earliest moment at which the call can have begun, and the likely one."""
        event, visitor = self._event, activity.of(self._event.session)
        since_last_event = visitor.last_at or event.at - 2 * _SHORT_CALL
        start = since_last_event
        if event.duration is not None:
            start = event.at - event.duration - _HOOK_DELAY
        pause_ends = [end for _, end in off_record.past_pauses(self._workspace)]
        limit = max(visitor.prompted_at, activity.git_ran_at, *pause_ends)
        return max(min(start, since_last_event), limit), max(start, limit)

    def _unclaimed(self) -> list[str]:
        """The doubtful files that no other session has accounted for by the end of the turn."""
        activity = Activity(self._store, self._workspace.root)
        doubtful = activity.of(self._event.session).doubtful
        return [path for path, changed_at in doubtful.items() if not activity.is_credited(path, changed_at)]


def edits_spelled_out(event: Event) -> list[Event]:
    """For a command in a transcript, when the tree has moved on: the files that it plainly wrote to."""
    if not isinstance(event.action, CommandPassed):
        return []
    targets = _targets(event.action.command, event.cwd)
    return [replace(event, action=Edited(path, "", "", 0)) for path in targets]


def _targets(line: str, cwd: str) -> list[str]:
    """Absolute paths. Among the words of `sed -i` there is also its script, which is no file."""
    targets = []
    for words, output_file, _ in shell.commands(line):
        names = [output_file] if output_file else []
        is_in_place = words[0] in ("sed", "perl") and any(
            re.match(r"-\w*i|--in-place", word) for word in words
        )
        if is_in_place or words[0] == "tee":
            names += [word for word in words[1:] if word and not word.startswith("-")]
        if words[0] == "cd" and len(words) > 1:
            cwd = os.path.join(cwd, words[1])
        targets += [os.path.join(cwd, name) for name in names]
    return [target for target in targets if os.path.isfile(target)]


def _names(call: str, path: str) -> bool:
    name = os.path.basename(path)
    return name in call and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.-])", call))


def _may_write_others(line: str) -> bool:
    """Whether a change to a file that the line does not name can be its work, and not that of git."""
    if _has_git_move(line):
        return False
    for words, output_file, _ in shell.commands(line):
        check = shell.check_in(words)
        if "$" in output_file:
            may_write = True
        elif words[0] == "git":
            may_write = any(word in _WRITING_GIT for word in words)
        elif check:
            may_write = check.kind == shell.LINT  # Formatters are among these.
        else:
            may_write = words[0] not in _NEVER_WRITING and bool(shell.working_stages(shlex.join(words)))
        if may_write:
            return True
    return False


def _has_git_move(line: str) -> bool:
    """Such as a checkout, pull, stash or merge. A commit counts too, as its hooks may stash."""
    return any(name not in _WRITING_GIT + _HARMLESS_GIT for name in shell.git_subcommands(line))


def _has_moved(checkout: Checkout, since: float) -> bool:
    """Whether git has been at the files, as a script, an alias or the user may have had it be."""
    marks = [os.path.join(checkout.git_dir, name) for name in ("HEAD", "ORIG_HEAD", "MERGE_HEAD")]
    times = [os.path.getmtime(mark) for mark in marks if os.path.exists(mark)]
    return max([checkout.moved_at(), *times]) >= since


def _uncommitted(checkout: Checkout) -> list[str]:
    """Empty if git takes too long to tell."""
    try:
        with time_allowance(_GIT_SECONDS):
            changes = checkout.uncommitted("--ignore-submodules")
    except GitFault:
        return []
    return [path for _, path in changes if not path.endswith("/")]


def _changed_at(path: str, now: float) -> float:
    """A file that is moved keeps its mtime, and one that is deleted leaves only that of its folder."""
    while not os.path.lexists(path) and path != os.path.dirname(path):
        path = os.path.dirname(path)
    try:
        status = os.lstat(path)
    except OSError:
        return 0
    return max((moment for moment in (status.st_mtime, status.st_ctime) if moment <= now), default=0)


def _kept(workspace: Workspace, paths: list[str]) -> list[str]:
    """Each costs a call of git, so there is a limit."""
    return [path for path in paths[:_MOST_FILES] if kept_path(workspace, os.path.join(workspace.root, path))]


def _unseen_edit(workspace: Workspace, path: str) -> Edited:
    return Edited(os.path.join(workspace.root, path), "", "", 0)


def _spelled_out_edit(workspace: Workspace, path: str, call: str) -> Edited:
    """Of the file's differences from HEAD, those whose new words are all in the call."""
    after = (read_inside(workspace.root, path, MAX_FILE_BYTES) or b"").decode("utf-8-sig", "replace")
    if not after or "\0" in after:
        return _unseen_edit(workspace, path)
    lines = after.replace("\r\n", "\n").split("\n")
    words_of_the_call = _words([call, re.sub(r"\\[nt]", " ", call)])
    before, size = list(lines), 0
    for start, removed, added in reversed(_hunks(workspace.checkout, path, lines)):
        new_words = _words(added) - _words(removed)
        if new_words and new_words <= words_of_the_call:
            before[start : start + len(added)] = removed
            size += len("\n".join(added))
    return Edited(os.path.join(workspace.root, path), "\n".join(before), "\n".join(lines), size)


def _hunks(checkout: Checkout | None, path: str, lines: list[str]) -> list[tuple[int, list[str], list[str]]]:
    """Where each begins among the file's lines, what it removed and what it added. A new file is one hunk."""
    diff = ""
    if checkout:
        options = ("--no-color", "--no-ext-diff", "--no-textconv", "-U0", "--inter-hunk-context=0")
        diff = checkout.run("diff-index", "-p", *options, "HEAD", "--", f":(literal){path}").output
    hunks = []
    for start, body in re.findall(r"(?m)^@@ -\S+ \+(\d+).*\n((?:[-+\\].*\n)*)", diff.replace("\r\n", "\n")):
        hunk = FileDiff(path, path, body.split("\n"))
        hunks.append((int(start) - 1, hunk.removed, hunk.added))
    return hunks or [(0, [], lines)]


def _words(lines: list[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(lines)))
