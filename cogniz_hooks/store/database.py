"""Open a project's store, bring it to the current format, and hold its transactions."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager

from cogniz_hooks.store import backup
from cogniz_hooks.store.copies import Copies
from cogniz_hooks.store.injections import Injections
from cogniz_hooks.store.jobs import Jobs
from cogniz_hooks.store.memories import Memories
from cogniz_hooks.store.migrations import MIGRATIONS
from cogniz_hooks.store.open_logs import close_or_keep
from cogniz_hooks.store.outbox import Outbox
from cogniz_hooks.store.remotes import Remotes
from cogniz_hooks.store.search_index import SearchIndex
from cogniz_hooks.store.selection import set_branch_test
from cogniz_hooks.store.sessions import Sessions
from cogniz_hooks.store.state import HAS_DELETED_TEXT, State
from cogniz_hooks.system.errors import StoreFault
from cogniz_hooks.system.files import create_private_file
from cogniz_hooks.system.lock import Lock

FILE_NAME = "memories.db"
FORMAT = len(MIGRATIONS)

# A store of this size migrates in about the time of an ordinary hook run.
_SMALL_STORE_BYTES = 1_000_000
_LONGEST_MIGRATION = 600
# In the state: the last deletion of which only the log may still hold a trace.
_REWRITTEN_AFTER = "erasing:rewritten after"
_UNREADABLE = ("unsupported file format", "Could not decode", "no such table", "vtable constructor")


class MigrationDue(StoreFault):
    """The store has an older format, and the caller has no time to wait for the migration."""


class Store:
    def __init__(self, path: str, wait: float, *, is_hurried: bool = False) -> None:
        """`wait` is how long to wait for another writer, in seconds. A hook `is_hurried`."""
        create_private_file(path)
        self.path = path
        self.db = sqlite3.connect(path, timeout=wait, isolation_level=None)
        set_branch_test(self.db, lambda _: False)
        self.index = SearchIndex(self.db)
        self.memories = Memories(self.db, self.index)
        self.sessions = Sessions(self.db)
        self.injections = Injections(self.db)
        self.outbox = Outbox(self.db)
        self.copies = Copies(self.db)
        self.remotes = Remotes(self.db)
        self.jobs = Jobs(self.db)
        self.state = State(self.db)
        try:
            self.db.execute("PRAGMA synchronous = FULL")
            self.db.execute("PRAGMA secure_delete = ON")
            if is_hurried:  # A hook reads few pages twice, and the warm process would keep the memory.
                self.db.execute("PRAGMA cache_size = -500")
            found_format = self._format()
            if found_format == 0:
                self._start_log(time.monotonic() + wait)
                self._migrate()
            elif found_format < FORMAT:
                self._migrate_under_lock(is_hurried)
        except BaseException:
            self.db.close()
            raise

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *error: object) -> None:
        close_or_keep(self.path, self.db)

    @contextmanager
    def writing(self, *, is_durable: bool = True) -> Iterator[None]:
        """A transaction that takes the write lock at once, so that what it reads stays true.

        A nested one joins the outer. Mere bookkeeping need not be durable: a power cut may lose it, but
        cannot harm the store.
        """
        if self.db.in_transaction:
            yield
            return
        self.db.execute(f"PRAGMA synchronous = {'FULL' if is_durable else 'NORMAL'}")
        self.db.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.db.commit()
        finally:
            self.db.rollback()
            self.db.execute("PRAGMA synchronous = FULL")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Many small reads take one lock, and see one state. Nothing may be written inside it."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN")
        try:
            yield
        finally:
            self.db.rollback()

    def stop_waiting(self) -> None:
        self.db.execute("PRAGMA busy_timeout = 0")

    def has_deleted_text(self) -> bool:
        return bool(self.state.get(HAS_DELETED_TEXT))

    def purge_deleted_text(self, *, wait_for_readers: float = 5) -> bool:
        """Clear it out of the index, free space, backups and the log. False if a reader holds the log."""
        last_deletion = self.state.get(HAS_DELETED_TEXT)
        if not last_deletion or self.state.get(_REWRITTEN_AFTER) != last_deletion:
            backup.drop_backups_holding(self.path, self.memories.forgotten_ids())
            with self.writing():
                backup.copy_tombstones(self.path, self.db)
                self.index.compact()
            self.db.execute("VACUUM")
            self.state.set(_REWRITTEN_AFTER, last_deletion)
        if not self._empty_the_log(wait_for_readers):
            return False
        with self.writing():
            if self.state.get(HAS_DELETED_TEXT) == last_deletion:
                self.state.set(HAS_DELETED_TEXT, 0)
        return True

    def damage(self) -> str:
        """What is wrong with the file; empty if nothing is."""
        verdict: str = self.db.execute("PRAGMA integrity_check(1)").fetchone()[0]
        for _ in self.memories.every():  # Raises if a text was overwritten.
            pass
        return "" if verdict == "ok" else verdict

    def size(self) -> int:
        """In bytes, with what is still in the log."""
        pages, page_size = self.db.execute("SELECT * FROM pragma_page_count, pragma_page_size").fetchone()
        return int(pages * page_size)

    def _empty_the_log(self, wait: float) -> bool:
        """It keeps writers out while it waits for readers, so it does not wait long."""
        (usual_wait,) = self.db.execute("PRAGMA busy_timeout").fetchone()
        self.db.execute(f"PRAGMA busy_timeout = {int(wait * 1000)}")
        try:
            is_held, _, _ = self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {usual_wait}")
        return not is_held

    def _format(self) -> int:
        version: int = self.db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise StoreFault(f"{self.path} was written by a newer cogniz-hooks; upgrade this one")
        return version

    def _start_log(self, deadline: float) -> None:
        while True:
            try:
                self.db.execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:  # SQLite does not wait for this lock by itself.
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _migrate_under_lock(self, is_hurried: bool) -> None:
        if is_hurried and self.size() > _SMALL_STORE_BYTES:
            raise MigrationDue("the store is being upgraded")
        lock_path = os.path.join(os.path.dirname(self.path), "migration.lock")
        with Lock(lock_path, 0 if is_hurried else _LONGEST_MIGRATION) as acquired:
            if not acquired:
                raise MigrationDue("the store is being upgraded")
            self._migrate()

    def _migrate(self) -> None:
        """One transaction, so that a kill leaves the old format whole."""
        with self.writing():
            old_format = self._format()
            if old_format == FORMAT:
                return
            if old_format:
                backup.make_backup(self.path, old_format)
            for migration in MIGRATIONS[old_format:]:
                migration(self.db)
            self.memories.rebuild_derived_data()
            self.db.execute(f"PRAGMA user_version = {FORMAT}")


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
    if "no such module: fts5" in str(error):
        return StoreFault("this Python's SQLite was built without FTS5, which search needs")
    # An undecodable text is quoted in its error.
    return StoreFault(f"the store cannot be used: {str(error).partition(' with text ')[0]}")
