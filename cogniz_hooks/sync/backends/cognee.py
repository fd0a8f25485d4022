"""Cognee. A project is a dataset, and a memory is a text file in it."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any

from cogniz_hooks.config.backends import USERNAME
from cogniz_hooks.model.memory import MAX_TEXT_LENGTH
from cogniz_hooks.sync.backends import scope
from cogniz_hooks.sync.backends.base import (
    BadKey,
    Incoming,
    Outgoing,
    Question,
    Refused,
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
from cogniz_hooks.system.json_fields import JsonObject, number_in, objects_in, parse_object, text_in
from cogniz_hooks.system.text import digest

_PAGE_SIZE, _LARGEST_PAGE, _READ_AT_A_TIME = 100, 1000, 10
_CHUNKS, _SEARCH_LIMIT = 30, 5
_GREATEST_DISTANCE = 0.7
_LONGEST_RECORD = MAX_TEXT_LENGTH + 10_000  # With its footer. Anything longer is a document, not a memory.
# A write waits for a graph build that is under way in its dataset.
_WRITE_SECONDS = 120
_DUE, _STARTED = "due", "started"


class Cognee(RestBackend):
    """The memo says whether the last listing was read through, and how the graph's build stands."""

    name = "Cognee"
    searches_by_meaning = True
    indexes_later = True
    keeps_after_forgetting = (
        "Deleted text can linger in Cognee's logs and index files, out of its API's reach."
    )

    def __init__(self, target: Target) -> None:
        self._username = target.options.get(USERNAME, "")
        # With a user name the key is a password, which buys a token. That is never stored.
        headers = {} if self._username else key_header("X-Api-Key", target.key)
        super().__init__(target, Http(target.url, headers, MODEL_SECONDS))
        self._token_header: dict[str, str] = {}
        self._dataset_id = ""

    def check_key(self) -> str:
        self._find_dataset()
        if user := text_in(self.request("GET", "/auth/me").data, "email"):
            return f"as {user}, dataset {self._dataset}"
        return f"dataset {self._dataset}"

    def store(self, record: Outgoing) -> str:
        """The same text again is the same item, and calls no LLM."""
        content = scope.tagged_content(record, self.target.project)
        metadata = {"uid": record.memory_id, "cogniz_project": scope.tag_of(self.target.project)}
        fields = {"datasetName": self._dataset, "external_metadata": json.dumps([metadata])}
        # By name alone, a dataset that another user shares would be made anew.
        if self._find_dataset():
            fields["datasetId"] = self._dataset_id
        # As a string, a URL or path would be fetched. Other text under a name that is taken is refused.
        file = (f"cogniz-{digest(content)}.txt", content.encode(), "text/plain")
        answer = self.call("POST", "/add", data=fields, files={"data": file}, patience=_WRITE_SECONDS)
        items = objects_in(answer, "data_ingestion_info") or [{}]
        status, remote_id = text_in(items[0].get("run_info"), "status"), uuid_in(items[0], "data_id")
        if not status.endswith("Completed") or not remote_id:
            raise UnclearFault(f"the server did not store it (status {status or 'missing'})")
        self._dataset_id = uuid_in(answer, "dataset_id")
        if record.text:
            self.target.memo["graph"] = _DUE
        return remote_id

    def find(self, memory_id: str) -> list[Incoming]:
        copies = []
        for page in self._pages(_LARGEST_PAGE):
            for item in page:
                is_a_copy = text_in(item.get("externalMetadata"), "uid") == memory_id
                if is_a_copy and (copy := self._read_item(item)).content:
                    copies.append(copy)
                    self.target.memo["graph"] = _DUE
        return copies

    def search(self, question: Question) -> list[Incoming]:
        records: dict[str, Incoming] = {}
        for chunk in sorted(self._chunks_for(question), key=_distance):
            if _distance(chunk) > _GREATEST_DISTANCE or len(records) == _SEARCH_LIMIT:
                break
            data_id = uuid_in(chunk, "document_id")
            metadata = parse_object(text_in(chunk, "external_metadata"))
            if not data_id or data_id in records or self._is_of_another_project(metadata):
                continue
            if content := self._read(data_id):
                milliseconds = number_in(chunk, "created_at") or 0
                records[data_id] = Incoming(data_id, content, stored_at=milliseconds / 1000 or None)
        return list(records.values())

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        # The newest come first, so a known item ends the reading, unless the last reading left a gap.
        may_stop = self.target.memo.pop("is_read_through", False) and not everything
        for page in self._pages(_PAGE_SIZE):
            unseen = [item for item in page if not self.target.was_listed(item["id"])]
            for start in range(0, len(unseen), _READ_AT_A_TIME):
                yield [self._read_item(item) for item in unseen[start : start + _READ_AT_A_TIME]]
            if may_stop and page[-1] not in unseen:
                break
        self.target.memo["is_read_through"] = True

    def delete(self, remote_id: str) -> None:
        # An empty id would leave the route that empties the dataset.
        if not is_uuid(remote_id):
            raise Refused("the copy has no usable id")
        if self._find_dataset():
            path = f"/datasets/{self._dataset_id}/data/{remote_id}"
            reply = self.request("DELETE", path, patience=_WRITE_SECONDS)
            if not _says_absent(reply):
                self.checked(reply)

    def build_index(self) -> None:
        """A build costs LLM calls, so one is started only for new text, or after one that did not finish."""
        memo = self.target.memo
        if "graph" not in memo or not self._find_dataset():
            return
        if memo["graph"] == _STARTED:
            statuses = self.call("GET", "/datasets/status", params={"dataset": self._dataset_id})
            if text_in(statuses, self._dataset_id).endswith("COMPLETED"):
                del memo["graph"]
                return
        self.call("POST", "/cognify", json={"datasetIds": [self._dataset_id], "runInBackground": True})
        memo["graph"] = _STARTED

    def request(self, method: str, path: str, **options: Any) -> HttpReply:
        """With a password, this logs in first, and again when the token expires after an hour."""
        if self._token_header:
            reply = super().request(method, path, headers=self._token_header, **options)
            if reply.status != 401:
                return reply
        if self._username:
            self._log_in()
        return super().request(method, path, headers=self._token_header, **options)

    def _log_in(self) -> None:
        form = {"username": self._username, "password": self.target.key}
        reply = self.http.request("POST", "/auth/login", data=form)
        if reply.status in (400, 401, 403, 422):
            raise BadKey(f"the password of {self._username} was refused; run `cogniz-hooks login`")
        token = text_in(self.checked(reply), "access_token")
        if not (token and token.isascii() and token.isprintable()):
            raise self.wrong_server()
        self.secrets.append(token)
        self._token_header = key_header("Authorization", token, "Bearer ")

    @property
    def _dataset(self) -> str:
        return self.target.options.get("dataset") or scope.name_for(self.target.project)

    def _find_dataset(self) -> bool:
        """Look up the dataset's id, once. False before the first write, which makes the dataset."""
        if not self._dataset_id:
            datasets = self.as_objects(self.call("GET", "/datasets"))
            namesakes = [dataset for dataset in datasets if dataset.get("name") == self._dataset]
            if namesakes and "dataset" not in self.target.options:
                # The list includes what other users share. Nobody asked for theirs, and this gives our own.
                namesakes = [self.call("POST", "/datasets", json={"name": self._dataset})]
            # Of namesakes that a team shares, all agree on the oldest.
            oldest = min(namesakes, key=lambda dataset: text_in(dataset, "createdAt"), default=None)
            self._dataset_id = uuid_in(oldest, "id")
        return bool(self._dataset_id)

    def _chunks_for(self, question: Question) -> Iterator[JsonObject]:
        if not self._find_dataset():
            return
        # The default type of search has an LLM write an answer.
        body = {"query": question.text, "searchType": "CHUNKS", "topK": _CHUNKS}
        reply = self.request("POST", "/search", json=body | {"datasetIds": [self._dataset_id]})
        if _says_absent(reply):  # The graph was never built.
            return
        for result in self.as_objects(self.checked(reply)):
            # Without access control the chunks come unwrapped, and from every dataset. `_read` drops those.
            yield from objects_in(result, "search_result") or [result]

    def _pages(self, size: int) -> Iterator[list[JsonObject]]:
        if not self._find_dataset():
            return
        path = f"/datasets/{self._dataset_id}/data"
        seen: set[str] = set()
        for offset in count(0, size):
            items = self.as_objects(self.call("GET", path, params={"limit": size, "offset": offset}))
            page = [item for item in items if uuid_in(item, "id") and item["id"] not in seen]
            seen.update(item["id"] for item in page)
            if page:
                yield page
            if not page or len(items) < size:
                return

    def _read_item(self, item: JsonObject) -> Incoming:
        if self._is_of_another_project(item.get("externalMetadata")):
            return Incoming(item["id"], "")
        return Incoming(item["id"], self._read(item["id"]), stored_at=parse_time(text_in(item, "createdAt")))

    def _read(self, data_id: str) -> str:
        """An item's text. It is empty if the item is not in the dataset, or is no memory of this project."""
        path = f"/datasets/{self._dataset_id}/data/{data_id}/raw"
        reply = self.request("GET", path, enough=4 * _LONGEST_RECORD)
        if _says_absent(reply) or reply.status == 501:  # The latter for storage that it cannot serve from.
            return ""
        self.checked(reply)
        is_text = reply.headers.get("Content-Type", "").startswith("text/") and "\0" not in reply.text
        if (
            is_text
            and len(reply.text) <= _LONGEST_RECORD
            and scope.belongs_to(reply.text, self.target.project)
        ):
            return reply.text
        return ""

    def _is_of_another_project(self, metadata: object) -> bool:
        return text_in(metadata, "cogniz_project") not in ("", scope.tag_of(self.target.project))


def _says_absent(reply: HttpReply) -> bool:
    """Cognee names the class of the error, which the 404 of a proxy or an unknown route lacks."""
    return reply.status == 404 and text_in(reply.data, "detail").endswith("Error]")


def _distance(chunk: JsonObject) -> float:
    return number_in(chunk, "score") or 0
