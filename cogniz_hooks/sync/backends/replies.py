"""Read the answers of self-hosted services, whose statuses mean much the same."""

import re
from collections.abc import Iterable
from typing import Any

from cogniz_hooks.sync.backends.base import BadKey, Blocked, OverQuota, Refused, RemoteFault, Troubled
from cogniz_hooks.sync.backends.http import Reply
from cogniz_hooks.system.clock import MINUTE, from_iso
from cogniz_hooks.system.text import clean, clip, one_line

# A write may wait for a model to load.
MODEL_SECONDS = 30


def checked(reply: Reply, service: str, secrets: Iterable[str]) -> Any:
    status = reply.status
    if status < 400:
        return reply.data
    said = described(reply, secrets)
    if status in (404, 405):
        raise Blocked(f"no {service} API is at this URL ({said})")
    if status in (402, 429):
        pause = reply.retry_after()
        raise OverQuota(f"the server asks for a pause ({said})", MINUTE if pause is None else pause)
    raise usual_fault(status, said)


def usual_fault(status: int, said: str) -> RemoteFault:
    """For the statuses that mean the same on every back end."""
    if status in (401, 403):
        return BadKey(f"the key was refused ({said}); run `cogniz-hooks login`")
    if status in (400, 409, 413, 422):
        return Refused(said)
    if status in (408, 502, 503, 504):
        return RemoteFault(f"the server is unavailable ({said})")
    return Troubled(f"the server failed ({said})")


def described(reply: Reply, secrets: Iterable[str]) -> str:
    """A validation error also repeats the request, which is left out."""
    said = "" if reply.text.lstrip().startswith(("<", "{", "[")) else reply.text
    if isinstance(reply.data, dict):
        detail = reply.data.get("detail")
        parts = [text_in(reply.data, name) for name in ("error", "message", "detail")]
        parts += [text_in(each, "msg") for each in objects_in(detail)]
        said = ": ".join(filter(None, parts))
    for secret in filter(None, secrets):
        said = said.replace(secret, "[redacted]")
    return f"HTTP {reply.status}" + (f": {clip(one_line(clean(said)), 200)}" if said.strip() else "")


def listed(items: Any, service: str) -> list[dict[str, Any]]:
    """An answer of another shape must not pass for an empty list."""
    if not isinstance(items, list):
        raise Blocked(f"the answer is not that of a {service} server")
    return objects_in(items)


def objects_in(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def field_in(item: Any, name: str) -> Any:
    return item.get(name) if isinstance(item, dict) else None


def text_in(item: Any, name: str) -> str:
    return value if isinstance(value := field_in(item, name), str) else ""


def number_in(item: Any, name: str) -> float | None:
    return value if type(value := field_in(item, name)) in (int, float) else None


def uuid_in(item: Any, name: str) -> str:
    return value if is_uuid(value := text_in(item, name)) else ""


def is_uuid(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text))


def time_in(item: Any, name: str) -> float | None:
    try:
        return from_iso(text_in(item, name))
    except (ValueError, OverflowError):
        return None
