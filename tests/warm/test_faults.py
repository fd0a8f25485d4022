"""The warm process is absent, killed, frozen, slow or outdated, and no event is lost or doubled."""

import os
import shlex
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from support.machine import code, wait_for
from support.warm import (
    ClientProject,
    WarmProject,
    all_of_ours,
    free_lanes,
    lanes,
    owner,
    ready,
    with_a_copy_of_the_product,
)

ASK = "How did we round the cart total?"
DECISION = "The cart total is rounded to whole cents."


@pytest.fixture
def client(project):
    project.env["COGNIZ_DEBUG"] = "1"
    project.remember(DECISION, "--kind", "decision")
    with owner(project):
        ready(project.machine)
        yield ClientProject(project)


@contextmanager
def held_before_its_reply(project, send, table):
    """The log is a hook's last step, and it waits there for as long as that is a pipe without a reader."""

    def rows():
        with closing(sqlite3.connect(store)) as database:
            return database.execute(f"SELECT count(*) FROM {table}").fetchone()

    def release():
        log.rename(pipe)
        ends.append(os.open(pipe, os.O_RDWR))

    store, log, ends = project.store_path(), project.machine.data / "debug.log", []
    pipe, before = project.machine.folder / "pipe", rows()
    log.unlink(missing_ok=True)
    os.mkfifo(log)
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(send)
        try:
            wait_for(lambda: rows() != before)
            yield reply
        finally:
            release()
    os.close(ends.pop())


def assert_is_saved_once(project):
    assert "".join(project.texts("turn")).count("def total") == 1


def test_without_the_process_the_script_runs(project):
    ClientProject(project).session().write("cart.py", code("total"))
    assert_is_saved_once(project)


def test_what_a_killed_process_left_behind_is_passed_by(project):
    with owner(project) as its_owner:
        process = ready(project.machine)
        its_owner.send_signal(signal.SIGSTOP)
        os.kill(process, signal.SIGKILL)
        its_owner.kill()
    ClientProject(project).session().write("cart.py", code("total"))
    assert_is_saved_once(project)


@pytest.mark.parametrize("harm", ["KILL", "STOP"])
def test_a_save_lands_once_if_the_process_is_lost_before_its_commit(client, harm):
    process, git = ready(client.machine), client.machine.folder / "bin" / "git"
    git.parent.mkdir()
    real_git = shlex.quote(shutil.which("git"))
    git.write_text(f'#!/bin/sh\n[ $PPID = {process} ] && kill -s {harm} $PPID\nexec {real_git} "$@"\n')
    git.chmod(0o755)
    client.env["PATH"] = f"{git.parent}{os.pathsep}{os.environ['PATH']}"
    session = client.session()
    wait_for(lambda: session.write("cart.py", code("total")) and process not in all_of_ours(client.machine))
    assert_is_saved_once(client)


def test_a_save_lands_once_if_the_process_is_killed_after_its_commit(client):
    process, session = ready(client.machine), client.session()
    with held_before_its_reply(client, lambda: session.write("cart.py", code("total")), "memories"):
        os.kill(process, signal.SIGKILL)
    assert_is_saved_once(client)


@pytest.mark.parametrize("event", ["start", "prompt"])
def test_context_that_was_noted_and_never_sent_still_arrives(client, event):
    process, session = ready(client.machine), client.session()
    sends = {"start": session.start, "prompt": lambda: session.prompt(ASK)}
    with held_before_its_reply(client, sends[event], "injections") as reply:
        os.kill(process, signal.SIGKILL)
    assert DECISION in reply.result().context


def test_a_frozen_process_is_replaced_with_its_spares(client):
    process = ready(client.machine)
    (lanes(client.machine)[0].parents[1] / "crowded").touch()
    wait_for(lambda: len(free_lanes(client.machine)) == 2)
    frozen = {int(lane.name.split(".")[1]) for lane in lanes(client.machine)}
    os.killpg(process, signal.SIGSTOP)
    session = client.session()
    assert DECISION in session.prompt(f"{ASK} {' ' * 200_000}").context  # More than a pipe holds.
    wait_for(lambda: frozen.isdisjoint(all_of_ours(client.machine)))
    ready(client.machine, other_than=process)


def test_a_frozen_process_ends_with_its_owner(project):
    with owner(project) as its_owner:
        process = ready(project.machine)
        os.kill(process, signal.SIGSTOP)
        wait_for(lambda: b"T" in project.run(["ps", "-o", "stat=", "-p", process]).stdout)
        its_owner.kill()
    wait_for(lambda: not all_of_ours(project.machine))


def test_a_slow_event_holds_up_no_other_session_and_earns_a_spare(client):
    other = ClientProject(client.machine.project("other"))
    with held_before_its_reply(client, lambda: client.session().prompt(ASK), "injections") as reply:
        other.session().write("cart.py", code("total"))
        assert not reply.done()
    assert DECISION in reply.result().context
    wait_for(lambda: len(free_lanes(client.machine)) == 2)
    assert_is_saved_once(other)


def test_a_lane_that_a_dead_client_took_is_replaced(client):
    (lane,) = lanes(client.machine)
    (lane / "taken").touch()
    os.utime(lane / "taken", (0, 0))
    wait_for(lambda: free_lanes(client.machine))


def test_an_event_too_large_for_the_process_runs_cold(client):
    client.session().write("cart.py", code("total") + "# and so on\n" * 100_000)
    assert client.memories("turn")[0]["files"] == ["cart.py"]


@pytest.mark.slow
def test_new_code_answers_the_very_next_event(project):
    project = with_a_copy_of_the_product(project)
    with owner(project):
        WarmProject(project).session().start()
        source = project.clone / "cogniz_hooks/hooks/session_start.py"
        source.write_text(source.read_text().replace(": loaded ", ": newly loaded "))
        assert "newly loaded" in ClientProject(project).session().start().notice
        assert "newly loaded" in WarmProject(project).session().start().notice
