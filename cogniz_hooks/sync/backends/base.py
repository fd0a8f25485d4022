"""What the sync engine asks of a back end, and the ways in which one fails."""

import pkgutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any

from cogniz_hooks.config.backends import BACKENDS
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.git import Checkout


class RemoteFault(Fault):
    """The back end as a whole is unusable for now. The request may have taken effect."""

    kind = "failing"
    longest_pause = 300.0


class Unreachable(RemoteFault):
    """No connection was made, so the request had no effect and cost no quota."""

    kind = "unreachable"
    longest_pause = 30.0


class BadKey(RemoteFault):
    """The key or password was refused."""

    kind = "key"


class Blocked(RemoteFault):
    """Something in front of the API answered in its place."""

    kind = "blocked"


class NoRoute(Blocked):
    """The server does not know the path that was asked for."""


class OverQuota(RemoteFault):
    """The back end takes no more requests for `retry_after` seconds."""

    kind = "quota"

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnclearFault(RemoteFault):
    """Either this record or the back end is at fault, and the answer does not say which."""


class Refused(RemoteFault):
    """The request itself is unacceptable, and would be again."""


class RecordsLost(RemoteFault):
    """The back end has lost what it once acknowledged, as after a restore from a backup."""


@dataclass
class Target:
    """Where a back end is, and which part of it is this project's."""

    url: str
    key: str
    project: str = ""
    title: str = ""
    options: dict[str, str] = field(default_factory=dict)
    # The back end's own notes, as JSON values. They are saved with each batch of records taken in.
    memo: dict[str, Any] = field(default_factory=dict)
    was_listed: Callable[[str], bool] = lambda remote_id: False
    remote_ids: Callable[[], list[str]] = list  # Of all that it should hold of this user's.
    checkout: Checkout | None = None
    cache: str = ""  # A folder that it may make for itself.


@dataclass
class Outgoing:
    """A memory or a tombstone, ready to be sent."""

    memory_id: str
    text: str  # Empty for a tombstone.
    footer: str
    category: str
    audience: str
    created_at: float
    metadata: dict[str, Any]
    record: dict[str, Any] = field(
        default_factory=dict
    )  # All of it, for a back end that keeps JSON as it is.

    @property
    def content(self) -> str:
        """The text with its footer, for a back end that may not give the metadata back."""
        if not self.text:
            return self.footer
        return f"{self.text}\n\n{self.footer}"


@dataclass
class Proof:
    """What a server that tells users apart vouches for."""

    memory_id: str
    author: str
    is_mine: bool
    audience: str
    is_forgotten: bool
    is_edited: bool


@dataclass
class Incoming:
    """A record as the back end holds it, which another tool may have written."""

    remote_id: str
    content: str
    category: str = ""
    stored_at: float | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    proof: Proof | None = None
    is_near: bool = True  # False for a search result that the back end did not find near in meaning.
    may_be_cut: bool = False  # The back end may have cut off its end, and with that its footer.
    record: dict[str, Any] = field(default_factory=dict)  # As in `Outgoing`. A tombstone has only an id.


@dataclass
class Question:
    text: str
    keywords: list[str]


@dataclass
class Receipt:
    remote_id: str = ""
    is_forgotten: bool = False
    refusal: str = ""


class Backend:
    """A subclass says what its service can do, and overrides the methods for that."""

    can_list = True
    can_delete = True
    has_feed = False  # `arrivals` reads a feed of changes, which is cheap and misses nothing.
    is_idempotent = False  # Sending a record twice does no harm, and a tombstone replaces the record.
    pulls_first = False  # It must read before it writes, and may be read by those who cannot write.
    tells_users_apart = False
    has_claimed_authors = False  # Several users write to it, and each can give any name.
    searches_by_meaning = False
    indexes_later = False
    batch_size = 0  # How many records `store_batch` takes.
    keeps_after_forgetting = ""  # A sentence for the user on what the service keeps of a forgotten memory.
    user = ""  # Whom the key belongs to, where users are told apart.

    def __init__(self, target: Target) -> None:
        self.target = target

    def most_capable(self, *, ask_again: bool) -> "Backend":
        """This back end, or a more capable one if the server offers more."""
        return self

    def check_key(self) -> str:
        """Raise unless the key is accepted, and return a line about the account."""
        raise NotImplementedError

    def projects(self) -> list[str]:
        """The names of the account's projects, where the service has projects."""
        return []

    def store(self, record: Outgoing) -> str:
        """Store one record, and return its remote id."""
        raise NotImplementedError

    def store_batch(self, records: list[Outgoing]) -> list[Receipt]:
        """Store records and tombstones, and return a receipt for each, in order."""
        raise NotImplementedError

    def find(self, memory_id: str) -> list[Incoming]:
        """The copies and tombstones of one memory. It is asked after a request whose answer never came."""
        raise NotImplementedError

    def search(self, question: Question) -> list[Incoming]:
        """The records that answer a question, best first."""
        raise NotImplementedError

    def arrivals(self, *, everything: bool) -> Iterator[list[Incoming]]:
        """What is new since the last time, a page at a time. Each is stored before the next is asked for."""
        raise NotImplementedError

    def delete(self, remote_id: str) -> None:
        """Delete one copy, or hide it where `can_delete` is false."""
        raise NotImplementedError

    def build_index(self) -> None:
        """Make new records searchable. It is called between sessions where `indexes_later` is set."""

    def drop_cache(self) -> None:
        """Delete the text that it keeps on this machine."""

    def close(self) -> None:
        pass


def backend_class(name: str) -> type[Backend]:
    found: type[Backend] = pkgutil.resolve_name(BACKENDS[name].client)
    return found


@contextmanager
def connect(name: str, target: Target, *, ask_again: bool = True) -> Iterator[Backend]:
    with closing(backend_class(name)(target)) as backend:
        yield backend.most_capable(ask_again=ask_again)
