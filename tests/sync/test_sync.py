import json
import os
import signal
import sqlite3
from contextlib import closing

import pytest
from support.fake_cogniz import HANG, LOSE_REPLY, FakeCogniz
from support.machine import code, wait_for

from cogniz_hooks.sync.launch import SYNC_LOCK, UPKEEP_LOCK
from cogniz_hooks.system.lock import Lock

REMOTE = "git@host.example:acme/shop.git"


@pytest.fixture
def linked(project, server):
    return project.connect(server)


@pytest.fixture
def pair(new_machine, server):
    return [new_machine().project(remote=REMOTE).connect(server) for _ in range(2)]


def pending(project):
    project.machine.settle()
    return project.json("status")["pending"]


def remember_with_one_attempt(project, text):
    """With upkeep to do, a slow worker would still be running when its next attempt is due."""
    with Lock(str(project.store_path().with_name(UPKEEP_LOCK)), 60):
        memory_id = project.remember(text)
        project.machine.settle()
    return memory_id


def test_a_turn_costs_one_call_and_uploads_only_its_changes(linked, server):
    session = linked.session()
    session.turn("my-prompt", "my-answer", {"a.py": code("first"), "b.py": code("second")})
    session.turn("Only talk", "No file was changed in this one.")
    assert pending(linked) == 0
    once_for_the_key, request = server.requests
    assert once_for_the_key["path"] == "/user-stats"
    assert "def first" in request["body"]["content"] and "def second" in request["body"]["content"]
    assert "my-" not in json.dumps(request["body"])
    assert (request["body"]["project_id"], request["body"]["infer"]) == ("shop", False)


@pytest.mark.slow
def test_whole_turns_go_when_asked_and_local_notes_and_commits_never(linked, server):
    linked.commit("a-commit")
    linked.configure(cogniz={"upload": "turns"})
    linked.cli("import")
    linked.remember("a-local-note", "--audience", "local")
    linked.session().turn("my-prompt", "my-answer")
    linked.cli("sync", "--all")
    (content,) = server.contents()
    assert content.startswith("Asked: my-prompt\nAnswer: my-answer")


@pytest.mark.slow
def test_connecting_uploads_nothing_old_until_sync_all(project, server):
    project.remember("From before")
    project.session().prompt("Left open")
    project.cli("login", "--url", server.url, stdin=server.key)
    project.cli("sync")
    assert server.rows == []
    project.cli("sync", "--all")
    project.cli("sync", "--all")
    assert len(server.contents("From before")) == len(server.rows) == 1


@pytest.mark.slow
@pytest.mark.parametrize("mangles_text", [False, True])
def test_another_machine_is_briefed_with_the_same_memory(pair, server, mangles_text):
    server.mangles_text = mangles_text
    first, second = pair
    first.remember("Totals are in cents, déjà 店", "--kind", "decision", "--file", "my cart,1.py")
    first.cli("sync")
    second.configure(cogniz={"remote_wait": 8})
    assert "Totals are in cents" in second.session().start().context
    (theirs,), (ours,) = first.memories(), second.memories()
    assert theirs | {"created_at": ""} == ours | {"created_at": ""}
    second.cli("sync", "--all")
    assert len(server.rows) == 1


def test_like_named_repositories_on_two_machines_stay_apart(new_machine, server):
    first, second = (
        new_machine().project(remote=f"git@{host}:acme/shop").connect(server)
        for host in ("one.example", "two.example")
    )
    first.remember("Only for the first")
    first.cli("sync")
    second.cli("sync", status=1)
    assert second.memories() == []


@pytest.mark.slow
def test_a_keyword_searches_what_other_clients_wrote(linked, server):
    linked.configure(cogniz={"remote_wait": 8})
    session = linked.session()
    session.start()
    server.add("shop", "Refunds above 500 need a second approver", "decision")
    assert session.prompt("Rename the refunds module").context == ""
    assert len(server.calls("/search")) == 1
    assert "second approver" in session.prompt("What did we decide about refunds?").context
    assert len(linked.memories("decision")) == 1


@pytest.mark.slow
@pytest.mark.parametrize("is_newest_first", [True, False])
def test_a_pull_pages_through_everything_and_later_only_what_is_new(linked, server, is_newest_first):
    server.is_newest_first = is_newest_first
    for number in range(730):
        server.add("shop", f"Fact {number}")
    linked.cli("sync")
    for removed in (0, 200):
        del server.rows[:removed]
        server.add("shop", f"Newer {removed}")
        server.requests.clear()
        with closing(sqlite3.connect(linked.store_path())) as database, database:
            database.execute("UPDATE remotes SET pulled_at = 0")
        linked.session().start()
        linked.machine.settle()
        assert f"Newer {removed}" in linked.texts() and (removed or len(server.requests) <= 2)
    assert linked.json("status")["memories"] == 732


