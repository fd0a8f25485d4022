"""`doctor --round-trip`."""

import sqlite3
from collections.abc import Iterator

from cogniz_hooks.doctor.findings import FAULT, NOTE, OK, Finding
from cogniz_hooks.doctor.probe import RoundTrip
from cogniz_hooks.operations.project import opened
from cogniz_hooks.sync import launch
from cogniz_hooks.sync.backends.base import connect
from cogniz_hooks.sync.link import describe, site_of
from cogniz_hooks.system.errors import Fault

_CHECK = "round trip"
_FIXES = {
    "compare": "other machines get the changed text, though this one keeps the original; tell the operator",
    "delete": "`forget` would fail too; check the key's rights. A probe never becomes a memory",
}
_USUAL_FIX = "check the server's log and the key's rights; saves are kept meanwhile"


def probe_the_backend() -> Iterator[Finding]:
    try:
        with opened() as (workspace, store):
            remote = launch.remote_of(workspace, store)
    except (Fault, OSError, sqlite3.Error):
        yield Finding(_CHECK, FAULT, "not tried", "mend the faults above")
        return
    if not (connection := workspace.connection):
        yield Finding(_CHECK, FAULT, "no back end is in use", "run `cogniz-hooks login`")
        return
    try:
        with connect(connection.backend, site_of(workspace, connection, remote), ask_again=False) as backend:
            for step in RoundTrip(backend).steps():
                detail = describe(workspace, f"{step.name}: {step.detail}")
                if step.has_failed:
                    yield Finding(_CHECK, FAULT, detail, _FIXES.get(step.name, _USUAL_FIX))
                else:
                    yield Finding(_CHECK, NOTE if step.is_remark else OK, detail)
    except Fault as fault:
        yield Finding(_CHECK, FAULT, describe(workspace, f"connect: {fault}"), _USUAL_FIX)
