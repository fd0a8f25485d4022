"""mem0's hosted platform, as its SDK (mem0ai 2.2.1) and its OpenAPI description have it."""

from collections.abc import Iterator
from itertools import chain, count

from cogniz_hooks.sync.backends import scope
from cogniz_hooks.sync.backends.base import Incoming, Outgoing, UnclearFault
from cogniz_hooks.sync.backends.mem0_base import Mem0Base
from cogniz_hooks.sync.backends.rest import uuid_in
from cogniz_hooks.system.clock import DAY, to_iso
from cogniz_hooks.system.json_fields import JsonObject, field_in, objects_in, text_in

_PAGE_SIZE = 200


class Mem0Platform(Mem0Base):
    search_path = "/v3/memories/search/"
    memory_path = "/v1/memories/{}/"

    def check_key(self) -> str:
        if not text_in(self.call("GET", "/v1/ping/"), "project_id"):
            raise self.wrong_server()
        return f"the hosted platform, {self._scope_in_words()}"

    def store(self, record: Outgoing) -> str:
        body = self._addition(record, scope.tagged_content(record, self.target.project))
        # Or the platform may merge it with other memories, and lose the footer.
        answer = self.call("POST", "/v3/memories/add/", json=body | {"immutable": True})
        if not isinstance(answer, dict):
            raise self.wrong_server()
        for row in objects_in(answer, "results"):
            if remote_id := uuid_in(row, "id"):
                return remote_id
        # A text that it already has, or a write that it has only queued, may come back without an id.
        for copy in self.find(record.memory_id):
            if copy.content == body["messages"][0]["content"]:
                return copy.remote_id
        raise UnclearFault(f"the server gave no memory id (status {text_in(answer, 'status') or 'missing'})")

    def find(self, memory_id: str) -> list[Incoming]:
        pages = self._listing(self._ids, {"metadata": {"uid": memory_id}})
        return self._copies_among(list(chain.from_iterable(pages)), memory_id)

    def _ids_to_read(self) -> list[JsonObject]:
        """What the platform extracts for other tools has a user id or an agent id, and never both."""
        if user_id := self.target.options.get("user_id"):
            return [self._ids, {"user_id": user_id}]
        return [self._ids]

    def _pages(self, ids: JsonObject, pulled_at: int, now: int) -> Iterator[list[JsonObject]]:
        if not pulled_at:
            return self._listing(ids)
        # The margin allows for this machine's clock. A writer may backdate the first of these times.
        since = {"gte": to_iso(pulled_at - DAY)}
        return self._listing(ids, {"OR": [{"created_at": since}, {"updated_at": since}]})

    def _listing(self, ids: JsonObject, *conditions: JsonObject) -> Iterator[list[JsonObject]]:
        """Pages are asked for by number, so that the key never follows an address from a reply."""
        filters = {"AND": [*({name: value} for name, value in ids.items()), *conditions]}
        seen: set[str] = set()
        for page in count(1):
            paging = {"page": page, "page_size": _PAGE_SIZE}
            answer = self.call("POST", "/v3/memories/", params=paging, json={"filters": filters})
            rows = self.as_objects(field_in(answer, "results"))
            row_ids = {text_in(row, "id") for row in rows}
            if row_ids <= seen:
                return
            seen |= row_ids
            yield rows
            if not text_in(answer, "next"):
                return
