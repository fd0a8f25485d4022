"""What our own server offers beyond the Cogniz API: batches, a change feed, and proven authors."""

import time
from collections.abc import Iterator
from typing import Any

from cogniz_hooks.model.memory import ME, TEAM
from cogniz_hooks.sync.backends.base import (
    Backend,
    BadKey,
    Blocked,
    Incoming,
    Outgoing,
    Proof,
    Question,
    Receipt,
    Rewound,
    Site,
    Troubled,
)
from cogniz_hooks.sync.backends.cogniz_replies import checked, first, id_in, incoming, items_in
from cogniz_hooks.sync.backends.http import Http

EXTENSION = "cogniz-hooks-sync/1"

_LONGEST_WAIT, _MOST_TRIES = 5, 4


class TeamServer(Backend):
    """The memo holds the feed's cursor and the last batch's receipt. A restored server knows neither."""

    tells_users_apart = True
    batch_size = 200

    def __init__(self, site: Site, http: Http) -> None:
        super().__init__(site)
        self._http = http
        self.user = site.memo["user"]

    def check_key(self) -> str:
        self._call("GET", "/changes", params={"project_id": self.site.project, "limit": 1})
        return f"as {self.user}"

    def store_batch(self, records: list[Outgoing]) -> list[Receipt]:
        body = {"project_id": self.site.project, "project_name": self.site.title, "seen": self._tokens()}
        answer = self._call("POST", "/batch", json=body | {"records": list(map(_as_sent, records))})
        results = [each for each in items_in(answer, "results") if isinstance(each, dict)]
        if [each.get("id") for each in results] != [record.memory_id for record in records]:
            raise Troubled("the server's answer does not match the batch")
        receipts = list(map(_receipt, results))
        self.site.memo["receipt"] = first(answer, "receipt") or self.site.memo.get("receipt", "")
        return receipts

    def search(self, question: Question) -> list[Incoming]:
        """Nothing: each round pulls all that the key may see."""
        return []

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        memo, has_more = self.site.memo, True
        while has_more:
            asked = {
                "project_id": self.site.project,
                "cursor": memo.get("cursor", ""),
                "seen": self._tokens(),
            }
            answer = self._call("GET", "/changes", params=asked)
            changes = [_change(each) for each in items_in(answer, "changes") if isinstance(each, dict)]
            has_more = answer.get("more") is True and first(answer, "cursor") != asked["cursor"]
            memo["cursor"] = first(answer, "cursor")
            yield changes

    def _tokens(self) -> list[str]:
        return [token for name in ("cursor", "receipt") if (token := self.site.memo.get(name))]

    def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        for _ in range(_MOST_TRIES):
            reply = self._http.request(method, path, **options)
            pause = reply.retry_after() if reply.status == 429 else None
            if pause is None or not 0 <= pause <= _LONGEST_WAIT:
                break
            time.sleep(pause)
        if isinstance(reply.data, dict) and reply.data.get("code") == "history_changed":
            self.site.memo.update(cursor="", receipt="")
            raise Rewound("the server was restored from a backup")
        if isinstance(reply.data, dict) and reply.data.get("code") == "project_forbidden":
            fix = f"cogniz-hooks keys create {self.user} --project {self.site.project}"
            raise BadKey(f"the key does not reach this project; ask for one made with `{fix}`")
        if not isinstance(answer := checked(reply), dict):
            raise Blocked("the answer is not that of a cogniz-hooks server")
        return answer


def _as_sent(record: Outgoing) -> dict[str, object]:
    sent: dict[str, object] = {"id": record.memory_id, "audience": record.audience}
    if not record.text:
        return sent | {"forgotten": True}
    return sent | {"content": record.text, "category": record.category, "metadata": record.metadata}


def _receipt(result: dict[str, Any]) -> Receipt:
    if result.get("status") == "refused":
        return Receipt(refusal=first(result, "reason") or "no reason was given")
    if not (remote_id := id_in(result, "memory_id")):
        raise Troubled("the server answered without a memory id")
    return Receipt(remote_id, is_forgotten=result.get("status") == "forgotten")


def _change(item: dict[str, Any]) -> Incoming:
    record = incoming(item)
    record.proof = Proof(
        memory_id=first(item, "id"),
        author=first(item, "author") or "unknown",
        is_mine=item.get("mine") is True,
        audience=TEAM if item.get("audience") == TEAM else ME,
        is_forgotten=item.get("forgotten") is True,
        is_edited=item.get("edited") is True,
    )
    return record
