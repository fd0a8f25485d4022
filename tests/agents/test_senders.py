"""An agent is known by its payload, whichever agent's settings file called the hook."""

import json
from pathlib import Path

import pytest
from support.inside import workspace_of
from support.machine import DATA

from cogniz_hooks import agents
from cogniz_hooks.hooks.dispatch import respond

BARE = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "What did we decide on deploys?"}
TIME = {"timestamp": "2026-01-05T10:00:00.000Z"}
STRANGERS = [
    BARE | {"transcript_path": "/home/dev/.factory/sessions/shop/s.jsonl", "permission_mode": "default"},
    BARE | {"transcript_path": "/home/claude/.other/projects/shop/s.jsonl"},
    BARE | TIME | {"transcript_path": "/home/dev/.fork/tmp/shop/chats/session-1.jsonl"},
    BARE | TIME | {"other_version": "1.0"},
    BARE | {"client_type": "other_cli"},
    BARE | {"hook_event_name": "userPromptSubmit"},
    {"hookEventName": "user_prompt_submit", "sessionId": "s", "prompt": "Deploys?"} | TIME,
    {"agent_action_name": "pre_user_prompt", "tool_info": {"user_prompt": "Deploys?"}},
]


def sender(payload, registered_for):
    return agents.sender_of(payload, registered_for).events_of(payload, "PostToolUse")[0].agent


def test_every_package_with_a_descriptor_is_listed():
    packages = {path.parent.name for path in Path(agents.__file__).parent.glob("*/setup.py")}
    assert packages == set(agents.AGENTS)


@pytest.mark.parametrize("name", agents.AGENTS)
def test_each_payload_is_known_through_any_agents_settings(name, monkeypatch):
    for variable in ("COPILOT_CLI", "COPILOT_PROJECT_DIR", "CLAUDE_PROJECT_DIR"):  # As if it were inherited.
        monkeypatch.setenv(variable, "/home/dev/shop")
    found = set()
    for path in (DATA / name).glob("*.json"):
        payload = json.loads(path.read_text())
        if name == "opencode":
            payload["program"] = "/usr/local/bin/opencode"
        found |= {sender(payload, registered_for) for registered_for in agents.AGENTS}
    assert found == {name}


def test_claude_code_is_known_by_its_transcript_whatever_it_comes_to_send(monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "/home/dev/.work/")
    for folder in (".claude", ".config/claude", ".work"):
        payload = (
            BARE | TIME | {"transcript_path": f"/home/dev/{folder}/projects/shop/s.jsonl", "newField": 1}
        )
        assert sender(payload, "claude") == "claude"


def test_an_unknown_agent_is_told_nothing_and_leaves_nothing(desk):
    desk.project.remember("Deploys happen on Tuesdays", "--kind", "decision")

    def told(payload, script):
        with workspace_of(desk.project):
            return respond(script, json.dumps(payload | {"cwd": str(desk.project.root)}).encode(), [])

    assert {told(each, script) for each in STRANGERS for script in ("session-start", "search-memories")} == {
        ""
    }
    assert desk.memories() == []
    assert "Tuesdays" in told(BARE, "search-memories")
