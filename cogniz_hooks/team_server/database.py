"""Open either kind of database, and hand out its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager

from sqlalchemy import URL, Connection, Engine, exc, make_url

from cogniz_hooks.config.paths import in_home
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import one_line
from cogniz_hooks.team_server import migrations, postgresql, sqlite

_SCHEMES = ("sqlite", "postgresql", "postgres", "postgresql+psycopg")


class Unavailable(Fault):
    pass


class Database:
    """Readers and writers have separate pools, so that writers who wait for a lock hold up no reader."""

    def __init__(self, address: str | None) -> None:
        self._url = _parsed(address) if address else URL.create("sqlite", database=in_home("server.db"))
        self._is_sqlite = self._url.drivername == "sqlite"
        kind = sqlite if self._is_sqlite else postgresql
        self.name: str = kind.name_of(self._url)
        with self._failures_explained():
            self._readers, self._writers = kind.engines(self._url)
        with self.writing() as connection:
            if not self._is_sqlite:  # There, a writer already has the whole database to itself.
                postgresql.prepare_to_migrate(connection)
            migrations.upgrade(connection)

    def reading(self) -> AbstractContextManager[Connection]:
        """All its statements see the same moment."""
        return self._transaction(self._readers)

    def writing(self) -> AbstractContextManager[Connection]:
        """What it wrote is on disk when the block ends."""
        return self._transaction(self._writers)

    def erase_traces(self) -> None:
        """Call it after deleting text. PostgreSQL leaves this to its vacuum."""
        if self._is_sqlite:
            with self._failures_explained(), closing(self._writers.raw_connection()) as connection:
                sqlite.empty_log(connection)

    def close(self) -> None:
        self._readers.dispose()
        self._writers.dispose()

    @contextmanager
    def _transaction(self, engine: Engine) -> Iterator[Connection]:
        with self._failures_explained(), engine.begin() as connection:
            yield connection

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except (exc.IntegrityError, exc.DataError):
            raise  # These are bugs, which waiting does not cure.
        except (exc.DBAPIError, exc.TimeoutError, exc.ArgumentError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            for password in filter(None, (self._url.password, self._url.query.get("password"))):
                cause = cause.replace(str(password), "***")
            raise Unavailable(f"cannot use the database {self.name}: {one_line(cause)}") from None


def _parsed(address: str) -> URL:
    """The address may hold a password, so no message repeats it."""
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
        is_usable = url.drivername in _SCHEMES and address.count("@") <= 1
    if not is_usable:
        raise fault
    return url
