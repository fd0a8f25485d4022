"""Questions about a period, and about where work stopped."""

import time

import pytest
from support.machine import code
from support.mcp_client import Client

from cogniz_hooks.model.tasks import asks_where_we_were
from cogniz_hooks.parsing.periods import find_period
from cogniz_hooks.recall.questions import question_with_a_date, topic_of
from cogniz_hooks.system.clock import DAY, to_iso


@pytest.mark.parametrize(
    ("prompt", "topic"),
    [
        ("What did we work on yesterday?", ""),
        ("Morning! what’d we get done last week", ""),
        ("yesterday what did we do", ""),
        ("Summarize last week's work", ""),
        ("Do you remember what we did on March 4th?", ""),
        ("Where did we leave off on Friday?", ""),
        ("list the tasks from the past 2 weeks", ""),
        ("what changed since monday", ""),
        ("whats changed since tues", ""),
        ("give me a summary of last week", ""),
        ("write my standup for yesterday", ""),
        ("tell me about yesterday's session", ""),
        ("continue what we were doing yesterday", ""),
        ("let's pick up where we left off on Friday", ""),
        ("I forgot what we did yesterday", ""),
        ("what commits went in last week?", ""),
        ("what was that bug we fixed on Monday?", "bug"),
        ("What did we do on the build yesterday?", "build"),
        ("why did we drop redis last month?", "drop redis"),
    ],
)
def test_a_question_about_a_period(prompt, topic):
    assert topic_of(find_period(question_with_a_date(prompt)).rest) == topic


@pytest.mark.parametrize(
    "prompt",
    [
        "the build broke yesterday, fix it",
        "add a last week filter",
        "what I did yesterday broke the build, fix it",
        "show tasks from last week in the dashboard",
        "what should we work on today?",
        "What was the revenue last month?",
        "what have we got to do today?",
        "what did you mean by last week?",
        "write a summary of last month's sales",
        "continue the importer, I need it today",
        'Make the bot answer "what did we do yesterday?"',
        "Why this?\n```\n2026-03-04 10:00:01 what did we do yesterday\n```",
    ],
)
def test_a_prompt_that_merely_holds_a_date(prompt):
    assert find_period(question_with_a_date(prompt)) is None


def test_which_prompts_ask_where_we_were():
    asking = ["Where were we?", "ok, where did we leave off", "what was I working on?", "catch me up"]
    others = ["Where were we validating the token?", "where are the tests", "catch the error"]
    assert [prompt for prompt in asking + others if asks_where_we_were(prompt)] == asking


@pytest.fixture
def past(project):
    """In a time zone where it is now about noon, so that no midnight passes."""
    project.env["TZ"] = f"NOON{time.gmtime().tm_hour - 12:+}"

    def turn(days_ago, session, request, answer, branch="main"):
        about = {"kind": "turn", "session": session, "branch": branch}
        return about | {
            "created_at": to_iso(time.time() - days_ago * DAY),
            "text": f"Asked: {request}\nAnswer: {answer}",
        }

    project.load(
        turn(90, "spring", "Why does the heron exporter not work?", "The ibis cookie was too old."),
        turn(40, "winter", "Plan the Friday deploy of billing", "It goes out at noon."),
        turn(1.02, "monday", "Page the heron exporter", "It now sends 200 rows a page."),
        turn(1.01, "monday", "commit and push", "Pushed as one commit."),
        turn(1, "other", "Cache the stork prices", "They are kept for an hour.", "cache"),
        turn(0, "now", "Rename the crane banner", "Renamed."),
    )
    return project


def test_a_period_gets_its_tasks_a_line_each(past):
    told = past.session().prompt("What did we do yesterday?").context
    assert [line.partition(" > ")[2] for line in told.split("\n") if line.startswith("[")] == [
        "Cache the stork prices → They are kept for an hour.",
        "Page the heron exporter → It now sends 200 rows a page.",
    ]


def test_a_topic_is_sought_in_the_period_and_only_then_elsewhere(past):
    told = past.session().prompt("What did we do about the heron exporter yesterday?").context
    assert "200 rows" in told
    assert "cookie" not in told
    told = past.session().prompt("What did we do about the ibis cookie yesterday?").context
    assert "from other times" in told.partition("too old")[0]


def test_an_empty_period_and_an_ambiguous_date_are_told(past):
    assert "no record of work" in past.session().prompt("What did we do 5 days ago?").context
    reply = past.session().prompt("What did we do on 03/04/2025?")
    assert "ambiguous" in reply.notice
    assert "ambiguous" in reply.context


def test_where_were_we_gets_the_brief(project):
    project.session().turn("Add a total to the cart", "It rounds to cents.", {"cart.py": code("total")})
    told = project.session().prompt("Where were we?").context
    assert "Add a total to the cart" in told.partition("Where work stopped")[2]
    assert "Where were we" not in told


@pytest.mark.parametrize(
    ("command", "sessions"),
    [
        ("search yesterday", ["other", "monday"]),
        ("search heron yesterday", ["monday"]),
        ("search ibis yesterday", []),
        ("search Friday billing deploy", ["winter"]),
        ("search ibis Friday --until 3d", []),
        ("search heron --until 3d", ["spring"]),
        ("search --branch cache", ["other"]),
        ("search heron --session spri", ["spring"]),
        ("list yesterday", ["other", "monday", "monday"]),
        ("list --since 2d --branch main --kind turn --until yesterday", ["monday", "monday"]),
        ("list --session other", ["other"]),
    ],
)
def test_search_and_list_are_narrowed(past, command, sessions):
    assert [each["session"] for each in past.json(*command.split())] == sessions


def test_an_ambiguous_date_stops_a_search(past):
    assert "ambiguous" in past.cli("search", "heron", "03/04/2025", status=1).stderr


@pytest.mark.slow
def test_recall_reads_dates(past):
    with Client(past) as client:
        assert "stork" in client.call("recall", query="yesterday")
        assert "cookie" not in client.call("recall", query="heron exporter yesterday")
        assert "ambiguous" in client.call("recall", query="on 03/04/2025", fails=True)
