"""Several instances on one real PostgreSQL."""

import itertools
import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import psycopg
import pytest
from support.machine import wait_for
from support.postgres import Postgres, needs_postgres
from support.team_server import Member, TeamServer, members_of, record, refusal

from cogniz_hooks.system.errors import Fault
from cogniz_hooks.team_server.database import Database

pytestmark = [needs_postgres, pytest.mark.slow]

# Makes the transaction that stores the id "slow" wait, after all its writes, until the test lets it commit.
HOLD_BACK_COMMIT = """
    CREATE FUNCTION hold_back() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
    CREATE CONSTRAINT TRIGGER hold_back AFTER INSERT ON memories INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.id = 'slow') EXECUTE FUNCTION hold_back();
    SELECT pg_advisory_lock(1)
"""


@pytest.fixture(scope="module")
def cluster():
    # Settings that the server must not inherit.
    lax = {
        "synchronous_commit": "off",
        "wal_writer_delay": "10s",
        "default_transaction_isolation": "serializable",
    }
    with Postgres(**lax) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def instances(cluster, tmp_path_factory):
    folder, database = tmp_path_factory.mktemp("servers"), cluster.new_database()
    with (
        TeamServer(folder / "a", database, wait=False) as first,
        TeamServer(folder / "b", database) as second,
    ):
        yield first, second


@pytest.fixture
def team(instances):
    """Dana calls the first instance, and Eli the second."""
    first, second = (instance.start() for instance in instances)
    with members_of(first) as join:
        dana = join("dana")
        with Member(second, join("eli").key, dana.project) as eli:
            yield dana, eli


def count_waiting(connection):
    return connection.execute("SELECT count(*) FROM pg_locks WHERE NOT granted").fetchone()[0]


def test_the_feed_skips_nothing_when_an_earlier_write_is_slow_to_commit(instances, team):
    dana, eli = team
    cursor = dana.batch(record("first"))["receipt"]
    with ThreadPoolExecutor(2) as pool, psycopg.connect(instances[0].database, autocommit=True) as admin:
        admin.execute(HOLD_BACK_COMMIT)
        slow = pool.submit(dana.statuses, record("slow"))
        wait_for(lambda: count_waiting(admin) == 1)
        quick = pool.submit(eli.statuses, record("quick", audience="me"))
        wait_for(lambda: quick.done() or count_waiting(admin) == 2)
        meanwhile = eli.changes(cursor=cursor)
        admin.execute("SELECT pg_advisory_unlock(1)")
        assert slow.result() == quick.result() == ["stored"]
        admin.execute("DROP FUNCTION hold_back CASCADE")
    fed = [change["id"] for change in meanwhile["changes"]] + eli.fed("id", cursor=meanwhile["cursor"])
    assert fed == ["slow", "quick"]


def test_a_follower_gets_every_acknowledged_write_once_though_an_instance_is_killed(instances, team):
    dana, eli = team
    acknowledged, fed, cursor = [], [], ""

    def write(number):
        for count in itertools.count():
            try:
                (dana, eli)[number % 2].batch(record(f"w{number}-{count}"))
            except httpx.TransportError:
                return
            acknowledged.append(f"w{number}-{count}")
            if not instances[0].is_running:
                return

    def follow():
        nonlocal cursor
        page = eli.changes(cursor=cursor, limit=7)
        fed.extend(change["id"] for change in page["changes"])
        cursor = page["cursor"]
        return page["more"]

    with ThreadPoolExecutor(6) as pool:
        writers = [pool.submit(write, number) for number in range(6)]
        try:
            wait_for(lambda: follow() is not None and len(fed) > 60, 90)
        finally:
            instances[0].kill()
    for writer in writers:
        writer.result()
    wait_for(lambda: not follow())
    assert len(fed) == len(set(fed))
    assert set(acknowledged) <= set(fed)


def test_a_crash_of_the_database_loses_nothing_and_is_outlived(cluster, instances, team):
    dana, _ = team
    receipt = dana.batch(record("a"))["receipt"]
    cluster.stop(signal.SIGQUIT)
    try:
        for reply in (dana.get("/health"), dana.offer("/batch", records=[record("b")])):
            assert refusal(reply) == (503, "unavailable")
            assert reply.headers["Retry-After"]
    finally:
        cluster.start()
    assert dana.fed("id", seen=[receipt]) == ["a"]
    assert cluster.password not in instances[0].log.read_text()


def test_a_restored_dump_is_noticed(cluster, instances, team):
    dana, eli = team
    old = dana.batch(record("a"))["receipt"]
    cluster.run("pg_dump", "--format=custom", "--file=team.dump", instances[0].database)
    lost = dana.batch(record("b"))["receipt"]
    restoring = ("--clean", "--single-transaction", f"--dbname={instances[0].database}", "team.dump")
    cluster.run("pg_restore", *restoring)
    eli.batch(record("c"), record("d"))
    assert refusal(dana.ask("/changes", seen=[old, lost])) == (409, "history_changed")
    assert dana.fed("id", cursor=old) == ["c", "d"]


def test_several_commands_may_migrate_at_once(cluster, project):
    address = cluster.new_database()
    with ThreadPoolExecutor(2) as pool, psycopg.connect(address) as admin:
        # Until it is rolled back, this stalls whoever creates the table, so that the two must overlap.
        admin.execute("CREATE TABLE records ()")
        runs = [pool.submit(project.cli, "keys", "create", user, "--database", address) for user in "ab"]
        wait_for(lambda: count_waiting(admin) == 2, 90)
        admin.rollback()
        assert all(run.result().stdout.startswith("mp_") for run in runs)


def test_a_wrong_password_or_encoding_is_explained(cluster):
    with pytest.raises(Fault, match="authentication failed") as raised:
        Database(cluster.url("postgres").replace(cluster.password, "hunter2"))
    assert "hunter2" not in str(raised.value)
    with pytest.raises(Fault, match="createdb -E UTF8"):
        Database(cluster.new_database("ENCODING LATIN1 TEMPLATE template0"))
