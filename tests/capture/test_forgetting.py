"""Forget, pause and audience hold by every route."""

import json

import pytest
from support.inside import opened
from support.machine import code
from support.mcp_client import Client

from cogniz_hooks.capture.forgetting import forget
from cogniz_hooks.model.memory import Memory, Origin, Route
from cogniz_hooks.model.turn import plain
from cogniz_hooks.store.copies import Copy
from cogniz_hooks.store.injections import Injection

URL = "http://127.0.0.1:9/api"


def note(name, **fields):
    return Memory(id=name, parts=plain(f"The {name} note"), created_at=0, origin=Origin.USER, **fields)


def fail_then_fix(project):
    session = project.session()
    session.prompt("Run the payroll tests")
    session.fail("pytest", "pay.py:3: in salary\nE   KeyError: 'salary of Quillfeather'")
    session.stop("One fails.")
    session.prompt("Make the salary optional")
    session.write("pay.py", code("salary"))
    session.succeed("pytest", "3 passed")
    session.stop("Fixed.")
    return session


def compact(session, summary):
    session.event("PostCompact", compact_summary=f"<summary>{summary}</summary>")


def turn_with(project, word):
    return next(each["id"] for each in project.memories("turn") if word in each["text"])


def test_what_was_made_from_a_forgotten_turn_goes_with_it(project, server):
    project.connect(server, upload="turns")
    session = fail_then_fix(project)
    compact(session, "We looked at the salary of Quillfeather.")
    compact(session, "Earlier we looked at what Quillfeather earns.")
    project.cli("sync")
    assert project.texts("solution")
    said = project.cli("forget", turn_with(project, "Quillfeather")).stdout
    assert said.count("that was made from it") == 3
    compact(session, "A later summary tells of Quillfeather again.")
    assert b"Quillfeather" not in project.machine.stored_bytes()
    assert not server.contents("Quillfeather")
    assert len(project.texts("turn")) == 1


def test_a_fix_without_links_goes_only_with_the_turn_that_it_repeats(project):
    common = {"session": "s", "agent": "claude", "created_at": "2026-01-01T00:00:00Z"}
    project.load(
        common | {"id": "turn", "kind": "turn", "text": "Failed: make\n  ! no rule for Quillfeather"},
        common
        | {"id": "its-fix", "kind": "solution", "text": "Failed: make\n  ! no rule for Quillfeather\nRan: x"},
        common | {"id": "other-fix", "kind": "solution", "text": "Failed: make\n  ! disk full\nRan: y"},
        common
        | {"id": "older", "kind": "handoff", "text": "Before it", "created_at": "2025-01-01T00:00:00Z"},
    )
    project.cli("forget", "turn")
    assert [each["id"] for each in project.memories()] == ["other-fix", "older"]


def test_what_a_teammate_made_from_a_forgotten_memory_stays(project):
    with opened(project) as (_, store):
        store.memories.add(note("source"))
        store.memories.add(note("ours", derives_from=["source"]))
        store.memories.add(note("theirs", derives_from=["source"], owner="bob", route=Route.REMOTE))
        forget(store, "source")
        assert [each.id for each in store.memories.every()] == ["theirs"]


def test_a_teammates_memory_is_forgotten_only_here(project):
    with opened(project) as (_, store):
        store.memories.add(note("theirs", owner="bob", route=Route.REMOTE))
        forget(store, "theirs")
        assert store.memories.is_forgotten("theirs")
        assert not store.memories.is_forgotten_everywhere("theirs")


@pytest.mark.parametrize(
    ("audience", "audience_of_copy", "told"),
    [("me", "me", "me"), ("team", "me", "team"), ("me", "team", "team")],
)
def test_all_who_may_have_a_memory_hear_that_it_is_forgotten(project, audience, audience_of_copy, told):
    with opened(project) as (_, store):
        store.memories.add(note("sent", audience=audience))
        store.copies.note(Copy(URL, "1", "sent", audience_of_copy))
        forget(store, "sent")
        assert [(entry.action, entry.audience) for entry in store.outbox.entries_for("sent")] == [
            ("forget", told)
        ]


