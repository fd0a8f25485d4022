"""What our own server offers beyond the Cogniz API: batches, a change feed, and proven authors."""

import time
from collections.abc import Iterator
from typing import Any

from cogniz_hooks.model.memory import ME, TEAM
from cogniz_hooks.sync.backends.base import (
    BadKey,
    Incoming,
    Outgoing,
    Proof,
    Question,
    Receipt,
    RecordsLost,
    Target,
    UnclearFault,
)
from cogniz_hooks.sync.backends.http import Http, HttpReply
from cogniz_hooks.sync.backends.rest import RestBackend, parse_time
from cogniz_hooks.system.json_fields import JsonObject, field_in, object_in, text_in

EXTENSION = "cogniz-hooks-sync/1"

_LONGEST_WAIT, _MOST_TRIES = 5, 4


class TeamServer(RestBackend):
    """The memo holds the feed's cursor and the last batch's receipt. A restored server knows neither."""

    name = "cogniz-hooks"
    has_feed = True
    is_idempotent = True
    tells_users_apart = True
    batch_size = 200

    def __init__(self, target: Target, http: Http) -> None:
        super().__init__(target, http)
        self.user = target.memo["user"]

    def check_key(self) -> str:
        answer = self.call("GET", "/changes", params={"project_id": self.target.project, "limit": 1})
        self.as_objects(field_in(answer, "changes"))
        return f"as {self.user}"

    def projects(self) -> list[str]:
        return [text_in(project, "project_id") for project in self.as_objects(self.call("GET", "/projects"))]

    def store_batch(self, records: list[Outgoing]) -> list[Receipt]:
        body = {
            "project_id": self.target.project,
            "project_name": self.target.title,
            "seen": self._seen(),
            "records": [_as_json(record) for record in records],
        }
        answer = self.call("POST", "/batch", json=body)
        results = self.as_objects(field_in(answer, "results"))
        if [text_in(result, "id") for result in results] != [record.memory_id for record in records]:
            raise UnclearFault("the server's answer does not match the batch")
        receipts = [_receipt(result) for result in results]
        if batch_receipt := text_in(answer, "receipt"):
            self.target.memo["receipt"] = batch_receipt
        return receipts

    def search(self, question: Question) -> list[Incoming]:
        """Nothing: each round pulls all that the key may see."""
        return []

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        has_more = True
        while has_more:
            cursor = self.target.memo.get("cursor", "")
            parameters = {"project_id": self.target.project, "cursor": cursor, "seen": self._seen()}
            answer = self.call("GET", "/changes", params=parameters)
            changes = self.as_objects(field_in(answer, "changes"))
            next_cursor = text_in(answer, "cursor")
            has_more = field_in(answer, "more") is True and next_cursor != cursor
            self.target.memo["cursor"] = next_cursor
            yield [_incoming(change) for change in changes]

    def request(self, method: str, path: str, **options: Any) -> HttpReply:
        """Waits out a short rate limit."""
        for _ in range(_MOST_TRIES):
            reply = super().request(method, path, **options)
            pause = reply.retry_after()
            if reply.status != 429 or pause is None or not 0 <= pause <= _LONGEST_WAIT:
                break
            time.sleep(pause)
        return reply

    def checked(self, reply: HttpReply) -> Any:
        code = text_in(reply.data, "code")
        if code == "history_changed":
            self.target.memo.update(cursor="", receipt="")
            raise RecordsLost("the server was restored from a backup")
        if code == "project_forbidden":
            fix = f"cogniz-hooks keys create {self.user} --project {self.target.project}"
            raise BadKey(f"the key does not reach this project; ask for one made with `{fix}`")
        return super().checked(reply)

    def _seen(self) -> list[str]:
        """The points in the server's history that we have been told of."""
        return [self.target.memo[name] for name in ("cursor", "receipt") if self.target.memo.get(name)]


def _as_json(record: Outgoing) -> JsonObject:
    identity: JsonObject = {"id": record.memory_id, "audience": record.audience}
    if not record.text:
        return identity | {"forgotten": True}
    return identity | {"content": record.text, "category": record.category, "metadata": record.metadata}


def _receipt(result: JsonObject) -> Receipt:
    status = text_in(result, "status")
    if status == "refused":
        return Receipt(refusal=text_in(result, "reason") or "no reason was given")
    if not (remote_id := text_in(result, "memory_id")):
        raise UnclearFault("the server answered without a memory id")
    return Receipt(remote_id, is_forgotten=status == "forgotten")


def _incoming(change: JsonObject) -> Incoming:
    return Incoming(
        remote_id=text_in(change, "memory_id"),
        content=text_in(change, "content"),
        category=text_in(change, "category"),
        stored_at=parse_time(text_in(change, "stored_at")),
        metadata=object_in(change, "metadata"),
        proof=Proof(
            memory_id=text_in(change, "id"),
            author=text_in(change, "author") or "unknown",
            is_mine=change.get("mine") is True,
            audience=TEAM if change.get("audience") == TEAM else ME,
            is_forgotten=change.get("forgotten") is True,
            is_edited=change.get("edited") is True,
        ),
    )
