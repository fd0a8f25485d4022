"""What the sync engine asks of a back end, and the ways in which one fails."""

import importlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from cogniz_hooks.config.backends import BACKENDS
from cogniz_hooks.errors import Fault
from cogniz_hooks.sync.launch import QUOTA


class RemoteFault(Fault):
    """The back end as a whole is unusable for now. The request may have taken effect."""

    kind = "failing"
    longest_pause = 300.0


class Unreachable(RemoteFault):
    """No connection was made, so the request had no effect and cost no quota."""

    kind = "unreachable"
    longest_pause = 30.0


class BadKey(RemoteFault):
    kind = "key"


class Blocked(RemoteFault):
    """Something in front of the API answered in its place."""

    kind = "blocked"


class OverQuota(RemoteFault):
    kind = QUOTA

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Troubled(RemoteFault):
    """Either this record or the back end is at fault, and the answer does not say which."""


class Refused(RemoteFault):
    """The request itself is unacceptable, and would be again."""


@dataclass
class Outgoing:
    memory_id: str
    content: str
    category: str
    metadata: dict[str, Any]


@dataclass
class Incoming:
    remote_id: str
    content: str
    category: str = ""
    stored_at: float | None = None
    metadata: dict[str, Any] = field(default_factory=dict)


@dataclass
class Page:
    records: list[Incoming]
    size: int  # Counts unreadable records too, which still take a place in the listing.


class Backend(Protocol):
    page_size: int

    def check_key(self) -> str:
        """A line about the account."""

    def projects(self) -> list[str]: ...

    def store(self, project: str, title: str, record: Outgoing) -> str:
        """The remote id."""

    def search(self, project: str, keyword: str) -> list[Incoming]: ...

    def page(self, project: str, offset: int) -> Page: ...

    def delete(self, remote_id: str) -> None: ...

    def close(self) -> None: ...


@contextmanager
def connect(name: str, url: str, key: str) -> Iterator[Backend]:
    module, _, class_name = BACKENDS[name][0].partition(":")
    with closing(getattr(importlib.import_module(module), class_name)(url, key)) as backend:
        yield backend
