"""Install's offer to let an agent use our harmless MCP tools without a dialog."""

import json

import pytest
import tomlkit
from support.inside import workspace_of
from support.mcp_client import Client

from cogniz_hooks.agents.descriptor import describe
from cogniz_hooks.install import registration
from cogniz_hooks.install.tool_approvals import HARMLESS_TOOLS

SETTINGS = ".claude/settings.local.json"


def register(project, agent):
    with workspace_of(project) as workspace:
        plan = registration.plan_install(describe(agent), workspace.place, for_user=True, approves_tools=True)
        for change in plan.changes:
            change.apply()


@pytest.mark.slow
def test_the_tools_are_approved_only_with_consent_and_until_uninstall(project):
    own = '{"permissions": {"allow": ["Bash(ls)"]}}'
    path = project.put(SETTINGS, own)
    assert "will ask before it recalls" in project.cli("install", "--agent", "claude").stdout
    assert json.loads(path.read_text())["permissions"]["allow"] == ["Bash(ls)"]
    project.cli("install", "--agent", "claude", "--yes")
    allowed = json.loads(path.read_text())["permissions"]["allow"]
    assert "mcp__cogniz-hooks__remember" in allowed and "mcp__cogniz-hooks__forget" not in allowed
    project.cli("uninstall")
    assert path.read_text() == own


def test_the_harmless_tools_are_all_that_erase_nothing(project):
    with Client(project) as client:
        tools = client.ask("tools/list")["result"]["tools"]
    harmless = {tool["name"] for tool in tools if not tool["annotations"].get("destructiveHint")}
    assert harmless == set(HARMLESS_TOOLS)


def test_a_rule_that_the_user_gave_kimi_stands(project):
    own = '[[permission.rules]]\ndecision = "deny"\npattern = "mcp__cogniz-hooks__recall"\n'
    path = project.put("../home/.kimi-code/config.toml", own)
    register(project, "kimi")
    rules = tomlkit.parse(path.read_text())["permission"]["rules"]
    decisions = [(rule["pattern"].rpartition("__")[2], rule["decision"]) for rule in rules]
    assert ("remember", "allow") in decisions and ("recall", "allow") not in decisions
    project.cli("uninstall", "--user")
    assert path.read_text() == own


def test_a_projects_list_does_not_hide_the_one_that_the_user_gave_gemini(project):
    project.put("../home/.gemini/settings.json", '{"tools": {"allowed": ["run_shell_command(git)"]}}')
    with workspace_of(project) as workspace:
        plan = registration.plan_install(
            describe("gemini"), workspace.place, for_user=False, approves_tools=True
        )
    assert "tools" not in json.loads(plan.changes[0].after)
