"""The REST server of open-source mem0. A project is an agent id."""

import time
from collections.abc import Iterator
from typing import Any

from cogniz_hooks.sync.backends import scope
from cogniz_hooks.sync.backends.base import (
    Incoming,
    Outgoing,
    Question,
    Refused,
    RemoteFault,
    Target,
    UnclearFault,
)
from cogniz_hooks.sync.backends.http import Http, HttpReply
from cogniz_hooks.sync.backends.rest import (
    MODEL_SECONDS,
    RestBackend,
    is_uuid,
    key_header,
    parse_time,
    uuid_in,
)
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.json_fields import JsonObject, field_in, number_in, text_in

_MOST_LISTED, _MOST_FOUND, _SEARCH_LIMIT = 1000, 2000, 20
# A listing of one of these lengths may be cut short: older servers ignore `top_k`.
_LISTING_CAPS = (20, 100, _MOST_LISTED)
_LEAST_SIMILARITY = 0.3
_OUTAGE_CODES = ("unavailable", "timeout", "rate_limit", "auth")
_TOO_OLD = "this mem0 server ignores `infer: false`, so its LLM would rewrite every memory; upgrade it"


class Mem0(RestBackend):
    """Our rows carry the time of their upload as `seq`. The memo holds the time of the last whole pull."""

    name = "mem0"
    searches_by_meaning = True
    keeps_after_forgetting = (
        "mem0 keeps deleted text in its history table, which only its operator can clear."
    )

    def __init__(self, target: Target) -> None:
        # Never as a Bearer token too: the server would take that for a bad login.
        super().__init__(target, Http(target.url, key_header("X-API-Key", target.key), MODEL_SECONDS))
        self._is_version_checked = False

    def check_key(self) -> str:
        self._rows("GET", "/memories", params=self._ids | {"top_k": 1})
        self._check_version()
        return ", ".join(f"{name} {value}" for name, value in self._ids.items())

    def store(self, record: Outgoing) -> str:
        self._check_version()
        content = scope.tagged_content(record, self.target.project)
        # mem0 swallows a key named `id`, and takes `created_at` for its own.
        metadata = {"uid": record.memory_id, "seq": int(time.time()), "kind": record.category}
        body = {"messages": [{"role": "user", "content": content}], "infer": False, "metadata": metadata}
        rows = self._rows("POST", "/memories", json=self._ids | body)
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
        return [record for record in self._records(rows) if scope.is_copy_of(record.content, memory_id)]

    def search(self, question: Question) -> list[Incoming]:
        # The server applies the floor, as the score that it returns has other signals mixed in.
        body = {"query": question.text, "threshold": _LEAST_SIMILARITY, "top_k": _SEARCH_LIMIT}
        rows = []
        for ids in self._ids_to_read():
            rows += self._rows("POST", "/search", json=body | {"filters": ids})
        rows.sort(key=lambda row: number_in(row, "score") or 0, reverse=True)
        return self._records(rows)

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        now = int(time.time())
        pulled_at = 0 if everything else min(self.target.memo.get("pulled_at", 0), now)
        for ids in self._ids_to_read():
            for rows in self._pages(ids, pulled_at, now):
                records = self._records(rows)
                yield [
                    record for record in records if everything or not self.target.was_listed(record.remote_id)
                ]
        self.target.memo["pulled_at"] = now

    def delete(self, remote_id: str) -> None:
        # An empty id would leave the route that deletes everything, and any other odd one is a 502.
        if not is_uuid(remote_id):
            raise Refused("the copy has no usable id")
        reply = self.request("DELETE", f"/memories/{remote_id}")
        # A proxy's 404, or that of an unknown route, does not say that the row is gone.
        is_gone = reply.status == 404 and text_in(reply.data, "detail") not in ("", "Not Found")
        if not is_gone and not text_in(self.checked(reply), "message"):
            raise UnclearFault("the server did not confirm the deletion")

    def checked(self, reply: HttpReply) -> Any:
        # Input that the database or the embedder will never take is a 502 too.
        code = text_in(reply.data, "code")
        if reply.status == 502 and code and not any(outage in code for outage in _OUTAGE_CODES):
            raise UnclearFault(f"the server failed ({self.describe(reply)})")
        return super().checked(reply)

    @property
    def _ids(self) -> JsonObject:
        return {"agent_id": scope.name_for(self.target.project), **self.target.options}

    def _ids_to_read(self) -> list[JsonObject]:
        """Many tools write under a user id alone."""
        if self.target.options.keys() == {"user_id"}:
            return [self._ids, self.target.options]
        return [self._ids]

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

    def _rows(self, method: str, path: str, **options: Any) -> list[JsonObject]:
        return self.as_objects(field_in(self.call(method, path, **options), "results"))

    def _records(self, rows: list[JsonObject]) -> list[Incoming]:
        """Each row once, and none of another agent or project."""
        records = {}
        for row in rows:
            remote_id, content = uuid_in(row, "id"), text_in(row, "memory")
            is_of_our_agent = row.get("agent_id") in (None, self._ids["agent_id"])
            if remote_id and content and is_of_our_agent and scope.belongs_to(content, self.target.project):
                stored_at = parse_time(text_in(row, "created_at"))
                records[remote_id] = Incoming(remote_id, content, stored_at=stored_at)
        return list(records.values())
