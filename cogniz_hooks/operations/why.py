"""The request, the reasoning and the commit behind a line or a file."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from cogniz_hooks.capture.filters import paths_in_project
from cogniz_hooks.capture.off_record import is_saving
from cogniz_hooks.importers.git_log import take_in
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TURN, Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES, Content
from cogniz_hooks.parsing.prose import own_words
from cogniz_hooks.parsing.traces import base_of
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.authorship import Fit, SourceLine, traces_of, writer_of
from cogniz_hooks.recall.file_log import FileCommit, FileLog
from cogniz_hooks.recall.freshness import Freshness
from cogniz_hooks.recall.period import request_in
from cogniz_hooks.recall.render import Line, LinesRecord, Quoted, Record, quote
from cogniz_hooks.recall.task_record import gist
from cogniz_hooks.recall.task_state import Task, tasks_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import read_inside
from cogniz_hooks.system.json_fields import JsonObject
from cogniz_hooks.system.text import clip, one_line

USUAL_LIMIT = 10

_TURNS_READ, _MOST_SOURCES, _MOST_NAMESAKES = 2000, 3, 3
_SHORTEST_MOVE = 40  # Less code than this can leave one file and enter another by chance.
_REQUEST_LENGTH, _REASONING_LENGTH, _BUDGET = 300, 400, 5000
_MOST_REMARKS, _MOST_SENTENCES = 2, 2


@dataclass
class Change:
    """What one turn did to a file, or one commit that no known turn accounts for."""

    at: float
    turn: Memory | None = None
    requests: list[Line] = field(default_factory=list)  # The task's, and what the user said in this turn.
    reasoning: Line | None = None
    commit_id: str = ""  # Empty if no commit is known to have it.
    commit: Memory | None = None  # None where its message is not kept.
    freshness: str = ""

    def lines(self) -> list[tuple[Memory | None, str]]:
        """Each after the memory that it quotes."""
        lines: list[tuple[Memory | None, str]] = []
        lines += [(source, f"Asked: {text}") for source, text in self.requests]
        if self.reasoning:
            lines.append((self.reasoning.source, f"Answer: {self.reasoning.text}"))
        if self.commit:
            lines.append((self.commit, f"Commit: {self.commit_id[:8]} {self.commit.parts[0].head}"))
        elif self.commit_id:
            lines.append((None, f"Commit: {self.commit_id[:8]}"))
        return lines

    def as_json(self) -> JsonObject:
        fields: JsonObject = dict.fromkeys(["id", "session", "agent", "branch", "reasoning", "commit"])
        if memory := self.turn:
            fields |= {"id": memory.id, "session": memory.session or None}
            fields |= {"agent": memory.agent or None, "branch": memory.branch or None}
        if self.reasoning:
            fields["reasoning"] = self.reasoning.text
        if self.commit_id:
            fields["commit"] = {"id": self.commit_id, "subject": self.commit and self.commit.parts[0].head}
        request = "\n".join(line.text for line in self.requests)
        return fields | {
            "at": to_iso(self.at),
            "request": request or None,
            "freshness": self.freshness or None,
        }


@dataclass
class Account:
    path: str
    line: int  # 0 for the whole file.
    changes: list[Change]  # Newest first.

    @property
    def location(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def doubt(self) -> str:
        """What to say where no turn is known, or else ""."""
        if any(change.turn for change in self.changes):
            return ""
        return (
            f"The request behind {self.location} is not known: no recorded turn is seen to have written it."
        )

    def as_json(self) -> JsonObject:
        changes = [change.as_json() for change in self.changes]
        return {"file": self.path, "line": self.line or None, "known": not self.doubt, "changes": changes}

    def quote(self) -> Quoted:
        records: list[Record] = []
        for change in self.changes:
            if lead := change.turn or change.commit:
                lines = [Line(source or lead, text) for source, text in change.lines()]
                records.append(LinesRecord(lead, lines, dated=change.at, heading=f"Behind {self.location}:"))
                records[-1].freshness = change.freshness
        return quote(records, _BUDGET)


def split_location(location: str) -> tuple[str, int]:
    """`a.py:12`, with or without the column that compilers add. The line is 0 where none is given."""
    found = re.fullmatch(r"(.+?)(?::|#L)(-?\d{1,9})(?::\d+|([-,]L?\d+))?:?", location)
    if not found or os.path.exists(location):
        return location, 0
    file, line, end_of_range = found.groups()
    if int(line) < 1:
        raise Fault("lines are numbered from 1")
    if end_of_range:
        raise Fault(f"give one line, as in {file}:{line}, or the file alone")
    return file, int(line)


def path_meant(workspace: Workspace, folder: str, file: str) -> str:
    """A path from the folder. If nothing is there, one from the project's root, as memories give them."""
    from_folder = os.path.abspath(os.path.join(folder, file))
    from_root = os.path.abspath(os.path.join(workspace.root, file))
    if not os.path.lexists(from_folder) and os.path.lexists(from_root):
        return from_root
    return from_folder


