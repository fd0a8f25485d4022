"""See that teammates on one repository use one project on the back end, and note where they may not.

A project's id comes from the repository's remote, which differs in a fork and after a rename.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TEAM, Memory, Origin
from cogniz_hooks.project import registry
from cogniz_hooks.project.identity import name_after_remote
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.store.splits import Splits
from cogniz_hooks.sync import naming
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import Backend, BadKey, NoRoute, Question, Refused, connect
from cogniz_hooks.sync.repository import origin_of
from cogniz_hooks.sync.run import SyncRun
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.errors import Fault

PROJECT_PATTERN = r"\w[\w.@+~-]{0,127}"

_SIGNPOST, _LEADS_TO = "signpost-", "leads_to"
_MOST_PROJECTS = 20
# In a back end's memo, these say how far it has been read.
_READING_MARKS = ("cursor", "listed", "pulled_at", "is_read_through")
# What a back end answers when a key may not use a project. Any other fault ends the round.
_DENIALS = (BadKey, Refused, NoRoute)


def start_in_upstreams_project(run: SyncRun) -> bool:
    """True if it is a fork that does so. One whose team has a project of the fork's own does not."""
    workspace, upstream = run.workspace, run.repository.forked_from
    project = name_after_remote(upstream)
    if not upstream or workspace.project.is_named or _is_anothers(workspace, project):
        return False
    if _some_records_in(run, workspace.project.name) or _some_records_in(run, project) is None:
        return False
    naming.fix_remote_project(workspace, run.store, run.remote, project)
    run.store.remotes.update(run.remote, origin=origin_of(upstream))
    return True


def look_for_teammates(run: SyncRun, *, by_hand: bool) -> None:
    """Each look costs requests, so it is made at the first sync, by hand, after a change, and once a day."""
    remote, repository = run.remote, run.repository
    if not remote.origin:
        return
    key, now = f"looked:{remote.url} {remote.project}", time.time()
    known_as = [repository.remote, repository.upstream, repository.history]
    was_known_as, looked_at = run.store.state.get(key, (None, 0))
    has_changed = known_as != was_known_as
    if not has_changed and not by_hand and 0 <= now - looked_at < DAY:
        return
    if has_changed and remote.has_foreign_records:
        _read_again(run.store, remote)
        run.backend.target.memo = json.loads(remote.memo)
    projects = [name_after_remote(each) for each in (repository.remote, repository.upstream) if each]
    if projects and projects[0] != remote.project and remote.origin not in repository.origins():
        new_project = projects.pop(0)
        if has_changed:
            _put_up_signpost(run, new_project)
    if was_known_as is None and repository.remote:
        projects += _listed_projects(run)
    for project in dict.fromkeys(projects):
        _look_into(run, project)
    if not run.backend.can_list and repository.remote:
        for record in run.backend.find(_SIGNPOST + repository.origin):
            is_a_signpost(run, wire.received(record))
    run.store.state.set(key, (known_as, now))


def is_a_signpost(run: SyncRun, arrival: wire.Received) -> bool:
    """A signpost is noted, but never followed unasked: the remote may have been changed, and not renamed."""
    if not arrival.memory or not arrival.memory_id.startswith(_SIGNPOST):
        return False
    project = str(arrival.memory.extra.get(_LEADS_TO, ""))
    is_for_us = run.remote.origin and run.repository.is_named_by(arrival)
    if is_for_us and project != run.remote.project and re.fullmatch(PROJECT_PATTERN, project):
        Splits(run.store.state, run.remote).note(project)
    return True


def is_foreign(run: SyncRun, arrival: wire.Received) -> bool:
    """Whether it comes from a repository that has this project's name, and is not known to be this one."""
    origin = arrival.repository
    if not origin or run.remote.origin in ("", origin) or run.repository.is_named_by(arrival):
        return False
    if not run.remote.has_foreign_records:
        run.store.remotes.update(run.remote, has_foreign_records=True)
        Splits(run.store.state, run.remote).note(run.remote.project)
    return True


def check_id(project: str) -> None:
    if not re.fullmatch(PROJECT_PATTERN, project):
        raise Fault("that is no id of a project; `cogniz-hooks status` names the ones on offer")


