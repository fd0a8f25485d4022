"""A lock between processes that dies with its holder.

It is an exclusive transaction on an empty SQLite file: portable, and a hook needs no library for it.
"""

import sqlite3

from cogniz_hooks.system.files import create_private_file


class Lock:
    """`with Lock(path) as acquired:` waits up to `wait` seconds."""

    def __init__(self, path: str, wait: float = 0) -> None:
        self._path = path
        self._wait = wait

    def __enter__(self) -> bool:
        create_private_file(self._path)
        self._connection = sqlite3.connect(self._path, timeout=self._wait, isolation_level=None)
        try:
            self._connection.execute("PRAGMA journal_mode = OFF")
            self._connection.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return False
        return True

    def __exit__(self, *error: object) -> None:
        self._connection.close()


def is_free(path: str) -> bool:
    with Lock(path) as acquired:
        return acquired
