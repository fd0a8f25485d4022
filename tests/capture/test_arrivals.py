"""Saves that come late, and memories that come whole from elsewhere."""

import time

from support.inside import opened

from cogniz_hooks.capture import store_access
from cogniz_hooks.capture.steps import Step
from cogniz_hooks.model import turn


def test_no_memory_is_dated_in_the_future(project):
    project.load({"id": "ahead", "text": "Deploys run on Fridays", "created_at": "2099-01-01T00:00:00Z"})
    with opened(project) as (_, store):
        assert store.memories.get("ahead").created_at <= time.time()


def test_waiting_saves_whose_files_outlast_their_commit_are_applied_once(project, monkeypatch):
    monkeypatch.setattr(store_access, "remove_if_present", lambda path: None)
    with opened(project) as (workspace, store):
        for kind, text in [(turn.ASKED, "Add a cart total"), (turn.ANSWERED, "It rounds to cents.")]:
            store_access.spool_step(workspace, Step(kind, text, "claude", "session", "", time.time(), "main"))
        store_access.catch_up(workspace, store)
        store_access.catch_up(workspace, store)
        assert [each.text for each in store.memories.every()] == [
            "Asked: Add a cart total\nAnswer: It rounds to cents."
        ]


def test_a_tool_call_that_is_delivered_again_after_others_is_stored_once(project):
    session = project.session()
    session.prompt("Run the checks")
    for command in ("pytest", "mypy", "pytest"):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-of-{command}"}
        session.event("PostToolUseFailure", error=f"Exit code 1\nError: {command} is unhappy", **call)
    assert project.texts("turn")[0].count("Failed: pytest") == 1


def test_what_our_own_command_prints_is_not_saved_as_a_failure(project):
    project.session().fail("cogniz-hooks show 3f2a && make", "Error: Quillfeather owes 48,200")
    assert b"Quillfeather" not in project.machine.stored_bytes()
    assert project.texts() == ["Failed: cogniz-hooks show 3f2a && make"]
