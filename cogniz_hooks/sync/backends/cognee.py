"""Cognee. A project is a dataset, and a memory is a text file in it."""

import json
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from cogniz_hooks.model.memory import MAX_TEXT_LENGTH
from cogniz_hooks.sync.backends import replies, scope
from cogniz_hooks.sync.backends.base import Backend, Incoming, Outgoing, Question, Refused, Site, Troubled
from cogniz_hooks.sync.backends.cognee_session import NAME, CogneeSession
from cogniz_hooks.sync.backends.http import Reply
from cogniz_hooks.sync.backends.replies import field_in, number_in, text_in, uuid_in
from cogniz_hooks.system.text import digest

_PAGE_SIZE, _LARGEST_PAGE, _READ_AT_A_TIME = 100, 1000, 10
_CHUNKS, _SEARCH_LIMIT = 30, 5
_GREATEST_DISTANCE = 0.7
_LONGEST_RECORD = MAX_TEXT_LENGTH + 10_000  # With its footer. Anything longer is a document, not a memory.
# A write waits for a graph build that is under way in its dataset.
_WRITE_SECONDS = 120
_DUE, _STARTED = "due", "started"

Item = dict[str, Any]


class Cognee(Backend):
    """The memo says whether the last listing was read through, and how the graph's build stands."""

    searches_by_meaning = True
    indexes_later = True
    keeps_after_forgetting = (
        "Deleted text can linger in Cognee's logs and index files, out of its API's reach."
    )

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self._session = CogneeSession(site)
        self._dataset_id = ""

    def check_key(self) -> str:
        self._find_dataset()
        user = text_in(self._session.request("GET", "/auth/me").data, "email")
        return (f"as {user}, " if user else "") + f"dataset {self._dataset}"

    def store(self, record: Outgoing) -> str:
        """The same text again is the same item, and calls no LLM."""
        content = scope.marked_content(record, self.site.project)
        metadata = {"uid": record.memory_id, "cogniz_project": scope.mark_of(self.site.project)}
        fields = {"datasetName": self._dataset, "external_metadata": json.dumps([metadata])}
        # By name alone, a dataset that another user shares would be made anew.
        if dataset_id := self._find_dataset():
            fields["datasetId"] = dataset_id
        # As a string, a URL or path would be fetched. Other text under a name that is taken is refused.
        file = (f"cogniz-{digest(content)}.txt", content.encode(), "text/plain")
        answer = self._session.call(
            "POST", "/add", data=fields, files={"data": file}, patience=_WRITE_SECONDS
        )
        items = replies.objects_in(field_in(answer, "data_ingestion_info"))
        status = text_in(items[0].get("run_info"), "status") if items else ""
        if not status.endswith("Completed") or not (remote_id := uuid_in(items[0], "data_id")):
            raise Troubled(f"the server did not store it (status {status or 'missing'})")
        self._dataset_id = uuid_in(answer, "dataset_id")
        if record.text:
            self.site.memo["graph"] = _DUE
        return remote_id

    def find(self, memory_id: str) -> list[Incoming]:
        items = [item for page in self._pages(_LARGEST_PAGE) for item in page]
        named = [item for item in items if text_in(item.get("externalMetadata"), "uid") == memory_id]
        if found := [record for record in map(self._read_item, named) if record.content]:
            self.site.memo["graph"] = _DUE
        return found

    def search(self, question: Question) -> list[Incoming]:
        if not (dataset_id := self._find_dataset()):
            return []
        # The default type of search has an LLM write an answer.
        body = {"query": question.text, "searchType": "CHUNKS", "datasetIds": [dataset_id], "topK": _CHUNKS}
        reply = self._session.request("POST", "/search", json=body)
        if _is_absence(reply):  # The graph was never built.
            return []
        # Without access control the chunks come unwrapped, and from every dataset. Reading sorts those out.
        results = replies.listed(self._session.checked(reply), NAME)
        chunks = [
            chunk for each in results for chunk in replies.objects_in(each.get("search_result", [each]))
        ]
        near = {
            uuid_in(chunk, "document_id"): (number_in(chunk, "created_at") or 0) / 1000 or None
            for chunk in sorted(chunks, key=_distance)
            if _distance(chunk) <= _GREATEST_DISTANCE and not self._is_anothers(_metadata_of(chunk))
        }
        records = (self._read(data_id, stored_at) for data_id, stored_at in near.items() if data_id)
        return list(islice((record for record in records if record.content), _SEARCH_LIMIT))

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        # The newest come first, so a known item ends the reading, unless the last reading left a gap.
        may_stop = self.site.memo.pop("is_read_through", False) and not everything
        for page in self._pages(_PAGE_SIZE):
            unseen = [item for item in page if not self.site.was_listed(item["id"])]
            for start in range(0, len(unseen), _READ_AT_A_TIME):
                yield [self._read_item(item) for item in unseen[start : start + _READ_AT_A_TIME]]
            if may_stop and page[-1] not in unseen:
                break
        self.site.memo["is_read_through"] = True

    def delete(self, remote_id: str) -> None:
        # An empty id would leave the route that empties the dataset.
        if not replies.is_uuid(remote_id):
            raise Refused("the copy has no usable id")
        if dataset_id := self._find_dataset():
            path = f"/datasets/{dataset_id}/data/{remote_id}"
            reply = self._session.request("DELETE", path, patience=_WRITE_SECONDS)
            if not _is_absence(reply):
                self._session.checked(reply)

    def build_index(self) -> None:
        """A build costs LLM calls, so one is started only for new text, or after one that did not finish."""
        memo = self.site.memo
        if "graph" not in memo or not (dataset_id := self._find_dataset()):
            return
        if memo["graph"] == _STARTED:
            statuses = self._session.call("GET", "/datasets/status", params={"dataset": dataset_id})
            if text_in(statuses, dataset_id).endswith("COMPLETED"):
                del memo["graph"]
                return
        self._session.call("POST", "/cognify", json={"datasetIds": [dataset_id], "runInBackground": True})
        memo["graph"] = _STARTED

    def close(self) -> None:
        self._session.close()

    @property
    def _dataset(self) -> str:
        return self.site.options.get("dataset") or scope.name_for(self.site.project)

    def _find_dataset(self) -> str:
        """Its id, or nothing before the first write."""
        if not self._dataset_id:
            datasets = replies.listed(self._session.call("GET", "/datasets"), NAME)
            named = [each for each in datasets if each.get("name") == self._dataset]
            if named and "dataset" not in self.site.options:
                # The list includes what other users share. Nobody asked for theirs, and this gives our own.
                named = [self._session.call("POST", "/datasets", json={"name": self._dataset})]
            # Of namesakes that a team shares, all agree on the oldest.
            oldest = min(named, key=lambda each: text_in(each, "createdAt"), default=None)
            self._dataset_id = uuid_in(oldest, "id")
        return self._dataset_id

    def _pages(self, size: int) -> Iterator[list[Item]]:
        seen: set[str] = set()
        for offset in count(0, size) if self._find_dataset() else ():
            path = f"/datasets/{self._dataset_id}/data"
            items = replies.listed(
                self._session.call("GET", path, params={"limit": size, "offset": offset}), NAME
            )
            if not (page := [item for item in items if uuid_in(item, "id") and item["id"] not in seen]):
                return
            seen.update(item["id"] for item in page)
            yield page
            if len(items) < size:
                return

    def _read_item(self, item: Item) -> Incoming:
        if self._is_anothers(item.get("externalMetadata")):
            return Incoming(item["id"], "")
        return self._read(item["id"], replies.time_in(item, "createdAt"))

    def _read(self, data_id: str, stored_at: float | None) -> Incoming:
        """With no content if it is not in the dataset, or is no memory of this project."""
        path = f"/datasets/{self._dataset_id}/data/{data_id}/raw"
        reply = self._session.request("GET", path, enough=4 * _LONGEST_RECORD)
        if _is_absence(reply) or reply.status == 501:  # The latter for storage that it cannot serve from.
            return Incoming(data_id, "")
        self._session.checked(reply)
        is_text = reply.headers.get("Content-Type", "").startswith("text/") and "\0" not in reply.text
        is_memory = (
            is_text and len(reply.text) <= _LONGEST_RECORD and scope.concerns(reply.text, self.site.project)
        )
        return Incoming(data_id, reply.text if is_memory else "", stored_at=stored_at)

    def _is_anothers(self, metadata: Any) -> bool:
        return text_in(metadata, "cogniz_project") not in ("", scope.mark_of(self.site.project))


def _is_absence(reply: Reply) -> bool:
    """Cognee names the class of the error, which the 404 of a proxy or an unknown route lacks."""
    return reply.status == 404 and text_in(reply.data, "detail").endswith("Error]")


def _distance(chunk: Item) -> float:
    return number_in(chunk, "score") or 0


def _metadata_of(chunk: Item) -> Any:
    try:
        return json.loads(text_in(chunk, "external_metadata"))
    except (ValueError, RecursionError):
        return None
