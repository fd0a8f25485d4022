"""Five real agents share one memory."""

import json
import sys

import pytest
from support.agents import ALL, Claude, Codex, Kimi, OpenCode, needs_agents
from support.downloads import DOWNLOADS, publish
from support.machine import code, wait_for
from support.scripted_model import FULL_CONTEXT

pytestmark = [needs_agents, pytest.mark.slow]

EVERY_AGENT = [word for agent in ALL for word in ("--agent", agent.name)]
RENAMED = "def basket_total(prices):  # the shop calls a cart a basket"


def work(agent):
    return agent.run(
        'Add a "cart" total.',
        agent.write("cart.py", code("cart_total")),
        agent.read("cart.py"),
        agent.edit("cart.py", "def cart_total(prices):", RENAMED),
        agent.shell("python3 -c 'import no_such_ledger'"),
        answer="It rounds to cents.",
    )


def assert_is_that_work(project, agent):
    project.machine.settle()
    (turn,) = project.memories("turn")
    assert (turn["agent"], turn["files"]) == (agent.name, ["cart.py"])
    assert turn["text"].startswith(
        'Asked: Add a "cart" total.\nChanged: cart.py\n  + def cart_total(prices):'
    )
    assert f"  - def cart_total(prices):\n  + {RENAMED}\nFailed: python3 -c" in turn["text"]
    assert "! ModuleNotFoundError" in turn["text"] and turn["text"].endswith("\nAnswer: It rounds to cents.")


def test_each_agents_decision_reaches_the_other_four(machine):
    project = machine.project("my shop")
    project.commit("Start")
    project.cli("install", "--yes", *EVERY_AGENT)
    agents = [kind(project) for kind in ALL]
    topics = ("Refunds", "Invoices", "Coupons", "Parcels", "Receipts")
    decisions = {
        agent: f"{topic} are settled by {agent.name} alone"
        for agent, topic in zip(agents, topics, strict=True)
    }
    for agent, decision in decisions.items():
        run = agent.run("ok", agent.mcp("remember", text=decision, kind="decision"), answer="Done.")
        assert "Kept as" in run.requests[-1]
    assert {each["text"]: each["agent"] for each in project.memories("decision")} == {
        decision: agent.name for agent, decision in decisions.items()
    }

    first_requests = {agent: agent.run("hello", answer="Hi!").requests[0] for agent in agents}
    delivered = [
        decisions[writer] in request
        for reader, request in first_requests.items()
        for writer in agents
        if writer is not reader
    ]
    assert delivered == [True] * 20
    doctor = project.cli("doctor").stdout
    assert doctor.count("last fired") == 5 and "never fired" not in doctor
    project.git("add", "-A")
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("kind", ALL[1:])
def test_a_turn_is_captured_once_and_its_transcript_gives_the_same(project, kind):
    project.commit("Start")
    project.remember("cart.py must stay free of floats", "--kind", "anti_pattern")
    project.configure(hooks={"session_start": {"enabled": False}})
    project.cli("install", "--yes", "--agent", kind.name)
    agent = kind(project)
    run = work(agent)
    assert run.requests[-1].count("free of floats") == 1
    project.cli("import")
    assert_is_that_work(project, agent)

    project.cli("projects", "remove", "shop", "--yes")
    assert project.json("import")["turn"] == 1 and project.json("import")["turn"] == 0
    assert_is_that_work(project, agent)


@pytest.mark.parametrize("kind", [Codex, OpenCode])
def test_the_state_comes_back_after_compaction(project, kind):
    project.commit("Start")
    project.cli("install", "--agent", kind.name)
    agent = kind(project)
    steps = [
        (*agent.write("cart.py", code("cart_total")), FULL_CONTEXT),
        agent.shell("true"),
        agent.shell("true"),
    ]
    run = agent.run("Add a total. Never touch the ledger.", *steps, answer="Half done.")
    assert "Where this session was" in run.requests[-1]


def test_kimi_is_left_alone_in_a_project_that_was_not_installed(machine):
    machine.project("installed").cli("install", "--yes", "--agent", "kimi")
    other = machine.project("other")
    run = Kimi(other).run("Plan the tax report.", answer="It has three parts.")
    assert "cogniz" not in run.requests[0].replace(str(machine.folder), "") + run.output
    assert [each["name"] for each in other.json("projects")] == ["installed"]


def test_opencode_goes_on_when_the_product_is_gone(project):
    project.cli("install", "--agent", "opencode")
    plugin = project.root / ".opencode/plugins/cogniz-hooks.js"
    plugin.write_text(plugin.read_text().replace(sys.executable, "/gone/python"))
    agent = OpenCode(project)
    assert (
        "It works."
        in agent.run("Add a total.", agent.write("cart.py", code("total")), answer="It works.").output
    )


def test_claude_code_has_the_tools_and_slash_commands_in_a_worktree(project):
    project.commit("Start", {"cart.py": "pass\n"})
    project.remember("Totals are integer cents", "--kind", "decision", "--file", "cart.py")
    project.configure(hooks={"session_start": {"enabled": False}, "search_memories": {"enabled": False}})
    project.cli("install")
    project.git("worktree", "add", "-q", "../tree")
    agent = Claude(project.at(project.root.with_name("tree")))
    run = agent.run("/mcp__cogniz-hooks__review")
    assert "Totals are integer cents" in run.requests[0]
    run = agent.run("/mcp__cogniz-hooks__recall how totals are kept", agent.mcp("recall", query="totals"))
    assert "how totals are kept" in run.requests[0] and "Totals are integer cents" in run.requests[1]


def test_the_plugin_sets_itself_up_and_then_works(machine):
    source, project = publish(machine.project("source")), machine.project()
    project.env |= DOWNLOADS
    agent = Claude(project)
    for command in (("marketplace", "add", source), ("install", "cogniz-hooks@cogniz-hooks")):
        assert (done := agent.command("plugin", *command)).returncode == 0, done.stdout + done.stderr

    first = agent.run(
        "Add a cart total.", agent.write("cart.py", code("cart_total")), answer="It rounds to cents."
    )
    assert "setting itself up" in first.output
    data = machine.home / ".claude/plugins/data"
    wait_for(lambda: [*data.glob("*/ready"), *data.glob("*/failure.txt")], 600)
    assert [path.read_text() for path in data.glob("*/failure.txt")] == []
    wait_for(lambda: machine.workers() or project.texts("turn"), 120)
    machine.settle()

    recall = ("mcp__plugin_cogniz-hooks_memory__recall", {"query": "cart"})
    second = agent.run("hello", recall, answer="Hi!")
    assert "It rounds to cents." in second.injected("SessionStart")
    assert ["def cart_total" in request for request in second.requests] == [False, True]  # The tool told it.
    doctor = project.run([machine.home / ".local/bin/cogniz-hooks", "doctor", "--json"])
    assert doctor.returncode == 0 and "enabled as a plugin" in str(json.loads(doctor.stdout))

    project.cli("install")
    both = agent.run("hello", answer="Hi!")
    assert both.requests[0].count("It rounds to cents.") == 1
