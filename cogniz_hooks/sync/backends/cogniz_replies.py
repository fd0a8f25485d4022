"""Read what a Cogniz-style server answers, in any of the shapes that its clients have met."""

import re
from typing import Any

from cogniz_hooks.sync.backends.base import Blocked, Incoming, OverQuota, RemoteFault
from cogniz_hooks.sync.backends.http import Reply
from cogniz_hooks.sync.backends.replies import usual_fault
from cogniz_hooks.system.clock import HOUR, from_iso
from cogniz_hooks.system.text import clean


class NoRoute(RemoteFault):
    pass


def checked(reply: Reply) -> Any:
    status, data = reply.status, reply.data
    said = f"HTTP {status}{message_in(data)}"
    is_challenge = data is None and status in (200, 403, 415)
    if is_challenge or "imunify360" in message_in(data).lower():
        raise Blocked(f"blocked by the site's bot protection (HTTP {status}); ask it to allow this address")
    if status in (402, 429) or (
        status in (403, 413) and re.search(r"quota|storage|plan|upgrade", said, re.I)
    ):
        pause = reply.retry_after()
        raise OverQuota(f"the quota is used up ({said})", HOUR if pause is None else pause)
    if status in (404, 405):
        raise NoRoute(f"no Cogniz API is at this URL ({said})")
    if status >= 400 or (isinstance(data, dict) and data.get("success") is False):
        raise usual_fault(status, said)
    return data


def has_no_route(reply: Reply) -> bool:
    code = reply.data.get("code") if isinstance(reply.data, dict) else "rest_no_route"
    return reply.status == 405 or (reply.status == 404 and code == "rest_no_route")


def items_in(answer: Any, name: str) -> list[Any]:
    items = answer.get(name, answer.get("memories")) if isinstance(answer, dict) else answer
    if not isinstance(items, list):
        raise Blocked(f"the answer holds no list of {name}{message_in(answer)}")
    return items


def incoming(item: dict[str, Any]) -> Incoming:
    try:
        stored_at = from_iso(first(item, "stored_at", "created_at", "timestamp"))
    except (ValueError, OverflowError):
        stored_at = None
    metadata = item.get("metadata")
    return Incoming(
        remote_id=id_in(item, "memory_id") or id_in(item, "id"),
        content=first(item, "content", "memory"),
        category=first(item, "category"),
        stored_at=stored_at,
        metadata=metadata if isinstance(metadata, dict) else {},
    )


def id_in(item: dict[str, Any], name: str) -> str:
    remote_id = first(item, name).strip()
    return remote_id if remote_id != "0" and remote_id.isprintable() else ""


def first(item: dict[str, Any], *names: str) -> str:
    values = (item.get(name) for name in names)
    return next((str(value) for value in values if type(value) in (str, int) and value != ""), "")


def message_in(answer: Any) -> str:
    message = first(answer, "message", "error", "detail") if isinstance(answer, dict) else ""
    return f": {clean(message)}" if message else ""
