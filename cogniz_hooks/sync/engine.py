"""One round of syncing, and the record of how the back end is doing. Hold the sync lock."""

import time
from dataclasses import dataclass

from cogniz_hooks.clock import DAY, MINUTE
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.config.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import PULL, SEARCH
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync import naming
from cogniz_hooks.sync.backend import OverQuota, Refused, RemoteFault
from cogniz_hooks.sync.link import Link, open_link
from cogniz_hooks.sync.pull import pull
from cogniz_hooks.sync.push import push

_STALE_SEARCH_SECONDS = MINUTE


@dataclass
class Outcome:
    sent: int
    received: int
    fault: str


def synchronise(
    workspace: Workspace, store: Store, connection: Connection, *, by_hand: bool = False
) -> Outcome:
    """`by_hand` reads the whole listing, and tries again what was postponed or set aside."""
    with store.writing():
        remote = store.remotes.connect(connection.url, time.time())
    with open_link(workspace, store, connection, remote) as link:
        try:
            _round(link, by_hand=by_hand)
        except RemoteFault as fault:
            note_fault(store, remote, fault, link.describe(fault))
        else:
            note_success(store, remote)
        return Outcome(link.sent, link.received, remote.fault)


def note_success(store: Store, remote: Remote) -> None:
    store.remotes.update(
        remote, reached_at=time.time(), fault_kind="", fault="", failing_since=0, retry_at=0, slow_until=0
    )


def note_fault(store: Store, remote: Remote, fault: RemoteFault, message: str) -> None:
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
        store.jobs.finish(store.jobs.waiting(SEARCH) + store.jobs.waiting(PULL))


def _round(link: Link, *, by_hand: bool) -> None:
    workspace, store = link.workspace, link.store
    if not link.remote.project:
        adopts = workspace.settings.adopts_folder_project
        adopted = naming.folder_project_on_offer(workspace, link.backend) if adopts else ""
        naming.fix_remote_project(workspace, store, link.remote, adopted)

    def serve_waiting_hooks() -> None:
        _serve_searches(link)
        if requests := store.jobs.waiting(PULL):
            pull(link, lambda: _serve_searches(link))
            store.jobs.finish(requests)

    if by_hand:
        store.outbox.retry_now(link.remote.url)
        requests = store.jobs.waiting(PULL)
        push(link, lambda: _serve_searches(link))
        pull(link, lambda: _serve_searches(link), everything=True)
        store.jobs.finish(requests)
    serve_waiting_hooks()
    push(link, serve_waiting_hooks)


def _serve_searches(link: Link) -> None:
    for job in link.store.jobs.waiting(SEARCH):
        if time.time() - job.at < _STALE_SEARCH_SECONDS:
            # The server matches substrings, so a question as a whole would find nothing.
            for keyword in job.argument.split():
                try:
                    link.take_in(link.backend.search(link.remote.project, keyword))
                except Refused:
                    continue
        link.store.jobs.finish([job])
