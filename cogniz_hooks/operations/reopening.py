"""Go back into a past session, or hand its brief to a new one."""

import os
import re
import shlex
import shutil
import sys
from typing import NamedTuple

from cogniz_hooks.agents import AGENTS, DEFAULT_AGENT
from cogniz_hooks.agents.descriptor import describe
from cogniz_hooks.agents.transcripts import workspace_at
from cogniz_hooks.operations.sessions import PastSession, PastSessions
from cogniz_hooks.project.locate import starting_at
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.freshness import Freshness
from cogniz_hooks.recall.period import entry_of, record_of
from cogniz_hooks.recall.render import BRIEF_BUDGET, Record, quote
from cogniz_hooks.recall.task_record import TaskRecord
from cogniz_hooks.store.database import Store
from cogniz_hooks.system import shells
from cogniz_hooks.system.errors import Fault

# An id can come from a file or a back end, and must not pass for an option or a pattern.
_SAFE_ID = r"\w[\w.:-]*"
_HANDOVER = "Take over from an earlier session, whose brief follows. Say where it stands, and wait for me."
_TASK_LENGTH, _MOST_TASKS = 1500, 8


class Launch(NamedTuple):
    folder: str
    command: list[str]  # Empty where the agent cannot be handed a brief as it starts.
    brief: str  # Empty where the agent resumes the session itself.
    notes: list[str]  # What the user should be told.

    @property
    def shell_line(self) -> str:
        if sys.platform == "win32":
            lines = (["Set-Location", "-LiteralPath", self.folder], self.command)
            return "; ".join(shells.join(shells.Shell.POWERSHELL, line) for line in lines)
        return f"cd {shlex.quote(self.folder)} && {shlex.join(self.command)}"


def launch_for(workspace: Workspace, store: Store, session_id: str, agent_name: str = "") -> Launch:
    """With the session's own agent, unless another is named."""
    sessions = PastSessions(workspace, store)
    session = sessions.get(session_id)
    if not session:
        raise Fault(f"no turn of the session {session_id} is kept")
    folder, notes = _folder_for(workspace, sessions, session)
    agent = describe(agent_name or (session.agent if session.agent in AGENTS else DEFAULT_AGENT))
    reopening = agent.reopening
    if agent.name == session.agent and reopening:
        is_resumable = re.fullmatch(_SAFE_ID, session.id) and not session.task.turns[0].is_a_teammates
        if not is_resumable or reopening.has_session(session.id) is False:
            notes.append(f"{agent.title} does not have this session here, so a new one gets its brief.")
        elif reopening.needs_its_folder and session.folder not in ("", folder):
            notes.append(f"{agent.title} cannot resume it in another folder, so a new one gets its brief.")
        else:
            return Launch(folder, [reopening.program or agent.name, *reopening.resume, session.id], "", notes)
    brief = brief_of(workspace, store, session)
    if not reopening or reopening.first_prompt is None:
        notes.append(f"{agent.title} takes no prompt as it starts. Start it in {folder}, and paste this.")
        return Launch(folder, [], brief, notes)
    if (shutil.which(agent.name) or "").lower().endswith((".cmd", ".bat")):
        # cmd would cut the brief at its first line, and take some of its words for commands.
        notes.append(f"{agent.title} takes no brief on Windows. Start it in {folder}, and paste this.")
        return Launch(folder, [], brief, notes)
    command = [reopening.program or agent.name, *reopening.first_prompt, f"{_HANDOVER}\n{brief}"]
    return Launch(folder, command, brief, notes)


def brief_of(workspace: Workspace, store: Store, session: PastSession) -> str:
    """Its main task in full, and a line for each of its last others."""
    main = TaskRecord(session.task, "Where that session stopped:", _TASK_LENGTH)
    where_it_worked = workspace_at(workspace, session.folder) or workspace
    main.freshness = Freshness(where_it_worked, store).label(session.task.turns)
    if session.task.was_cut_off:
        main.remarks.append("not finished")
    records: list[Record] = [main]
    others = [task for task in session.tasks if task is not session.task]
    for task in reversed(others[-_MOST_TASKS:]):
        records.append(record_of(entry_of(task), "Its other tasks, newest first:"))
    return quote(records, BRIEF_BUDGET + _TASK_LENGTH).text


def _folder_for(workspace: Workspace, sessions: PastSessions, session: PastSession) -> tuple[str, list[str]]:
    """Where the session began, or else where its branch is now. With what the user should know of it."""
    branch, folder, notes = session.task.branch, session.folder, []
    if not os.path.isdir(folder):
        worktree = sessions.worktree_on(branch)
        folder = worktree.root if worktree else workspace.root
        if session.folder:
            notes.append(f"The session began in {session.folder}, which is gone.")
    checkout = starting_at(folder).checkout
    if checkout and branch and checkout.branch() != branch:
        notes.append(f"It worked on the branch {branch}, and {folder} is now on {checkout.branch()}.")
    return folder, notes
