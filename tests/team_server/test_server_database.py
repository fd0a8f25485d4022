"""Migrations and the full-text index, on both databases.

The files in tests/data/team_server are databases of schema 0001, each with the answers that its server gave.
"""

import json
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from support.postgres import BOTH_DATABASES, Postgres
from support.team_server import Member, TeamServer, answer, record, refusal, tombstone

from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.team_server import keys, search, writing
from cogniz_hooks.team_server.access import Caller
from cogniz_hooks.team_server.database import Database
from cogniz_hooks.team_server.tables import StoredMemory, Table

DATA = Path(__file__).parents[1] / "data" / "team_server"

KILLED_MIGRATION = """
import os, signal, sys
from sqlalchemy import Engine, event
from cogniz_hooks.team_server.database import Database

@event.listens_for(Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *rest):
    if sys.argv[2] in statement:
        os.kill(os.getpid(), signal.SIGKILL)

Database(sys.argv[1])
"""


@pytest.fixture(scope="module")
def cluster():
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(params=BOTH_DATABASES)
def kind(request):
    return request.param


@pytest.fixture
def address(kind, request, tmp_path):
    if kind == "sqlite":
        return f"sqlite:///{tmp_path}/team.db"
    return request.getfixturevalue("cluster").new_database()


@pytest.fixture
def before(kind, address, tmp_path):
    """Puts a database of schema 0001 at the address. Returns its keys, receipts and answers."""
    if kind == "sqlite":
        shutil.copy(DATA / "0001-sqlite.db", tmp_path / "team.db")
    else:
        with psycopg.connect(address) as connection:
            connection.execute((DATA / "0001-postgresql.sql").read_text(encoding="utf-8"))
    return json.loads((DATA / f"0001-{kind}.json").read_text(encoding="utf-8"))


def rows(address, query):
    """Reads without migrating."""
    if address.startswith("sqlite"):
        connection = sqlite3.connect(address.removeprefix("sqlite:///"))
    else:
        connection = psycopg.connect(address)
    with closing(connection):
        return connection.execute(query).fetchall()


def new_caller(database):
    return Caller("dana", keys.find_valid(database, keys.create(database, "dana", [])), database)


def memory(memory_id, content, audience="team"):
    return StoredMemory(memory_id, "dana", audience).with_text(content, None)


@pytest.mark.slow
def test_a_database_of_the_first_schema_opens_whole(address, before, tmp_path):
    with (
        TeamServer(tmp_path / "server", address) as server,
        Member(server, before["keys"]["dana"]) as dana,
        Member(server, before["keys"]["eli"]) as eli,
        Member(server, before["keys"]["revoked"]) as revoked,
    ):
        for call in before["answers"]:
            member = {"dana": dana, "eli": eli}[call["user"]]
            assert answer(member.ask(call["path"], **call["parameters"])) == call["answer"]
        assert refusal(revoked.ask("/search")) == (401, "invalid_api_key")
        assert refusal(eli.ask("/search", project_id="blog")) == (403, "project_forbidden")

        for content in dana.texts():
            assert dana.texts(content, limit=1) == [content]
        assert eli.texts("zebra") == []
        assert dana.texts(user_id="alice", agent_id="bot") == ["Backoff is exponential"]

        cursor = eli.changes()["cursor"]
        offers = [record("gone"), record("retries"), tombstone("shared"), record("new")]
        assert dana.statuses(*offers) == ["forgotten", "exists", "forgotten", "stored"]
        assert sorted(eli.fed("id", cursor=cursor)) == ["new", "shared"]
        assert eli.texts(limit=1) == ["About new"]
        assert eli.texts("cafe") == []
        dana.store("In a new project and collection", project_id="wiki")


@pytest.mark.parametrize(
    "last_statement",
    [
        pytest.param("DROP TABLE postings", marks=pytest.mark.slow),
        pytest.param("DROP TABLE records", marks=pytest.mark.slow),
        "INSERT INTO search_index",
    ],
)
def test_a_killed_migration_changes_nothing_and_runs_again(address, before, last_statement):
    tables = ("alembic_version", "history", "keys", "postings", "projects", "records", "shelves")
    original = [rows(address, f"SELECT * FROM {table}") for table in tables]
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, address, last_statement])
    assert killed.returncode == -signal.SIGKILL
    assert [rows(address, f"SELECT * FROM {table}") for table in tables] == original

    Database(address).close()
    assert rows(address, "SELECT count(*) FROM memories") == [(9,)]
    assert rows(address, "SELECT count(*) FROM search_index") == [(7,)]


def test_migrations_give_the_current_schema(address):
    def is_described(name, *_):
        return not (name or "").startswith("search_index")

    with closing(Database(address)) as database, database.reading() as session:
        context = MigrationContext.configure(session.connection(), opts={"include_name": is_described})
        assert compare_metadata(context, Table.metadata) == []


def test_a_newer_schema_is_refused(address):
    with closing(Database(address)) as database, database.writing() as session:
        session.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(Fault, match="newer cogniz-hooks"):
        Database(address)


def test_terms_are_those_that_servers_have_indexed():
    """If terms change, add a migration that empties `search_index`. Otherwise old memories are missed."""
    sample = "The retries of parseInvoice --no-cache failed: notifications, deployment, café, 再試行"
    expected = "retri pars invoic parseinvoic cach nocach fail notific deploi cafe 再試 試行"
    assert terms_of(sample) == expected.split()


def test_the_index_holds_no_words_and_loses_the_rows_of_replaced_text(address):
    with closing(Database(address)) as database:
        dana = new_caller(database)
        writing.store(dana, "shop", "", [memory("a", "Private zebra", "me")])
        writing.store(dana, "shop", "", [memory("a", "Okapi")])
        ((indexed,),) = rows(address, "SELECT terms FROM search_index")
        assert len(indexed.split()) == 1
        assert "okapi" not in indexed
        writing.forget_all(dana, "shop", {})
    assert rows(address, "SELECT terms FROM search_index") == []


@pytest.mark.parametrize("batch_size", [1, 150])
def test_not_even_the_hash_of_a_forgotten_word_stays_in_the_sqlite_index(tmp_path, batch_size):
    """What FTS5 keeps depends on the sizes of its segments, so one memory or all are forgotten by turns."""
    address, chance = f"sqlite:///{tmp_path}/team.db", random.Random(0)

    def in_index(words):
        blocks = b"".join(block for (block,) in rows(address, "SELECT block FROM search_index_data"))
        # FTS5 leaves out the start that a term shares with the one before it.
        return [word for word in words if search._hashed(word)[4:].encode() in blocks]

    with closing(Database(address)) as database:
        dana, alive = new_caller(database), []
        for turn in range(9):
            words = [str(chance.getrandbits(40)) for _ in range(batch_size)]
            writing.store(dana, "shop", "", [memory(word, word) for word in words])
            assert in_index(words)
            alive += words
            kept = 0 if turn % 3 == 2 else len(alive) - 1
            for forgotten in (alive[-1:], alive[kept:-1]):
                writing.store(dana, "shop", "", [memory(word, word).tombstone() for word in forgotten])
                assert in_index(forgotten) == []
            del alive[kept:]
