"""One event in one project: save it, let its handler speak, and start the worker if there is work."""

from __future__ import annotations

import sqlite3
from typing import TYPE_CHECKING

from cogniz_hooks.capture import access, off_record
from cogniz_hooks.capture.branches import note_checkout
from cogniz_hooks.capture.recorder import IDLE_SECONDS, Recorder
from cogniz_hooks.capture.steps import Step, step_for
from cogniz_hooks.model.event import (
    REDELIVERY_SECONDS,
    Answered,
    CommandFailed,
    CommandPassed,
    Edited,
    Event,
    FileRead,
    NoteWritten,
    Prompted,
    SessionEnded,
    SessionStarted,
)
from cogniz_hooks.store.database import MigrationDue, Store, explain, is_busy
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.sync import launch
from cogniz_hooks.system.errors import StoreFault
from cogniz_hooks.system.text import counted

if TYPE_CHECKING:
    from cogniz_hooks.hooks.reply import Reply
    from cogniz_hooks.project.workspace import Workspace

LOCK_WAIT = 1.0
_SPOOLED_AT_A_TIME = 100


class HookRun:
    store: Store

    def __init__(self, workspace: Workspace, event: Event, reply: Reply) -> None:
        self.workspace = workspace
        self.event = event
        self.reply = reply
        self.step: Step | None = None
        self.is_writable = True
        self.is_saving = off_record.is_saving(workspace) and not off_record.covers_live(event)

    def handle(self, opening: Step | None = None) -> None:
        """`opening` is the turn's prompt, where another project's hook received that."""
        if not self.is_saving:
            off_record.note(self.event)
        if self.workspace.settings.disabled:
            return
        self.step = step_for(self.workspace, self.event) if self.is_saving else None
        if self.workspace.git_fault:
            self.reply.report(self.workspace.git_fault)
        steps = [step for step in (opening, self.step) if step] if self.step else []
        self.reply.log(f"step {self.step.kind if self.step else 'none'}")
        try:
            self.store = access.open_store(self.workspace, LOCK_WAIT, is_hurried=True)
        except MigrationDue:
            for step in steps:
                access.spool_step(self.workspace, step)
            self.is_writable = False
            self.reply.report("the store is being upgraded; saves are kept, and recall is back in a moment")
            launch.start_worker(self.workspace)
            return
        except (sqlite3.Error, OSError, StoreFault) as error:
            self._put_by(steps, error)
            return
        with self.store:
            if self.event.carries_brief and not self.store.sessions.get(self.event.session).is_briefed:
                self._brief()  # First, or the brief would take this very prompt for earlier work.
            try:
                self._save(steps)
            except (sqlite3.Error, OSError) as error:
                self._put_by(steps, error)
                self.store.stop_waiting()
            self._speak()
            for key, message in launch.faults(self.workspace, self.store):
                self.reply.report(message, key=key)
            is_wanted = self.is_writable and launch.has_work(self.workspace, self.store)
        # Only now, so that the worker's start does not slow our own work.
        if is_wanted:
            launch.start_worker(self.workspace)

    def set_status(self, line: str) -> None:
        if self.workspace.settings.show_status:
            self.reply.status = line

    def _speak(self) -> None:
        """Each handler is imported only for its own events."""
        action = self.event.action
        if isinstance(action, SessionStarted):
            self._brief()
        elif isinstance(action, Prompted):
            from cogniz_hooks.hooks.prompt import recall_for_prompt

            recall_for_prompt(self, action.text)
        elif isinstance(action, Edited | FileRead | CommandFailed | CommandPassed):
            from cogniz_hooks.hooks.tool import recall_for_tool

            recall_for_tool(self, action)
        elif isinstance(action, NoteWritten) and self.is_saving and self.is_writable:
            from cogniz_hooks.importers.markdown import agent_note, follow

            note = agent_note(self.workspace, self.event.agent, action.name, action.text, self.event.at)
            follow(self.workspace, self.store, note)

    def _brief(self) -> None:
        from cogniz_hooks.hooks.session_start import brief_the_agent

        brief_the_agent(self)

    def _save(self, steps: list[Step]) -> None:
        event, store = self.event, self.store
        access.catch_up(self.workspace, store, now=event.at, limit=_SPOOLED_AT_A_TIME)
        recorder = Recorder(self.workspace, store)
        with store.writing():
            finished = [memory for step in steps if (memory := recorder.record(step))]
            recorder.seal_untouched_since(event.at - IDLE_SECONDS)
            store.state.note_fired(event.agent, self.reply.hook, event.at)
            self._note_session()
            if self.is_saving:
                note_checkout(self.workspace, store, event.at)
            if isinstance(event.action, SessionStarted | Answered | SessionEnded):
                store.jobs.add(UPKEEP, "", event.at)
            if isinstance(event.action, SessionStarted | SessionEnded):
                launch.note_session_boundary(self.workspace, store)
        for memory in finished:
            files = f" ({counted(len(memory.files), 'file')})" if memory.files else ""
            self.set_status(f"saved this turn as {memory.short_id}{files}")
            self.reply.log(f"sealed {memory.short_id}")

    def _note_session(self) -> None:
        event, action = self.event, self.event.action
        session = self.store.sessions.get(event.session)
        if isinstance(action, SessionStarted) and action.compacted:
            if (
                session.last_event != event.fingerprint
                or event.at - session.compacted_at > REDELIVERY_SECONDS
            ):
                session.compacted_at, session.is_briefed = event.at, False
        elif isinstance(action, Prompted) and action.text and not self.step:
            session.prompts += session.last_event != event.fingerprint
        session.last_event = event.fingerprint
        self.store.sessions.save(session)

    def _put_by(self, steps: list[Step], error: sqlite3.Error | OSError | StoreFault) -> None:
        """Keep the steps in files, for whoever can next write to the store."""
        self.is_writable = False
        for step in steps:
            access.spool_step(self.workspace, step)
        cause = error if isinstance(error, StoreFault) else explain(error)
        message = f"{cause}; saves are kept aside until that ends. If it lasts, run `cogniz-hooks doctor`"
        self.reply.log(f"store not writable: {cause}")
        self.reply.report(message, is_blocking=not is_busy(error))
