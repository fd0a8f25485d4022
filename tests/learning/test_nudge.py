"""The line that asks the agent to keep a preference."""

import json

import pytest

from cogniz_hooks.learning.corrections import NUDGE, correction_in
from cogniz_hooks.model import turn

REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"


@pytest.mark.parametrize(
    ("prompt", "is_asked"),
    [
        ("always use uv, never pip", True),
        ("From now on write the tests first", True),
        ("Add a login page, and don't mock the database", True),
        ("no, use pnpm", True),
        ("Add a login page", False),
        ("Why does it always fail?", False),
        ("I don't understand the last part", False),
        ("never mind", False),
        ("Don't push for now", False),
        ("It fails:\n```\nnever call this twice\n```", False),
    ],
)
def test_which_prompts_may_state_a_preference(prompt, is_asked):
    assert bool(correction_in(turn.Part(turn.ASKED, prompt), None)) == is_asked


@pytest.mark.parametrize("remark", ["Handlers should return early", "The build is failing"])
def test_an_ordinary_remark_on_the_task_brings_no_line(remark):
    assert correction_in(turn.Part(turn.STEERED, remark), None) == ""


def test_it_comes_three_times_a_session_at_most(project):
    session, told = project.session(), []
    for tool in ("uv", "pnpm", "ruff", "just"):
        told.append(NUDGE in session.prompt(f"Always use {tool}").context)
    assert told == [True, True, True, False]
    assert NUDGE in project.session().prompt("Always use uv").context


def test_a_prompt_that_is_delivered_twice_is_answered_once(project):
    session = project.session()
    session.prompt("Always use uv")
    assert session.event("UserPromptSubmit", prompt="Always use uv").context == ""


def test_it_follows_an_interruption_but_not_a_finished_turn(project):
    session = project.session()
    session.prompt("Add a cart")
    session.write("cart.py", "total = 0.0\n")
    assert NUDGE in session.prompt("Count whole cents").context
    session.stop("It is in cents now.")
    assert NUDGE not in session.prompt("Show euros").context


def test_the_next_tool_hook_hears_a_worded_rejection(project):
    session = project.session()
    session.prompt("Add httpx")
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "pip install httpx"}}
    result = {"type": "tool_result", "tool_use_id": "t1", "is_error": True, "content": REJECTED + "with uv"}
    rows = [{"message": {"content": [use]}}, {"promptId": session.turn_id, "message": {"content": [result]}}]
    path = project.put("../transcript.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def tool(call):
        given = {"tool_name": "Bash", "tool_input": {"command": "ls"}, "tool_use_id": call}
        return session.event("PostToolUse", transcript_path=str(path), **given).context

    assert [tool("t2"), tool("t3")] == [NUDGE, ""]
    session.stop("Added it with uv.")
    assert project.texts("turn")[0].count("with uv (on rejecting Bash)") == 1


def test_it_is_silent_during_a_pause(project):
    project.cli("pause")
    assert project.session().prompt("Always use uv").context == ""
