"""Open a project's store, and hold its transactions."""

from __future__ import annotations

import sqlite3
import time

from cogniz_hooks.store.injections import Injections
from cogniz_hooks.store.jobs import Jobs
from cogniz_hooks.store.memories import Memories
from cogniz_hooks.store.outbox import Outbox
from cogniz_hooks.store.remotes import Remotes
from cogniz_hooks.store.schema import FORMAT, MIGRATIONS
from cogniz_hooks.store.search_index import SearchIndex
from cogniz_hooks.store.sessions import Sessions
from cogniz_hooks.store.state import HAS_REMAINS, State
from cogniz_hooks.system.errors import StoreFault
from cogniz_hooks.system.files import create_private_file

FILE_NAME = "memories.db"
_UNREADABLE = ("unsupported file format", "Could not decode", "no such table", "vtable constructor")


class Store:
    def __init__(self, path: str, wait: float) -> None:
        """`wait` is how long to wait for another writer, in seconds."""
        create_private_file(path)
        self.path = path
        self.db = connection = sqlite3.connect(path, timeout=wait, isolation_level=None)
        self.index = SearchIndex(connection)
        self.memories = Memories(connection, self.index)
        self.sessions = Sessions(connection)
        self.injections = Injections(connection)
        self.outbox = Outbox(connection)
        self.remotes = Remotes(connection)
        self.jobs = Jobs(connection)
        self.state = State(connection)
        try:
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA secure_delete = ON")
            if self._format() < FORMAT:
                self._migrate(time.monotonic() + wait)
        except BaseException:
            connection.close()
            raise

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *error: object) -> None:
        self.db.close()

    def writing(self, *, is_durable: bool = True) -> Transaction:
        """Mere bookkeeping need not be durable: a power cut may lose it, but cannot harm the store."""
        return Transaction(self.db, is_durable)

    def stop_waiting(self) -> None:
        self.db.execute("PRAGMA busy_timeout = 0")

    def has_remains(self) -> bool:
        return bool(self.state.get(HAS_REMAINS))

    def erase_remains(self) -> bool:
        """Clear deleted text out of the index, free space and the log. False if a reader holds the log."""
        with self.writing():
            last_erasure = self.state.get(HAS_REMAINS)
            self.index.compact()
        self.db.execute("VACUUM")
        if self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            return False
        with self.writing():
            if self.state.get(HAS_REMAINS) == last_erasure:
                self.state.set(HAS_REMAINS, 0)
        return True

    def damage(self) -> str:
        verdict: str = self.db.execute("PRAGMA integrity_check(1)").fetchone()[0]
        for _ in self.db.execute("SELECT * FROM memories"):  # Raises if a text was overwritten.
            pass
        return "" if verdict == "ok" else verdict

    def _format(self) -> int:
        version: int = self.db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise StoreFault(f"{self.path} was written by a newer cogniz-hooks; upgrade this one")
        return version

    def _migrate(self, deadline: float) -> None:
        while True:
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
                break
            except sqlite3.OperationalError as error:  # SQLite does not wait for this lock by itself.
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
        with self.writing():
            for statements in MIGRATIONS[self._format() :]:
                for statement in statements:
                    self.db.execute(statement)
            self.db.execute(f"PRAGMA user_version = {FORMAT}")


class Transaction:
    """Takes the write lock at once, so that what it reads stays true. A nested one joins the outer."""

    def __init__(self, connection: sqlite3.Connection, is_durable: bool) -> None:
        self._connection = connection
        self._is_durable = is_durable
        self._is_outermost = not connection.in_transaction

    def __enter__(self) -> None:
        if self._is_outermost:
            self._connection.execute(f"PRAGMA synchronous = {'FULL' if self._is_durable else 'NORMAL'}")
            self._connection.execute("BEGIN IMMEDIATE")

    def __exit__(self, error_type: type[BaseException] | None, *error: object) -> None:
        if not self._is_outermost:
            return
        try:
            if error_type is None:
                self._connection.commit()
        finally:
            self._connection.rollback()


def is_busy(error: BaseException) -> bool:
    return isinstance(error, sqlite3.OperationalError) and "locked" in str(error)


def is_damage(error: BaseException) -> bool:
    is_unreadable = isinstance(error, sqlite3.OperationalError) and str(error).startswith(_UNREADABLE)
    return is_unreadable or type(error) is sqlite3.DatabaseError


def explain(error: sqlite3.Error | OSError) -> StoreFault:
    if is_busy(error):
        return StoreFault("the store is locked by another process")
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return StoreFault(f"{place}{error.strerror or error}")
    # An undecodable text is quoted in its error.
    return StoreFault(f"the store cannot be used: {str(error).partition(' with text ')[0]}")
