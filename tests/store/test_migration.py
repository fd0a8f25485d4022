"""What the first release stored opens whole. The old side is its own code, or a store that it made."""

import json
import os
import shutil
import signal
import sqlite3
import stat
import sys
import time
from contextlib import closing

import pytest
from support.machine import CLONE, DATA, code

from cogniz_hooks.store.database import FORMAT, Store
from cogniz_hooks.system.lock import Lock

OLD_STORE = DATA / "stores" / "format-1.db"
OLD_EXPORT = [json.loads(line) for line in (DATA / "stores" / "format-1.jsonl").read_text().splitlines()]

# Opens a store, and dies in the middle of its migration.
KILLED_MIDWAY = """
import os, sys
from cogniz_hooks.store import database, memories
memories.Memories.rebuild_derived_data = lambda self: os.kill(os.getpid(), 9)
database.Store(sys.argv[1], 1)
"""


def exported(project):
    return [json.loads(line) for line in project.cli("export").stdout.splitlines()]


def first_fields(records):
    return [{name: record[name] for name in OLD_EXPORT[0]} for record in records]


def ask(path, query):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(query).fetchall()


@pytest.fixture
def old_store(project):
    path = project.store_path()
    project.machine.settle()
    shutil.copyfile(OLD_STORE, path)
    return path


@pytest.fixture
def backup(project, old_store):
    project.cli("status")
    return old_store.with_name("memories.db.backup-of-format-1")


@pytest.mark.parametrize("stored", sorted((DATA / "stores").glob("format-*.db")), ids=lambda path: path.stem)
def test_a_store_of_every_released_format_opens_whole(project, stored):
    path = project.store_path()
    project.machine.settle()
    shutil.copyfile(stored, path)
    expected = [json.loads(line) for line in stored.with_suffix(".jsonl").read_text("utf-8").splitlines()]
    for record, as_it_was in zip(exported(project), expected, strict=True):
        assert {name: record[name] for name in as_it_was} == as_it_was
    assert "integer cents" in project.json("search", "cart totals")[0]["text"]
    output = "price.py:2: in price\nKeyError: 'currency'"
    assert "This error was fixed before" in project.session().fail("pytest", output).context
    assert sum(project.json("status")["waiting_elsewhere"].values()) == 1
    project.load({"id": "forgotten", "text": "It must not come back"})
    assert "It must not come back" not in project.texts()
    findings = project.json("doctor", status=1)
    assert [each["level"] for each in findings if each["check"] in ("store", "index")] == ["ok"]


def test_every_memory_opens_with_its_origin_and_its_evidence(project, old_store):
    records = exported(project)
    assert first_fields(records) == OLD_EXPORT
    by_kind = {record["kind"]: record for record in records}
    origins = {
        kind: by_kind[kind]["origin"] for kind in ("commit", "decision", "handoff", "turn", "solution")
    }
    assert list(origins.values()) == ["git", "user", "user", "capture", "capture"]
    assert by_kind["turn"]["parts"] == ["asked", "failed", "changed", "passed", "answered"]
    assert by_kind["turn"]["task"] == by_kind["turn"]["id"]
    assert by_kind["turn"]["evidence"]["price.py"]["added"]
    found = [each["text"] for each in project.json("search", "cart totals")]
    assert found[0].startswith("Cart totals are integer cents")
    assert "Cart totals are floats" not in found


def test_every_other_table_is_as_it_was(old_store):
    tables = ["tombstones", "feedback", "outbox", "copies", "remotes", "sessions", "injections", "moves"]
    before = {table: ask(old_store, f"SELECT * FROM {table}") for table in tables}
    with Store(str(old_store), 1) as store:
        assert store.damage() == ""
    for table, rows in before.items():
        # A format may add columns.
        now = ask(old_store, f"SELECT * FROM {table}")
        assert [new[: len(old)] for old, new in zip(rows, now, strict=True)] == rows


@pytest.mark.parametrize(
    ("source", "agent", "author", "origin", "route"),
    [
        ("written", "", "dev", "user", "here"),
        ("written", "claude", "", "agent", "here"),
        ("agent notes", "claude", "dev", "capture", "here"),
        ("file", "", "dev", "user", "file"),
        ("remote", "claude", "bob", "agent", "remote"),
        ("remote", "claude", "", "capture", "remote"),
    ],
)
def test_a_notes_source_becomes_its_origin_and_its_route(old_store, source, agent, author, origin, route):
    ask(old_store, f"UPDATE memories SET source = '{source}', agent = '{agent}', author = '{author}'")
    with Store(str(old_store), 1) as store:
        (memory,) = store.memories.newest_of(["plan"], 5)
    assert (memory.origin.value, memory.route.value) == (origin, route)


