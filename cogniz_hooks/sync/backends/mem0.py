"""The REST server of open-source mem0."""

from collections.abc import Iterator
from typing import Any

from cogniz_hooks.config.backends import MEM0_PLATFORM_KEY_PREFIX, hosted_at
from cogniz_hooks.sync.backends import scope
from cogniz_hooks.sync.backends.base import (
    Backend,
    Incoming,
    Outgoing,
    Refused,
    RemoteFault,
    Target,
    UnclearFault,
)
from cogniz_hooks.sync.backends.http import Http, HttpReply
from cogniz_hooks.sync.backends.mem0_base import Mem0Base
from cogniz_hooks.sync.backends.mem0_platform import Mem0Platform
from cogniz_hooks.sync.backends.rest import MODEL_SECONDS, key_header, uuid_in
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.json_fields import JsonObject, field_in, number_in, text_in

_MOST_LISTED, _MOST_FOUND = 1000, 2000
# A listing of one of these lengths may be cut short: older servers ignore `top_k`.
_LISTING_CAPS = (20, 100, _MOST_LISTED)
_OUTAGE_CODES = ("unavailable", "timeout", "rate_limit", "auth")
_TOO_OLD = "this mem0 server ignores `infer: false`, so its LLM would rewrite every memory; upgrade it"


class Mem0(Mem0Base):
    """Our rows carry the time of their upload as `seq`."""

    search_path = "/search"
    memory_path = "/memories/{}"

    def __init__(self, target: Target) -> None:
        self._is_platform = bool(hosted_at(target.url)) or target.key.startswith(MEM0_PLATFORM_KEY_PREFIX)
        if self._is_platform:
            headers = key_header("Authorization", target.key, "Token ")
        else:  # Never as a Bearer token too: the server would take that for a bad login.
            headers = key_header("X-API-Key", target.key)
        super().__init__(target, Http(target.url, headers, MODEL_SECONDS))
        self._is_version_checked = False

    def most_capable(self, *, ask_again: bool) -> Backend:
        if self._is_platform:
            return Mem0Platform(self.target, self.http)
        return self

    def check_key(self) -> str:
        self._rows("GET", "/memories", params=self._ids | {"top_k": 1})
        self._check_version()
        return self._scope_in_words()

    def store(self, record: Outgoing) -> str:
        self._check_version()
        content = scope.tagged_content(record, self.target.project)
        reply = self.request("POST", "/memories", json=self._addition(record, content))
        if text_in(reply.data, "code") == "provider_bad_request":
            self._matching(self._ids | {"uid": record.memory_id})  # It raises if a short text fails too.
            raise Refused(f"mem0's embedding model does not take this text of {len(content):,} characters")
        rows = self.as_objects(field_in(self.checked(reply), "results"))
        # An old server that hides its schema shows itself only now.
        if any(text_in(row, "memory") != content for row in rows):
            for row in rows:
                if row.get("event") == "ADD":
                    self.delete(text_in(row, "id"))
            raise Refused(_TOO_OLD)
        if not rows or not (remote_id := uuid_in(rows[0], "id")):
            raise UnclearFault("the server answered without a memory id")
        return remote_id

    def find(self, memory_id: str) -> list[Incoming]:
        # A vector index is approximate and a listing is capped, so each makes up for the other.
        rows = self._matching(self._ids | {"uid": memory_id}) + self._listing(self._ids)
        return self._copies_among(rows, memory_id)

    def checked(self, reply: HttpReply) -> Any:
        # Input that the database or the embedder will never take is a 502 too.
        code = text_in(reply.data, "code")
        if reply.status == 502 and code and not any(outage in code for outage in _OUTAGE_CODES):
            raise UnclearFault(f"the server failed ({self.describe(reply)})")
        return super().checked(reply)

    def _check_version(self) -> None:
        """An old server would hand our text to its LLM, which may also change or delete other memories."""
        if not self._is_version_checked:
            schema = self.request("GET", "/openapi.json").text
            if '"MemoryCreate"' in schema and '"infer"' not in schema:
                raise RemoteFault(_TOO_OLD)
            self._is_version_checked = True

    def _pages(self, ids: JsonObject, pulled_at: int, now: int) -> Iterator[list[JsonObject]]:
        """A listing has no order and no next page, so only searches can reach what it leaves out."""
        rows = self._listing(ids)
        yield rows
        if len(rows) not in _LISTING_CAPS:
            return
        if not pulled_at:
            yield self._matching(ids)
        if ids == self._ids:
            # The margins allow for the clocks of other machines.
            yield from self._uploaded_between(max(pulled_at - DAY, 0), now + DAY)

    def _uploaded_between(self, first: int, last: int) -> Iterator[list[JsonObject]]:
        """Halves the period for as long as it holds more rows than one search gives."""
        rows = self._matching(self._ids | {"seq": {"gte": first, "lte": last}})
        yield rows
        times = sorted(int(number_in(row.get("metadata"), "seq") or 0) for row in rows)
        if len(rows) >= _MOST_FOUND and first <= times[0] <= times[-1] <= last and first < last:
            middle = min(times[len(times) // 2], last - 1)
            yield from self._uploaded_between(first, middle)
            yield from self._uploaded_between(middle + 1, last)

    def _listing(self, ids: JsonObject) -> list[JsonObject]:
        return self._rows("GET", "/memories", params=ids | {"top_k": _MOST_LISTED, "limit": _MOST_LISTED})

    def _matching(self, filters: JsonObject) -> list[JsonObject]:
        """Any query will do, but without a threshold of 0 the rows far from it would vanish."""
        body = {"query": "cogniz-hooks", "filters": filters, "threshold": 0}
        return self._rows("POST", "/search", json=body | {"top_k": _MOST_FOUND, "limit": _MOST_FOUND})
