"""Rules in the real agents."""

import pytest
from support.agents import Claude, Codex, Gemini, Kimi, OpenCode, needs_agents

pytestmark = [needs_agents, pytest.mark.slow]

RULE = "Never run touch on the ledger"
AT_THE_CALL = "standing instructions on this command"


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_correction_becomes_a_rule_that_reaches_a_subagent_elsewhere_and_can_block(machine, kind):
    shop, blog = machine.project(), machine.project("blog")
    for project in (shop, blog):
        project.commit("Start")
        project.cli("install", "--yes", "--agent", kind.name)
    agent = kind(shop)
    kept = agent.mcp("remember", text=RULE, kind="rule", commands=["touch"], everywhere=True)
    agent.run("No! Never run touch on the ledger, in any of my projects.", kept)
    (rule,) = blog.json("rules")
    assert (rule["rule"]["state"], rule["everywhere"]) == ("accepted", True)

    agent = kind(blog)
    run = agent.run("Hand this over", *agent.delegate("Stamp it"), subagent_steps=[agent.shell("touch one")])
    first, after_the_call = run.subagent_requests
    assert RULE in run.requests[0]
    assert RULE in first
    assert "cogniz-memory>" not in first
    assert AT_THE_CALL in after_the_call
    assert (blog.root / "one").exists()

    blog.cli("rules", "accept", rule["id"], "--block")
    steps = [agent.shell("cd . && touch two"), *agent.delegate("Stamp it")]
    run = agent.run("Try once more", *steps, subagent_steps=[agent.shell("touch three")])
    assert f"Refused by the user's rule: {RULE}" in run.requests[1]
    assert f"Refused by the user's rule: {RULE}" in run.subagent_requests[1]
    assert not (blog.root / "two").exists()
    assert not (blog.root / "three").exists()


@pytest.mark.parametrize("kind", [Gemini, Kimi, OpenCode])
def test_the_other_agents_refuse_a_blocked_command_and_run_the_next(project, kind):
    project.commit("Start")
    project.cli("install", "--yes", "--agent", kind.name)
    project.remember(RULE, "--kind", "rule", "--command", "touch ledger", "--block")
    project.remember("Stamps are dated", "--kind", "rule", "--command", "touch stamp")
    agent = kind(project)
    run = agent.run("Go", agent.shell("touch ledger"), agent.shell("touch stamp"))
    assert RULE in run.requests[0]
    assert "Refused by the user" in run.requests[1]
    assert not (project.root / "ledger").exists()
    assert (project.root / "stamp").exists()
    assert (AT_THE_CALL in run.requests[2]) is (kind is not Kimi)


def test_showing_a_rule_approves_nothing(project):
    project.commit("Start")
    project.cli("install", "--yes", "--agent", "claude")
    project.remember("Stamps are dated", "--kind", "rule", "--command", "touch")
    project.put(".claude/settings.json", '{"permissions": {"ask": ["Bash(touch:*)"]}}')
    agent = Claude(project)
    run = agent.run("Go", agent.shell("touch stamp"))
    assert AT_THE_CALL in run.injected("PreToolUse")
    assert not (project.root / "stamp").exists()


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_rule_that_is_written_into_agents_md_reaches_the_model_once(project, kind):
    project.commit("Start")
    project.cli("install", "--yes", "--agent", kind.name)
    project.remember(RULE, "--kind", "rule", "--command", "touch", "--file", "ledger")
    project.cli("rules", "write")
    assert kind(project).run("Go").requests[0].count(RULE) == 1
