"""The REST server of open-source mem0. A project is an agent id."""

import time
from collections.abc import Iterator
from typing import Any

from cogniz_hooks.sync.backends import replies, scope
from cogniz_hooks.sync.backends.base import Backend, Incoming, Outgoing, Question, Refused, Site, Troubled
from cogniz_hooks.sync.backends.http import Http, Reply
from cogniz_hooks.sync.backends.replies import field_in, number_in, text_in
from cogniz_hooks.system.clock import DAY

_NAME = "mem0"
_MOST_ROWS, _MOST_FOUND, _SEARCH_LIMIT = 1000, 2000, 20
# A listing of one of these lengths may be cut short: older servers ignore `top_k`.
_CAPS = (20, 100, _MOST_ROWS)
_LEAST_SIMILARITY = 0.3
_OUTAGES = ("unavailable", "timeout", "rate_limit", "auth")
_TOO_OLD = "this mem0 server ignores `infer: false`, so its LLM would rewrite every memory; upgrade it"

Row = dict[str, Any]


class Mem0(Backend):
    """Our rows carry the time of their upload as `seq`. The memo holds the time of the last whole pull."""

    searches_by_meaning = True
    keeps_after_forgetting = (
        "mem0 keeps deleted text in its history table, which only its operator can clear."
    )

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        # Never as a Bearer token too: the server would take that for a bad login.
        self._http = Http(site.url, {"X-API-Key": site.key} if site.key else {}, replies.MODEL_SECONDS)

    def check_key(self) -> str:
        self._rows("GET", "/memories", params=self._ids | {"top_k": 1})
        schema = self._http.request("GET", "/openapi.json").text
        if '"MemoryCreate"' in schema and '"infer"' not in schema:
            raise Refused(_TOO_OLD)
        return ", ".join(f"{name} {value}" for name, value in self._ids.items())

    def store(self, record: Outgoing) -> str:
        content = scope.marked_content(record, self.site.project)
        # mem0 swallows a key named `id`, and takes `created_at` for its own.
        metadata = {"uid": record.memory_id, "seq": int(time.time()), "kind": record.category}
        body = {"messages": [{"role": "user", "content": content}], "infer": False, "metadata": metadata}
        rows = self._rows("POST", "/memories", json=self._ids | body)
        if any(text_in(row, "memory") != content for row in rows):
            for row in rows:
                if row.get("event") == "ADD":
                    self.delete(text_in(row, "id"))
            raise Refused(_TOO_OLD)
        if not rows or not (remote_id := replies.uuid_in(rows[0], "id")):
            raise Troubled("the server answered without a memory id")
        return remote_id

    def find(self, memory_id: str) -> list[Incoming]:
        # A vector index is approximate and a listing is capped, so each makes up for the other.
        rows = self._matching(self._ids | {"uid": memory_id}) + self._listing(self._ids)
        return [each for each in self._records(rows) if scope.is_about(each.content, memory_id)]

    def search(self, question: Question) -> list[Incoming]:
        # The server applies the floor, as the score that it returns has other signals mixed in.
        asked = {"query": question.text, "threshold": _LEAST_SIMILARITY, "top_k": _SEARCH_LIMIT}
        rows = [
            row
            for ids in self._reaches
            for row in self._rows("POST", "/search", json=asked | {"filters": ids})
        ]
        return self._records(sorted(rows, key=lambda row: -(number_in(row, "score") or 0)))

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        started = int(time.time())
        for ids in self._reaches:
            yield self._unseen(rows := self._listing(ids), everything)
            if len(rows) not in _CAPS:
                continue
            # A listing has no order and no next page. Only a search can reach the rest.
            pulled_at = 0 if everything else min(self.site.memo.get("pulled_at", 0), started)
            if not pulled_at:
                yield self._unseen(self._matching(ids), everything)
            if ids == self._ids:
                # The margins allow for the clocks of other machines.
                for rows in self._uploaded_between(max(pulled_at - DAY, 0), started + DAY):
                    yield self._unseen(rows, everything)
        self.site.memo["pulled_at"] = started

    def delete(self, remote_id: str) -> None:
        # An empty id would leave the route that deletes everything, and any other odd one is a 502.
        if not replies.is_uuid(remote_id):
            raise Refused("the copy has no usable id")
        reply = self._http.request("DELETE", f"/memories/{remote_id}")
        # A proxy's 404, or that of an unknown route, does not say that the row is gone.
        if reply.status != 404 or text_in(reply.data, "detail") in ("", "Not Found"):
            self._checked(reply)
            if not text_in(reply.data, "message"):
                raise Troubled("the server did not confirm the deletion")

    def close(self) -> None:
        self._http.close()

    @property
    def _ids(self) -> dict[str, Any]:
        return {"agent_id": scope.name_for(self.site.project), **self.site.options}

    @property
    def _reaches(self) -> list[dict[str, Any]]:
        """Many tools write under a user id alone."""
        options = self.site.options
        return [self._ids, options] if options.keys() == {"user_id"} else [self._ids]

    def _listing(self, ids: dict[str, Any]) -> list[Row]:
        return self._rows("GET", "/memories", params=ids | {"top_k": _MOST_ROWS, "limit": _MOST_ROWS})

    def _matching(self, filters: dict[str, Any]) -> list[Row]:
        """Any query will do, but without a threshold of 0 the rows far from it would vanish."""
        body = {"query": "cogniz-hooks", "filters": filters, "threshold": 0}
        return self._rows("POST", "/search", json=body | {"top_k": _MOST_FOUND, "limit": _MOST_FOUND})

    def _uploaded_between(self, first: int, last: int) -> Iterator[list[Row]]:
        yield (rows := self._matching(self._ids | {"seq": {"gte": first, "lte": last}}))
        times = sorted(int(number_in(row.get("metadata"), "seq") or 0) for row in rows)
        if len(rows) >= _MOST_FOUND and first <= times[0] <= times[-1] <= last and first < last:
            middle = min(times[len(times) // 2], last - 1)
            yield from self._uploaded_between(first, middle)
            yield from self._uploaded_between(middle + 1, last)

    def _unseen(self, rows: list[Row], everything: bool) -> list[Incoming]:
        return [
            each for each in self._records(rows) if everything or not self.site.was_listed(each.remote_id)
        ]

    def _records(self, rows: list[Row]) -> list[Incoming]:
        agents = (None, self._ids["agent_id"])
        records = {
            remote_id: Incoming(remote_id, content, stored_at=replies.time_in(row, "created_at"))
            for row in rows
            if (remote_id := replies.uuid_in(row, "id")) and (content := text_in(row, "memory"))
            if row.get("agent_id") in agents and scope.concerns(content, self.site.project)
        }
        return list(records.values())

    def _rows(self, method: str, path: str, **options: Any) -> list[Row]:
        answer = self._checked(self._http.request(method, path, **options))
        return replies.listed(field_in(answer, "results"), _NAME)

    def _checked(self, reply: Reply) -> Any:
        # Input that the database or the embedder will never take is a 502 too.
        code = text_in(reply.data, "code")
        if reply.status == 502 and code and not any(sign in code for sign in _OUTAGES):
            raise Troubled(f"the server failed ({replies.described(reply, [self.site.key])})")
        return replies.checked(reply, _NAME, [self.site.key])
