"""Handle one event in one project: save it, run its handler, and start the worker if there is work."""

import sqlite3

from cogniz_hooks.capture import off_record, store_access
from cogniz_hooks.capture.branches import note_checkout
from cogniz_hooks.capture.recorder import IDLE_SECONDS, Recorder
from cogniz_hooks.capture.steps import Step, step_for
from cogniz_hooks.capture.tree_edits import TreeEdits
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.hooks.reply import Reply
from cogniz_hooks.learning import announcements
from cogniz_hooks.model import turn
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
from cogniz_hooks.project.handover import take_notices
from cogniz_hooks.project.personal import personal_store
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import MigrationDue, explain, is_busy
from cogniz_hooks.store.jobs import ROUTINE, UPKEEP
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.sync import launch
from cogniz_hooks.system.errors import StoreFault
from cogniz_hooks.system.text import counted

LOCK_WAIT = 1.0
_SPOOLED_AT_A_TIME = 100


def is_saved(workspace: Workspace, event: Event) -> bool:
    return off_record.is_saving(workspace) and not off_record.covers_live(event)


def handle(workspace: Workspace, event: Event, reply: Reply, opening: Step | None = None) -> None:
    """`opening` is the turn's prompt, where another project's hook received that."""
    is_saving = is_saved(workspace, event)
    if not is_saving:
        off_record.note(event)
    if workspace.settings.disabled:
        return
    step = step_for(workspace, event) if is_saving else None
    if workspace.git_fault:
        reply.report(workspace.git_fault)
    reply.log(f"step {step.kind if step else 'none'}")
    steps = [step] if step else []
    if step and opening:
        steps.insert(0, opening)

    try:
        store = store_access.open_store(workspace, LOCK_WAIT, is_hurried=True)
    except (sqlite3.Error, OSError, StoreFault) as error:
        _spool(workspace, reply, steps, error)
        return
    with store, personal_store(reply.report) as personal:
        run = HookRun(workspace, store, event, reply, step, is_saving, personal=personal)
        if event.is_retried:
            _withdraw_injections(run)
        if event.carries_state and store.sessions.get(event.session).compacted_at:
            event.carries_brief = True
        if event.carries_brief and not store.sessions.get(event.session).is_briefed:
            _brief(run)  # First, or the brief would take this very prompt for earlier work.
        try:
            _save(run, steps)
        except (sqlite3.Error, OSError) as error:
            _spool(workspace, reply, steps, error)
            run.is_writable = False
            store.stop_waiting()
        _run_handler(run)
        if run.is_writable:
            _learn(run)
        for key, message in launch.faults(workspace, store):
            reply.report(message, key=key)
        if event.shows_notices and isinstance(event.action, SessionStarted | Prompted):
            for notice in take_notices(workspace.project.store_id):
                reply.report(notice)
        is_worker_needed = run.is_writable and launch.has_work(workspace, store)
    # Only now, so that the worker's start does not slow our own work.
    if is_worker_needed:
        launch.leave_to_worker(workspace)


def _run_handler(run: HookRun) -> None:
    """Each handler is imported only for its own events, which keeps a cold start short."""
    action = run.event.action
    if run.event.carries_recall:
        from cogniz_hooks.hooks.prompt import recall_for_the_turn

        recall_for_the_turn(run)
    if isinstance(action, SessionStarted):
        _brief(run)
    elif isinstance(action, Prompted):
        from cogniz_hooks.hooks.prompt import recall_for_prompt

        recall_for_prompt(run, action.text)
    elif isinstance(action, Edited | FileRead | CommandFailed | CommandPassed):
        from cogniz_hooks.hooks.tool import recall_for_tool

        recall_for_tool(run, action)
    elif isinstance(action, NoteWritten) and run.is_saving and run.is_writable:
        from cogniz_hooks.importers.markdown.agent_notes import take_note_in_a_hook

        take_note_in_a_hook(run.workspace, run.store, run.event.agent, action.name, action.text, run.event.at)


