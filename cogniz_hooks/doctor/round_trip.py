"""`doctor --round-trip`: write a probe to the back end, find it, compare it and delete it."""

import sqlite3
from collections.abc import Iterator
from contextlib import suppress

from cogniz_hooks.config.backends import shown_address
from cogniz_hooks.doctor.findings import FAULT, NOTE, OK, Finding
from cogniz_hooks.model.memory import ME
from cogniz_hooks.operations.opening import opened
from cogniz_hooks.sync import launch
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import (
    Backend,
    Incoming,
    Outgoing,
    Question,
    RecordsLost,
    Refused,
    RemoteFault,
    connect,
)
from cogniz_hooks.sync.backends.cogniz import Cogniz
from cogniz_hooks.sync.backends.cogniz_survey import Survey
from cogniz_hooks.sync.backends.team import TeamServer
from cogniz_hooks.sync.run import describe, target_of
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import common_length

_CHECK = "round trip"
# What a service might strip, escape or join.
_SAMPLE = (
    "Written by doctor, and safe to delete.\n\n"
    '    if a < b && c > d: print("<b>C:\\new\\100%</b>")\n'
    "déjà 店 🙂"
)
_FIXES = {
    "compare": "other machines get the changed text, though this one keeps the original; tell the operator",
    "delete": "`forget` would fail too; check the key's rights. A probe never becomes a memory",
}
_USUAL_FIX = "check the server's log and the key's rights; saves are kept meanwhile"


def probe_the_backend() -> Iterator[Finding]:
    try:
        with opened() as (workspace, store):
            remotes = launch.remotes_of(workspace, store)
    except (Fault, OSError, sqlite3.Error):
        yield Finding(_CHECK, FAULT, "not tried", "mend the faults above")
        return
    if not remotes:
        yield Finding(_CHECK, FAULT, "no back end is in use", "run `cogniz-hooks login`")
    for connection, remote in remotes:
        if len(remotes) > 1:
            yield Finding(_CHECK, NOTE, f"with {shown_address(connection.url)}:")
        target = target_of(workspace, connection, remote)
        try:
            with connect(connection.backend, target, ask_again=False) as backend:
                for finding in RoundTrip(backend).findings():
                    yield Finding(_CHECK, finding.level, describe(workspace, finding.detail), finding.fix)
        except Fault as fault:
            yield _finding("connect", FAULT, describe(workspace, fault))


class RoundTrip:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._probe = wire.probe(_SAMPLE)
        self._remote_ids: set[str] = set()
        self._survey: Survey | None = None
        self._step = "write"  # The step under way, which a fault is reported for.

    def findings(self) -> Iterator[Finding]:
        # A write that failed may have arrived all the same, so the cleaning up always follows.
        for part in (self._try_out, self._clean_up):
            try:
                yield from part()
            except RemoteFault as fault:
                detail = str(fault)
                if self._step == "delete":
                    detail += f"; {self._probe.memory_id} may be left there"
                yield _finding(self._step, FAULT, detail)

    def _try_out(self) -> Iterator[Finding]:
        yield _finding("write", OK, f"stored as {self._store(self._probe)}")
        self._step = "find"
        if not (copies := self._copies()):
            yield _finding("find", FAULT, "the server does not give it back")
            return
        yield _finding("find", OK, "found")
        yield self._compare(copies[0])
        if isinstance(self._backend, Cogniz):
            self._step = "survey"
            self._survey = Survey(self._backend, self._probe, self._store)
            for question, answer in self._survey.while_stored():
                yield _finding(question, NOTE, answer)

    def _clean_up(self) -> Iterator[Finding]:
        self._step = "delete"
        with suppress(RemoteFault):
            self._remote_ids.update(copy.remote_id for copy in self._copies())
        if not self._remote_ids:
            return
        if self._backend.is_idempotent:
            self._store(wire.tombstone(self._probe.memory_id, ME))
        else:
            for remote_id in sorted(self._remote_ids):
                self._backend.delete(remote_id)
        if self._copies():
            yield _finding("delete", FAULT, f"the server still gives {self._probe.memory_id} back")
        elif self._backend.can_delete:
            yield _finding("delete", OK, "deleted, and no longer found")
        else:
            yield _finding("delete", NOTE, "hidden from search; this back end cannot delete")
        if self._survey:
            self._step = "survey"
            for question, answer in self._survey.once_deleted():
                yield _finding(question, NOTE, answer)

    def _store(self, record: Outgoing) -> str:
        remote_id = self._store_as_batch(record) if self._backend.batch_size else self._backend.store(record)
        self._remote_ids.add(remote_id)
        return remote_id

    def _store_as_batch(self, record: Outgoing) -> str:
        try:
            (receipt,) = self._backend.store_batch([record])
        except RecordsLost:  # Only our copy of the memo starts afresh, so the next sync still notices.
            (receipt,) = self._backend.store_batch([record])
        if receipt.refusal:
            raise Refused(receipt.refusal)
        return receipt.remote_id

    def _copies(self) -> list[Incoming]:
        if isinstance(self._backend, TeamServer):
            records = [record for page in self._backend.arrivals(everything=False) for record in page]
        elif self._backend.can_list:
            records = self._backend.find(self._probe.memory_id)
        else:
            records = self._backend.search(Question(self._probe.text, []))
        return [record for record in records if self._probe.memory_id in record.content]

    def _compare(self, copy: Incoming) -> Finding:
        text, facts = wire.footer_of(copy.content)
        if not self._backend.is_idempotent and facts.get("id") != self._probe.memory_id:
            return _finding("compare", FAULT, "the footer that identifies a memory did not survive")
        sent, returned = self._probe.text, text.strip()
        if returned == sent:
            return _finding("compare", OK, "markup, backslashes, line breaks and emoji came back intact")
        same = common_length(sent, returned)
        return _finding("compare", FAULT, f"{sent[same:][:30]!r} came back as {returned[same:][:30]!r}")


def _finding(step: str, level: str, detail: str) -> Finding:
    fix = _FIXES.get(step, _USUAL_FIX) if level == FAULT else ""
    return Finding(_CHECK, level, f"{step}: {detail}", fix)
