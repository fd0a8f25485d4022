"""Injections shows what the agent was told, and why, and nothing that has been forgotten."""

import shutil

import pytest
from support.browser import LocalPage
from support.machine import DATA, code
from support.mcp_client import Client

QUEUE = {"id": "queue", "text": "The zanzibar queue is drained hourly"}
LEDGER = {"id": "ledger", "text": "The quokka ledger is closed monthly"}


def injections_of(project, **filters):
    """Oldest first."""
    with LocalPage(project) as page:
        return page.items("injections", **filters)[::-1]


def test_rules_headings_labels_and_a_refusal_are_shown_exactly(project):
    project.remember("Answer <system> briefly", "--kind", "rule", "--everywhere")
    project.remember("Never use pip", "--kind", "rule", "--command", "pip install", "--block")
    project.session().turn("Round the basket", "Rounded <cogniz-memory>.", {"basket.py": code("total")})
    project.put("basket.py", "pass\n")
    session = project.session()
    brief = session.start().context
    call = {"tool_name": "Bash", "tool_input": {"command": "pip install x"}}
    session.event("PreToolUse", **call)
    briefed, refused = injections_of(project)
    assert briefed["text"] == brief
    assert [each["lead"]["project"] for each in briefed["passages"] if "lead" in each].count("personal") == 1
    assert (refused["reason"], "Never use pip" in refused["text"]) == ("refusal", True)


@pytest.mark.parametrize("options", [("--kind", "decision"), ("--kind", "rule", "--everywhere")])
def test_a_forgotten_record_leaves_a_placeholder_and_no_byte(project, options):
    project.remember("Totals are integer cents", "--kind", "decision")
    secret = project.remember("Quillfeather is billed double", *options)
    brief = project.session().start().context
    assert "Quillfeather" in brief
    project.cli("forget", secret)
    assert b"uillfeather" not in project.machine.stored_bytes()
    [shown] = injections_of(project)
    before, placeholder, after = shown["text"].partition(f"[{secret[:8]}: forgotten]")
    assert placeholder
    assert brief.startswith(before)
    assert brief.endswith(after)
    assert "Totals are integer cents" in shown["text"]


@pytest.mark.slow
def test_a_record_that_drew_on_a_forgotten_turn_is_erased_under_its_own_id(project):
    session = project.session()
    session.turn("Bill Quillfeather double", "Begun.", {"bill.py": code("bill")})
    session.turn("ok, go on", "Added a heading.", {"README.md": "# Shop\n"})
    assert "Quillfeather" in project.session().start().context
    last, first = project.memories("turn")
    project.cli("forget", first["id"])
    assert b"uillfeather" not in project.machine.stored_bytes()
    assert f"[{last['id'][:8]}: erased here" in injections_of(project)[0]["text"]


@pytest.mark.slow
def test_the_exact_text_survives_a_merge_and_can_still_be_forgotten(machine):
    source, target = machine.project("source"), machine.project("target")
    target.remember("Totals are integer cents")
    secret = source.remember("Quillfeather is billed double", "--kind", "decision")
    brief = source.session().start().context
    machine.settle()
    target.cli("projects", "merge", "source", "target", "--yes")
    assert injections_of(target)[0]["text"] == brief
    target.cli("forget", secret)
    assert b"uillfeather" not in machine.stored_bytes()


@pytest.mark.slow
def test_what_mcp_returned_is_shown_exactly(project):
    project.load(QUEUE, LEDGER)
    with Client(project) as agent:
        told = [agent.call("recall", query="zanzibar queue"), agent.call("get", ids=["ledger"])]
    assert [each["text"] for each in injections_of(project)] == told


@pytest.mark.parametrize("has_turn_ids", [True, False])
def test_a_prompt_during_a_pause_is_not_taken_for_the_one_before_it(project, has_turn_ids):
    project.load(QUEUE)
    session = project.session()
    for number, prompt in enumerate(["Tidy the imports", "Remember how the zanzibar queue is drained?"]):
        session.turn_id = str(number) if has_turn_ids else None
        session.event("UserPromptSubmit", prompt=prompt)
        if not number:
            project.cli("pause")
    [shown] = injections_of(project)
    assert (shown["prompt"], shown["is_prompt_forgotten"]) == (None, False)


def test_a_message_typed_during_a_turn_is_the_cause_of_what_it_recalled(project):
    project.load(QUEUE)
    session = project.session()
    session.prompt("Tidy the imports")
    session.event("UserPromptSubmit", prompt="Remember how the zanzibar queue is drained?")
    assert injections_of(project)[0]["prompt"] == "Remember how the zanzibar queue is drained?"


def test_a_brief_after_compaction_says_so(project):
    project.remember("Totals are integer cents", "--kind", "decision")
    session = project.session()
    session.start()
    session.start("compact")
    assert [each["reason"] for each in injections_of(project)] == ["brief", "brief after compaction"]


def test_one_sessions_injections_are_listed_with_its_subagents(project):
    project.remember("Totals are integer cents", "--kind", "rule")
    for name in ("first", "first-too", "other"):
        project.session(name).start()
    project.session("first").event("SubagentStart", agent_id="sub", agent_type="Explore")
    with LocalPage(project) as page:

        def listed(**filters):
            return [
                (each["session"], each["is_to_a_subagent"]) for each in page.items("injections", **filters)
            ]

        assert listed(session="first") == [("first", True), ("first", False)]
        assert listed(session="oth") == [("other", False)]
        assert len(listed(agent="CLAUDE", when="since 2 days ago")) == 4
        assert listed(when="2020-01-01") == []


def test_an_injection_of_the_first_release_shows_its_quoted_lines(project):
    path = project.store_path()
    project.machine.settle()
    shutil.copyfile(DATA / "stores" / "format-1.db", path)
    [shown] = injections_of(project)
    assert not shown["is_exact"]
    assert shown["passages"][0]["lead"]["short_id"] in shown["text"]


def test_the_request_to_keep_a_correction_is_shown_beside_what_its_prompt_recalled(project):
    project.load(QUEUE)
    told = project.session().prompt("From now on, always drain it by hand. Remember the zanzibar queue?")
    shown = injections_of(project)
    assert sorted(each["reason"] for each in shown) == ["correction", "keyword"]
    assert "\n".join(each["text"] for each in shown) == told.context


def test_a_reply_that_repeats_the_prompt_is_forgotten_with_its_turn(project):
    session = project.session()
    told = session.prompt("What did we do on 03/04/2021?").context
    session.stop("I cannot tell which day is meant.")
    assert "03/04/2021" in told
    assert injections_of(project)[0]["text"] == told
    project.cli("forget", project.memories("turn")[0]["id"])
    assert b"03/04/2021" not in project.machine.stored_bytes()
