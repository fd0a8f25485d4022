"""Open and migrate either kind of database, and hand out its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from sqlalchemy import URL, Engine, exc, make_url
from sqlalchemy.orm import Session

from cogniz_hooks.config.paths import in_home
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import one_line
from cogniz_hooks.team_server import migrations, postgresql, search, sqlite

_POSTGRESQL_SCHEMES = ("postgresql", "postgres", "postgresql+psycopg")


class DatabaseUnavailable(Fault):
    """The database cannot be reached or used just now."""


class Database:
    """Readers and writers have separate pools, so that writers who wait for a lock hold up no reader."""

    def __init__(self, address: str | None) -> None:
        self._url = _parse_address(address)
        self._is_sqlite = self._url.drivername == "sqlite"
        dialect = sqlite if self._is_sqlite else postgresql
        self.name: str = dialect.name_of(self._url)
        with self._failures_explained():
            self._readers, self._writers = dialect.engines(self._url)
        with self.writing() as session:
            if not self._is_sqlite:  # In SQLite, a writer already has the whole database to itself.
                postgresql.prepare_to_migrate(session.connection())
            migrations.upgrade(session.connection())
            if self._is_sqlite:
                sqlite.configure_index(session.connection())
            search.fill_empty_index(session)

    def reading(self) -> AbstractContextManager[Session]:
        """Begin a transaction in which all statements see the same moment."""
        return self._transaction(self._readers)

    def writing(self) -> AbstractContextManager[Session]:
        """Begin a transaction whose writes are on disk when the block ends."""
        return self._transaction(self._writers)

    def erase_traces(self) -> None:
        """Remove deleted text from the database's files. PostgreSQL leaves this to its vacuum."""
        if self._is_sqlite:
            with self._failures_explained(), closing(self._writers.raw_connection()) as connection:
                sqlite.erase_traces(connection)

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Session]:
        with self._failures_explained(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.DataError):
            raise  # These are bugs, which waiting does not cure.
        except (exc.DBAPIError, exc.TimeoutError, exc.ArgumentError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            for password in (self._url.password, self._url.query.get("password")):
                if password:
                    cause = cause.replace(str(password), "***")
            raise DatabaseUnavailable(f"cannot use the database {self.name}: {one_line(cause)}") from None


def _parse_address(address: str | None) -> URL:
    if not address:
        return URL.create("sqlite", database=in_home("server.db"))
    # The address may hold a password, so the message does not repeat it.
    fault = Fault(
        "the database must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME, "
        "with any @ in the password written as %40"
    )
    try:
        url = make_url(address)
    except (exc.ArgumentError, ValueError):
        raise fault from None
    if url.drivername == "sqlite":
        is_usable = url.database not in (None, "", ":memory:") and not url.host
    else:
        is_usable = url.drivername in _POSTGRESQL_SCHEMES and address.count("@") <= 1
    if not is_usable:
        raise fault
    return url
