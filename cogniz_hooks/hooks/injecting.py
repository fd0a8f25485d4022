"""Hand quoted records to the agent, once however often the event is delivered."""

import sqlite3
import time
from contextlib import suppress

from cogniz_hooks.capture.off_record import covers_last_request
from cogniz_hooks.capture.recorder import StoredTurn
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import REDELIVERY_SECONDS, Prompted, SessionStarted
from cogniz_hooks.recall.render import Quoted
from cogniz_hooks.store.injections import Injection, Passage
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.system.text import clip, counted, digest

BRIEF, BRIEF_AFTER_COMPACTION, RULE = "brief", "brief after compaction", "rule"
REFUSAL, CORRECTION = "refusal", "correction"
# One event can bring each of these beside what it recalls.
_BESIDE_RECALL = (BRIEF, RULE, CORRECTION)

_LONGEST_IDS = 60
_LONGEST_TRY = 15  # In seconds. The agent has given up on a hook by then.


def note_as_told(run: HookRun, quoted: Quoted, reason: str) -> None:
    """For what reaches the agent by another way than `inject`, so that the user can look it up too."""
    with suppress(sqlite3.Error):
        _claim(run, quoted, reason)


def inject(run: HookRun, quoted: Quoted, reason: str) -> bool:
    """False if the agent gets nothing of it."""
    if not run.reply.has_room_for(quoted.text) or not (quoted.text or reason == BRIEF):
        return False
    try:
        if run.is_writable and not _claim(run, quoted, reason):
            run.reply.log("already answered")
            return False
    except sqlite3.OperationalError as error:
        run.reply.log(f"injection not noted: {error}")
    ids = ", ".join(record.lead.short_id for record in quoted.records)
    run.reply.add_context(quoted.text)
    run.reply.log(f"injected {ids or 'nothing'} ({reason})")
    if reason not in (BRIEF, RULE) and quoted.records:
        run.set_status(
            f"recalled {counted(len(quoted.records), 'memory', 'memories')} ({clip(ids, _LONGEST_IDS)})"
        )
    return True


def withdraw(run: HookRun) -> None:
    """Take back what an earlier try at this event noted as told, since its reply never arrived."""
    event, store = run.event, run.store
    with suppress(sqlite3.OperationalError), store.writing(is_durable=False):
        context, since = run.context(), event.at - _LONGEST_TRY
        reasons = store.injections.withdraw(context.id, event.fingerprint, since=since)
        if run.personal:
            run.personal.injections.withdraw(context.id, event.fingerprint, since=since)
        if BRIEF in reasons:
            session = store.sessions.get(event.session)
            session.is_briefed = False
            store.sessions.save(session)


def _claim(run: HookRun, quoted: Quoted, reason: str) -> bool:
    event, store, is_brief = run.event, run.store, reason == BRIEF
    with store.writing(is_durable=False):
        session = store.sessions.get(event.session)
        key = f"{event.fingerprint} {reason}" if reason in _BESIDE_RECALL else event.fingerprint
        if is_brief and event.carries_brief:
            if session.is_briefed:
                return False
            session.is_briefed = True
            store.sessions.save(session)
        context = run.context()
        if store.injections.has_answered(context, key, since=event.at - REDELIVERY_SECONDS):
            return False
        if not quoted.text:
            return True
        at = max(time.time(), session.compacted_at)
        injection = Injection(context.id, event.agent, reason, len(quoted.text), at, event=key)
        caused = _with_its_cause(run, session, injection)
        quotations, passages = quoted.quotations(may_continue=is_brief), quoted.passages()
        if (
            not quoted.records and reason != CORRECTION
        ):  # It may repeat words of the prompt, and goes with it.
            if not caused.turn_id:
                return True
            passages = [Passage(quoted.text, [caused.turn_id])]
        store.injections.add(caused, quotations, passages)
    if run.personal and any(run.personal.memories.is_known(memory_id) for memory_id, *_ in quotations):
        with run.personal.writing(is_durable=False):
            run.personal.injections.add(injection, quotations)
    return True


def _with_its_cause(run: HookRun, session: Session, injection: Injection) -> Injection:
    event, action = run.event, run.event.action
    if injection.reason == BRIEF:
        # Some agents take the brief only with the prompt that follows.
        is_compacted = action.compacted if isinstance(action, SessionStarted) else bool(session.compacted_at)
        return injection._replace(reason=BRIEF_AFTER_COMPACTION) if is_compacted else injection
    if not event.turn and covers_last_request(event.agent, session.id):
        return injection  # The session's turn is one from before the pause.
    pieces = StoredTurn(run.store, event.agent, session.id, event.turn or session.turn).pieces
    if isinstance(action, Prompted):
        if not pieces or not run.step:
            return injection
        return injection._replace(turn_id=pieces[-1].id, prompt_digest=digest(run.step.text))
    prompted = [piece for piece in pieces if turn.of_kind(piece.parts, turn.ASKED)] or pieces
    return injection._replace(turn_id=prompted[-1].id) if prompted else injection