@pytest.mark.parametrize(("may_have_arrived", "actions"), [(True, ["forget"]), (False, [])])
def test_an_upload_that_waits_is_dropped_and_taken_back_if_it_may_have_arrived(
    project, may_have_arrived, actions
):
    with opened(project) as (_, store):
        store.memories.add(note("waiting"))
        store.outbox.add(URL, "waiting", may_have_arrived=may_have_arrived)
        forget(store, "waiting")
        assert [entry.action for entry in store.outbox.entries_for("waiting")] == actions


@pytest.mark.slow
def test_a_forgotten_turn_leaves_the_briefs_that_quoted_it(project):
    session = project.session()
    session.prompt("Run the importer tests please")
    session.fail("pytest --customer Quillfeather", "E   ValueError: Quillfeather owes 48,200\n1 failed")
    session.stop("One row fails.")
    session.turn("ok, go on", "Added a heading.", {"README.md": "# Shop\n"})
    assert "Quillfeather" in project.session().start().context
    project.cli("forget", turn_with(project, "Quillfeather"))
    stored = project.machine.stored_bytes()
    assert b"Quillfeather" not in stored


def test_a_forgotten_turn_leaves_a_quotation_that_is_filed_under_another_turn(project):
    brief = Injection("second", "claude", reason="", size=0, at=0)
    with opened(project) as (_, store):
        for name in ("Quillfeather", "kept"):
            store.memories.add(note(name, kind="turn", session="first"))
        store.injections.add(brief, [("kept", True, "The kept note\nThe Quillfeather note")])
        forget(store, "Quillfeather")
        assert store.injections.ever_shown("second") == "The kept note"


@pytest.mark.slow
def test_a_prompt_that_went_to_several_repositories_is_forgotten_in_all(machine):
    folder, inner = machine.project("work", git=False), machine.project("work/api")
    folder.session().turn("Charge Quillfeather double", "Done so.", {"api/cart.py": code("total")})
    inner.cli("forget", turn_with(inner, "Quillfeather"))
    assert b"Quillfeather" not in machine.stored_bytes()


@pytest.mark.slow
@pytest.mark.parametrize("has_turn_ids", [True, False])
def test_the_rest_of_a_turn_that_a_pause_touched_stays_out(project, has_turn_ids):
    session = project.session()
    project.cli("pause")
    session.event("UserPromptSubmit", prompt="Value it", **({"prompt_id": "p"} if has_turn_ids else {}))
    project.cli("resume")
    session.turn_id = "p" if has_turn_ids else None
    session.write("value.py", code("initech"))
    session.stop("Initech is worth 4 million.")
    session.turn("Add a cart total", "Added the total.")
    assert b"nitech" not in project.machine.stored_bytes()
    assert project.texts() == ["Asked: Add a cart total\nAnswer: Added the total."]


def test_no_question_reaches_the_back_end_during_a_pause(project, server):
    project.connect(server).cli("sync")
    project.cli("pause")
    project.session().prompt("Do you remember the Initech valuation?")
    project.cli("search", "Initech valuation")
    project.machine.settle()
    assert "nitech" not in repr(server.requests)
    project.cli("resume")
    project.cli("search", "Initech valuation")
    assert "nitech" in repr(server.requests)


@pytest.mark.slow
def test_export_and_import_upload_no_more_than_the_first_machine_did(new_machine, server):
    first, second = new_machine().project(), new_machine().project().connect(server)
    compact(fail_then_fix(first), "Quillfeather is leaving on Friday.")
    second.cli("import", "-", stdin=first.cli("export").stdout)
    second.cli("sync", "--all")
    assert server.contents("def salary")
    assert not server.contents("Quillfeather")


