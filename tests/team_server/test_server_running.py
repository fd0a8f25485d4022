"""Running the team server: its commands, its SQLite file, and its life through restarts and restores."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.team_server import Member, TeamServer, answer, free_port, record, refusal, tombstone

from cogniz_hooks.system.errors import Fault
from cogniz_hooks.team_server import keys
from cogniz_hooks.team_server.access import RateLimit
from cogniz_hooks.team_server.database import Database


@pytest.fixture
def dana(team):
    with Member(team, team.create_key("dana")) as member:
        yield member


@pytest.mark.slow
def test_keys_are_made_listed_and_revoked_while_it_runs(team):
    admin = team.machine.project(git=False)
    (key,) = admin.cli("keys", "create", "dana", "--project", "shop", "--project", "blog").stdout.splitlines()
    (listed,) = admin.json("keys", "list")
    assert key.startswith("mp_")
    assert key.startswith(listed["id"])
    assert len(key) > len(listed["id"]) + 32
    assert (listed["user"], listed["projects"], listed["revoked_at"]) == ("dana", ["blog", "shop"], None)
    assert key.encode() not in team.machine.stored_bytes()
    assert {path.stat().st_mode & 0o077 for path in team.machine.data.iterdir()} == {0}

    with Member(team, key) as first, Member(team, team.create_key("dana")) as second:
        first.store("Mine")
        assert "1 key of dana" in admin.cli("keys", "revoke", listed["id"]).stderr
        assert refusal(first.get("/user-stats")) == (401, "invalid_api_key")
        assert second.texts() == ["Mine"]
        admin.cli("keys", "revoke", "dana")
        assert second.get("/user-stats").status_code == 401
    assert "blog, shop" in admin.cli("keys", "list").stdout


def test_unusable_names_are_refused(tmp_path):
    with closing(Database(f"sqlite:///{tmp_path}/team.db")) as database:
        for user, projects in (("", []), ("a\nb", []), ("dana ", []), ("x" * 65, []), ("dana", [""])):
            with pytest.raises(Fault, match="printable"):
                keys.create(database, user, projects)
        with pytest.raises(Fault, match="no key or user"):
            keys.revoke(database, "dana")


def test_without_the_extra_the_fix_is_named(project):
    script = "import sys; sys.modules['fastapi'] = None; from cogniz_hooks.cli import main; main()"
    done = project.run([sys.executable, "-c", script, "serve"])
    (line,) = done.stderr.decode().splitlines()
    assert done.returncode == 1
    assert "python3 install.py --server" in line


def test_other_commands_load_none_of_the_server():
    script = "import sys, cogniz_hooks.cli.serve; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"fastapi", "sqlalchemy", "cogniz_hooks.team_server"} & set(loaded)


def test_a_port_in_use_is_one_line(project):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = project.cli("serve", "--port", taken.getsockname()[1], status=1)
    (line,) = done.stderr.splitlines()
    assert "cannot listen on 127.0.0.1" in line


def test_the_database_may_come_from_the_environment(project):
    address = f"postgresql://dana:hunter2@127.0.0.1:{free_port()}/team"
    (line,) = project.cli("keys", "list", status=1, COGNIZ_DATABASE_URL=address).stderr.splitlines()
    assert "cannot use the database postgresql://dana@127.0.0.1" in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://127.0.0.1:{port}/team?password=hunter2",
        "postgresql://dana:x@hunter2@127.0.0.1:{port}/team",
        "postgresql://dana:hunter2/team",
        "postgresql://dana:hunter2@127.0.0.1:{port}/team?port=x&host=127.0.0.1",
        "postgres://dana:hunter2@127.0.0.1:{port}/team?nonsense=1",
        "mysql://dana:hunter2@127.0.0.1/team",
        "host=127.0.0.1 password=hunter2",
        "sqlite://",
    ],
)
def test_a_bad_address_is_one_line_without_the_password(address):
    with pytest.raises(Fault) as raised:
        Database(address.format(port=free_port()))
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Not a database. " * 100)
    with pytest.raises(Fault, match="not a database"):
        Database(f"sqlite:///{path}")
    assert path.read_text() == "Not a database. " * 100


@pytest.mark.slow
def test_several_commands_may_meet_a_new_database_at_once(project):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda user: project.cli("keys", "create", user), "abc"))
    with closing(Database(f"sqlite:///{project.machine.data}/server.db")) as database:
        assert sorted(key.user for key in keys.list_all(database)) == ["a", "b", "c"]


def test_the_rate_limit_refills():
    limit = RateLimit(per_minute=3)
    assert [limit.seconds_to_wait("key", now) for now in (0, 0, 0, 0, 15, 21, 21)] == [0, 0, 0, 20, 5, 0, 19]
    assert [limit.seconds_to_wait("key", 9000) for _ in range(4)] == [0, 0, 0, 20]


def test_a_busy_key_gets_429_and_others_do_not(tmp_path):
    with (
        TeamServer(tmp_path / "server", rate_limit=1) as server,
        Member(server, server.create_key("dana")) as dana,
        Member(server, server.create_key("eli")) as eli,
    ):
        answer(dana.get("/user-stats"))
        reply = dana.get("/user-stats")
        assert refusal(reply) == (429, "rate_limited")
        assert 0 < int(reply.headers["Retry-After"]) <= 60
        answer(eli.get("/user-stats"))


@pytest.mark.slow
def test_a_kill_loses_nothing_and_a_restore_is_noticed(team, dana):
    old = dana.batch(record("a"))["receipt"]
    backup = team.backup()
    lost = dana.batch(record("b"))["receipt"]
    team.kill()
    team.start()
    assert dana.fed("id", seen=[old, lost]) == ["a", "b"]

    team.restore(backup)
    dana.batch(record("c"), record("d"))  # The new history grows longer than the lost one.
    assert refusal(dana.ask("/changes", cursor=lost)) == (409, "history_changed")
    assert refusal(dana.offer("/batch", records=[record("e")], seen=[lost])) == (409, "history_changed")
    assert dana.fed("id", cursor=old) == ["c", "d"]


def test_forgotten_and_replaced_text_leaves_the_disk(team, dana):
    def is_on_disk(word):
        return word.encode() in team.machine.stored_bytes()

    dana.batch(record("a", "zebrafish " * 2000, metadata={"x": "okapi"}), record("b", "A giraffe"))
    plain = dana.store("A quokka")
    assert all(map(is_on_disk, ("zebrafish", "okapi", "quokka")))
    dana.batch(tombstone("a"))
    assert not is_on_disk("zebrafish")
    assert not is_on_disk("okapi")
    answer(dana.put("/update", json={"memory_id": plain, "content": "A wombat"}))
    assert not is_on_disk("quokka")
    answer(dana.delete(f"/memory/{plain}"))
    assert not is_on_disk("wombat")
    assert is_on_disk("giraffe")