def join(workspace: Workspace, store: Store, remote: Remote, project: str) -> None:
    """Use that project, and take all its records. What was sent to the former one is sent again."""
    if workspace.project.is_named:
        raise Fault(f"your configuration names this project; set COGNIZ_PROJECT_ID={project} there")
    if project != remote.project and _is_anothers(workspace, project):
        raise Fault(f"{project} is another project of this machine; `projects merge` makes the two one")
    if remote.project not in ("", project):
        parked = [former.project for former in naming.former_remotes(store, remote.url)]
        naming.leave_remote_project(store, remote, project if project in parked else "")
        remote = store.remotes.connect(remote.url, time.time())
    naming.fix_remote_project(workspace, store, remote, project)
    _read_again(store, remote)
    Splits(store.state, remote).dismiss()


def _read_again(store: Store, remote: Remote) -> None:
    """Have the next pull bring the records that were passed over."""
    memo = {name: value for name, value in json.loads(remote.memo).items() if name not in _READING_MARKS}
    with store.writing():
        store.copies.drop_foreign(remote.url)
        store.remotes.update(remote, has_foreign_records=False, pulled_at=0, memo=json.dumps(memo))
        Splits(store.state, remote).drop(remote.project)


def _put_up_signpost(run: SyncRun, new_project: str) -> None:
    """In the project that a new clone would use. An earlier version shows it as a note."""
    text = f"A teammate keeps this repository's memories in the back end's project {run.remote.project}."
    signpost = Memory(
        id=_SIGNPOST + run.repository.origin,
        parts=turn.plain(text),
        created_at=time.time(),
        origin=Origin.USER,
        audience=TEAM,
        extra={_LEADS_TO: run.remote.project},
    )
    with suppress(*_DENIALS), _in_project(run, new_project) as backend:
        record = wire.outgoing(signpost, run.repository.origin, has_footer=not backend.is_idempotent)
        if backend.batch_size:
            backend.store_batch([record])
        elif not backend.find(signpost.id):
            backend.store(record)


def _listed_projects(run: SyncRun) -> list[str]:
    """Empty if ours is among them, since only a new project can be the start of a split."""
    with suppress(*_DENIALS):
        projects = run.backend.projects()
        if run.remote.project not in projects:
            return projects[:_MOST_PROJECTS]
    return []


def _look_into(run: SyncRun, project: str) -> None:
    if project == run.remote.project or _is_anothers(run.workspace, project):
        return
    if not re.fullmatch(PROJECT_PATTERN, project):
        return
    splits = Splits(run.store.state, run.remote)
    for arrival in _some_records_in(run, project) or []:
        if run.store.memories.is_known(arrival.memory_id) or arrival.memory_id.startswith(_SIGNPOST):
            continue
        if run.repository.may_be_named_by(arrival):
            splits.note(project)
            return
    if project in splits.open():  # Those who used it have come over.
        splits.drop(project)


def _some_records_in(run: SyncRun, project: str) -> list[wire.Received] | None:
    """None if the key may not read that project. Nothing of them is stored."""
    with suppress(*_DENIALS), _in_project(run, project) as backend:
        if backend.can_list:
            records = next(backend.arrivals(everything=True), [])
        else:
            records = backend.search(Question("cogniz-hooks", ["cogniz-hooks"]))
        return [arrival for arrival in map(wire.received, records) if arrival.repository or arrival.history]
    return None


@contextmanager
def _in_project(run: SyncRun, project: str) -> Iterator[Backend]:
    ours = run.backend.target
    account = {name: value for name, value in ours.memo.items() if name in ("key", "user")}
    target = replace(ours, project=project, title=project, memo=account, was_listed=lambda remote_id: False)
    target.remote_ids, target.cache = list, f"{ours.cache}-other"
    with connect(run.connection.backend, target, ask_again=False) as backend:
        yield backend
        backend.drop_cache()


def _is_anothers(workspace: Workspace, project: str) -> bool:
    """Whether another project of this machine has that id."""
    return registry.read().is_used_by_another(project, workspace.project.store_id)