def test_a_correction_stays_linked_to_what_it_corrects(old_store):
    (correction,) = [each for each in OLD_EXPORT if each["supersedes"]]
    with Store(str(old_store), 1) as store:
        assert [each.id for each in store.memories.corrections_of(correction["supersedes"])] == [
            correction["id"]
        ]


def test_lines_of_a_turn_that_was_forgotten_earlier_leave_the_record_of_briefs(old_store):
    shown = "Asked: Make the price test\nFailed: pytest --customer Quillfeather"
    ask(old_store, f"INSERT INTO quotations SELECT 1, row, 1, '{shown}' FROM memories WHERE kind = 'turn'")
    with Store(str(old_store), 1) as store:
        assert [each.shown for each in store.injections.quotations_from("first")] == [
            "Asked: Make the price test"
        ]


def test_a_text_in_no_known_layout_is_kept_to_the_letter_and_never_taken_for_a_change(old_store):
    text = "Intro\nChanged: a.py\n  + x\n  \nMood: private\n\nmore\nAnswer: Done"
    with closing(sqlite3.connect(old_store)) as db, db:
        db.execute("UPDATE memories SET text = ? WHERE kind = 'turn'", (text,))
    with Store(str(old_store), 1) as store:
        (memory,) = store.memories.newest_of(["turn"], 5)
    assert memory.text == text
    assert [part.kind for part in memory.parts] == ["plain", "changed", "plain", "answered"]


def test_a_kill_midway_leaves_the_old_format_whole(project, old_store):
    done = project.run([sys.executable, "-c", KILLED_MIDWAY, old_store])
    assert done.returncode == -signal.SIGKILL
    assert ask(old_store, "PRAGMA user_version") == [(1,)]
    assert first_fields(exported(project)) == OLD_EXPORT


def test_the_backup_is_the_old_store_until_forget_reaches_it(project, old_store):
    before = ask(old_store, "SELECT id, text FROM memories")
    project.cli("forget", project.remember("Written after the upgrade"))
    backup = old_store.with_name("memories.db.backup-of-format-1")
    assert ask(backup, "SELECT id, text FROM memories") == before
    project.cli("forget", next(each["id"] for each in OLD_EXPORT if each["text"] == "Refunds are next."))
    assert b"Refunds are next" not in project.machine.stored_bytes()


