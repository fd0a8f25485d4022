"""Filters, ids, authors and dates, and the views of sessions and of a file."""

import time

import pytest
from support.browser import LocalPage
from support.machine import Machine, code

from cogniz_hooks.system.clock import DAY

MARCH_4 = "2021-03-04T12:00:00Z"


def ids(items):
    return [each["id"] for each in items]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """For tests that only read."""
    project = Machine(tmp_path_factory.mktemp("finding")).project()
    project.env["TZ"] = "UTC"
    by_zoe = project.commit("Open the ledger", {"ledger.py": "x = 1\n"}, GIT_AUTHOR_NAME="Zoë Quist")
    project.git("checkout", "-qb", "spike")
    on_spike = project.commit("Try another ledger", {"spike.py": "y = 1\n"})
    project.cli("import")
    project.git("checkout", "-q", "main")
    project.session("rounding").turn("Round the basket", "It uses cents.", {"basket.py": code("total")})
    on_main = project.commit("Round it")
    project.cli("import")
    broken = project.session("broken")
    broken.prompt("Add vouchers")
    broken.write("voucher.py", code("voucher"))
    project.load(
        {"id": "march", "text": "Ledger totals are cents", "created_at": MARCH_4, "agent": "codex"},
        {"id": "april", "text": "Ledger deploys are on 2020-02-02", "created_at": "2021-04-04T12:00:00Z"},
        *(
            {"kind": "turn", "text": f"Asked: Chore {at} is due\nAnswer: Done", "session": f"old-{at}"}
            | {"created_at": time.time() - (400 + at) * DAY}
            for at in range(25)
        ),
    )
    with LocalPage(project) as page:
        page.project, page.by_zoe, page.on_spike, page.on_main = project, by_zoe, on_spike, on_main
        yield page
    project.machine.settle()


def test_a_branch_has_the_commits_that_git_has_on_it(served):
    assert set(ids(served.items("timeline", branch="main", kind="commit"))) == {served.by_zoe, served.on_main}
    assert set(ids(served.items("timeline", branch="spike"))) >= {served.by_zoe, served.on_spike}
    assert served.on_main not in ids(served.items("timeline", branch="spike"))
    assert ids(served.items("search", query="ledger", branch="main")) == [served.by_zoe]
    assert served.items("timeline", branch="--all") == []


def test_the_commands_know_a_branchs_commits_an_author_and_a_hash_in_capitals(served):
    project = served.project
    assert served.by_zoe in ids(project.json("list", "--branch", "main"))
    assert ids(project.json("search", "ledger", "--branch", "main")) == [served.by_zoe]
    assert ids(project.json("search", "quist")) == [served.by_zoe]
    assert project.json("show", served.by_zoe.upper())["id"] == served.by_zoe


@pytest.mark.parametrize("narrowed", [{}, {"kind": "note"}, {"branch": "spike"}, {"when": "2021-03-04"}])
def test_an_id_is_found_in_any_case_whatever_the_filters(served, narrowed):
    for query in (served.on_main, served.on_main[:8].upper()):
        assert ids(served.items("search", query=query, **narrowed))[:1] == [served.on_main]


def test_an_agents_name_matches_in_any_case(served):
    assert ids(served.items("timeline", agent="Codex")) == ["march"]


@pytest.mark.parametrize("query", ["ZOË", "quist", "Zoë Quist", "quist ledger", "quist ledg"])
def test_a_commit_is_found_by_its_author(served, query):
    assert ids(served.items("search", query=query))[0] == served.by_zoe


def test_the_filter_author_takes_part_of_a_name(served):
    assert ids(served.items("timeline", author="zoË")) == [served.by_zoe]
    assert served.items("timeline", author="nobody") == []


def test_a_date_narrows_the_timeline_and_a_search(served):
    assert ids(served.items("timeline", when="2021-03-04")) == ["march"]
    assert ids(served.items("search", query="ledger", when="March 2021")) == ["march"]
    found = served.get("search", query="ledger in April 2021")
    assert (ids(found["items"]), found["period"][:19]) == (["april"], "from Thu 1 Apr 2021")


def test_a_date_alone_lists_its_day_or_else_what_mentions_it(served):
    assert served.get("search", query="2021-03-04")["is_a_listing"]
    assert ids(served.items("timeline", query="2021-03-04")) == ["march"]
    assert ids(served.items("search", query="2020-02-02")) == ["april"]


def test_a_date_that_cannot_be_read_gets_a_message(served):
    assert "no date" in served.get("timeline", 409, when="whenever")


def test_sessions_are_listed_once_each_with_task_and_outcome(served):
    sessions = served.items("sessions")
    assert ids(sessions) == ["broken", "rounding", *(f"old-{at}" for at in range(25))]
    assert (sessions[1]["task"], sessions[1]["outcome"]) == ("Round the basket", "It uses cents.")


def test_sessions_can_be_narrowed(served):
    assert ids(served.items("sessions", unfinished=True)) == ["broken"]
    assert ids(served.items("sessions", when="since 2 days ago")) == ["broken", "rounding"]
    assert ids(served.items("sessions", session="rounding")) == ["rounding"]


@pytest.mark.parametrize("location", ["basket.py", "basket.py:2"])
def test_a_files_history_has_the_request_the_edit_and_the_commit(served, location):
    [change] = served.items("file", file=location)
    assert (change["request"], change["commit"]["id"]) == ("Round the basket", served.on_main)
    assert "+ def total(prices):" in change["edits"][0]


def test_a_files_history_says_what_it_does_not_know(served):
    assert "not known" in served.get("file", file="ledger.py:1")["doubt"]
    assert "no file of this project" in served.get("file", 409, file="../home/.gitconfig:1")


def test_a_long_history_is_paged_without_gaps(project):
    turn = {"kind": "turn", "files": ["a.py"]}
    project.load(
        *(
            turn | {"id": f"t{at}", "text": f"Asked: Step {at}\nChanged: a.py", "created_at": at}
            for at in range(1, 26)
        )
    )
    with LocalPage(project) as page:
        assert ids(page.items("file", file="a.py")) == [f"t{at}" for at in range(25, 0, -1)]


def test_the_page_starts_in_a_project_whose_configuration_is_broken(project):
    note = project.remember("Totals are integer cents")
    project.machine.settle()
    project.put(".claude/project-config.json", "{")
    with LocalPage(project.at(project.put("src/a.py", "").parent)) as page:
        assert ids(page.items("timeline"))[0].startswith(note)
        assert "configuration is broken" in page.get("status")["limitation"]
        project.configure()
        assert page.get("status")["limitation"] == ""


def test_it_also_starts_where_that_project_has_no_store_yet(machine, project):
    machine.project("other").remember("Totals are integer cents")
    project.put(".claude/project-config.json", "{")
    with LocalPage(project) as page:
        assert "project-config.json" in page.get("timeline", 409)
        assert [each["name"] for each in page.get("projects")] == ["other"]
