"""What a session is told when it starts: what a colleague would write down for it."""

import time
from collections.abc import Mapping
from functools import cached_property

from cogniz_hooks.model.memory import (
    COMMIT,
    HANDOFF,
    PROBLEM,
    RULE,
    RULE_KINDS,
    TURN,
    WRITTEN_KINDS,
    Memory,
)
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.excerpt import Excerpt
from cogniz_hooks.recall.freshness import CHANGED, LOST, PRESENT, UNKNOWN, Freshness
from cogniz_hooks.recall.recent_tasks import STALE_AFTER, TURNS_READ, RecentTasks
from cogniz_hooks.recall.render import BRIEF_BUDGET, Quoted, Record, quote
from cogniz_hooks.recall.task_record import TaskRecord
from cogniz_hooks.recall.task_state import MAIN_BRANCHES, Task, tasks_in
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.text import clip

_NOTE_KINDS = [kind for kind in WRITTEN_KINDS if kind not in (*RULE_KINDS, HANDOFF, RULE)]
_TASK_LENGTH, _RULE_LENGTH, _NOTE_LENGTH, _HANDOFF_LENGTH, _LINE_LENGTH = 800, 300, 200, 1000, 100
_MOST_COMMITS, _MOST_NOTES, _MOST_PATHS = 3, 2, 200
_SPARE = 10  # Read beyond a limit, since some will prove unfit.


