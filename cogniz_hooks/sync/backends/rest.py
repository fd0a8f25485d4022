"""What the REST back ends share: the fault that each HTTP status stands for, and readers of ids and times."""

import re
from typing import Any

from cogniz_hooks.sync.backends.base import (
    Backend,
    BadKey,
    Blocked,
    NoRoute,
    OverQuota,
    Refused,
    RemoteFault,
    Target,
    UnclearFault,
)
from cogniz_hooks.sync.backends.http import Http, HttpReply
from cogniz_hooks.system.clock import MINUTE, from_iso
from cogniz_hooks.system.json_fields import JsonObject, objects_in, only_objects, text_in
from cogniz_hooks.system.text import clean, clip, one_line

# How long to wait for a service that may have to load a model first.
MODEL_SECONDS = 30


class RestBackend(Backend):
    name = ""  # Of the service, for messages.
    quota_pause = MINUTE  # Unless the server says how long to wait.

    def __init__(self, target: Target, http: Http) -> None:
        super().__init__(target)
        self.http = http
        self.secrets = [target.key]

    def request(self, method: str, path: str, **options: Any) -> HttpReply:
        return self.http.request(method, path, **options)

    def call(self, method: str, path: str, **options: Any) -> Any:
        """Make a request, and return the JSON of its answer."""
        return self.checked(self.request(method, path, **options))

    def checked(self, reply: HttpReply) -> Any:
        """Return the JSON of a good reply, and raise the fault that a bad one stands for."""
        if reply.status < 400:
            return reply.data
        said = self.describe(reply)
        if reply.status == 403 and reply.text.lstrip().startswith("<"):
            raise Blocked(f"a proxy or firewall answered in place of {self.name} ({said})")
        if reply.status in (401, 403):
            raise BadKey(f"the key was refused ({said}); run `cogniz-hooks login`")
        if reply.status in (402, 429):
            raise self.over_quota(reply)
        if reply.status in (404, 405):
            raise NoRoute(f"no {self.name} API is at this URL ({said})")
        if reply.status in (400, 409, 413, 422):
            raise Refused(said)
        if reply.status in (408, 502, 503, 504):
            raise RemoteFault(f"the server is unavailable ({said})")
        raise UnclearFault(f"the server failed ({said})")

    def over_quota(self, reply: HttpReply) -> OverQuota:
        pause = reply.retry_after()
        if pause is None:
            pause = self.quota_pause
        return OverQuota(f"the quota or rate limit is used up ({self.describe(reply)})", pause)

    def describe(self, reply: HttpReply) -> str:
        """The status and the server's message, without secrets or the request that an error may repeat."""
        messages = [text_in(reply.data, name) for name in ("error", "message", "detail")]
        messages += [text_in(finding, "msg") for finding in objects_in(reply.data, "detail")]
        if not reply.text.lstrip().startswith(("<", "{", "[")):
            messages.append(reply.text.strip())
        said = ": ".join(filter(None, messages))
        for secret in filter(None, self.secrets):
            said = said.replace(secret, "[redacted]")
        if not said:
            return f"HTTP {reply.status}"
        return f"HTTP {reply.status}: {clip(one_line(clean(said)), 200)}"

    def as_objects(self, items: object) -> list[JsonObject]:
        """The objects in a list. An answer of another shape must not pass for an empty list."""
        if not isinstance(items, list):
            raise self.wrong_server()
        return only_objects(items)

    def wrong_server(self) -> Blocked:
        return Blocked(f"the answer is not that of a {self.name} server")

    def close(self) -> None:
        self.http.close()


def key_header(name: str, key: str, prefix: str = "") -> dict[str, str]:
    """No header for a server that runs without keys."""
    return {name: prefix + key} if key else {}


def is_uuid(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", text))


def uuid_in(item: object, name: str) -> str:
    value = text_in(item, name)
    return value if is_uuid(value) else ""


def parse_time(text: str) -> float | None:
    try:
        return from_iso(text)
    except (ValueError, OverflowError):
        return None