def _withdraw_injections(run: HookRun) -> None:
    from cogniz_hooks.hooks.injecting import withdraw

    withdraw(run)


def _learn(run: HookRun) -> None:
    step, event = run.step, run.event
    if step and step.text and step.kind in turn.USERS_WORDS:
        from cogniz_hooks.hooks.learning import nudge_the_agent

        nudge_the_agent(run, turn.Part(step.kind, step.text))
    is_seen = event.shows_notices and not isinstance(event.action, SessionEnded)
    if is_seen and (rule_ids := announcements.take(run.store)):
        from cogniz_hooks.hooks.learning import announce

        announce(run, rule_ids)


def _brief(run: HookRun) -> None:
    from cogniz_hooks.hooks.session_start import brief_the_agent

    brief_the_agent(run)


def _save(run: HookRun, steps: list[Step]) -> None:
    workspace, store, event = run.workspace, run.store, run.event
    store_access.catch_up(workspace, store, now=event.at, limit=_SPOOLED_AT_A_TIME)
    recorder = Recorder(workspace, store)
    tree_edits = TreeEdits(workspace, store, event)
    # A call that is delivered again must not be credited with what later calls have changed.
    is_known_call = run.step and run.step.call and store.sessions.has_call(run.step.identity)
    if run.is_saving and not is_known_call:
        steps[-1:-1] = tree_edits.steps()  # Before the event's own step, and after a prompt that it brings.
    with store.writing(is_durable=bool(steps)):
        session = store.sessions.get(event.session)
        finished = [recorder.record_in(session, step) for step in steps]
        tree_edits.save(steps)
        recorder.seal_untouched_since(event.at - IDLE_SECONDS)
        store.state.note_fired(event.agent, run.reply.hook, event.at)
        _note_session(run, session)
        store.sessions.save(session)
        if run.is_saving:
            note_checkout(workspace, store, event.at)
        if isinstance(event.action, Answered):
            store.jobs.add(UPKEEP, ROUTINE, event.at)
        elif isinstance(event.action, SessionStarted | SessionEnded):
            store.jobs.add(UPKEEP, "", event.at)
            launch.note_session_boundary(workspace, store)
    for memory in filter(None, finished):
        files = f" ({counted(len(memory.files), 'file')})" if memory.files else ""
        run.set_status(f"saved this turn as {memory.short_id}{files}")
        run.reply.log(f"sealed {memory.short_id}")


def _note_session(run: HookRun, session: Session) -> None:
    event, action = run.event, run.event.action
    is_repeated = session.last_event == event.fingerprint
    if isinstance(action, SessionStarted) and action.compacted:
        if not is_repeated or event.at - session.compacted_at > REDELIVERY_SECONDS:
            session.compacted_at, session.is_briefed = event.at, False
    elif isinstance(action, Prompted) and action.text and not run.step and not is_repeated:
        session.prompts += 1  # The recorder counts only the prompts that it saves.
    if run.step and run.step.text:
        run.store.sessions.note_activity(session.id, is_scripted=event.is_scripted)
    if isinstance(action, SessionStarted | Prompted | SessionEnded):
        session.has_ended = isinstance(action, SessionEnded)
    session.last_event = event.fingerprint
    if run.step and not session.folder:
        session.folder = run.workspace.redact_line(event.started_in or event.cwd)


def _spool(
    workspace: Workspace, reply: Reply, steps: list[Step], error: sqlite3.Error | OSError | StoreFault
) -> None:
    """Keep the steps in files, for whoever can next write to the store."""
    for step in steps:
        store_access.spool_step(workspace, step)
    cause = error if isinstance(error, StoreFault) else explain(error)
    reply.log(f"store not writable: {cause}")
    if isinstance(error, MigrationDue):
        reply.report(f"{cause}; saves are kept, and recall is back in a moment")
        launch.start_worker(workspace)
    else:
        message = f"{cause}; saves are kept aside until that ends. If it lasts, run `cogniz-hooks doctor`"
        reply.report(message, is_blocking=not is_busy(error))
