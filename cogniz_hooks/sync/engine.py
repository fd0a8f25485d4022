"""One round of syncing, and the record of how the back end is doing. Hold the sync lock."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass

from cogniz_hooks.capture import erasing
from cogniz_hooks.config.paths import PERSONAL_NAME
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import IN_PASSING, INDEX, PULL, SEARCH, UPKEEP
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync import former_git, meeting, naming
from cogniz_hooks.sync.accounts import follow_account
from cogniz_hooks.sync.backends.base import (
    Blocked,
    OverQuota,
    Question,
    RecordsLost,
    Refused,
    RemoteFault,
    connect,
)
from cogniz_hooks.sync.launch import NEAREST, SYNC_LOCK, has_work_for
from cogniz_hooks.sync.pull import take_in
from cogniz_hooks.sync.push import push, queue_again
from cogniz_hooks.sync.run import SyncRun, describe, target_of
from cogniz_hooks.system.clock import DAY, MINUTE
from cogniz_hooks.system.lock import Lock

_STALE_SEARCH_SECONDS = MINUTE
_LOCK_WAIT = 0.05  # Hooks hold a lock for an instant to see whether it is free.


@dataclass
class SyncResult:
    sent: int
    received: int
    fault: str


def sync_what_is_due(workspace: Workspace, store: Store) -> bool:
    """For the background. True if some back end was served without a fault. It takes the lock itself."""
    was_served = False
    for connection in workspace.connections:
        if not has_work_for(store, connection):
            continue
        with Lock(workspace.data_path(SYNC_LOCK), _LOCK_WAIT) as acquired:
            if not acquired:
                return False
            try:
                was_served |= not synchronise(workspace, store, connection).fault
            except Exception as error:
                message = workspace.redact_line(f"the worker failed with {error!r}")
                note_fault(
                    store,
                    connection,
                    store.remotes.connect(connection.url, time.time()),
                    RemoteFault(),
                    message,
                )
    return was_served


def synchronise(
    workspace: Workspace, store: Store, connection: Connection, *, by_hand: bool = False
) -> SyncResult:
    """`by_hand` reads the whole listing, and tries again what was postponed or set aside."""
    remote, run = store.remotes.connect(connection.url, time.time()), None
    target = target_of(workspace, connection, remote)
    target.was_listed = lambda remote_id: store.copies.was_listed(remote.url, remote_id)
    target.remote_ids = lambda: [copy.remote_id for copy in store.copies.at(remote.url)]
    try:
        with connect(connection.backend, target, ask_again=False) as backend:
            run = SyncRun(workspace, store, connection, remote, backend)
            if _follow_changes(run):
                return synchronise(workspace, store, connection, by_hand=by_hand)
            _prepare(run, by_hand=by_hand)
            try:
                _round(run, by_hand=by_hand)
            except RecordsLost:
                queue_again(run)
                _round(run, by_hand=by_hand)
    except RemoteFault as fault:
        note_fault(store, connection, remote, fault, describe(workspace, fault))
        if run and store.outbox.has_deletions(remote.url):
            run.backend.drop_cache()
    else:
        note_success(store, remote)
        for former in naming.former_remotes(store, remote.url):
            _serve_former_remote(workspace, store, connection, former)
        former_git.deliver_deletions(workspace, store, connection)
    has_erased = store.has_deleted_text()
    erasing.erase(store)
    if has_erased or (run and run.received):
        store.jobs.add(UPKEEP, "", time.time())
    return SyncResult(run.sent, run.received, remote.fault) if run else SyncResult(0, 0, remote.fault)


def note_success(store: Store, remote: Remote) -> None:
    store.remotes.update(
        remote, reached_at=time.time(), fault_kind="", fault="", failing_since=0, retry_at=0, slow_until=0
    )


def note_fault(
    store: Store, connection: Connection, remote: Remote, fault: RemoteFault, message: str
) -> None:
    now = time.time()
    since = remote.failing_since or now
    # The pause grows with the outage rather than with the attempts, so a burst of saves does not lengthen it.
    pause = min((now - since) / 4, fault.longest_pause)
    if isinstance(fault, OverQuota):
        pause = min(fault.retry_after, DAY)
    with store.writing():
        store.remotes.update(
            remote, fault_kind=fault.kind, fault=message, failing_since=since, retry_at=now + max(pause, 1)
        )
        for kind in (SEARCH, PULL, INDEX):
            store.jobs.finish(store.jobs.waiting(connection.job(kind)))


def _follow_changes(run: SyncRun) -> bool:
    """True if the address, the account or the project's name has changed, so that `run` is out of date."""
    if former_git.follow_move(run) or follow_account(run):
        return True
    return run.connection.goes_by_name and naming.follow_name(run.workspace, run.store, run.remote)