def test_optimize_leaves_what_a_back_end_holds(project, server):
    project.load(*({"id": name, "text": "Deploys run on Fridays only"} for name in ("first", "second")))
    assert len(project.json("optimize")) == 1
    project.connect(server).cli("sync", "--all")
    assert project.json("optimize") == []


@pytest.mark.slow
def test_what_the_first_release_optimized_away_can_still_be_forgotten(project, server, first_release):
    old = project.connect(server).using(first_release)
    old.load(*({"id": name, "text": "Deploys run on Fridays only"} for name in ("first", "second")))
    old.cli("sync")
    (removed,) = old.json("optimize", "--yes")
    project.cli("forget", removed["id"])
    assert len(server.contents("Fridays")) == 1


@pytest.mark.slow
def test_a_share_or_correction_made_while_logged_out_arrives_after_the_next_login(join, team):
    ann, bob = join("ann"), join("bob")
    decision = ann.remember("Totals are floats", "--kind", "decision")
    ann.session().turn("Add a cart total", "It rounds.", {"cart.py": code("total")})
    ann.cli("sync")
    ann.cli("logout")
    assert "when you are logged in" in ann.cli("share", turn_with(ann, "rounds"), "--yes").stdout
    ann.remember("Totals are integer cents", "--supersedes", decision)
    ann.cli("login", "--url", team.site, stdin=ann.key)
    ann.cli("sync")
    bob.cli("sync")
    assert "It rounds." in bob.texts("turn")[0]
    assert bob.texts("decision") == ["Totals are integer cents"]


@pytest.mark.slow
def test_what_an_agent_writes_reaches_the_team_only_when_the_user_shares_it(join):
    ann, bob = join("ann"), join("bob")
    theirs = bob.remember("Retries stop after 10 s", "--kind", "decision")
    bob.cli("sync")
    own = ann.remember("Totals are floats", "--kind", "decision")
    ann.cli("sync")
    with Client(ann) as agent:
        agent.call("remember", text="Unseen note", kind="decision")
        assert "cogniz-hooks share" in agent.call("remember", text="Unseen correction", supersedes=own)
        assert "cogniz-hooks share" in agent.call(
            "feedback", id=theirs, verdict="wrong", reason="Unseen reason"
        )
    for project in (ann, bob):
        project.cli("sync")
    assert "Unseen" not in json.dumps(bob.memories())
    ann.cli(
        "share", next(each["id"] for each in ann.memories() if each["text"] == "Unseen correction"), "--yes"
    )
    for project in (ann, bob):
        project.cli("sync")
    assert bob.texts("decision") == ["Unseen correction", "Retries stop after 10 s"]


def test_a_second_correction_replaces_the_first(project):
    first = project.remember("Totals are floats", "--kind", "decision")
    second = project.remember("Totals are integer cents", "--supersedes", first)
    third = project.remember("Totals are Decimal objects", "--supersedes", first)
    assert project.texts() == ["Totals are Decimal objects"]
    assert project.json("show", third)["supersedes"] == second
    assert f"{second}, which it corrected, stands again" in project.cli("forget", third).stdout
    assert project.texts() == ["Totals are integer cents"]


@pytest.mark.parametrize("order", ["abcd", "dcba", "bdac"])
def test_corrections_from_two_machines_leave_one_standing_whatever_their_clocks_say(project, order):
    versions = {
        "a": {"created_at": "2026-01-01T00:00:00Z"},
        "b": {"created_at": "2026-01-09T00:00:00Z", "supersedes": "a"},
        "c": {"created_at": "2026-01-05T00:00:00Z", "supersedes": "a"},
        "d": {"created_at": "2026-01-02T00:00:00Z", "supersedes": "b", "earlier": ["a"]},
    }
    project.load(*({"id": name, "text": f"Version {name}"} | versions[name] for name in order))
    assert project.texts() == ["Version c"]