def account_for(
    workspace: Workspace, store: Store, file: str, line: int = 0, limit: int = USUAL_LIMIT
) -> Account:
    """`file` is an absolute path, or one from the project's root."""
    paths = paths_in_project(workspace, os.path.join(workspace.root, file))
    if os.path.isdir(os.path.join(workspace.root, file)):
        raise Fault(f"give a file, not the folder {file}")
    if not paths:
        raise Fault(f"the path {file} is no file of this project")
    path = paths[0]
    history = _FileHistory(workspace, store, path)
    is_there = os.path.lexists(os.path.join(workspace.root, path))
    if line and is_there:
        return Account(path, line, history.of_line(line))
    changes = history.of_file(limit)
    if not changes and not is_there:
        raise Fault(f"there is no file {path}, and no record of one{_namesakes(workspace, path)}")
    if line:
        raise Fault(f"the file {path} is not here now; leave out the line to see its past changes")
    return Account(path, 0, changes)


def _namesakes(workspace: Workspace, path: str) -> str:
    """The end of a message that names the files of that name in other folders, or ""."""
    if not workspace.checkout:
        return ""
    listed = workspace.checkout.ask("ls-files", "-z", "-co", "--exclude-standard").split("\0")
    found = [each for each in listed if os.path.basename(each) == os.path.basename(path)]
    if not found:
        return ""
    return f"; try {' or '.join(found[:_MOST_NAMESAKES])}"


