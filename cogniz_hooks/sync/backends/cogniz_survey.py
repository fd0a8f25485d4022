"""Settle by trying what the hosted Cogniz service does not document. It takes about fifteen calls."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from cogniz_hooks.model.memory import MAX_TEXT_LENGTH
from cogniz_hooks.sync.backends.base import Outgoing, Refused, Troubled
from cogniz_hooks.sync.backends.cogniz_replies import first, incoming
from cogniz_hooks.system.clock import HOUR

_LARGE_LIMIT, _USUAL_LIMIT = 1000, 100

Item = dict[str, Any]


class Survey:
    """`search` takes the parameters of the search route and gives its items as they came."""

    def __init__(
        self, probe: Outgoing, search: Callable[..., list[Item]], store: Callable[[Outgoing], str]
    ) -> None:
        self._probe = probe
        self._search = search
        self._store = store

    def answers(self) -> Iterator[tuple[str, str]]:
        for trial in (self._as_stored, self._repeated, self._listed, self._large_limit, self._worded):
            try:
                yield from trial()
            except (Refused, Troubled) as refusal:
                yield "not settled", str(refusal)

    def _copies(self) -> list[Item]:
        return self._search(query=self._probe.memory_id, limit=10)

    def _as_stored(self) -> Iterator[tuple[str, str]]:
        for item in self._copies()[:1]:
            record = incoming(item)
            is_kept = self._probe.metadata.items() <= record.metadata.items()
            yield "metadata", "comes back" if is_kept else "does not come back"
            stamp = first(item, "stored_at", "created_at", "timestamp")
            if record.stored_at is None:
                yield "timestamps", f"unreadable: {stamp!r}"
            else:
                hours = round((record.stored_at - time.time()) / HOUR * 4) / 4
                yield (
                    "timestamps",
                    f"like {stamp!r}, " + (f"{hours:+g} hours from UTC" if hours else "in UTC"),
                )

    def _repeated(self) -> Iterator[tuple[str, str]]:
        self._store(self._probe)
        yield "a repeated store", "makes a second copy" if len(self._copies()) > 1 else "makes no second copy"

    def _listed(self) -> Iterator[tuple[str, str]]:
        filler = " ".join(f"filler{number}" for number in range(MAX_TEXT_LENGTH // 8))
        long = replace(self._probe, text=f"{self._probe.memory_id} {filler}"[:MAX_TEXT_LENGTH])
        long_id = self._store(long)
        texts = [record.content for record in map(incoming, self._copies()) if record.remote_id == long_id]
        outcome = "intact" if long.content in texts else f"as {len(''.join(texts)):,}"
        yield "long text", f"{len(long.content):,} characters come back {outcome}"
        top, shifted = (self._listed_ids(limit=2, offset=offset) for offset in (0, 1))
        yield "list order", "newest first" if top[:1] == [long_id] else "not newest first"
        yield "offset", "honoured" if len(top) == 2 and shifted[:1] == top[1:] else "ignored"

    def _large_limit(self) -> Iterator[tuple[str, str]]:
        rows = len(self._listed_ids(limit=_LARGE_LIMIT))
        verdict = "too few to show a cap" if rows < _USUAL_LIMIT else "all there are, or the cap"
        yield "largest limit", f"limit={_LARGE_LIMIT} is accepted and gave {rows:,} rows: {verdict}"

    def _worded(self) -> Iterator[tuple[str, str]]:
        probe_id = self._probe.memory_id
        by_part, by_words = (
            any(probe_id in first(item, "content", "memory") for item in self._search(query=query, limit=10))
            for query in (probe_id[-16:-2], f"{self._probe.text.split()[2]} {probe_id}")
        )
        yield (
            "search",
            f"{'finds' if by_part else 'misses'} part of a word, "
            f"and {'finds' if by_words else 'misses'} words in another order",
        )

    def _listed_ids(self, **parameters: int) -> list[str]:
        return [incoming(item).remote_id for item in self._search(query="", **parameters)]
