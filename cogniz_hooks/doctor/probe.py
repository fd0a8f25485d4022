"""Write a probe to a back end, find it, compare it and delete it. The store is not involved."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from cogniz_hooks.model.memory import ME
from cogniz_hooks.sync.backends import wire
from cogniz_hooks.sync.backends.base import (
    Backend,
    Incoming,
    Outgoing,
    Question,
    Refused,
    RemoteFault,
    Rewound,
)

# What a service might strip, escape or join.
_SAMPLE = (
    "Written by doctor, and safe to delete.\n\n"
    '    if a < b && c > d: print("<b>C:\\new\\100%</b>")\n'
    "déjà 店 🙂"
)


@dataclass
class Step:
    name: str
    detail: str
    has_failed: bool = False
    is_remark: bool = False


class RoundTrip:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._probe = wire.probe(_SAMPLE)
        self._written: set[str] = set()
        self._step = "write"

    def steps(self) -> Iterator[Step]:
        # A write that failed may have arrived all the same, so the cleaning up always follows.
        for part in (self._try_out, self._clean_up):
            try:
                yield from part()
            except RemoteFault as fault:
                left = f"; {self._probe.memory_id} may be left there" if self._step == "delete" else ""
                yield Step(self._step, f"{fault}{left}", has_failed=True)

    def _try_out(self) -> Iterator[Step]:
        yield Step("write", f"stored as {self._store(self._probe)}")
        self._step = "find"
        if not (found := self._copies()):
            yield Step("find", "the server does not give it back", has_failed=True)
            return
        yield Step("find", "found")
        yield self._compared(found[0])
        self._step = "survey"
        for question, answer in self._backend.survey(self._probe, self._store):
            yield Step(question, answer, is_remark=True)

    def _clean_up(self) -> Iterator[Step]:
        backend, self._step = self._backend, "delete"
        if not (remote_ids := self._written | {copy.remote_id for copy in self._copies_if_any()}):
            return
        if backend.batch_size:
            self._store(wire.tombstone(self._probe.memory_id, ME))
        for remote_id in () if backend.batch_size else sorted(remote_ids):
            backend.delete(remote_id)
        if self._copies():
            yield Step("delete", f"the server still gives {self._probe.memory_id} back", has_failed=True)
        elif backend.can_delete:
            yield Step("delete", "deleted, and no longer found")
        else:
            yield Step("delete", "hidden from search; this back end cannot delete", is_remark=True)
        self._step = "survey"
        for question, answer in backend.closing_survey():
            yield Step(question, answer, is_remark=True)

    def _store(self, record: Outgoing) -> str:
        remote_id = self._store_as_batch(record) if self._backend.batch_size else self._backend.store(record)
        self._written.add(remote_id)
        return remote_id

    def _store_as_batch(self, record: Outgoing) -> str:
        try:
            (receipt,) = self._backend.store_batch([record])
        except Rewound:  # Only our copy of the memo starts afresh, so the next sync still notices.
            (receipt,) = self._backend.store_batch([record])
        if receipt.refusal:
            raise Refused(receipt.refusal)
        return receipt.remote_id

    def _copies(self) -> list[Incoming]:
        backend, probe = self._backend, self._probe
        if backend.batch_size:
            records = [record for page in backend.arrivals(everything=False) for record in page]
        elif backend.can_list:
            records = backend.find(probe.memory_id)
        else:
            records = backend.search(Question(probe.text, []))
        return [record for record in records if probe.memory_id in record.content]

    def _copies_if_any(self) -> list[Incoming]:
        try:
            return self._copies()
        except RemoteFault:
            return []

    def _compared(self, copy: Incoming) -> Step:
        text, facts = wire.footer_of(copy.content)
        sent, got = self._probe.text, text.strip()
        if not copy.proof and facts.get("id") != self._probe.memory_id:
            return Step("compare", "the footer that identifies a memory did not survive", has_failed=True)
        if got == sent:
            return Step("compare", "markup, backslashes, line breaks and emoji came back intact")
        at = next(at for at, (ours, theirs) in enumerate(zip_longest(sent, got)) if ours != theirs)
        return Step("compare", f"{sent[at : at + 30]!r} came back as {got[at : at + 30]!r}", has_failed=True)
