"""What every hook does: save the event, let its handler speak, start the worker, report faults."""

from __future__ import annotations

import os
import sqlite3

from cogniz_hooks.capture import access, off_record
from cogniz_hooks.capture.steps import Step, step_for
from cogniz_hooks.capture.turns import IDLE_SECONDS, Recorder
from cogniz_hooks.config.workspace import Workspace, open_workspace
from cogniz_hooks.errors import ConfigFault, Fault, StoreFault
from cogniz_hooks.event import Answered, Event, Prompted, SessionEnded, SessionStarted
from cogniz_hooks.store.database import Store, explain, is_busy
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.sync import launch
from cogniz_hooks.text import counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cogniz_hooks.memory import Memory
    from cogniz_hooks.recall.frame import Quoted

_LOCK_WAIT = 1.0
_SPOOLED_AT_A_TIME = 100


class HookRun:
    workspace: Workspace
    store: Store

    def __init__(self, hook: str, event: Event) -> None:
        self.hook = hook
        self.event = event
        self.context = ""
        self.status = ""
        self.is_writable = True
        self._faults: list[str] = []
        self._decisions: list[str] = []

    def handle(self) -> None:
        if os.environ.get("COGNIZ_DISABLE", "").lower() in ("1", "true", "yes", "on"):
            off_record.note(self.event)
            return
        try:
            self.workspace = open_workspace(self.event.cwd, self.event.started_in)
            self._handle_in_workspace()
        except ConfigFault as fault:
            self._report(f"nothing is saved or recalled until this is fixed: {fault}", is_blocking=True)
        except Fault as fault:
            self._report_unusable(str(fault))
        except (sqlite3.Error, OSError) as error:
            self._report_unusable(str(explain(error)))
        except Exception as error:
            self._report_unusable(f"an internal error ({type(error).__name__} in {_where_raised(error)})")
        self._write_log()

    def notice(self) -> str:
        shown = self.status if self.status and self.workspace.settings.show_status else ""
        return "\n".join(f"cogniz-hooks: {line}" for line in (shown, *self._faults) if line)

    def log(self, decision: str) -> None:
        """Give ids and counts, never a memory's text, which `forget` could not reach in the log."""
        self._decisions.append(decision)

    def inject(self, quoted: Quoted, reason: str, *, may_continue: bool = False) -> None:
        """With `may_continue`, a record that was cut short can be recalled again for the rest of it."""
        self.context = quoted.text
        self.log(f"injected {[record.lead.short_id for record in quoted.records]} ({reason})")
        if not quoted.records or not self.is_writable:
            return
        try:
            with self.store.writing():
                for record in quoted.records:
                    is_settled = record.digest.is_whole or not may_continue
                    for memory_id in {record.lead.id, *record.matched, *record.digest.shown}:
                        self.store.sessions.note_injection(
                            self.event.session,
                            memory_id,
                            at=self.event.at,
                            reason=reason,
                            is_settled=is_settled,
                            shown=record.digest.shown.get(memory_id, ""),
                        )
        except sqlite3.OperationalError as error:
            self.log(f"injection not noted: {error}")

    def _handle_in_workspace(self) -> None:
        settings, action = self.workspace.settings, self.event.action
        is_saving = settings.auto_save.enabled and not settings.disabled
        if not is_saving:
            off_record.note(self.event)
        if settings.disabled:
            return
        step = step_for(self.workspace, self.event) if is_saving else None
        self.log(f"step {step.label if step else 'none'}")
        try:
            self.store = access.open_store(self.workspace, _LOCK_WAIT)
        except (sqlite3.Error, OSError, StoreFault) as error:
            self._put_by(step, error)
            return
        with self.store:
            try:
                self._save(step)
            except (sqlite3.Error, OSError) as error:
                self._put_by(step, error)
                self.store.stop_waiting()
            if isinstance(action, SessionStarted):
                from cogniz_hooks.handlers.session_start import brief_the_agent

                brief_the_agent(self)
            elif isinstance(action, Prompted):
                from cogniz_hooks.handlers.prompt import recall_for_prompt

                recall_for_prompt(self, action.text)
            for key, message in launch.faults(self.workspace, self.store):
                self._report(message, key=key)
            is_wanted = self.is_writable and launch.has_work(self.workspace, self.store)
        # Only now, so that the worker's start does not slow our own work.
        if is_wanted:
            launch.start_worker(self.workspace)

    def _save(self, step: Step | None) -> None:
        event, store = self.event, self.store
        access.catch_up(self.workspace, store, now=event.at, limit=_SPOOLED_AT_A_TIME)
        recorder = Recorder(self.workspace, store)
        with store.writing():
            finished = recorder.record(step) if step else None
            recorder.seal_untouched_since(event.at - IDLE_SECONDS)
            store.state.note_fired(event.agent, self.hook, event.at)
            self._note_session(is_recorded=step is not None)
            if isinstance(event.action, SessionStarted | Answered | SessionEnded):
                store.jobs.add(UPKEEP, "", event.at)
        if finished:
            self.status = _saved(finished)
            self.log(f"sealed {finished.short_id}")

    def _note_session(self, *, is_recorded: bool) -> None:
        action = self.event.action
        session = self.store.sessions.get(self.event.session)
        if isinstance(action, SessionStarted) and action.compacted:
            session.compacted_at = self.event.at
        elif isinstance(action, Prompted) and action.text and not is_recorded:
            session.prompts += 1
        else:
            return
        self.store.sessions.save(session)

    def _put_by(self, step: Step | None, error: sqlite3.Error | OSError | StoreFault) -> None:
        """Keep the step in a file, for whoever can next write to the store."""
        self.is_writable = False
        if step:
            access.spool_step(self.workspace, step)
        self.log(f"store not writable: {error}")
        cause = error if isinstance(error, StoreFault) else explain(error)
        message = f"{cause}; saves are kept aside until that ends. If it lasts, run `cogniz-hooks doctor`"
        self._report(message, is_blocking=not is_busy(error))

    def _report_unusable(self, cause: str) -> None:
        self._report(f"memory is not working: {cause}. Run `cogniz-hooks doctor`", is_blocking=True)

    def _report(self, message: str, *, key: str = "", is_blocking: bool = False) -> None:
        """Tell it once. What stops all saving is told again whenever a session starts."""
        from cogniz_hooks.handlers.notices import is_news

        action = self.event.action
        if isinstance(action, SessionEnded):
            return  # Nobody would see it.
        is_start = isinstance(action, SessionStarted) and not action.compacted
        if is_news(key or message, when_unsure=is_start) or (is_blocking and is_start):
            self._faults.append(message)

    def _write_log(self) -> None:
        if hasattr(self, "workspace") and self.workspace.settings.debug:
            from cogniz_hooks.handlers.debug_log import append

            lines = [f"{self.hook} {self.event.name}", *self._decisions, *self._faults]
            append(self.workspace.redact("; ".join(lines)))


def _saved(memory: Memory) -> str:
    files = f" ({counted(len(memory.files), 'file')})" if memory.files else ""
    return f"saved this turn as {memory.short_id}{files}"


def _where_raised(error: Exception) -> str:
    """The place alone: the message of an unforeseen error may quote text that is not yet redacted."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}" if trace else "?"