class Brief:
    def __init__(self, workspace: Workspace, store: Store, session: Session) -> None:
        self._workspace = workspace
        self._store = store
        self._session = session
        self._settings = workspace.settings.session_start
        self._freshness = Freshness(workspace, store)
        self._recent = RecentTasks(workspace, store, self._freshness)
        self._turns_by_branch: dict[str, list[Memory]] = {}
        own_turns = store.memories.turns_of(session.id, TURNS_READ)
        self._is_under_way = bool(own_turns or session.compacted_at)
        self._task: Task | None = None
        self._talk: Task | None = None
        if not self._is_under_way:
            self._task, self._talk = self._recent.latest()
        elif all(memory.created_at <= session.compacted_at for memory in own_turns):
            # A compacted session gets its own state back. A resumed one still has it.
            own_tasks = [task for task in tasks_in(own_turns) if task.title or task.is_work()]
            self._task = own_tasks[-1] if own_tasks else None

    @cached_property
    def _commit_ids(self) -> list[str]:
        """Those since work stopped here, or the last ones if it never began. Newest first."""
        checkout = self._workspace.checkout
        if not checkout or not self._workspace.settings.history.enabled or self._is_under_way:
            return []
        since = []
        if self._task:
            last = self._task.session_turns[-1]
            last_seen = self._store.sessions.get(last.session).head
            if checkout.head() == last_seen:
                return []
            since = [f"--since=@{int(last.created_at)} +0000"]
            if last_seen:
                since.append(f"^{last_seen}")
        limits = ("--no-merges", "--ignore-missing", f"-{_MOST_COMMITS}")
        return checkout.ask("rev-list", *limits, "HEAD", *since, "--").split()

    @property
    def _work_has_moved_on(self) -> bool:
        """After this many commits, what a task left open is more likely done than forgotten."""
        return len(self._commit_ids) >= _MOST_COMMITS

    def ids_to_take_in(self) -> list[str]:
        """The commits that it may quote, which the worker may not have read yet."""
        own_head = self._store.sessions.get(self._task.turns[-1].session).head if self._task else ""
        ids = [*self._commit_ids, own_head]
        return [each for each in ids if each and not self._store.memories.is_known(each)]

    def quote(self) -> Quoted:
        if not self._settings.load_recent_memories:
            return Quoted("", [])
        limit = self._settings.memory_limit
        records = self._where_work_stopped()[:limit]
        shown = [record.task for record in records if isinstance(record, TaskRecord)]
        records += self._rules(limit - len(records))
        records += self._notes(min(limit - len(records), _MOST_NOTES))
        if not self._is_under_way:
            for task in self._recent.open_elsewhere(shown):
                records.append(
                    _Headline(task.goal.turns[0], task.goal.title, "Open on other branches:", task.branch)
                )
        records += self._commits(has_a_task=bool(shown))
        told = self._store.injections.already_shown(self._session).shown
        records = [record for record in records if record.lead.id not in told]
        return quote(records, BRIEF_BUDGET, each=self._settings.context_length)

    def _where_work_stopped(self) -> list[Record]:
        branch = self._workspace.branch()
        heading = f"Where work stopped on {branch}:" if branch else "Where work stopped:"
        if self._is_under_way:
            heading = "Where this session was:"
        work, talk = (self._task_record(task, heading) if task else None for task in (self._task, self._talk))
        # The commits then say more, except that a feature branch keeps its goal.
        is_on_its_feature_branch = work and work.task.branch == branch and branch not in MAIN_BRANCHES
        if work and not work.is_open and self._work_has_moved_on and not is_on_its_feature_branch:
            work = None
        records: list[Record] = []
        if work and talk and work.is_open:
            records = [work]
            if talk.task.turns[0].session != work.task.turns[0].session or talk.is_open:
                talk.is_open = False
                if talk.task.goal.title[:60] != work.task.goal.title[:60]:
                    records.append(talk)
        elif talk and (talk.is_open or not work or talk.lead.session != work.lead.session):
            records = [talk]
        elif work:
            records = [work]
        if handoff := self._handoff():
            task = self._task
            is_newest = not task or not task.is_work() or handoff.created_at >= task.last_turn.created_at
            records.insert(0 if is_newest else len(records), self._note(handoff, heading, _HANDOFF_LENGTH))
        return records

    def _task_record(self, task: Task, heading: str) -> TaskRecord:
        record = TaskRecord(task, heading, self._settings.context_length or _TASK_LENGTH)
        label = self._freshness.label(task.turns)
        uncommitted = self._uncommitted_of(task)
        is_committed = uncommitted == [] and label in (PRESENT, CHANGED, UNKNOWN)
        is_stale = self._work_has_moved_on or task.turns[-1].created_at < time.time() - STALE_AFTER
        if self._is_under_way or (uncommitted and label not in LOST):
            record.is_open = True
        elif is_stale or label in LOST:
            record.is_open = False
        elif is_committed:
            # A commit accepts the work, even of a turn that never ended, unless it left something undone.
            record.is_open = bool(task.next_step or (task.was_cut_off and (task.failures or task.open_items)))
        else:
            record.is_open = bool(task.files) or task.has_loose_ends()
        record.uncommitted = uncommitted or []
        if is_committed:
            record.commit = self._commit_of(task)
        record.freshness = "committed" if is_committed and label != UNKNOWN else label
        if record.is_open and task.was_cut_off and not self._is_under_way:
            record.remarks.append("not finished")
        return record

    def _commit_of(self, task: Task) -> Memory | None:
        commit = self._store.memories.get(self._store.sessions.get(task.turns[-1].session).head)
        if (
            commit
            and commit.created_at >= int(task.turns[0].created_at)
            and set(commit.files) & set(task.files)
        ):
            return commit
        return None

    def _uncommitted_of(self, task: Task) -> list[str] | None:
        """Its session's files. While there are any, also those of the sessions that it took over from."""
        if not task.files:
            return None
        own = task.files + [path for memory in task.session_turns[::-1] for path in memory.files]
        earlier = []
        for memory in self._last_turns_on(task.branch):
            if memory.created_at < task.session_turns[0].created_at:
                earlier += memory.files
        uncommitted = self._uncommitted(list(dict.fromkeys(own + earlier)))
        if uncommitted and set(uncommitted).isdisjoint(own):
            return []
        return uncommitted

    def _last_turns_on(self, branch: str) -> list[Memory]:
        if branch not in self._turns_by_branch:
            self._turns_by_branch[branch] = self._store.memories.last_turns_on(branch, TURNS_READ)
        return self._turns_by_branch[branch]

    def _uncommitted(self, paths: list[str]) -> list[str] | None:
        """Those of the paths that differ from the last commit. None where git cannot say."""
        checkout = self._workspace.checkout
        if not checkout:
            return None
        pathspecs = [f":(literal){path}" for path in paths[:_MOST_PATHS]]
        try:
            changed = {path for _, path in checkout.uncommitted("--", *pathspecs)}
        except GitFault:
            return None
        return [path for path in paths if path in changed]

    def _handoff(self) -> Memory | None:
        """The one written for this branch, until a whole later session has followed it."""
        if self._is_under_way:
            return None
        branch, checkout = self._workspace.branch(), self._workspace.checkout
        handoff = self._store.memories.last_handoff_on(branch)
        former = self._task.branch if self._task else branch
        if not handoff and checkout and former != branch and not checkout.commit_of(f"refs/heads/{former}"):
            handoff = self._store.memories.last_handoff_on(former)  # The branch was renamed.
        if not handoff:
            return None
        later_turns = self._store.memories.last_turns_on(branch, _SPARE)
        later_sessions = {
            each.session for each in later_turns if each.files and each.created_at > handoff.created_at
        }
        return handoff if len(later_sessions) <= 1 else None

    def _rules(self, room: int) -> list[Record]:
        # Another program may have noted hundreds, which must not push out those that people wrote.
        found = self._store.memories.newest_of(RULE_KINDS, room + _SPARE, without_tools=True)
        rules = self._distinct(found + self._store.memories.newest_of(RULE_KINDS, room + _SPARE))
        heading = "Standing decisions and anti-patterns:"
        if len(rules) > room:
            heading = heading.replace(":", " (the newest; `cogniz-hooks list --kind rules` has all):")
        return [self._note(memory, heading, _RULE_LENGTH) for memory in rules[:room]]

    def _notes(self, room: int) -> list[Record]:
        """What was written or shared lately. What was captured waits for a prompt that needs it."""
        found = self._store.memories.chosen_since(time.time() - STALE_AFTER, [*_NOTE_KINDS, TURN], _SPARE)
        # An objection goes with what it objects to.
        notes = [each for each in self._distinct(found) if not (each.kind == PROBLEM and each.supersedes)]
        return [self._note(memory, "Recent notes:", _NOTE_LENGTH) for memory in notes[:room]]

    def _commits(self, *, has_a_task: bool) -> list[Record]:
        heading = "Commits since:" if has_a_task else "Latest commits:"
        records: list[Record] = []
        for memory in filter(None, map(self._store.memories.get, self._commit_ids)):
            subject = memory.parts[0].head
            if memory.kind == COMMIT and not (has_a_task and is_chore(subject)):
                records.append(_Headline(memory, subject, heading))
        return records[:2] if has_a_task else records

    def _note(self, memory: Memory, heading: str, length: int) -> Record:
        record = _Note(memory, heading, self._settings.context_length or length)
        record.freshness = self._freshness.label([memory])
        return record

    def _distinct(self, memories: list[Memory]) -> list[Memory]:
        """Without repeats, and without those that were marked wrong."""
        verdicts = self._store.injections.verdicts()
        by_text: dict[str, Memory] = {}
        for memory in memories:
            if verdicts.get(memory.row, 0) >= 0:
                by_text.setdefault(memory.text, memory)
        return list(by_text.values())


class _Note(Record):
    def __init__(self, memory: Memory, heading: str, length: int) -> None:
        super().__init__(memory, share=2, heading=heading)
        self._length = length

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        return super().fill(min(room, self._length), already_shown)


class _Headline(Record):
    def __init__(self, memory: Memory, line: str, heading: str, remark: str = "") -> None:
        super().__init__(memory, heading=heading, is_one_line=True, remarks=[remark and f"on {remark}"])
        self._line = clip(line, _LINE_LENGTH)

    def fill(self, room: int, already_shown: Mapping[str, str]) -> Excerpt:
        line = clip(self._line, room)
        return Excerpt(line, {self.lead.id: line}, is_whole=line == self.lead.text)