def test_a_server_that_ignores_the_offset_does_not_loop(linked, server):
    server.honours_offset = False
    for number in range(150):
        server.add("shop", f"Fact {number}")
    linked.cli("sync")
    assert len(server.calls("/search")) == 2


@pytest.mark.slow
def test_saves_made_while_the_server_is_down_arrive_once_with_no_command(linked, server):
    server.stop()
    session = linked.session()
    notices = [session.turn(f"Step {n}", files={f"f{n}.py": code(f"step_{n}_")}).notice for n in range(20)]
    assert pending(linked) == 20
    server.start()
    notices.append(linked.session().start().notice)
    linked.machine.settle()
    assert [len(server.contents(f"step_{n}_")) for n in range(20)] == [1] * 20
    assert sum("sync is failing" in notice for notice in notices) <= 1 and pending(linked) == 0


def test_a_fault_is_told_once(linked, server):
    linked.env["COGNIZ_API_KEY"] = "a-revoked-key"
    linked.remember("Waiting")
    linked.machine.settle()
    first, second = (linked.session().prompt("hello").notice for _ in range(2))
    assert "the key was refused" in first and second == ""
    assert b"a-revoked-key" not in linked.machine.stored_bytes()


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault, cause",
    [
        ((200, {"success": True}), "without a memory id"),
        ((200, {"success": True, "memory_id": ""}), "without a memory id"),
        ((200, {"message": "Access denied by Imunify360 bot-protection."}), "bot protection"),
        ((403, "<html>One moment, please</html>"), "bot protection"),
        ((500, "oops"), "HTTP 500"),
        ((503, {}), "unavailable"),
        ((429, {"message": "Monthly limit"}), "quota"),
        (LOSE_REPLY, "broke"),
    ],
)
def test_a_failed_store_stays_queued_and_then_arrives_once(linked, server, fault, cause):
    server.fail_next_store(fault)
    remember_with_one_attempt(linked, "Exactly once")
    status = linked.json("status")
    assert status["pending"] == 1
    assert cause in status["faults"][0]
    linked.cli("sync")
    assert len(server.contents("Exactly once")) == 1
    assert linked.json("status")["faults"] == []


def test_a_worker_killed_before_it_hears_the_answer_does_not_send_twice(linked, server):
    def store_and_hang(method, path, body):
        server.fault = lambda *_: None
        server.add(body["project_id"], body["content"])
        return HANG

    linked.cli("sync")
    server.fault = store_and_hang
    linked.remember("Exactly once")
    wait_for(lambda: server.rows)
    os.kill(linked.machine.workers()[0], signal.SIGKILL)
    linked.cli("sync")
    assert len(server.rows) == 1


@pytest.mark.slow
def test_over_quota_nothing_is_tried_until_the_time_is_up(linked, server):
    server.fault = lambda *_: (429, {}, {"Retry-After": 600})
    linked.remember("First")
    linked.machine.settle()
    linked.session().start()
    linked.session().turn("What did we do earlier about refunds?", files={"a.py": code("total")})
    assert pending(linked) == 2 and len(server.requests) == 1


def test_a_refused_record_is_set_aside_and_blocks_nothing(linked, server):
    server.fault = lambda method, path, body: "poison" in str(body) and (400, {"message": "Bad content"})
    linked.load({"id": "bad", "text": "poison"}, {"text": "Fine"})
    assert "Bad content" in linked.cli("sync", status=1).stderr
    assert len(server.rows) == 1
    assert linked.json("status")["refused"] == [{"id": "bad", "reason": "HTTP 400: Bad content"}]
    linked.cli("forget", "bad")
    linked.cli("sync")


@pytest.mark.slow
def test_a_record_that_breaks_the_server_is_set_aside_but_an_outage_sets_none_aside(linked, server):
    server.fault = lambda method, path, body: path == "/store" and (500, {})
    linked.load({"id": "bad", "text": "poison"}, {"text": "Fine"})
    for _ in range(10):
        linked.cli("sync", status=1)
    assert linked.json("status")["refused"] == []
    server.fault = lambda method, path, body: "poison" in str(body) and (500, {})
    # Only a round that tries both counts against the record, so no worker may send the good one alone.
    for number in range(2):
        with Lock(str(linked.store_path().with_name(SYNC_LOCK)), wait=60):
            linked.remember(f"Fine {number}")
            linked.machine.settle()
        linked.cli("sync", status=1)
    assert len(server.contents("Fine")) == 3
    refused = linked.json("status")["refused"]
    assert [each["id"] for each in refused] == ["bad"]


