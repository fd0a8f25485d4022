import json
import re
import time
from datetime import datetime, timezone

import click
import pytest
from support.machine import code

from cogniz_hooks.cli import commands

LONG_AGO = "2020-01-01"


def old_turn(name, session, text):
    return {
        "id": name,
        "kind": "turn",
        "session": session,
        "created_at": LONG_AGO,
        "text": f"Asked: {text}\nAnswer: Done so.",
    }


def test_optimize_shows_asks_and_removes_only_clutter(project):
    memories = [
        {"id": "repeat", "text": "Cart totals are kept in integer cents."},
        {"id": "fuller", "text": "Cart totals are kept in integer cents internally", "created_at": LONG_AGO},
        {"id": "opposite", "text": "Cart totals are never kept in integer cents"},
        {"id": "above", "text": "Retry when status >= 500"},
        {"id": "below", "text": "Retry when status <= 500"},
        {"id": "up", "text": "Copy data from staging to prod"},
        {"id": "down", "text": "Copy data to staging from prod"},
        {"id": "thirty", "text": "Payment retries stop after 30 seconds"},
        {"id": "sixty", "text": "Payment retries stop after 60 seconds"},
        {"id": "for-team", "text": "Payment retries stop after 60 seconds", "audience": "team"},
        old_turn("unused", "a", "Rename the parcel label"),
        old_turn("recalled", "b", "Fix the voucher_expiry timezone"),
        old_turn("beside-it", "b", "Tidy the imports"),
    ]
    project.load(*memories)
    assert "voucher_expiry" in project.session().prompt("Remember the voucher_expiry timezone?").context

    asked = project.cli("optimize")
    assert "repeats fuller" in asked.stdout and "Nothing was removed" in asked.stderr
    assert {each["id"] for each in project.json("optimize")} == {"repeat", "unused"}
    project.cli("optimize", "--yes")
    project.load(*memories)
    assert {each["id"] for each in memories} - {each["id"] for each in project.memories()} == {
        "repeat",
        "unused",
    }


@pytest.mark.slow
def test_optimize_leaves_the_back_end_and_unsent_memories_alone(project, server):
    project.connect(server)
    for _ in range(2):
        project.remember("Deploys happen on Tuesdays")
    project.cli("sync")
    project.cli("optimize", "--yes")
    project.cli("sync")
    assert (len(server.rows), len(project.texts())) == (2, 2)
    server.stop()
    for _ in range(2):
        project.remember("Backups happen on Fridays")
    assert project.json("optimize") == []


def test_nothing_of_a_pause_is_captured_then_or_later(project):
    transcripts = project.machine.home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project.root))
    (transcripts / "memory").mkdir(parents=True)

    def unhooked_turn(word):
        where = {
            "sessionId": word,
            "cwd": str(project.root),
            "timestamp": datetime.now(timezone.utc).isoformat(),
        }
        prompt = {"type": "user", "promptId": word, "message": {"content": f"Tell me about {word}"}}
        answer = {
            "type": "assistant",
            "message": {"content": f"The {word} is ready now.", "stop_reason": "end_turn"},
        }
        (transcripts / f"{word}.jsonl").write_text(
            "".join(json.dumps(where | row) + "\n" for row in (prompt, answer))
        )

    project.remember("Totals are in cents")
    project.commit("Before")
    session = project.session()
    project.cli("pause")
    started = session.start()
    assert "in cents" in started.context and "paused" in started.notice and project.json("status")["paused"]
    session.turn("Plan the hushed merger", "The hushed plan.", {"plan.py": code("hushed")})
    unhooked_turn("hushed")
    (transcripts / "memory/note.md").write_text("# Merger\nIt is hushed.\n")
    project.commit("Add the hushed plan")
    assert "paused" in project.cli("import", status=1).stderr

    project.cli("resume")
    project.git("commit", "-q", "--amend", "--no-edit", GIT_COMMITTER_DATE=f"{int(time.time()) + 60} +0000")
    project.commit("After")
    unhooked_turn("invoice")
    session.turn("Add the tax", "Tax is added last.")
    session.event("PostCompact", compact_summary="We planned the hushed merger, and added the tax.")
    project.cli("import")
    assert b"hushed" not in project.machine.stored_bytes()
    assert sorted(project.texts("commit")) == ["After", "Before"] and len(project.texts("turn")) == 2


@pytest.mark.slow
def test_projects_lists_stores_and_removes_one_when_told_twice(machine):
    shop, blog = machine.project("shop"), machine.project("blog")
    shop.remember("About the shop")
    blog.remember("About the blog")
    machine.settle()
    listed = [(each["name"], each["memories"], each["folder"]) for each in shop.json("projects")]
    assert listed == [("blog", 1, str(blog.root)), ("shop", 1, str(shop.root))]
    assert "--yes" in shop.cli("projects", "remove", "blog", status=1).stderr and blog.texts()
    assert "no project" in shop.cli("projects", "remove", "../shop", "--yes", status=1).stderr
    shop.cli("projects", "remove", "blog", "--yes")
    assert b"About the blog" not in machine.stored_bytes() and shop.texts()


def test_a_shell_completes_commands_and_ids(project):
    def completions(words):
        variables = {"COMP_WORDS": f"cogniz-hooks {words}", "COMP_CWORD": str(len(words.split()))}
        return project.cli(_COGNIZ_HOOKS_COMPLETE="bash_complete", **variables).stdout.split()

    memory_id = project.remember("Totals are in cents")
    assert completions("opt") == ["plain,optimize"]
    assert completions(f"show {memory_id[:2]}") == [f"plain,{memory_id[:8]}"]
    assert (
        project.run(
            ["bash", "-e"], project.cli("completion", "bash").stdout + "complete -p cogniz-hooks"
        ).returncode
        == 0
    )


def test_every_commands_help_has_an_example():
    context = click.Context(commands)
    every = [commands.get_command(context, name) for name in commands.list_commands(context)]
    shown = [command for command in every if not command.hidden]
    assert [each.name for each in shown if f"cogniz-hooks {each.name}" not in each.get_help(context)] == []