def _serve_former_remote(workspace: Workspace, store: Store, connection: Connection, former: Remote) -> None:
    """Deliver the deletions for an id that the project has left. They stay queued if that fails."""
    if not store.outbox.due(former.url, time.time(), 1):
        return
    target = target_of(workspace, connection, former)
    target.title = former.project
    target.cache += "-former"
    with suppress(RemoteFault), connect(connection.backend, target, ask_again=False) as backend:
        push(SyncRun(workspace, store, connection, former, backend))
        backend.drop_cache()


def _prepare(run: SyncRun, *, by_hand: bool) -> None:
    workspace, store, remote, backend = run.workspace, run.store, run.remote, run.backend
    run.save_memo()
    if remote.indexes_later != backend.indexes_later:
        store.remotes.update(remote, indexes_later=backend.indexes_later)
    if by_hand:
        store.outbox.retry_now(remote.url)
    if not run.connection.goes_by_name:
        return
    if not remote.project and not meeting.start_in_upstreams_project(run):
        adopted = ""
        if workspace.settings.adopts_folder_project:
            adopted = naming.folder_project_on_offer(workspace, backend)
        naming.fix_remote_project(workspace, store, remote, adopted)
    if run.connection.is_personal and remote.project == PERSONAL_NAME and not workspace.is_personal:
        raise Blocked(f"{PERSONAL_NAME} is the personal store's name; set another with COGNIZ_PROJECT_ID")
    backend.target.project = remote.project
    meeting.look_for_teammates(run, by_hand=by_hand)


def _round(run: SyncRun, *, by_hand: bool) -> None:
    jobs, backend = run.store.jobs, run.backend

    def serve_waiting_hooks() -> None:
        # A feed is as cheap as a search, and misses nothing.
        if run.jobs(PULL) or (backend.has_feed and run.jobs(SEARCH)):
            _pull(run, everything=False)
        _serve_searches(run)

    if backend.pulls_first:
        _pull(run, everything=by_hand)
    elif by_hand:
        push(run, lambda: _serve_searches(run))
        _pull(run, everything=True)
    serve_waiting_hooks()
    indexing = run.jobs(INDEX)
    push(run, serve_waiting_hooks)
    if backend.has_feed and not by_hand and not backend.pulls_first:
        _pull(run, everything=False)
    if backend.indexes_later and (by_hand or indexing):
        backend.build_index()
    run.save_memo()
    jobs.finish(indexing)


def _pull(run: SyncRun, *, everything: bool) -> None:
    requests = run.jobs(PULL)
    if not run.backend.has_feed:
        _serve_searches(run)
    if run.backend.can_list:
        for records in run.backend.arrivals(everything=everything):
            take_in(run, records, was_listed=True)
            _serve_searches(run)
    with run.store.writing():
        run.save_memo()
        # Only these spare the next session its own pull: a pull in passing may just miss what it is to know.
        if everything or any(job.argument != IN_PASSING for job in requests):
            run.store.remotes.update(run.remote, pulled_at=time.time())
        run.store.jobs.finish(requests)


def _serve_searches(run: SyncRun) -> None:
    for job in run.jobs(SEARCH):
        found = []
        if time.time() - job.at < _STALE_SEARCH_SECONDS:
            with suppress(Refused):
                found = run.backend.search(Question(*json.loads(job.argument)))
        ids = [each for each, record in zip(take_in(run, found), found, strict=True) if record.is_near]
        if run.backend.searches_by_meaning:
            run.store.state.set(run.connection.job(NEAREST), [job.number, ids])
        run.store.jobs.finish([job])
