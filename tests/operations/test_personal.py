"""The personal store, and searches that reach beyond the project."""

import json

import pytest
from support.mcp_client import Client

NOTE = "The staging bastion needs the yubikey touched twice before ssh connects"
QUESTION = "Why does ssh to the staging bastion hang at the yubikey?"


@pytest.fixture
def blog(machine):
    return machine.project("blog")


def test_a_personal_note_is_ranked_in_every_project_until_it_is_forgotten(project, blog):
    note_id = project.remember(NOTE, "--everywhere")
    blog.remember("The staging site is rebuilt at night")
    assert blog.json("search", "staging bastion yubikey")[0]["id"] == note_id
    session = blog.session()
    assert NOTE in session.prompt(QUESTION).context
    assert NOTE not in session.prompt(f"{QUESTION} Again.").context
    assert NOTE in blog.cli("show", note_id[:8]).stdout
    assert json.loads(blog.cli("export", "--personal").stdout)["text"] == NOTE
    assert {each["name"] for each in blog.json("projects")} == {"shop", "blog"}

    newer_id = blog.remember("The bastion now needs one touch", "--supersedes", note_id)
    assert [each["id"] for each in project.json("list", "--personal")] == [newer_id]
    blog.cli("forget", note_id)
    assert b"touched twice" not in blog.machine.stored_bytes()


def test_only_the_user_searches_all_projects_and_an_agent_only_linked_ones(project, blog):
    note_id = project.remember(NOTE)
    project.remember("Touch the yubikey for each bastion", "--kind", "rule")
    assert blog.json("search", "yubikey") == []
    assert {each["project"] for each in blog.json("search", "yubikey", "--all-projects")} == {"shop"}
    with Client(blog) as client:
        assert client.call("recall", query="bastion yubikey") == "Nothing matches."
        client.call("get", ids=[note_id], fails=True)
        blog.cli("projects", "link", "shop")
        recalled = client.call("recall", query="bastion yubikey")
        assert f"from the project shop\n> {NOTE}" in recalled
        assert "Touch the yubikey" not in recalled
        assert NOTE in client.call("get", ids=[note_id])
        client.call("forget", id=note_id, fails=True)
        assert not blog.session().prompt(QUESTION).context
        blog.cli("projects", "unlink", "shop")
        assert client.call("recall", query="bastion yubikey") == "Nothing matches."


def test_a_toolchain_fix_is_offered_and_crosses_only_if_the_user_takes_the_offer(project, blog):
    failure = ("pip install psycopg2", "Error: pg_config executable not found.")
    session = project.session()
    session.prompt("Install the driver")
    session.fail(*failure)
    session.succeed("sudo apt-get install -y libpq-dev")
    offer = session.succeed(failure[0]).notice
    assert "libpq-dev" not in blog.session().fail(*failure).context
    project.cli(*offer.split("`")[1].split()[1:])
    assert "libpq-dev" in blog.session().fail(*failure).context

    session.stop()
    project.cli("forget", project.memories("turn")[0]["id"])
    assert project.json("list", "--personal") == []


def test_a_damaged_personal_store_stops_nothing_and_is_repaired(project):
    project.remember("Be brief", "--kind", "rule", "--everywhere")
    project.remember("Tests use the pg fixture", "--kind", "rule")
    project.machine.settle()
    path = project.machine.data / "projects" / "personal" / "memories.db"
    path.write_bytes(b"\0" * 100 + path.read_bytes()[100:])
    started = project.session().start()
    assert "pg fixture" in started.context
    assert "personal memory is not working" in started.notice
    project.cli("doctor", "--repair", status=1)  # No hooks are registered.
    assert "- Be brief" in project.session().start().context
