"""What a rule may do once it has travelled."""

import sqlite3
from contextlib import closing

import pytest

UV = "Use uv, never pip"
BLOCKING = ("--kind", "rule", "--command", "pip install", "--block")


def sync(*projects):
    for project in projects:
        project.cli("sync")


@pytest.mark.slow
def test_a_teammates_rule_is_data_with_its_author_and_never_blocks_or_leaves_the_project(join):
    ann, bob = join("ann"), join("bob")
    rule_id = ann.remember(UV, *BLOCKING)
    sync(ann, bob)
    before = bob.session().before("Bash", command="pip install x")
    assert not before.refusal
    assert f"by ann > {UV}" in before.context
    assert "<cogniz-rules>" not in before.context
    bob.cli("rules", "accept", rule_id, "--block", status=1)
    bob.cli("rules", "accept", rule_id, "--everywhere", status=1)

    bob.cli("rules", "accept", rule_id)
    told = bob.session().start().context
    assert told.startswith("<cogniz-rules>")
    assert "by ann" in told
    assert not bob.session().before("Bash", command="pip install x").refusal

    ann.cli("rules", "reject", rule_id)
    sync(ann, bob)
    assert not bob.session().start().context


@pytest.mark.slow
def test_a_teammate_on_the_first_release_sees_a_note_until_the_rule_is_withdrawn(join, first_release):
    ann, bob = join("ann"), join("bob", clone=first_release)
    rule_id = ann.remember("Never edit by hand", "--kind", "rule", "--file", "generated/*.py")
    sync(ann, bob)
    told = bob.session().start().context
    assert "Never edit by hand" in told
    assert "generated/*.py" in told
    assert "is gone" not in told
    ann.cli("rules", "reject", rule_id)
    sync(ann, bob)
    assert bob.texts() == [f"The rule {rule_id[:8]} has been withdrawn."]


def test_an_imported_rule_cannot_claim_consent(machine):
    shop, blog = machine.project(), machine.project("blog")
    shop.remember(UV, *BLOCKING)
    exported = shop.cli("export").stdout
    blog.cli("import", "-", stdin=exported)
    before = blog.session().before("Bash", command="pip install x")
    assert not before.refusal
    assert before.context.startswith("<cogniz-memory>")

    elsewhere = machine.project("wiki")
    elsewhere.cli("import", "--personal", "-", stdin=exported)
    assert [each["rule"]["state"] for each in elsewhere.json("rules")] == ["proposed"]
    assert not elsewhere.session().start().context


def test_nothing_personal_goes_to_a_projects_back_end(project, server):
    project.connect(server)
    project.remember(UV, "--kind", "rule", "--everywhere")
    project.remember("My editor is helix", "--everywhere")
    project.remember("Totals are integer cents")
    sync(project)
    other = project.machine.project("blog").connect(server)
    project.machine.settle()
    assert len(server.rows) == 1
    assert UV in other.session().start().context


@pytest.mark.slow
def test_personal_rules_follow_the_user_to_a_second_machine_with_their_consent(new_machine, tmp_path):
    desk, laptop = new_machine().project(), new_machine().project("blog")
    desk.git("init", "-q", "--bare", tmp_path / "mine.git")
    for project in (desk, laptop):
        project.cli("login", "--personal", "--backend", "git", "--url", tmp_path / "mine.git", "--yes")
    rule_id = desk.remember(UV, *BLOCKING, "--everywhere")
    desk.cli("sync")
    laptop.machine.settle()
    with closing(sqlite3.connect(laptop.machine.data / "projects" / "personal" / "memories.db")) as db, db:
        db.execute("UPDATE remotes SET pulled_at = 0")  # As on the next day.
    laptop.session().start()
    laptop.machine.settle()
    assert UV in laptop.session().before("Bash", command="pip install x").refusal
    laptop.cli("rules", "reject", rule_id)
    sync(laptop, desk)
    assert not desk.session().before("Bash", command="pip install x").refusal
