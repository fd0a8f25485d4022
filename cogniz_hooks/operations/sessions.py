"""Past sessions: what each was about, and what it left open."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile, islice

from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations.opening import find_memory
from cogniz_hooks.parsing.fingerprints import Content, Fingerprint
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.freshness import LOST, PRESENT, Freshness
from cogniz_hooks.recall.period import entry_of, is_worth_listing
from cogniz_hooks.recall.recent_tasks import STALE_AFTER, TURNS_READ
from cogniz_hooks.recall.task_record import gist, listing
from cogniz_hooks.recall.task_state import MAIN_BRANCHES, Task, tasks_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.system.errors import Fault, GitFault
from cogniz_hooks.system.git import Checkout
from cogniz_hooks.system.json_fields import JsonObject
from cogniz_hooks.system.text import clip

_SHORTEST_PREFIX, _LINE_LENGTH, _COMMITS_TRIED = 4, 120, 8


@dataclass
class PastSession:
    id: str
    tasks: list[Task]  # Oldest first, without chores.
    task: Task  # The one that it is known by: the last that is open, or else the last piece of work.
    loose_ends: list[str]  # Of that task, a line each. Empty if nothing is left open.
    last_at: float
    folder: str  # Where it began. Empty if that is not known.

    @property
    def agent(self) -> str:
        return self.task.turns[0].agent

    @property
    def title(self) -> str:
        return entry_of(self.task.goal).title

    @property
    def outcome(self) -> str:
        return gist(self.task.answer, 2 * _LINE_LENGTH)

    def as_json(self) -> JsonObject:
        turns = self.task.session_turns
        return {
            "id": self.id,
            "started_at": to_iso(turns[0].created_at),
            "last_at": to_iso(self.last_at),
            "agent": self.agent or None,
            "teammate": turns[0].owner or None,
            "branch": self.task.branch or None,
            "folder": self.folder or None,
            "task": self.title,
            "outcome": self.outcome or None,
            "unfinished": self.loose_ends,
            "tasks": [{"id": entry.memory.id, "task": entry.title} for entry in map(entry_of, self.tasks)],
            "turns": len(turns),
        }


def find_session_id(store: Store, prefix: str) -> str:
    """By the session's id or the start of it, or by the id of one of its memories."""
    prefix = prefix.strip().strip("[]")
    found = store.sessions.ids_starting_with(prefix, 4) or store.sessions.ids_starting_with(prefix.lower(), 4)
    if prefix in found:
        return prefix
    if len(prefix) >= _SHORTEST_PREFIX and len(found) > 1:
        raise Fault(f"{prefix} starts several sessions' ids ({', '.join(found)}); give more of it")
    if len(prefix) >= _SHORTEST_PREFIX and found:
        return found[0]
    with suppress(Fault):
        if session := find_memory(store, prefix).session:
            return session
    raise Fault(f"no session has the id {prefix!r}; `cogniz-hooks sessions` shows ids")


def short_session_id(store: Store, session_id: str) -> str:
    """A start that no other session has. Some agents' ids begin with a word or the time."""
    for length in range(session_id.find("_") + 9, len(session_id) - 4):
        if len(store.sessions.ids_starting_with(session_id[:length], 2)) == 1:
            return session_id[:length]
    return session_id