def test_the_backup_is_private_and_repeats_nothing_that_agents_were_told(backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert ask(backup, "SELECT DISTINCT shown FROM quotations") == [("",)]


def test_a_backup_that_cannot_be_read_goes_with_the_next_forget(project, backup):
    backup.write_bytes(b"x" * 100 + backup.read_bytes()[100:])
    project.cli("forget", project.remember("Written after the upgrade"))
    assert not backup.exists()


@pytest.mark.parametrize(("days", "is_kept"), [(29, True), (31, False)])
def test_a_backup_goes_after_a_month(project, backup, days, is_kept):
    made_at = time.time() - days * 86400
    os.utime(backup, (made_at, made_at))
    project.session().start()
    project.machine.settle()
    assert backup.exists() == is_kept


def test_a_hook_keeps_its_save_rather_than_wait_for_a_migration(project, old_store):
    with Lock(str(old_store.with_name("migration.lock"))):
        session = project.session()
        assert "being upgraded" in session.prompt("Add a gift wrap option").notice
        session.write("wrap.py", code("wrap"))
        session.stop("Wrapped.")
        assert ask(old_store, "PRAGMA user_version") == [(1,)]
    project.machine.settle()
    assert ask(old_store, "PRAGMA user_version") == [(FORMAT,)]  # The worker did it.
    (saved,) = [text for text in project.texts("turn") if "gift wrap" in text]
    assert saved.endswith("Answer: Wrapped.")


def test_a_hook_leaves_a_large_store_to_the_worker(old_store):
    ask(old_store, "INSERT INTO state VALUES ('padding', json_quote(hex(zeroblob(600000))))")
    with pytest.raises(Exception, match="being upgraded"):
        Store(str(old_store), 1, is_hurried=True)
    assert ask(old_store, "PRAGMA user_version") == [(1,)]


def test_a_damaged_store_of_the_old_format_is_repaired(project, old_store):
    old_store.write_bytes(b"x" * 100 + OLD_STORE.read_bytes()[100:])
    project.run([sys.executable, "-m", "cogniz_hooks", "doctor", "--repair"])
    assert first_fields(exported(project)) == OLD_EXPORT


def test_an_old_export_is_imported_whole_and_its_talk_stays_private(project, server):
    project.connect(server).load(*OLD_EXPORT)
    assert first_fields(exported(project)) == OLD_EXPORT
    project.cli("sync")
    assert server.contents("def price")
    assert not server.contents("KeyError")


def test_sections_that_the_first_release_imported_are_known_as_a_document(project, first_release):
    project.put("guide.md", "# Deploys\n\nDeploys run on Fridays only, after the review.\n")
    project.using(first_release).cli("import", "guide.md")
    project.machine.settle()
    with Store(str(project.store_path()), 1) as store:
        assert [bool(memory.document) for memory in store.memories.every()] == [True]


@pytest.mark.slow
def test_pauses_feedback_logins_and_waiting_saves_survive(project, server, first_release):
    old = project.using(first_release)
    old.cli("login", "--url", server.url, stdin=server.key)
    wrong = old.remember("Totals are floats", "--kind", "decision")
    old.cli("feedback", wrong, "wrong")
    old.cli("forget", old.remember("Gone for good"))
    old.cli("sync")
    server.stop()
    old.remember("Waiting in the outbox")
    old.machine.settle()
    with closing(sqlite3.connect(old.store_path())) as writer:
        writer.execute("BEGIN IMMEDIATE")
        old.session().write("spooled.py", code("spooled"))
    old.cli("pause")

    server.start()
    assert project.json("status")["paused"]
    project.cli("sync")
    assert len(server.contents("Waiting in the outbox")) == 1
    assert len(server.contents("Totals are floats")) == 1
    assert "def spooled" in project.texts("turn")[0]
    assert "Gone for good" not in project.texts()
    assert "floats" not in project.session().start().context


@pytest.mark.slow
def test_faults_that_the_first_release_stored_are_mended(join, team, first_release):
    old = join("ann", clone=first_release)
    new = old.using(CLONE)
    first = old.remember("Totals are floats", "--kind", "decision")
    for text in ("Totals are integer cents", "Totals are Decimal objects"):
        old.remember(text, "--supersedes", first)
    session = old.session()
    session.prompt("Run the importer tests please")
    session.fail("pytest --customer Quillfeather", "E   ValueError: Quillfeather owes 48,200")
    session.stop("One row fails.")
    session.turn("Leave that, and add a total", "Added.", {"cart.py": code("total")})
    assert "Quillfeather" in old.session().start().context
    kept, forgotten = old.memories("turn")
    old.cli("forget", forgotten["id"])
    old.cli("sync")
    old.cli("logout")
    old.cli("share", kept["id"], "--yes")

    assert new.texts("decision") == ["Totals are Decimal objects"]
    assert b"Quillfeather" not in new.machine.stored_bytes()
    new.cli("login", "--url", team.site, stdin=old.key)
    new.cli("sync")
    bob = join("bob")
    bob.cli("sync")
    assert bob.texts("turn") == [kept["text"]]


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["team", "footer"])
def test_the_first_release_and_this_one_read_each_other(backend, request, new_machine, first_release):
    if backend == "team":
        join = request.getfixturevalue("join")
        new, old = join("ann"), join("bob", clone=first_release)
    else:
        server = request.getfixturevalue("server")
        new, old = (new_machine().project(remote="git@host.example:a/b.git").connect(server) for _ in "12")
        old = old.using(first_release)
    steered = {
        "text": "Asked: Add a total\nChanged: a.py\n  + x\nAsked: In cents",
        "kind": "turn",
        "version": 2,
    }
    new.load(steered | {"parts": ["asked", "changed", "steered"], "audience": "team", "author": "ann"})
    new.put("cart.py", code("total"))
    first = new.remember("Totals are floats", "--kind", "decision", "--file", "cart.py")
    for text in ("Totals are integer cents", "Totals are Decimal objects"):
        new.remember(text, "--supersedes", first)
    old.remember("Refunds need an approver", "--kind", "decision")
    for project in (new, old, new):
        project.cli("sync")
    assert sorted(old.texts()) == sorted(new.texts())
    assert sorted(old.texts("decision")) == ["Refunds need an approver", "Totals are Decimal objects"]
    # It imports our export, too.
    other = new_machine().project().using(first_release)
    other.cli("import", "-", stdin=new.cli("export").stdout)
    assert sorted(other.texts()) == sorted(new.texts())
