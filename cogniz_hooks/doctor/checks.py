"""What `doctor` looks at."""

import os
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from cogniz_hooks.capture.off_record import is_paused
from cogniz_hooks.capture.store_access import catch_up, open_store
from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.config.paths import home
from cogniz_hooks.config.settings import GIT, Connection
from cogniz_hooks.doctor.agent_checks import activity, registrations
from cogniz_hooks.doctor.findings import FAULT, INSTALL, NOTE, OK, Finding
from cogniz_hooks.doctor.machine_checks import home_faults, sqlite_faults
from cogniz_hooks.doctor.rule_checks import rule_findings
from cogniz_hooks.doctor.warm_check import way_of_the_hooks
from cogniz_hooks.install import exclusions
from cogniz_hooks.operations.git_login import split_warnings
from cogniz_hooks.project.locate import locate
from cogniz_hooks.project.workspace import Workspace, has_personal_store, personal_workspace
from cogniz_hooks.search import sentence_model
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.store import salvage
from cogniz_hooks.store.database import FILE_NAME, Store, explain, is_busy, is_damage
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.store.splits import Splits
from cogniz_hooks.sync import launch
from cogniz_hooks.sync.backends.base import BadKey, OverQuota, RemoteFault, connect
from cogniz_hooks.sync.run import describe, target_of
from cogniz_hooks.system.clock import age
from cogniz_hooks.system.errors import ConfigFault, StoreFault
from cogniz_hooks.system.git import fault_of
from cogniz_hooks.system.text import clip, counted, one_line

_LOCK_WAIT = 3
_UPGRADE = "upgrade: in a clone, run `git pull` and install.py"
_REPAIR = "run `cogniz-hooks doctor --repair`"


def examine(*, repair: bool) -> Iterator[Finding]:
    yield from home_faults()
    if faults := list(sqlite_faults()):
        yield from faults
        return  # A sound store would only look damaged.
    place = locate(os.getcwd())
    registered, findings = registrations(place)
    yield from findings
    if registered:
        yield way_of_the_hooks(place, registered)
    for exposure in exclusions.exposed(place):
        yield Finding("git", FAULT, exposure, INSTALL)
    if place.checkout and (answer := place.checkout.run("rev-parse")).status != 0:
        yield Finding("git", FAULT, f"edits are not saved: {fault_of(answer)}", "see what `git status` says")
    try:
        workspace = Workspace(place)
    except ConfigFault as fault:
        yield Finding("configuration", FAULT, str(fault), "mend that; until then nothing is saved or sent")
        return
    except (OSError, sqlite3.Error) as error:
        yield Finding("store", FAULT, str(explain(error)), f"make {home()} a writable folder with free space")
        return
    yield from _configuration(workspace)
    remotes = {}
    try:
        if repair and _is_damaged(workspace):
            salvage.set_aside(workspace.data_path(FILE_NAME))
        with open_store(workspace, _LOCK_WAIT) as store:
            yield from _salvaged(store, repair=repair)
            remotes = {remote.url: remote for _, remote in launch.remotes_of(workspace, store)}
            yield from _store(workspace, store, repair=repair)
            yield from activity(store, registered)
            yield from rule_findings(place, store, [agent.name for agent in registered])
            yield from _meaning(store)
            yield from _backlog(workspace, store)
    except StoreFault as fault:
        yield Finding("store", FAULT, str(fault), _UPGRADE)
    except (OSError, sqlite3.Error) as error:
        yield Finding("store", FAULT, str(explain(error)), _store_fix(workspace, error))
    if has_personal_store():
        yield from _personal_store(personal_workspace(), repair=repair)
    if not workspace.connections:
        yield Finding("key", OK, "none in use, so memories stay on this machine")
    for connection in workspace.connections:
        yield from _key(workspace, connection, remotes.get(connection.url))


def _personal_store(personal: Workspace, *, repair: bool) -> Iterator[Finding]:
    try:
        if repair and _is_damaged(personal):
            salvage.set_aside(personal.data_path(FILE_NAME))
        with open_store(personal, _LOCK_WAIT) as store:
            for finding in chain(
                _salvaged(store, repair=repair),
                _store(personal, store, repair=repair),
                _backlog(personal, store),
            ):
                yield replace(finding, check="personal")
    except StoreFault as fault:
        yield Finding("personal", FAULT, str(fault), _UPGRADE)
    except (OSError, sqlite3.Error) as error:
        yield Finding("personal", FAULT, str(explain(error)), _store_fix(personal, error))


def _configuration(workspace: Workspace) -> Iterator[Finding]:
    sources = ", ".join(workspace.settings.files) or "defaults"
    yield Finding("configuration", OK, f"project {workspace.project.name}; {sources}")
    if workspace.settings.disabled:
        yield Finding("configuration", FAULT, "the hooks are switched off", "unset COGNIZ_DISABLE")
    if is_paused(workspace):
        yield Finding("configuration", NOTE, "capture is paused until `cogniz-hooks resume`")
    for question, _ in workspace.project.questions:
        fix = "run `cogniz-hooks install` to see and approve it"
        yield Finding("configuration", FAULT, f"not approved, so not in use: {question}", fix)
    for warning in workspace.project.warnings:
        problem, _, fix = warning.rpartition("; ")
        yield Finding("configuration", FAULT, problem, fix)


