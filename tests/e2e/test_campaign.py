"""A quick, seeded part of the fault campaign."""

import json
import sqlite3
import sys
from contextlib import closing

import pytest
from campaign.damage import damage_and_repair, exported, repair
from campaign.kills import kill_storm
from campaign.leaks import feed_secrets
from campaign.upgrade import upgrade_under_load
from campaign.warm_faults import warm_storm
from support.machine import CLONE, Reply, code


@pytest.mark.slow
def test_no_acknowledged_save_is_lost_or_doubled_under_kills(project, server):
    figures = kill_storm(project, server, saves=120)
    assert figures.pop("acknowledged") > 80 and figures.pop("hooks killed") + figures.pop("workers killed")
    assert set(figures.values()) == {0}, figures


@pytest.mark.slow
def test_every_save_lands_once_whatever_befalls_the_warm_process(project):
    figures = warm_storm(project, saves=90)
    assert (figures["lost"], figures["doubled"], figures["processes left"]) == (0, 0, 0)


@pytest.mark.slow
def test_no_secret_of_any_shape_is_kept_or_sent(project, server):
    figures = feed_secrets(project, server, count=56)
    assert figures["memories"] > 60 and figures["detect-secrets finds in the input"] > 10
    assert (
        figures["in our files"]
        == figures["in requests"]
        == figures["detect-secrets finds in the export"]
        == []
    )


@pytest.mark.slow
def test_an_upgrade_of_the_format_under_load_loses_nothing(project):
    assert upgrade_under_load(project, saves=48) == {"saves": 48, "lost": 0, "doubled": 0}


def test_a_damaged_store_is_set_aside_and_what_is_readable_is_salvaged(project):
    figures = damage_and_repair(project, memories=200, share=0.05, seed=0)
    assert 160 < figures["salvaged"] < figures["of"]
    assert (figures["altered or revived"], figures["damaged file kept"]) == (0, True)
    assert project.json("search", "fact")


@pytest.mark.slow
def test_a_lost_header_loses_nothing_not_even_the_log_the_outbox_or_a_tombstone(project, server):
    project.connect(server).remember("Already delivered")
    project.load({"id": "gone", "text": "Forgotten"})
    project.cli("forget", "gone")
    project.cli("sync")
    server.stop()
    path = project.store_path()
    with closing(sqlite3.connect(path)) as reader:  # It keeps the log from being folded into the file.
        reader.execute("SELECT * FROM memories").fetchall()
        project.remember("Only in the log")
        before = exported(project)
        project.machine.settle()
        data, log = path.read_bytes(), path.with_name(f"{path.name}-wal").read_bytes()
    assert b"Only in the log" not in data
    path.write_bytes(b"x" * 100 + data[100:])
    path.with_name(f"{path.name}-wal").write_bytes(log)

    server.start()
    repair(project)
    project.load({"id": "gone", "text": "Forgotten"})
    project.cli("sync")
    assert exported(project) == before
    assert [len(server.contents(text)) for text in ("Already delivered", "Only in the log")] == [1, 1]


def test_a_store_of_a_newer_format_is_not_repaired_either(project):
    project.remember("From the future")
    project.machine.settle()
    path = project.store_path()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    assert "newer cogniz-hooks" in project.cli("doctor", "--repair", status=1).stdout
    assert path.read_bytes() == before and list(path.parent.glob("*.db.*")) == []


def test_saves_wait_beside_a_store_that_cannot_grow(project):
    project.remember("Before the disk filled")
    project.machine.settle()
    given = {"file_path": "a.py", "content": code("total")}
    payload = json.dumps({"cwd": str(project.root), "tool_name": "Write", "tool_input": given})
    nearly_full = ["sh", "-c", 'ulimit -f 8; exec "$@"', "sh", sys.executable, CLONE / "hooks/auto-save.py"]
    assert "kept aside" in Reply.of(project.run(nearly_full, payload)).notice
    assert "def total" in project.texts()[0]


def test_a_payload_of_100_mb_is_refused_within_100_mb_of_memory(project):
    capped = ["sh", "-c", 'ulimit -d 100000; exec "$@"', "sh", sys.executable, CLONE / "hooks/auto-save.py"]
    payload = b'{"prompt": "' + b"x" * 100_000_000 + b'"}'
    assert "over 16 MB" in Reply.of(project.run(capped, payload)).notice
