"""Choose the task that a new session is to be told of, and the open ones on other branches."""

import time
from collections.abc import Iterator
from functools import cached_property

from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.freshness import PRESENT, Freshness
from cogniz_hooks.recall.task_state import MAIN_BRANCHES, Task, tasks_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import RecentSession
from cogniz_hooks.system.clock import DAY, MINUTE

TURNS_READ = 40
STALE_AFTER = 14 * DAY
# Finished work that waits longer to be merged is no longer news.
_UNMERGED_FOR = 4 * DAY

_SESSIONS_READ, _OTHER_SESSIONS_TRIED, _MOST_BRANCHES = 12, 3, 3
_SESSIONS_COMPARED = 6


class RecentTasks:
    def __init__(self, workspace: Workspace, store: Store, freshness: Freshness) -> None:
        self._workspace = workspace
        self._store = store
        self._freshness = freshness
        self._branch = workspace.branch()
        self._tasks: dict[str, list[Task]] = {}

    def latest(self) -> tuple[Task | None, Task | None]:
        """The last piece of work here, and any discussion or unanswered request that came after it."""
        work = talk = scripted = None
        for task, is_scripted in self._candidates():
            if is_scripted:
                scripted = scripted or (task if task.title or task.is_work() else None)
            elif task.is_work():
                work = task
                break
            elif task.title and (talk is None or (task.is_a_discussion() and not _matters(talk))):
                talk = task
        if work is None:
            return scripted if talk is None else talk, None
        return work, talk if talk and _matters(talk) else None

    def open_elsewhere(self, shown: list[Task]) -> list[Task]:
        """The last work on each other branch that is not merged here, or has loose ends."""
        checkout = self._workspace.checkout
        seen = {self._branch, "", *MAIN_BRANCHES, *(task.branch for task in shown)}
        recent = [each for each in self._sessions if each.branch not in seen and not _is_stale(each.at)]
        if not checkout or not recent:
            return []
        seen.update(other.branch() for other in checkout.siblings())  # Each worktree has its own sessions.
        unmerged = checkout.ask("branch", "--no-merged", "HEAD", "--format=%(refname:short)").split("\n")
        found: list[Task] = []
        for session in recent[:_SESSIONS_READ]:
            if session.branch in seen or not checkout.commit_of(f"refs/heads/{session.branch}"):
                continue
            work = [task for task in self._tasks_of(session) if task.is_work() and task.title]
            if work:
                seen.add(session.branch)
                is_fresh = session.at > time.time() - _UNMERGED_FOR
                is_open = (is_fresh and session.branch in unmerged) or work[0].failures or work[0].open_items
                # git does not count a squashed branch as merged, but its changes are here.
                if (
                    is_open
                    and len(found) < _MOST_BRANCHES
                    and self._freshness.label(work[0].turns) != PRESENT
                ):
                    found.append(work[0])
        return found

    def _candidates(self) -> Iterator[tuple[Task, bool]]:
        """The tasks whose work is here, newest first, each with whether a script asked for it."""
        here = [each for each in self._sessions if each.branch == self._branch][:_SESSIONS_READ]
        elsewhere = [each for each in self._sessions if each.branch != self._branch][:_OTHER_SESSIONS_TRIED]
        for session in self._sessions:
            if session in here:
                tasks = self._tasks_of(session)
            elif session in elsewhere and not self._has_loose_ends(here):
                tasks = [task for task in self._tasks_of(session)[:3] if self._has_come_along(task)]
            else:
                continue
            for task in tasks:
                yield task, session.is_scripted or self._is_routine(task, here)

    def _has_loose_ends(self, here: list[RecentSession]) -> bool:
        """Work that was merged in does not take the place of this branch's own unfinished work."""
        work = (task for session in here for task in self._tasks_of(session) if task.is_work())
        last = next(work, None)
        return last is not None and last.has_loose_ends() and not _is_stale(last.turns[-1].created_at)

    def _has_come_along(self, task: Task) -> bool:
        """Whether a task from another branch goes on here: that was renamed, merged or branched from."""
        checkout = self._workspace.checkout
        if not checkout or not task.branch:
            return True
        if any(other.branch() == task.branch for other in checkout.siblings()):
            return False
        label = self._freshness.label(task.turns)
        if label == PRESENT:
            return True
        if label and checkout.commit_of(f"refs/heads/{task.branch}"):
            return False
        return checkout.head() == self._store.sessions.get(task.turns[-1].session).head

    def _is_routine(self, task: Task, here: list[RecentSession]) -> bool:
        """A session of one turn, whose request is to the letter that of another such, was run by a script."""
        if len(task.session_turns) > 1:
            return False
        for session in here[:_SESSIONS_COMPARED]:
            for other in self._tasks_of(session):
                is_another = other is not task and len(other.session_turns) == 1
                if is_another and other.turns[0].parts[0] == task.turns[0].parts[0] and other.answer:
                    return True
        return False

    def _tasks_of(self, session: RecentSession) -> list[Task]:
        """Those that ended on the session's branch, newest first."""
        if session.session not in self._tasks:
            turns = self._store.memories.turns_of(session.session, TURNS_READ)
            self._tasks[session.session] = tasks_in(turns)[::-1]
        return [task for task in self._tasks[session.session] if task.branch == session.branch]

    @cached_property
    def _sessions(self) -> list[RecentSession]:
        """Newest first. The order in which hooks saw sessions counts for more than the clock did."""
        horizon = time.time() + MINUTE
        found = self._store.sessions.recent(self._branch)
        found.sort(key=lambda each: each.at if each.at <= horizon else 0, reverse=True)
        live = iter(sorted((each for each in found if each.live_rank >= 0), key=lambda each: each.live_rank))
        return [next(live) if each.live_rank >= 0 else each for each in found]


def _matters(talk: Task) -> bool:
    return talk.is_a_discussion() or talk.has_loose_ends()


def _is_stale(moment: float) -> bool:
    return moment < time.time() - STALE_AFTER
