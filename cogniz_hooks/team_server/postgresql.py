"""Connect to PostgreSQL, with the settings that the server relies on."""

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, select
from sqlalchemy.engine.interfaces import DBAPIConnection, IsolationLevel

from cogniz_hooks.system.errors import Fault

_WAIT_SECONDS = 20
_MIGRATION_LOCK = int.from_bytes(b"cogniz", "big")
_SESSION_SETTINGS = (
    # Feeds and listings walk an index and stop early. Other plans would read a whole collection.
    "SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET work_mem = '32MB';"
    # An instance that freezes must not keep a project locked.
    f"SET lock_timeout = '{_WAIT_SECONDS}s'; SET idle_in_transaction_session_timeout = '60s';"
    "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
)


def name_of(url: URL) -> str:
    return URL.create("postgresql", url.username, None, url.host, url.port, url.database).render_as_string()


def engines(url: URL) -> tuple[Engine, Engine]:
    """Return an engine for readers, and one for writers, who see what was committed while they waited."""
    return _engine(url, "REPEATABLE READ", connections=6), _engine(url, "READ COMMITTED", connections=4)


def prepare_to_migrate(connection: Connection) -> None:
    """Check the encoding, and wait for any other instance that is migrating, however long it takes."""
    encoding = connection.scalar(select(func.current_setting("server_encoding")))
    if encoding != "UTF8":
        raise Fault(f"the database is encoded in {encoding}; make one with `createdb -E UTF8 -T template0`")
    connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
    connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))


def _engine(url: URL, isolation: IsolationLevel, connections: int) -> Engine:
    defaults = {"connect_timeout": "10", "application_name": "cogniz-hooks"}
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={**defaults, **url.query, "client_encoding": "utf8"}),
        isolation_level=isolation,
        pool_size=connections,
        max_overflow=0,
        pool_timeout=_WAIT_SECONDS,
        pool_pre_ping=True,
        hide_parameters=True,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: DBAPIConnection, _: object) -> None:
        connection.cursor().execute(_SESSION_SETTINGS)
        connection.commit()

    return engine