@pytest.mark.slow
def test_a_hung_server_delays_one_hook_and_no_more(linked, server):
    server.fault = lambda *_: HANG
    linked.remember("Refunds need an approver")
    assert "approver" in linked.session().start().context
    linked.configure(cogniz={"remote_wait": 8})
    linked.session().prompt("What did we decide about shipping?")
    # Had the hook waited, the worker's request would have timed out by now.
    assert linked.json("status")["faults"] == []
    wait_for(lambda: len(linked.machine.workers()) == 1)
    linked.machine.settle()
    assert "did not answer" in linked.json("status")["faults"][0]


def test_the_key_never_follows_a_redirect(linked, server):
    elsewhere = FakeCogniz()
    server.fault = lambda method, path, body: (307, "", {"Location": elsewhere.url + path})
    assert "redirects" in linked.cli("sync", status=1).stderr
    elsewhere.stop()
    assert elsewhere.requests == []


@pytest.mark.parametrize("route", ["memory", "delete"])
def test_forgetting_reaches_the_server_and_other_machines(pair, server, route):
    server.delete_route = route
    first, second = pair
    memory_id = first.remember("Zanzibar is the codename")
    first.cli("sync")
    second.cli("sync")
    assert "Deleted at" in first.cli("forget", memory_id).stdout
    assert server.contents("Zanzibar") == []
    second.cli("sync")
    assert second.memories() == [] and b"zanzibar" not in second.machine.stored_bytes().lower()
    assert len(server.rows) == 1


def test_forgetting_offline_says_so_and_also_removes_a_copy_that_was_never_confirmed(linked, server):
    server.fail_next_store(LOSE_REPLY)
    memory_id = remember_with_one_attempt(linked, "Zanzibar is the codename")
    server.stop()
    assert f"A copy survives at {server.url}" in linked.cli("forget", memory_id).stdout
    server.start()
    linked.cli("sync")
    assert server.contents("Zanzibar") == [] and linked.memories() == []


@pytest.mark.slow
@pytest.mark.parametrize("was_ever_reached", [True, False])
def test_what_waits_for_one_server_is_not_sent_to_another(linked, server, was_ever_reached):
    if was_ever_reached:
        linked.cli("sync")
    server.stop()
    linked.remember("For the first server")
    other = FakeCogniz()
    linked.machine.settle()
    linked.connect(other).cli("sync")
    assert other.rows == [] and linked.json("status")["waiting_elsewhere"] == {server.url: 1}
    linked.cli("sync", "--all")
    other.stop()
    assert len(other.rows) == 1
    assert linked.json("status")["waiting_elsewhere"] == ({server.url: 1} if was_ever_reached else {})


def test_a_folder_named_project_is_adopted_only_with_consent(new_machine, server):
    server.add("shop", "From the old hooks")
    unasked, detecting, agreeing = (new_machine().project(remote=REMOTE) for _ in range(3))
    assert "named after this folder" in unasked.cli("login", "--url", server.url, stdin=server.key).stderr
    detecting.connect(server).configure(projects={"auto-detect": True})
    agreeing.cli("login", "--url", server.url, "--yes", stdin=server.key)
    for project, expected in ((unasked, 0), (detecting, 1), (agreeing, 1)):
        project.cli("sync")
        assert len(project.memories()) == expected


def test_the_remote_project_stays_the_same_when_the_repository_gains_a_remote(linked, server):
    linked.cli("sync")
    linked.git("remote", "add", "origin", REMOTE)
    linked.remember("Later")
    linked.cli("sync")
    assert [row["project"] for row in server.rows] == ["shop"]


def test_login_checks_the_key_and_logout_deletes_it(project, server):
    failed = project.cli("login", "--url", server.url, stdin="a-wrong-key", status=1)
    assert "refused" in failed.stderr and "a-wrong-key" not in failed.stderr
    assert project.json("status")["url"] is None
    done = project.cli("login", "--url", server.url, stdin=f"\ufeff{server.key}\r\n")
    assert "12 of 1000 calls" in done.stdout and "cannot tell users apart" in done.stdout
    assert project.machine.project("other").json("status")["url"] is None
    project.cli("logout")
    assert server.key.encode() not in project.machine.stored_bytes()


@pytest.mark.slow
def test_a_new_key_is_the_same_account_only_if_it_sees_what_was_uploaded(linked, server):
    linked.remember("Uploaded with the first key")
    linked.cli("sync")
    server.key = "second-key-of-the-same-account"
    linked.connect(server).cli("sync", "--all")
    assert len(server.rows) == 1

    server.key, server.rows = "key-of-another-account", []
    linked.connect(server).cli("sync")
    assert server.rows == [] and linked.json("status")["never_sent"] == 1
    linked.cli("sync", "--all")
    assert len(server.rows) == 1
    assert "A copy survives" in linked.cli("forget", linked.memories()[0]["id"]).stdout
