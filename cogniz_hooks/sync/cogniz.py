"""The Cogniz Memory Platform's REST API, and servers that imitate it."""

import re
from typing import Any
from urllib.parse import quote

from cogniz_hooks.clock import HOUR, from_iso
from cogniz_hooks.sync.backend import (
    BadKey,
    Blocked,
    Incoming,
    Outgoing,
    OverQuota,
    Page,
    Refused,
    RemoteFault,
    Troubled,
)
from cogniz_hooks.sync.http import Http, Reply
from cogniz_hooks.text import clean

_SEARCH_LIMIT = 25
# The vendor's own clients disagree on which of these exists.
_DELETE_ROUTES = ("/memory/{}", "/delete/{}")


class Cogniz:
    page_size = 100

    def __init__(self, url: str, key: str) -> None:
        headers = {"X-Memory-Platform-Client": "cogniz-hooks"}
        self._http = Http(url, headers | ({"Authorization": f"Bearer {key}"} if key else {}))
        self._wildcard = ""

    def check_key(self) -> str:
        stats = self._call("GET", "/user-stats")
        if not isinstance(stats, dict) or not stats.keys() - {"message", "code", "error"}:
            raise Blocked("the answer is not that of a Cogniz API")
        facts = [f"plan {plan}"] if (plan := _first(stats, "plan_name", "plan")) else []
        if (used := _first(stats, "api_calls_month")) and (limit := _first(stats, "api_calls_limit")):
            facts.append(f"{used} of {'unlimited' if limit == '-1' else limit} calls used this month")
        return ", ".join(facts)

    def projects(self) -> list[str]:
        items = _items(self._call("GET", "/projects"), "projects")
        return [_first(item, "project_id") for item in items if isinstance(item, dict)]

    def store(self, project: str, title: str, record: Outgoing) -> str:
        body = {
            "content": record.content,
            "project_id": project,
            "project_name": title,
            "category": record.category,
            "metadata": record.metadata,
            "ai_platform": "cogniz-hooks",
            "infer": False,
            "auto_expire": False,
        }
        answer = self._call("POST", "/store", json=body)
        if isinstance(answer, dict) and (remote_id := _id_in(answer, "memory_id")):
            return remote_id
        raise Troubled(f"the server answered without a memory id{_message(answer)}")

    def search(self, project: str, keyword: str) -> list[Incoming]:
        return self._search(project, query=keyword, limit=_SEARCH_LIMIT).records

    def page(self, project: str, offset: int) -> Page:
        try:
            return self._search(project, query=self._wildcard, limit=self.page_size, offset=offset)
        except Refused:
            if self._wildcard:
                raise
            self._wildcard = "*"
            return self.page(project, offset)

    def delete(self, remote_id: str) -> None:
        # An empty id or a dot would leave the URL of the route that deletes everything.
        if not remote_id.strip("./ "):
            raise Refused("the copy has no usable id")
        for route in _DELETE_ROUTES:
            reply = self._http.request("DELETE", route.format(quote(remote_id, safe="")))
            if _has_no_route(reply):
                continue
            if reply.status not in (204, 404):
                _checked(reply)
            return
        raise Refused("the server has no route for deleting")

    def close(self) -> None:
        self._http.close()

    def _search(self, project: str, **parameters: object) -> Page:
        items = _items(self._call("GET", "/search", params={"project_id": project, **parameters}), "results")
        records = [_incoming(item) for item in items if isinstance(item, dict)]
        return Page([record for record in records if record.remote_id and record.content], len(items))

    def _call(self, method: str, path: str, **options: Any) -> Any:
        return _checked(self._http.request(method, path, **options))


def _checked(reply: Reply) -> Any:
    status, data = reply.status, reply.data
    said = f"HTTP {status}{_message(data)}"
    is_challenge = data is None and status in (200, 403, 415)
    if is_challenge or "imunify360" in _message(data).lower():
        raise Blocked(f"blocked by the site's bot protection (HTTP {status}); ask it to allow this address")
    if status in (402, 429) or (
        status in (403, 413) and re.search(r"quota|storage|plan|upgrade", said, re.I)
    ):
        pause = reply.retry_after()
        raise OverQuota(f"the quota is used up ({said})", HOUR if pause is None else pause)
    if status in (401, 403):
        raise BadKey(f"the key was refused ({said}); run `cogniz-hooks login`")
    if status in (404, 405):
        raise RemoteFault(f"no Cogniz API is at this URL ({said})")
    if status in (400, 409, 422):
        raise Refused(said)
    if status in (408, 502, 503, 504):
        raise RemoteFault(f"the server is unavailable ({said})")
    if status >= 400 or (isinstance(data, dict) and data.get("success") is False):
        raise Troubled(f"the server failed ({said})")
    return data


def _has_no_route(reply: Reply) -> bool:
    code = reply.data.get("code") if isinstance(reply.data, dict) else "rest_no_route"
    return reply.status == 405 or (reply.status == 404 and code == "rest_no_route")


def _items(answer: Any, name: str) -> list[Any]:
    items = answer.get(name, answer.get("memories")) if isinstance(answer, dict) else answer
    if not isinstance(items, list):
        raise Blocked(f"the answer holds no list of {name}{_message(answer)}")
    return items


def _incoming(item: dict[str, Any]) -> Incoming:
    try:
        stored_at = from_iso(_first(item, "stored_at", "created_at", "timestamp"))
    except (ValueError, OverflowError):
        stored_at = None
    metadata = item.get("metadata")
    return Incoming(
        remote_id=_id_in(item, "memory_id") or _id_in(item, "id"),
        content=_first(item, "content", "memory"),
        category=_first(item, "category"),
        stored_at=stored_at,
        metadata=metadata if isinstance(metadata, dict) else {},
    )


def _id_in(item: dict[str, Any], name: str) -> str:
    remote_id = _first(item, name).strip()
    return remote_id if remote_id != "0" and remote_id.isprintable() else ""


def _first(item: dict[str, Any], *names: str) -> str:
    values = (item.get(name) for name in names)
    return next((str(value) for value in values if type(value) in (str, int) and value != ""), "")


def _message(answer: Any) -> str:
    message = _first(answer, "message", "error", "detail") if isinstance(answer, dict) else ""
    return f": {clean(message)}" if message else ""
