"""Copilot CLI, Qwen Code and Kilo, each driven through all that it can do in one session."""

import pytest
from support.agents import Copilot, Kilo, Qwen, needs_agents
from support.machine import code

pytestmark = [needs_agents, pytest.mark.slow]

PROMPT = "What did we decide about voided invoices? Then add a cart total."
RENAMED = "def basket_total(prices):  # the shop calls a cart a basket"
TOLD = {
    "the brief": "Deploys happen on Tuesdays",
    "a standing rule": "Write comments in whole sentences",
    "recall on the prompt": "the ledger export skips voided invoices",
    "recall on a file": "cart.py must stay free of floats",
}
TIED_RULE = "Say which ledger you are importing"
REFUSAL = "The vault stays shut"


def prepare(project, *agents):
    project.commit("Start")
    project.remember(TOLD["the brief"], "--kind", "decision")
    project.remember(TOLD["a standing rule"], "--kind", "rule")
    project.remember(TIED_RULE, "--kind", "rule", "--command", "python3")
    project.remember(REFUSAL, "--kind", "rule", "--command", "mkdir", "--block")
    old = {"kind": "note", "created_at": "2021-01-01T00:00:00Z"}
    project.load(
        old | {"text": f"We decided that {TOLD['recall on the prompt']}"},
        old | {"text": TOLD["recall on a file"], "files": ["cart.py"]},
    )
    project.cli("install", "--yes", *(word for name in agents for word in ("--agent", name)))


def work(agent, *further_steps):
    return agent.run(
        PROMPT,
        agent.write("cart.py", code("cart_total")),
        agent.read("cart.py"),
        agent.edit("cart.py", "def cart_total(prices):", RENAMED),
        agent.shell("mkdir vault"),
        agent.shell("python3 -c 'import no_such_ledger'"),
        *further_steps,
        answer="It rounds to cents.",
    )


def assert_is_that_work(project, agent):
    project.machine.settle()
    (turn,) = project.memories("turn")
    assert (turn["agent"], turn["files"]) == (agent.name, ["cart.py"])
    assert turn["text"].startswith(f"Asked: {PROMPT}\nChanged: cart.py\n  + def cart_total(prices):")
    assert f"  - def cart_total(prices):\n  + {RENAMED}\nFailed: python3 -c" in turn["text"]
    assert [turn["text"].count(each) for each in ("Changed:", "Failed:", "! ModuleNotFoundError")] == [
        2,
        1,
        1,
    ]
    assert turn["text"].endswith("\nAnswer: It rounds to cents.")
    assert TIED_RULE not in turn["text"]


@pytest.mark.parametrize("kind", [Copilot, Qwen, Kilo])
def test_all_is_told_and_kept_once_beside_claude_codes_hooks(project, kind):
    prepare(project, "claude", kind.name)
    agent = kind(project)
    run = work(agent, agent.mcp("remember", text="Refunds are settled weekly", kind="decision"))

    last = run.requests[-1]
    assert {what: last.count(text) for what, text in TOLD.items()} == dict.fromkeys(TOLD, 1)
    assert last.count(TIED_RULE) - run.requests[0].count(TIED_RULE) == 1
    assert f"Refused by the user's rule: {REFUSAL}" in last
    assert not (project.root / "vault").exists()
    assert {each["text"]: each["agent"] for each in project.memories("decision")}[
        "Refunds are settled weekly"
    ] == agent.name
    project.cli("import")
    assert_is_that_work(project, agent)
    assert project.git("status", "--porcelain", "-uall") == "?? cart.py"

    project.cli("projects", "remove", "shop", "--yes")
    assert [project.json("import")["turn"] for _ in range(2)] == [1, 0]
    assert_is_that_work(project, agent)


def test_copilot_needs_no_more_than_claude_codes_hooks(project):
    prepare(project, "claude")
    project.configure(history={"enabled": False})
    agent = Copilot(project)
    errand = {"agent_type": "explore", "name": "look", "description": "Look", "prompt": "Find the tax code"}
    run = work(agent, ("task", errand | {"mode": "sync"}), "There is no tax code.")

    subagents, last = run.requests[-2:]
    assert "Find the tax code" in subagents and TOLD["a standing rule"] in subagents
    assert {what: last.count(text) for what, text in TOLD.items()} == dict.fromkeys(TOLD, 1)
    assert_is_that_work(project, agent)
    assert project.texts("turn")[0].count("There is no tax code.") == 1
    assert "not finished" not in project.session().start().context
