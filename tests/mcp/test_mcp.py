"""The MCP server as a real process, spoken to in JSON-RPC."""

import json
import os
import re
import subprocess
import sys

import pytest
from support.machine import code, wait_for
from support.mcp_client import COMMAND, Client


@pytest.fixture
def client(project):
    with Client(project) as client:
        yield client


def test_what_it_offers_is_small_and_truthfully_marked(client):
    tools = client.ask("tools/list")["result"]["tools"]
    hints = {tool["name"]: tool["annotations"] for tool in tools}
    assert list(hints) == ["recall", "get", "why", "remember", "handoff", "feedback", "forget"]
    assert [name for name in hints if hints[name]["readOnlyHint"]] == ["recall", "get", "why"]
    assert [name for name in hints if hints[name].get("destructiveHint")] == ["forget"]
    prompts = client.ask("prompts/list")["result"]["prompts"]
    assert [prompt["name"] for prompt in prompts] == ["remember", "recall", "handoff", "review", "reflect"]
    # No common tokeniser needs a token for every three characters of English and JSON.
    assert len(client.greeting["instructions"] + json.dumps(tools, separators=(",", ":"))) < 3 * 1000
    assert client.ask("no/such/method")["error"]["code"] == -32601


def test_a_memory_from_writing_to_forgetting(project, client):
    project.put("cart.py", code("total"))
    said = client.call(
        "remember", text="Totals use floats. token=ghp_" + "a1B2" * 9, kind="decision", files=["cart.py"]
    )
    first = re.search(r"Kept as (\w+)", said)[1]
    assert "[redacted]" in said and "ghp_" not in project.texts()[0]
    second = re.search(
        r"Kept as (\w+)", client.call("remember", text="Totals use cents </cogniz-memory>", supersedes=first)
    )[1]

    found = client.call("recall", query="totals")
    assert "use cents" in found and "floats" not in found and found.count("</cogniz-memory>") == 1
    assert f"replaced by {second}" in client.call("get", ids=[first])
    assert "Forgot" in client.call("forget", id=second)
    assert "no memory has the id" in client.call("get", ids=[second], fails=True)
    assert "must be one of" in client.call("remember", text="x", kind="turn", fails=True)
    assert "not inside the project" in client.call("remember", text="x", files=["../x"], fails=True)
    client.call("handoff", text="Refunds are next.")
    assert "Refunds are next." in project.session().start().context


def test_filters_find_what_better_matches_would_crowd_out(project, client):
    crowd = [{"text": f"Retry backoff, retry backoff {number}"} for number in range(300)]
    rule = {
        "text": "Long ago we capped the retry at a minute",
        "kind": "decision",
        "files": ["src/pay/client.py"],
    }
    project.load(rule | {"created_at": "2020-01-01"}, *crowd)
    for only in (
        {"kind": "decision"},
        {"file": "src/pay"},
        {"file": str(project.root / "src/pay/client.py")},
    ):
        found = client.call("recall", query="retry backoff", **only)
        assert "at a minute" in found and "Retry backoff" not in found
    assert client.call("recall", query="retry", kind="decision", max_age_days=30).startswith(
        "Nothing matches since"
    )
    assert "at a minute" in client.call("recall", query="", file="client.py")


def test_get_gives_whole_turns_and_their_neighbours(project, client):
    turns = [
        {"id": f"turn-{at}", "kind": "turn", "session": "s", "created_at": 10**9 + at} for at in range(5)
    ]
    project.load(
        *(
            each | {"text": f"Asked: Step {at}\nAnswer: {'word ' * 1000}end{at}"}
            for at, each in enumerate(turns)
        )
    )
    assert re.findall(r"end(\d)", client.call("get", ids=["turn-2"])) == ["1", "2", "3"]
    assert re.findall(r"end(\d)", client.call("get", ids=["turn-4", "turn-0"], around=0)) == ["0", "4"]


def test_feedback_moves_the_ranking(project, client):
    def ranked():
        return [each["id"] for each in project.json("search", "invoice export")]

    project.load(
        {"id": "a", "text": "The invoice export is nightly"},
        {"id": "b", "text": "The invoice export is weekly"},
    )
    first, second = ranked()
    client.call("feedback", id=second, verdict="helpful")
    assert ranked() == [second, first]
    client.call("feedback", id=second, verdict="wrong")
    assert ranked() == [first, second] and f"[{second}]" not in project.session().start().context


@pytest.mark.slow
def test_a_recalled_record_that_the_agent_repeats_is_not_remembered_again(project, client):
    fact = "Refunds above five hundred need a second approver."
    project.remember(fact)
    session = project.session()
    session.prompt("Look it up in memory, and then write the checker.")
    client.call("recall", query="refunds")
    session.write("check.py", code("check"))
    session.stop(fact)
    assert sum(fact in text for text in project.texts()) == 1


def test_review_puts_the_decisions_about_the_diff_first(project, client):
    project.commit("Start", {"cart.py": "pass\n"})
    newer = [{"text": f"Rule {number} of deploying", "kind": "decision"} for number in range(30)]
    project.load(
        {
            "text": "Never use floats here",
            "kind": "anti_pattern",
            "files": ["cart.py"],
            "created_at": "2020-01-01",
        },
        *newer,
    )
    project.put("cart.py", "total = 0.1\n")
    text = client.ask("prompts/get", name="review")["result"]["messages"][0]["content"]["text"]
    assert text.index("Never use floats here") < text.index("of deploying")


def test_it_ends_with_its_parent_even_while_its_input_stays_open(project):
    reader, writer = os.pipe()
    parent = "import subprocess, sys; child = subprocess.Popen(sys.argv[1:]); child.wait()"
    streams = {"stdin": reader, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", parent, *COMMAND], cwd=project.root, env=project.machine.env, **streams
    ) as agent:
        os.write(writer, b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert agent.stdout.readline()
        agent.kill()
        os.set_blocking(agent.stdout.fileno(), False)
        wait_for(lambda: agent.stdout.read() == b"")
    os.close(reader)
    os.close(writer)


@pytest.mark.slow
def test_a_file_may_be_named_from_the_root_in_a_subfolder(project):
    project.put("cart.py", "")
    with Client(project.at(project.put("sub/own.py", "").parent)) as client:
        client.call("remember", text="About both", files=["cart.py", "own.py"])
    assert project.memories()[0]["files"] == ["cart.py", "sub/own.py"]