def _is_damaged(workspace: Workspace) -> bool:
    try:
        with open_store(workspace, _LOCK_WAIT) as store:
            return bool(store.damage())
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
        return True


def _salvaged(store: Store, *, repair: bool) -> Iterator[Finding]:
    for path in salvage.files_set_aside(store.path, only_unread=True):
        if not repair:
            yield Finding("store", FAULT, f"{path} has not been salvaged", _REPAIR)
            continue
        count, kept = salvage.salvage(store, path)
        saved = (
            f"salvaged {counted(count, 'memory', 'memories')} from the damaged store, which is kept as {kept}"
        )
        yield Finding("store", NOTE, f"{saved}; `cogniz-hooks import` and `sync` fill any gaps")


def _store(workspace: Workspace, store: Store, *, repair: bool) -> Iterator[Finding]:
    if repair:
        with store.writing():
            store.memories.rebuild_derived_data()
        yield Finding("index", OK, "rebuilt")
    if damage := store.damage():
        raise sqlite3.DatabaseError(f"it is damaged ({clip(one_line(damage), 80)})")
    catch_up(workspace, store)
    with store.writing():
        is_index_sound = store.memories.is_index_sound()
    if not is_index_sound:
        yield Finding("index", FAULT, "it disagrees with the memories", _REPAIR)
    else:
        yield Finding("store", OK, f"{counted(store.memories.count(), 'memory', 'memories')} in {store.path}")


def _store_fix(workspace: Workspace, error: OSError | sqlite3.Error) -> str:
    path = workspace.data_path(FILE_NAME)
    if is_busy(error):
        return f"close the program that has {path} open"
    if is_damage(error):
        return f"{_REPAIR}, which sets {path} aside and salvages what it can"
    return f"free some disk space, and make {path} and its folder writable"


def _meaning(store: Store) -> Iterator[Finding]:
    embeddings = Embeddings(store)
    if not sentence_model.find_weights():
        lacking = "its model" if sentence_model.has_libraries() else "the `semantic` extra"
        fix = "to search by meaning too, run the clone's install.py without --lean, or install that extra"
        if sentence_model.has_libraries():
            fix = "run `cogniz-hooks install`, which fetches it"
        yield Finding("semantic", NOTE, f"search goes by words, as {lacking} is missing", fix)
    elif embeddings.similarities("probe") is None and embeddings.fault:
        yield Finding("semantic", FAULT, embeddings.fault, "delete that model's folder and install again")
    else:
        yield Finding("semantic", OK, f"{len(embeddings.backlog()):,} memories left to embed")
    if fault := store.state.get(launch.UPKEEP_FAULT):
        yield Finding("worker", FAULT, fault, "remove the cause; the next session tries again")


def _backlog(workspace: Workspace, store: Store) -> Iterator[Finding]:
    waiting, splits = store.outbox.count_by_url(), split_warnings(workspace)
    for connection, remote in launch.remotes_of(workspace, store):
        pending, refused = waiting.pop(remote.url, 0), store.outbox.set_aside(remote.url)
        backlog = f"{pending:,} undelivered"
        if connection.is_personal:
            backlog += " to your personal back end"
        if remote.fault:
            detail = f"{backlog}; failing since {age(remote.failing_since)}: {remote.fault}"
            yield Finding("backlog", FAULT, detail, "once the cause is gone, run `cogniz-hooks sync`")
        elif not refused:
            yield Finding("backlog", OK, backlog)
        for entry in refused:
            fix = f"`cogniz-hooks sync` tries again; `cogniz-hooks forget {entry.memory_id}` drops it"
            yield Finding("backlog", FAULT, f"{entry.memory_id} is set aside: {entry.refusal}", fix)
        splits += Splits(store.state, remote).warnings(is_personal=connection.is_personal)
    for warning in splits:
        detail, _, fix = warning.partition(". ")
        yield Finding("team", FAULT, detail, fix)
    for url, count in waiting.items():
        yield Finding(
            "backlog", NOTE, f"{count:,} waiting for {shown_address(url)}, which is no longer the back end"
        )


def _key(workspace: Workspace, connection: Connection, remote: Remote | None) -> Iterator[Finding]:
    try:
        with connect(connection.backend, target_of(workspace, connection, remote)) as backend:
            account = workspace.redact_line(backend.check_key())
        yield Finding(
            "key", OK, f"accepted by {shown_address(connection.url)}" + (f" ({account})" if account else "")
        )
    except RemoteFault as fault:
        fixes = {
            BadKey: f"replace the key in {connection.key_origin or '.claude/.env'}, or log in again",
            OverQuota: "wait for the quota to reset, or change the plan; saves are kept meanwhile",
        }
        if connection.backend == GIT:
            fixes[BadKey] = "make `git push` to that address work without asking anything"
        fix = fixes.get(type(fault), "check the URL and the network; saves are kept meanwhile")
        yield Finding("key", FAULT, describe(workspace, fault), fix)
