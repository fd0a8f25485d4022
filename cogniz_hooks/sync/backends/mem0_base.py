"""What mem0's open-source server and its hosted platform have in common. A project is an agent id."""

import time
from collections.abc import Iterator
from typing import Any

from cogniz_hooks.sync.backends import scope
from cogniz_hooks.sync.backends.base import Incoming, Outgoing, Question, Refused, UnclearFault
from cogniz_hooks.sync.backends.rest import RestBackend, is_uuid, parse_time, uuid_in
from cogniz_hooks.system.json_fields import JsonObject, field_in, number_in, text_in

_SEARCH_LIMIT = 20
_LEAST_SIMILARITY = 0.3


class Mem0Base(RestBackend):
    """The memo holds the time of the last whole pull."""

    name = "mem0"
    searches_by_meaning = True
    keeps_after_forgetting = (
        "mem0 keeps deleted text in its history table, which only its operator can clear."
    )
    search_path = ""
    memory_path = ""  # With {} for a memory's id.

    def search(self, question: Question) -> list[Incoming]:
        # The server applies the floor, as the score that it returns has other signals mixed in.
        body = {"query": question.text, "threshold": _LEAST_SIMILARITY, "top_k": _SEARCH_LIMIT}
        rows = []
        for ids in self._ids_to_read():
            rows += self._rows("POST", self.search_path, json=body | {"filters": ids})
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
        # An empty id would leave the route that deletes everything, and any other odd one is an error.
        if not is_uuid(remote_id):
            raise Refused("the copy has no usable id")
        reply = self.request("DELETE", self.memory_path.format(remote_id))
        # A proxy's 404, or that of an unknown route, does not say that the row is gone.
        said = text_in(reply.data, "detail") + text_in(reply.data, "error")
        is_gone = reply.status == 404 and "memory" in said.lower()
        if not is_gone and not text_in(self.checked(reply), "message"):
            raise UnclearFault("the server did not confirm the deletion")

    def _pages(self, ids: JsonObject, pulled_at: int, now: int) -> Iterator[list[JsonObject]]:
        """The rows under these ids. Those from before `pulled_at` may be left out."""
        raise NotImplementedError

    @property
    def _ids(self) -> JsonObject:
        return {"agent_id": scope.name_for(self.target.project), **self.target.options}

    def _ids_to_read(self) -> list[JsonObject]:
        """Many tools write under a user id alone."""
        if self.target.options.keys() == {"user_id"}:
            return [self._ids, self.target.options]
        return [self._ids]

    def _scope_in_words(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self._ids.items())

    def _addition(self, record: Outgoing, content: str) -> JsonObject:
        """The body of a request to store `content` as it is."""
        # mem0 swallows a key named `id`, and takes `created_at` for its own.
        metadata = {"uid": record.memory_id, "seq": int(time.time()), "kind": record.category}
        return self._ids | {
            "messages": [{"role": "user", "content": content}],
            "infer": False,
            "metadata": metadata,
        }

    def _rows(self, method: str, path: str, **options: Any) -> list[JsonObject]:
        return self.as_objects(field_in(self.call(method, path, **options), "results"))

    def _copies_among(self, rows: list[JsonObject], memory_id: str) -> list[Incoming]:
        return [record for record in self._records(rows) if scope.is_copy_of(record.content, memory_id)]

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
