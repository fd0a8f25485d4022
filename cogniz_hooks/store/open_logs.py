"""Put off closing a store, in a process that lives on.

The last connection to close folds the log into the file, which flushes the disk several times. While one
stays open, a save flushes it once, and the rest is done when nobody waits.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_kept: ContextVar[dict[str, sqlite3.Connection] | None] = ContextVar("kept", default=None)


class OpenLogs:
    """Its connections are never used again, so none can show what has since been forgotten or replaced."""

    def __init__(self) -> None:
        self._by_path: dict[str, sqlite3.Connection] = {}

    @contextmanager
    def keeping(self) -> Iterator[None]:
        if not all(map(os.path.exists, self._by_path)):
            self.close()  # A new store must not meet the log of one that was deleted.
        token = _kept.set(self._by_path)
        try:
            yield
        finally:
            _kept.reset(token)

    def close(self) -> None:
        while self._by_path:
            self._by_path.popitem()[1].close()


def close_or_keep(path: str, db: sqlite3.Connection) -> None:
    kept = _kept.get()
    if kept is None:
        db.close()
        return
    if path in kept:
        kept[path].close()
    with suppress(sqlite3.Error):
        db.execute("PRAGMA shrink_memory")
    kept[path] = db
