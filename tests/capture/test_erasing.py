"""A large store forgets at once, and its files are rewritten in the background whatever is killed."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from support.inside import opened
from support.machine import CLONE, wait_for

from cogniz_hooks.capture import erasing
from cogniz_hooks.capture.forgetting import forget
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.injections import Injection, Passage
from cogniz_hooks.system.lock import Lock

WORD = b"quillfeath"  # As the index has it, too.
FORGETS_AND_IS_KILLED = """
import os, signal, sys
from cogniz_hooks.capture import erasing, forgetting
from cogniz_hooks.store.database import Store
with Store(sys.argv[1], 60) as store, erasing.about_to_delete(store):
    forgetting.forget(store, "secret")
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.fixture
def large(project):
    """The path of a store that is too large to be rewritten while `forget` waits."""
    project.load({"id": "secret", "text": "Quillfeather owes money"}, {"id": "kept", "text": "Totals round"})
    path = project.store_path()
    project.machine.settle()
    with Store(str(path), 60) as store:
        store.state.set("ballast", "x" * 8_100_000)
    return path


def test_the_text_is_out_of_reach_before_the_files_are_rewritten(project, large):
    with Lock(str(large.with_name(erasing.ERASING_LOCK)), 60):
        assert "being erased" in project.cli("forget", "secret").stdout
        assert project.json("search", "Quillfeather") == []
        assert "Quillfeather" not in project.cli("export").stdout
        assert WORD in project.machine.stored_bytes()


def test_the_files_are_rewritten_with_no_further_command(project, large):
    project.cli("forget", "secret")
    assert WORD not in project.machine.stored_bytes().lower()
    assert [each["id"] for each in project.json("search", "totals")] == ["kept"]


def test_they_are_rewritten_even_if_forget_is_killed(project, large):
    command = [sys.executable, "-c", FORGETS_AND_IS_KILLED, large]
    assert subprocess.run(command, cwd=CLONE, env=project.machine.env).returncode == -signal.SIGKILL
    assert WORD not in project.machine.stored_bytes().lower()


@pytest.mark.parametrize("comes_next", ["a command", "a hook"])
def test_whatever_comes_next_takes_over_from_an_eraser_that_was_killed(project, large, comes_next):
    with Store(str(large), 60) as store, erasing.about_to_delete(store):
        forget(store, "secret")
        for eraser in wait_for(project.machine.workers):
            os.kill(eraser, signal.SIGKILL)
        project.machine.settle()
    assert WORD in project.machine.stored_bytes()
    if comes_next == "a hook":
        project.session().read("README.md")
    else:
        project.cli("list")
    assert WORD not in project.machine.stored_bytes().lower()


def test_the_eraser_outwaits_a_reader_that_holds_the_log(project, large):
    with closing(sqlite3.connect(large, isolation_level=None)) as reader, Store(str(large), 60) as store:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM memories").fetchall()
        project.cli("forget", "secret")
        wait_for(lambda: store.state.get("erasing:rewritten after"))
        assert store.has_deleted_text()
        reader.execute("COMMIT")
        wait_for(lambda: not store.has_deleted_text())
    assert WORD not in project.machine.stored_bytes().lower()


def test_the_eraser_gives_way_to_a_further_deletion(large, monkeypatch):
    monkeypatch.setattr(erasing, "_STEPS_BETWEEN_LOOKS", 200)
    with Store(str(large), 60) as store:
        forget(store, "secret")
        with Lock(str(large.with_name(erasing.FORGETTING_LOCK))):
            assert not erasing._purge_unless_in_the_way(store)
        assert store.has_deleted_text()
        assert store.memories.is_index_sound()


def test_what_another_projects_agent_was_told_of_it_is_erased_too(machine):
    owner, borrower = machine.project("owner"), machine.project("borrower")
    owner.load({"id": "secret", "text": "Quillfeather owes money"})
    with opened(borrower) as (_, store):
        passages = [Passage("Notes:\n"), Passage("> Quillfeather owes money", ["secret"])]
        store.injections.add(Injection("s", "claude", "brief", 0, 0), [], passages)
    owner.cli("forget", "secret")
    assert WORD not in machine.stored_bytes().lower()
    with opened(borrower) as (_, store):
        assert [each.text for each in store.injections.passages(1)] == ["Notes:\n", ""]


def test_a_memory_that_is_forgotten_while_a_hook_quotes_it_is_not_written_again(project):
    project.load({"id": "secret", "text": "Quillfeather owes money"})
    project.cli("forget", "secret")
    with opened(project) as (_, store), store.writing():
        store.injections.add(
            Injection("s", "claude", "brief", 0, 0), [], [Passage("Quillfeather", ["secret"])]
        )
    assert WORD not in project.machine.stored_bytes().lower()