class _FileHistory:
    def __init__(self, workspace: Workspace, store: Store, path: str) -> None:
        self._workspace = workspace
        self._store = store
        self._path = path
        self._log = FileLog(workspace.checkout, path)

    def of_line(self, number: int) -> list[Change]:
        lines = self._lines()
        if number > len(lines):
            raise Fault(f"the file {self._path} ends at line {len(lines)}")
        line, blamed = SourceLine(lines, number), self._log.blamed(number)
        fit = self._writer_of(line, lines[number - 1], blamed) if line.text else None
        if fit:
            # git blames a commit that only wrapped the line, so the first one that had it is looked for.
            text = line.telling_text(fit)
            first = self._first_commit(fit.memory, fit.path, lambda version: text in version.flat)
            if not first or first == blamed or not self._log.was_put_back(number, line.text, first):
                change = self._change_by(fit.memory, about=lines[number - 1])
                return [self._with_commit(change, first or blamed)]
        return [self._with_commit(Change(blamed.at), blamed)] if blamed else []

    def of_file(self, limit: int) -> list[Change]:
        freshness = Freshness(self._workspace, self._store)
        changes = []
        for memory, path in self._turns_on(*self._log.names(), limit=limit):
            change = self._change_by(memory, about=os.path.basename(path))
            change.freshness = freshness.label([replace(memory, files=[path])])
            changes.append(self._with_commit(change, self._commit_of(memory, path)))
        accounted_for = {change.commit_id for change in changes}
        for commit in self._log.commits[:limit]:
            if commit.id not in accounted_for:
                changes.append(self._with_commit(Change(commit.at), commit))
        return sorted(changes, key=lambda change: -change.at)[:limit]

    def _writer_of(self, line: SourceLine, written: str, blamed: FileCommit | None) -> Fit | None:
        was_there_before = partial(self._was_there_before, line, blamed)
        turns, branch = self._turns_on(*self._log.names()), self._workspace.branch()
        fit = writer_of(line, turns, self._turns_on, was_there_before)
        if fit and fit.memory.branch != branch:  # The same edit may have been tried on two branches.
            own_turns = [each for each in turns if each[0].branch == branch]
            own = writer_of(line, own_turns, self._turns_on, was_there_before)
            if own and own.base is None and own.text == fit.text:
                fit = own
        if fit and fit.base is None:
            return fit
        # The code may have been moved here by hand, or by a turn that wrote whole files.
        for source in self._log.sources_of(written, blamed)[:_MOST_SOURCES]:
            original = writer_of(line, self._turns_on(source), self._turns_on, was_there_before)
            if original and len(original.text) >= _SHORTEST_MOVE:
                return original
        return fit

    def _lines(self) -> list[str]:
        data = read_inside(self._workspace.root, self._path, MAX_FILE_BYTES)
        if data is None:
            raise Fault(f"the file {self._path} cannot be read, or is over {MAX_FILE_BYTES // 1_000_000} MB")
        return data.decode("utf-8-sig", "replace").removesuffix("\n").split("\n")

    def _turns_on(self, *paths: str, limit: int = _TURNS_READ) -> list[tuple[Memory, str]]:
        found = {}
        for path in map(self._workspace.redact_line, reversed(paths)):
            for memory in self._store.memories.that_changed(path, TURN, limit):
                found[memory.id] = memory, path
        return sorted(found.values(), key=lambda each: -each[0].created_at)[:limit]

    def _was_there_before(self, line: SourceLine, blamed: FileCommit | None, fit: Fit) -> bool:
        """Whether git had the line before the turn began."""
        if blamed and blamed.at < int(fit.memory.created_at):
            return True
        return bool(fit.base) and line.telling_text(fit) in self._log.version(str(fit.base), fit.path).flat

    def _commit_of(self, memory: Memory, path: str) -> FileCommit | None:
        """The first that has all of the turn's change to the file, or else most of it."""
        evidence = (memory.evidence or {}).get(path, {})
        added, removed = evidence.get("added", []), evidence.get("removed", [])
        if added:
            whole = self._first_commit(memory, path, lambda version: not version.missing(added))
            return whole or self._first_commit(memory, path, lambda version: version.has_most_of(added))
        if removed:
            return self._first_commit(memory, path, lambda version: version.missing(removed) == removed)
        return None

    def _first_commit(
        self, memory: Memory, path: str, has_it: Callable[[Content], bool]
    ) -> FileCommit | None:
        bases = [base_of(trace) or "" for trace in traces_of(memory, path)]
        return self._log.first_with(has_it, since=memory.created_at, base=next(iter(bases), ""))

    def _change_by(self, memory: Memory, *, about: str) -> Change:
        tasks = tasks_in(self._store.memories.turns_of(memory.session) or [memory])
        task = next(task for task in tasks if task.turns[0].task == memory.task)
        at = next(at for at, each in enumerate(task.turns) if each.id == memory.id)
        # A turn that was interrupted, or sealed early, is answered by a later one.
        answering = next(
            (each for each in task.turns[at:] if turn.of_kind(each.parts, turn.ANSWERED)), memory
        )
        requests = _requests(task.request or task.goal.request, memory)
        return Change(memory.created_at, memory, requests, _reasoning(answering, about))

    def _with_commit(self, change: Change, commit: FileCommit | None) -> Change:
        """Its message is read through the store, which leaves out what was forgotten or paused."""
        if commit:
            memories = self._store.memories
            is_importing = self._workspace.settings.history.enabled and is_saving(self._workspace)
            if is_importing and not memories.is_known(commit.id):
                take_in(self._workspace, self._store, [commit.id])
            change.commit_id, change.commit = commit.id, memories.get(commit.id)
        return change


def _requests(opener: Memory | None, memory: Memory) -> list[Line]:
    """The task's request, and the last that the user said in the turn itself."""
    requests = []
    if opener:
        text = one_line(opener.parts[0].text)
        if len(text) > _REQUEST_LENGTH:
            # A plan or a report gives its reasons in the prose below its title.
            prose = own_words(opener.parts[0].body).split("\n")
            title = request_in(opener)
            text = " … ".join([title, *(line for line in prose if line.endswith(".") and line not in title)])
        requests.append(Line(opener, clip(text, _REQUEST_LENGTH)))
    for part in turn.of_kind(memory.parts, *turn.USERS_WORDS)[-_MOST_REMARKS:]:
        if not opener or (part != opener.parts[0] and not is_chore(part.text)):
            requests.append(Line(memory, clip(one_line(part.text), _REQUEST_LENGTH)))
    return requests


def _reasoning(memory: Memory, about: str) -> Line | None:
    """How the answer begins, and its sentences that share the most words with the code."""
    sentences = Task([memory], [memory], []).answer
    whole = gist(sentences, 10 * _REASONING_LENGTH)
    if len(whole) <= _REASONING_LENGTH:
        return Line(memory, whole) if whole else None
    opening, terms = gist(sentences, _REASONING_LENGTH // 2), set(terms_of(about))
    shared = {
        each: len(terms.intersection(terms_of(each)))
        for each in sentences
        if each not in opening and not each.endswith(":")
    }
    best = sorted(filter(shared.get, shared), key=lambda sentence: -shared[sentence])[:_MOST_SENTENCES]
    return Line(memory, " … ".join([opening, *(clip(each, _REASONING_LENGTH // 2) for each in best)]))
