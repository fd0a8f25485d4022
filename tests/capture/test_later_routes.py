"""Paused and forgotten text must not come back with what happens later."""

import sys

import pytest
from support.machine import code
from support.mcp_client import Client

HEADER = "---\ndescription: Hosts\n---\n"


def forget(project, word):
    return project.cli("forget", next(each["id"] for each in project.memories() if word in each["text"]))


def note_path(project):
    return project.machine.home / ".claude/projects/shop/memory/hosts.md"


def write_note(session, text):
    session.tool("Write", {"file_path": str(note_path(session.project)), "content": text})
    session.project.machine.settle()


@pytest.mark.slow
@pytest.mark.parametrize("is_paused", [True, False])
def test_a_to_do_item_that_is_closed_later_brings_no_text(project, is_paused):
    session = project.session()
    if is_paused:
        project.cli("pause")
    session.prompt("Plan the layoffs")
    session.event("TaskCreated", task_id="1", task_subject="Tell the heron team")
    session.stop("It is planned.")
    if is_paused:
        project.cli("resume")
    else:
        forget(project, "heron")
    session.prompt("Now round the cart total")
    session.event("TaskCompleted", task_id="1", task_subject="Tell the heron team")
    session.event("TaskCreated", task_id="2", task_subject="Test the rounding")
    session.stop("The total is rounded.")
    assert b"heron" not in project.machine.stored_bytes()
    assert "Test the rounding" in project.texts()[0]


@pytest.mark.slow
def test_a_subagent_that_began_in_a_pause_reports_nothing(project):
    session = project.session()
    project.cli("pause")
    session.prompt("Research the layoffs in the background")
    session.tool("Agent", {"prompt": "Research"}, {"status": "async_launched", "agentId": "a1"})
    session.stop("It is running.")
    project.cli("resume")
    session.prompt("Now round the cart total")
    report = "The heron team is the one to be closed, according to the minutes of the board."
    session.event("SubagentStop", agent_type="Explore", agent_id="a1", last_assistant_message=report)
    session.stop("The total is rounded.")
    assert b"heron" not in project.machine.stored_bytes()


def test_the_rest_of_a_forgotten_turn_stays_out(project):
    session = project.session()
    session.prompt("Check the heron login on the bastion")
    session.write("cart.py", code("total"))
    forget(project, "heron")
    session.stop("The heron login on the bastion works again.")
    assert b"heron" not in project.machine.stored_bytes()


def test_a_forgotten_note_does_not_return_when_the_agent_adds_to_it(project):
    session = project.session()
    write_note(session, HEADER + "The bastion is called heron.\n")
    forget(project, "heron")
    write_note(session, HEADER + "The bastion is called heron.\nThe build box is called stoat.\n")
    assert b"heron" not in project.machine.stored_bytes()


def test_a_forgotten_section_does_not_return_under_another_heading(project):
    project.put("notes.md", "# Notes\n\n## Hosts\nThe bastion is called heron.\n\n## Money\nIn cents.\n")
    project.cli("import", "notes.md")
    forget(project, "heron")
    edited = "# Notes\n\n## Machines\nThe bastion is called heron.\nAnd stoat.\n\n## Money\nIn cents.\n"
    project.put("notes.md", edited)
    project.cli("import", "notes.md")
    assert b"heron" not in project.machine.stored_bytes()


def test_a_forgotten_summary_does_not_return_with_the_next(project):
    session = project.session()
    session.event("PostCompact", compact_summary="We checked the heron login on the bastion.")
    forget(project, "heron")
    session.event("PostCompact", compact_summary="We checked the heron login, and then the cart.")
    assert b"heron" not in project.machine.stored_bytes()


def test_a_forgotten_commit_does_not_return_in_a_squash(project):
    project.commit("Start")
    project.commit("Open the heron bastion to the auditors", {"a.py": code("a")})
    project.cli("import")
    forget(project, "heron")
    project.commit("Audit (#4)\n\n* Open the heron bastion to the auditors", {"b.py": code("b")})
    project.cli("import")
    assert b"heron" not in project.machine.stored_bytes()


def test_a_forgotten_commit_does_not_return_reworded(project):
    project.commit("Start")
    project.commit("Open the bastion\n\nThe bastion is called heron.", {"a.py": code("a")})
    project.cli("import")
    forget(project, "heron")
    project.git("commit", "--amend", "-qm", "Open the bastion to auditors\n\nThe bastion is called heron.")
    project.cli("import")
    assert b"heron" not in project.machine.stored_bytes()


@pytest.mark.slow
def test_the_report_of_work_that_was_asked_for_in_a_pause_stays_out(project):
    session = project.session()
    project.cli("pause")
    session.turn("Research the layoffs in the background", "It is running.")
    project.cli("resume")
    session.turn("<task-notification>done</task-notification>", "The heron team is the one to be closed.")
    session.turn("Now round the cart total", "The total is rounded.")
    assert project.texts() == ["Asked: Now round the cart total\nAnswer: The total is rounded."]


def test_what_was_forgotten_stays_so_when_the_whole_store_is_destroyed(project):
    memory = {"id": "abcd1234", "text": "The bastion is called heron."}
    project.load(memory)
    project.cli("forget", "abcd1234")
    path = project.store_path()
    project.machine.settle()
    path.write_bytes(b"\xff" * 8192)
    project.run([sys.executable, "-m", "cogniz_hooks", "doctor", "--repair"])
    project.load(memory)
    assert project.texts() == []


def test_forget_names_another_project_that_has_a_copy(project):
    memory = {"id": "abcd1234", "text": "The bastion is called heron."}
    project.load(memory)
    project.machine.project("fork").load(memory)
    done = project.cli("forget", "abcd1234")
    assert "A copy survives in the project fork-" in done.stdout + done.stderr


@pytest.mark.slow
def test_the_turn_that_asks_an_agent_to_forget_does_not_keep_the_text(project):
    memory_id = project.remember("The bastion is called heron.")
    session = project.session()
    session.prompt("Forget that the bastion is called heron")
    with Client(project) as client:
        client.call("forget", id=memory_id)
    session.stop('I have erased the note "The bastion is called heron."')
    assert b"heron" not in project.machine.stored_bytes()
