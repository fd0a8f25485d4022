"""Connect to a SQLite file, and erase deleted text from it."""

import math
import os
import sqlite3
from contextlib import closing

from sqlalchemy import URL, Connection, Engine, PoolProxiedConnection, create_engine, event

from cogniz_hooks.system.files import create_private_file
from cogniz_hooks.system.lock import Lock

_WAIT_SECONDS = 20
_WAIT_FOR_READERS_SECONDS = 2
# FTS5 only marks what it deletes, unless it is new enough to be told otherwise.
_INDEX_CAN_ERASE = sqlite3.sqlite_version_info >= (3, 42)


def name_of(url: URL) -> str:
    return os.path.abspath(os.path.expanduser(url.database or ""))


def engines(url: URL) -> tuple[Engine, Engine]:
    """Return an engine for readers and one for writers."""
    path = name_of(url)
    create_private_file(path)
    # Of two processes that change the journal mode at once, one fails without waiting.
    with (
        Lock(f"{path}.lock", _WAIT_SECONDS),
        closing(sqlite3.connect(path, timeout=_WAIT_SECONDS)) as connection,
    ):
        connection.execute("PRAGMA journal_mode = WAL")
    return _engine(path, "BEGIN", connections=8), _engine(path, "BEGIN IMMEDIATE", connections=1)


def configure_index(connection: Connection) -> None:
    if _INDEX_CAN_ERASE:
        connection.exec_driver_sql(
            "INSERT INTO search_index (search_index, rank) VALUES ('secure-delete', 1)"
        )


def erase_traces(connection: PoolProxiedConnection) -> None:
    """Remove deleted terms from the index, and old pages from the write-ahead log.

    A long reader, such as a backup, keeps the log from being emptied until a later call.
    """
    with closing(connection.cursor()) as cursor:
        if not _INDEX_CAN_ERASE:
            cursor.execute("INSERT INTO search_index (search_index) VALUES ('optimize')")
        cursor.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_READERS_SECONDS * 1000}")
        try:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")


def _engine(path: str, begin: str, connections: int) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=path),
        connect_args={"timeout": _WAIT_SECONDS, "isolation_level": None},
        pool_size=connections,
        max_overflow=0,
        pool_timeout=_WAIT_SECONDS,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.create_function("ln", 1, math.log, deterministic=True)  # Not every SQLite has it.
        connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA secure_delete = ON"
        )

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine
