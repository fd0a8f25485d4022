"""Settle by trying what the hosted Cogniz service does not document. It takes about fifteen calls."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from cogniz_hooks.model.memory import MAX_TEXT_LENGTH
from cogniz_hooks.sync.backends.base import Incoming, Outgoing, Refused, UnclearFault
from cogniz_hooks.sync.backends.cogniz import TIME_FIELDS, Cogniz, first_of
from cogniz_hooks.sync.backends.rest import parse_time
from cogniz_hooks.system.clock import HOUR
from cogniz_hooks.system.json_fields import object_in

_LARGE_LIMIT, _USUAL_LIMIT = 1000, 100

Answers = Iterator[tuple[str, str]]  # Each a question and its answer.


class Survey:
    """The probe is stored already. The caller deletes it, and whatever is written through `store`."""

    def __init__(self, cogniz: Cogniz, probe: Outgoing, store: Callable[[Outgoing], str]) -> None:
        self._cogniz = cogniz
        self._probe = probe
        self._store = store
        self._counted_before = self._calls_counted()
        self._made_before = cogniz.http.requests_made

    def while_stored(self) -> Answers:
        for trial in (self._fields, self._repetition, self._listing, self._large_limit, self._matching):
            try:
                yield from trial()
            except (Refused, UnclearFault) as refusal:
                yield "not settled", str(refusal)

    def once_deleted(self) -> Answers:
        if len(self._cogniz.delete_routes) == 1:
            yield "delete route", f"DELETE {self._cogniz.delete_routes[0]}"
        if self._counted_before.isdecimal() and (counted_now := self._calls_counted()).isdecimal():
            made = self._cogniz.http.requests_made - self._made_before
            yield "quota", f"{int(counted_now) - int(self._counted_before)} of the last {made} calls counted"

    def _fields(self) -> Answers:
        for item in self._cogniz.raw_results(self._probe.memory_id, limit=1)[:1]:
            is_kept = self._probe.metadata.items() <= object_in(item, "metadata").items()
            yield "metadata", "comes back" if is_kept else "does not come back"
            stamp = first_of(item, *TIME_FIELDS)
            if (stored_at := parse_time(stamp)) is None:
                yield "timestamps", f"unreadable: {stamp!r}"
            elif quarter_hours := round((stored_at - time.time()) / HOUR * 4):
                yield "timestamps", f"like {stamp!r}, {quarter_hours / 4:+g} hours from UTC"
            else:
                yield "timestamps", f"like {stamp!r}, in UTC"

    def _repetition(self) -> Answers:
        self._store(self._probe)
        is_doubled = len(self._copies(self._probe.memory_id)) > 1
        yield "a repeated store", "makes a second copy" if is_doubled else "makes no second copy"

    def _listing(self) -> Answers:
        filler = " ".join(f"filler{number}" for number in range(MAX_TEXT_LENGTH // 8))
        long = replace(self._probe, text=f"{self._probe.memory_id} {filler}"[:MAX_TEXT_LENGTH])
        long_id = self._store(long)
        texts = {copy.remote_id: copy.content for copy in self._copies(self._probe.memory_id)}
        returned = texts.get(long_id, "")
        outcome = "intact" if returned == long.content else f"as {len(returned):,}"
        yield "long text", f"{len(long.content):,} characters come back {outcome}"
        top = self._listed_ids(limit=2, offset=0)
        yield "list order", "newest first" if top[:1] == [long_id] else "not newest first"
        is_shifted = len(top) == 2 and self._listed_ids(limit=2, offset=1)[:1] == top[1:]
        yield "offset", "honoured" if is_shifted else "ignored"

    def _large_limit(self) -> Answers:
        rows = len(self._listed_ids(limit=_LARGE_LIMIT))
        verdict = "too few to show a cap" if rows < _USUAL_LIMIT else "all there are, or the cap"
        yield "largest limit", f"limit={_LARGE_LIMIT} is accepted and gave {rows:,} rows: {verdict}"

    def _matching(self) -> Answers:
        probe_id = self._probe.memory_id
        later_word = self._probe.text.split()[2]
        by_part = "finds" if self._copies(probe_id[-16:-2]) else "misses"
        by_words = "finds" if self._copies(f"{later_word} {probe_id}") else "misses"
        yield "search", f"{by_part} part of a word, and {by_words} words in another order"

    def _copies(self, query: str) -> list[Incoming]:
        records = self._cogniz.results(query, limit=10).records
        return [record for record in records if self._probe.memory_id in record.content]

    def _listed_ids(self, **paging: int) -> list[str]:
        return [record.remote_id for record in self._cogniz.results("", **paging).records]

    def _calls_counted(self) -> str:
        return first_of(self._cogniz.request("GET", "/user-stats").data, "api_calls_month")