class PastSessions:
    """Remembers what it has asked git, so make a new one for each listing."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace = workspace
        self._store = store
        self._freshness = Freshness(workspace, store)
        self._last_turns: dict[str, list[Memory]] = {}
        self._changed_files: dict[str, set[str]] = {}

    def newest(
        self, among: Selection, *, only_unfinished: bool = False, after: str = ""
    ) -> Iterator[PastSession]:
        """Those with a turn among the selected, the last active first. Each is read as it is asked for."""
        may_be_open = self._with_recent_turns() if only_unfinished else None
        session_ids = self._store.sessions.ids_among(among)
        if after:  # A listing goes on after the last that it showed.
            session_ids = islice(dropwhile(lambda each: each != after, session_ids), 1, None)
        for session_id in session_ids:
            if may_be_open is not None and session_id not in may_be_open:
                continue
            session = self.get(session_id, among.branch)
            if session and (session.loose_ends or not only_unfinished):
                yield session

    def get(self, session_id: str, branch: str = "") -> PastSession | None:
        """None if nothing is kept of it."""
        turns = self._store.memories.turns_of(session_id)
        if not turns:
            return None
        every_task = tasks_in(turns)
        tasks = [task for task in every_task if is_worth_listing(task)]
        choices = [task for task in tasks if branch in ("", task.branch)] or tasks or every_task
        work = [task for task in choices if task.is_work() or task.was_cut_off] or choices
        chosen, loose_ends = work[-1], []
        for task in reversed({task.branch: task for task in work}.values()):
            if loose_ends := self._loose_ends(task):
                chosen = task
                break
        last_at = self._store.memories.updated_at(turns[-1])
        folder = self._store.sessions.get(session_id).folder
        return PastSession(session_id, tasks, chosen, loose_ends, last_at, folder)

    def worktree_on(self, branch: str) -> Checkout | None:
        return self._worktrees.get(branch)

    def _loose_ends(self, task: Task) -> list[str]:
        """Of a session's last task on its branch."""
        if self._is_taken_over(task) or not self._exists(task.branch):
            return []
        uncommitted = self._uncommitted(task)
        is_unmerged = task.branch in self._unmerged and not self._is_squashed(task)
        is_stale = task.turns[-1].created_at < time.time() - STALE_AFTER
        if is_stale and not uncommitted and not is_unmerged:
            return []
        if task.branch == self._workspace.branch() and self._freshness.label(task.turns) in LOST:
            return []
        # A commit that has reached the main branch accepts the work, unless that was broken off.
        is_accepted = bool(task.files and self._worktrees) and not uncommitted and not is_unmerged
        ends = []
        if not is_accepted or task.was_cut_off:
            whole = next(each for each in (*task.earlier, task) if each.branch == task.branch)
            ends += [f"Still failing: {failure.head}" for failure in whole.failures]
            if whole.open_items:
                ends.append(f"Open tasks: {'; '.join(whole.open_items)}")
        if task.was_cut_off and not is_accepted:
            ends.append("Not answered")
        if task.next_step:
            ends.append(gist(task.next_step, _LINE_LENGTH) or task.next_step[0])
        if uncommitted:
            ends.append(listing("Uncommitted", uncommitted))
        elif is_unmerged and task.files:
            ends.append("Not merged")
        return [clip(end, 2 * _LINE_LENGTH) for end in ends]

    def _is_taken_over(self, task: Task) -> bool:
        """Whether a later session on its branch went on with its files, or much has happened there since."""
        last = task.turns[-1]
        later = [each for each in self._turns_on(task.branch) if each.created_at > last.created_at]
        if len(later) == TURNS_READ:
            return True
        others_files = {path for each in later if each.session != last.session for path in each.files}
        return not others_files.isdisjoint(task.files)

    def _uncommitted(self, task: Task) -> list[str]:
        """Its session's files whose changes the last commit of its worktree lacks."""
        checkout = self.worktree_on(task.branch)
        if not checkout:
            return []
        if task.branch not in self._changed_files:
            self._changed_files[task.branch] = set()
            with suppress(GitFault):
                self._changed_files[task.branch] = {path for _, path in checkout.uncommitted()}
        edited = {path for each in task.session_turns for path in each.files}
        added = _last_added(task.session_turns)
        paths = []
        for path in sorted(self._changed_files[task.branch] & edited):
            if path not in added or not _has_lines(checkout, "HEAD", path, added[path]):
                paths.append(path)
        return paths

    def _is_squashed(self, task: Task) -> bool:
        """git does not count a squashed branch as merged, but a commit of the main branch has its changes."""
        checkout, added = self._workspace.checkout, _last_added(task.turns)
        if checkout and added:
            paths = [f":(literal){path}" for path in added]
            since_it_began = [*self._main_refs, f"^refs/heads/{task.branch}"]
            commits = checkout.ask("rev-list", "--reverse", *since_it_began, "--", *paths).split()
            for commit in commits[:_COMMITS_TRIED] + commits[_COMMITS_TRIED:][-1:]:
                if all(_has_lines(checkout, commit, path, added[path]) for path in added):
                    return True
        return self._workspace.branch() in MAIN_BRANCHES and self._freshness.label(task.turns) == PRESENT

    def _exists(self, branch: str) -> bool:
        checkout = self._workspace.checkout
        if not checkout or not branch or branch in self._worktrees:
            return True
        return bool(checkout.commit_of(f"refs/heads/{branch}"))

    def _with_recent_turns(self) -> set[str]:
        """Any other session is taken over, and need not be read."""
        branches = filter(self._exists, self._store.sessions.branches())
        return {memory.session for branch in branches for memory in self._turns_on(branch)}

    def _turns_on(self, branch: str) -> list[Memory]:
        if branch not in self._last_turns:
            self._last_turns[branch] = self._store.memories.last_turns_on(branch, TURNS_READ)
        return self._last_turns[branch]

    @cached_property
    def _worktrees(self) -> dict[str, Checkout]:
        """By the branch that each has checked out."""
        checkout = self._workspace.checkout
        if not checkout:
            return {}
        return {each.branch(): each for each in (*checkout.siblings(), checkout)}

    @cached_property
    def _main_refs(self) -> list[str]:
        checkout = self._workspace.checkout
        refs = [f"refs/{place}/{name}" for place in ("heads", "remotes/origin") for name in MAIN_BRANCHES]
        return [ref for ref in refs if checkout and checkout.commit_of(ref)]

    @cached_property
    def _unmerged(self) -> set[str]:
        """The branches with commits that no main branch has."""
        checkout = self._workspace.checkout
        if not checkout or not self._main_refs:
            return set()
        options = [f"--no-merged={ref}" for ref in self._main_refs]
        return set(
            checkout.ask("for-each-ref", *options, "--format=%(refname:lstrip=2)", "refs/heads").split()
        )


def _last_added(turns: list[Memory]) -> dict[str, list[Fingerprint]]:
    """By file, the lines that its last edit added. A file with none is left out."""
    last_edits = {path: each for each in turns for path in each.files}
    added = {}
    for path, memory in last_edits.items():
        if lines := (memory.evidence or {}).get(path, {}).get("added"):
            added[path] = lines
    return added


def _has_lines(checkout: Checkout, commit: str, path: str, lines: list[Fingerprint]) -> bool:
    return not Content.of_text(checkout.ask("cat-file", "blob", f"{commit}:{path}")).missing(lines)
