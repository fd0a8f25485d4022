"""Listing past sessions, and going back into one."""

import json
import os
import shlex
import shutil

import pytest
from support.agents import ALL, Copilot, Kilo, Qwen, needs_agents
from support.machine import code


@pytest.fixture
def worked(project):
    project.commit("Start")
    session = project.session()
    session.turn("Add a total to the cart", "It rounds to cents.", {"cart.py": code("total")})
    project.commit("Add the total")
    return session


def open_ends(project):
    return {each["task"]: each["unfinished"] for each in project.json("sessions", "--unfinished")}


def test_a_session_is_listed_with_its_task_and_outcome(project, worked):
    worked.turn("thanks, commit it", "Committed.")
    (listed,) = project.json("sessions", "--since", "2 days ago")
    facts = [listed[name] for name in ("id", "agent", "branch", "task", "outcome", "unfinished")]
    assert facts == [worked.id, "claude", "main", "Add a total to the cart", "It rounds to cents.", []]
    assert project.cli("sessions").stdout.startswith(f"{worked.id[:8]} ")
    assert project.json("sessions", "--until", "2 days ago") == []
    assert project.json("sessions", "past", "week") == [listed]
    assert project.json("sessions", "last", "March") == []
    assert worked.id in project.cli("reopen", worked.id[:8].upper(), "--print").stdout


def test_what_is_open_on_other_branches_and_worktrees_until_it_is_merged(project, worked):
    project.git("worktree", "add", "-q", "-b", "tax", "../tax")
    taxing = project.at(project.root.parent / "tax").session()
    taxing.prompt("Add tax to the invoice")
    taxing.write("tax.py", code("tax"))
    taxing.fail("pytest", "FAILED test_tax.py::test_rate - AssertionError")
    taxing.stop()
    project.git("switch", "-qc", "coupons")
    project.session().turn("Accept coupons at the till", files={"coupons.py": code("coupons")})
    project.commit("Accept coupons")
    project.git("switch", "-q", "main")
    assert open_ends(project) == {
        "Accept coupons at the till": ["Not merged"],
        "Add tax to the invoice": ["Still failing: pytest", "Uncommitted: tax.py"],
    }
    project.git("merge", "--squash", "coupons")
    project.commit("Coupons")
    assert list(open_ends(project)) == ["Add tax to the invoice"]


def test_a_squashed_branch_is_merged_from_anywhere_and_whatever_came_after(project, worked):
    project.git("switch", "-qc", "coupons")
    project.session().turn("Accept coupons at the till", files={"coupons.py": code("coupons")})
    project.commit("Accept coupons")
    project.git("switch", "-q", "main")
    project.git("merge", "--squash", "coupons")
    project.commit("Coupons")
    project.commit("Rewrite the coupons", {"coupons.py": "RATE = 5\n"})
    assert open_ends(project) == {}
    project.git("switch", "-q", "coupons")
    assert open_ends(project) == {}


def test_a_short_next_step_is_left_open(project, worked):
    project.session().turn("Plan the tax on invoices", "It goes by line. Next: add tests.")
    assert open_ends(project) == {"Plan the tax on invoices": ["Next: add tests."]}


def test_a_brief_judges_the_code_in_the_sessions_own_worktree(project, worked):
    project.git("worktree", "add", "-q", "-b", "tax", "../tax")
    taxing = project.at(project.root.parent / "tax").session()
    taxing.turn("Add tax to the invoice", files={"tax.py": code("tax")})
    assert "its change is still there" in project.cli("reopen", taxing.id, "--brief").stdout


def test_a_later_session_takes_over_what_was_open(project, worked):
    project.session().turn("Add tax to the invoice", "Next: round it.", {"tax.py": code("tax")})
    project.session().turn("Round the tax on invoices", files={"tax.py": code("rounded_tax")})
    assert list(open_ends(project)) == ["Round the tax on invoices"]


def test_reopen_starts_the_agent_in_the_folder_where_the_session_began(project, tmp_path):
    folder = project.put("it's here/a.py", "").parent
    session = project.at(folder).session()
    session.turn("Explain the cart's rounding", "It rounds to cents.")
    printed = project.cli("reopen", session.id[:8], "--print").stdout
    assert shlex.split(printed) == ["cd", str(folder), "&&", "claude", "--resume", session.id]
    program = tmp_path / "claude"
    program.write_text('#!/bin/sh\necho "$(pwd -P) $*"\nexit 3\n')
    program.chmod(0o755)
    path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
    done = project.cli("reopen", project.memories()[0]["id"], status=3, PATH=path)
    assert done.stdout == f"{folder} --resume {session.id}\n"


def test_the_brief_is_handed_over_to_another_agent_or_where_the_transcript_is_gone(project, worked):
    def command(*options):
        return shlex.split(project.cli("reopen", worked.id, "--print", *options).stdout)[3:]

    program, prompt = command("--agent", "codex")
    assert program == "codex"
    assert "Add a total to the cart" in prompt
    transcript = project.machine.home / ".claude/projects/shop" / f"{worked.id}.jsonl"
    transcript.parent.mkdir(parents=True)
    assert command() == ["claude", prompt]
    transcript.touch()
    assert command() == ["claude", "--resume", worked.id]


def test_an_agent_that_resumes_only_in_a_folder_that_is_gone_gets_the_brief(project):
    folder = project.put("gone/a.py", "").parent
    for event in ("BeforeAgent", "AfterAgent"):
        payload = {"hook_event_name": event, "session_id": "5eed0001", "cwd": str(folder)}
        payload |= {"prompt": "Explain the cart's rounding", "prompt_response": "It rounds to cents."}
        script = "search-memories" if event == "BeforeAgent" else "auto-save"
        project.at(folder).hook(script, json.dumps(payload), "--agent", "gemini")
    assert "gemini --resume" in project.cli("reopen", "5eed0001", "--print").stdout
    project.machine.settle()
    shutil.rmtree(folder)
    command = shlex.split(project.cli("reopen", "5eed0001", "--print").stdout)
    assert command[1:5] == [str(project.root), "&&", "gemini", "--prompt-interactive"]


def test_an_id_is_never_passed_as_an_option(project):
    text = "Asked: Tidy the importer\nAnswer: Tidied."
    project.load({"id": "tidy", "kind": "turn", "agent": "claude", "session": "--yolo", "text": text})
    assert "--yolo" not in project.cli("reopen", "tidy", "--print").stdout
    assert "no session" in project.cli("reopen", "beef", status=1).stderr


@needs_agents
@pytest.mark.slow
@pytest.mark.parametrize("kind", [*ALL, Copilot, Kilo, Qwen])
def test_the_real_agent_resumes_with_the_printed_arguments(project, kind):
    project.commit("Start")
    agent = kind(project)
    agent.run("Explain the heron exporter", answer="It sends 200 rows a page.")
    project.cli("import")
    (session,) = project.json("sessions")
    arguments = shlex.split(project.cli("reopen", session["id"], "--print").stdout)[4:]
    assert "200 rows a page" in agent.run("And then?", options=arguments).requests[-1]
