"""Decision records and claude-mem's database, as `install` and `import` take them in.

data/claude-mem.db was made by the code of claude-mem 13.25.3, for the projects shop, blog and shopping.
"""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from support.inside import opened
from support.machine import DATA

from cogniz_hooks.operations.moving_in import decision_records

RECORD = (
    "# Use Postgres\n\n## Status\n\nAccepted\n\n## Context\n\nWe need joins.\n\n## Decision\n\nPostgres.\n"
)
SHOP = {
    "Totals are whole cents",
    "The gateway retries twice",
    "Request: Fix the cart",
    "Refunds no longer round up",
}


@pytest.fixture
def database(machine):
    (machine.home / ".claude-mem").mkdir()
    return shutil.copy(DATA / "claude-mem.db", machine.home / ".claude-mem/claude-mem.db")


def observe(database, title, *, session="new", files=(), folder=None, kind="change", at=1767225600):
    rows = {
        "sdk_sessions": {"content_session_id": session, "memory_session_id": f"m-{session}"}
        | {"started_at": "", "started_at_epoch": 0},
        "observations": {"memory_session_id": f"m-{session}", "type": kind, "title": title}
        | {"files_read": json.dumps(list(map(str, files))), "created_at": "", "created_at_epoch": at * 1000},
    }
    if folder:
        rows["tool_uses"] = {"tool_use_id": "t", "content_session_id": session, "tool_name": "Read"}
        rows["tool_uses"] |= {"cwd": str(folder), "created_at": "", "created_at_epoch": 0}
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, row in rows.items():
            marks = ", ".join("?" * len(row))
            insert = f"INSERT OR IGNORE INTO {table} (project, {', '.join(row)}) VALUES ('shop', {marks})"
            connection.execute(insert, list(row.values()))


def titles(project):
    return {each["text"].partition("\n")[0] for each in project.memories() if each["agent"] == "claude-mem"}


def test_only_this_projects_rows_come_in_and_only_once(project, database):
    before = database.read_bytes()
    assert project.json("import", database) == {"added": 4, "skipped": 0}
    assert titles(project) == SHOP
    (decision,) = project.memories("decision")
    assert decision["text"].endswith("The cart now sums integers.\n- Rounding happens once")
    assert decision["files"] == ["cart.py"]
    project.cli("forget", decision["id"])
    assert project.json("import", database) == {"added": 0, "skipped": 4}
    assert database.read_bytes() == before


def test_they_are_redacted_and_never_uploaded(project, database, server):
    observe(database, "The token is ghp_" + "a1B2" * 9)
    observe(database, "The password is zanzibar", files=[project.root / ".env"])
    observe(database, "The owner lives in zanzibar", kind="sensitive")
    project.connect(server, upload="turns").cli("import", database)
    project.cli("sync", "--all")
    assert server.contents() == []
    stored = project.machine.stored_bytes()
    assert b"The token is" in stored and b"a1B2a1B2" not in stored and b"zanzibar" not in stored


def test_another_folder_of_the_same_name_stays_out(project, database):
    twin = project.machine.project("client/shop")
    observe(database, "Ours by folder", session="a", folder=project.root)
    observe(database, "Ours by file", session="b", files=[project.root / "cart.py"])
    observe(database, "Theirs by folder", session="c", folder=twin.root)
    observe(database, "Doubtful by file", session="d", files=["/gone/shop/cart.py"])
    assert "Left out 5 records" in project.cli("import", database).stderr
    assert titles(project) == {"Ours by folder", "Ours by file"}
    project.cli("import", "--claim", database)
    assert titles(project) == {"Ours by folder", "Ours by file", "Doubtful by file", *SHOP}


def test_what_was_paused_or_forgotten_here_stays_out(project, database):
    project.session("s1").turn("Fix the cart", "It is in cents now.")
    project.cli("forget", project.memories("turn")[0]["id"])
    project.cli("pause")
    observe(database, "Said in a pause", at=time.time())
    project.cli("resume")
    project.cli("import", database)
    assert titles(project) == {"Refunds no longer round up"}


def test_its_decisions_do_not_push_the_users_out_of_the_brief(project, database):
    project.remember("Invoices are immutable", "--kind", "decision")
    for number in range(30):
        observe(database, f"Button {number} is blue", kind="decision", at=time.time())
    project.cli("import", database)
    assert "Invoices are immutable" in project.session().start().context


def test_another_database_is_named_as_such(project):
    with closing(sqlite3.connect(project.root / "other.db")) as connection:
        connection.execute("CREATE TABLE things (name)")
    assert "database of claude-mem" in project.cli("import", "other.db", status=1).stderr


def test_where_decision_records_are_found(project):
    found = ["DECISIONS.md", "doc/architecture/decisions/0001-db.md", "docs/adr/0001-db.md", "why/0001-db.md"]
    for name in [*found, "README.md", "docs/adrenaline.md", "vendor/lib/docs/adr/0001.md", "tmp/adr/1.md"]:
        project.put(name, RECORD)
    project.put(".adr-dir", "why/\r\n")
    project.put(".gitignore", "tmp/\n")
    with opened(project) as (workspace, store):
        places = [str(path.relative_to(project.root)) for path in decision_records(workspace, store)]
    assert places == [name.removesuffix("/0001-db.md") for name in found]


@pytest.mark.slow
def test_install_imports_both_only_with_consent(project, database):
    project.commit("Start", {"docs/adr/0001-db.md": RECORD})
    said = project.cli("install", "--agent", "claude").stdout
    assert "cogniz-hooks import docs/adr" in said and "claude-mem's 4 records" in said
    assert project.memories("decision") == []
    project.cli("install", "--agent", "claude", "--yes")
    assert len(project.memories("decision")) == 2
    said = project.cli("install", "--agent", "claude").stdout
    assert "To import" not in said
