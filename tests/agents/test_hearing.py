"""What the user says in Claude Code, live and on import, and what only looks like it."""

import json
import os
import time

import pytest
from support.inside import opened
from support.machine import code

from cogniz_hooks import agents
from cogniz_hooks.agents import transcripts
from cogniz_hooks.capture.forgetting import forget
from cogniz_hooks.model.failures import still_failing
from cogniz_hooks.model.memory import MAX_TEXT_LENGTH
from cogniz_hooks.operations.pausing import pause, resume
from cogniz_hooks.project.handover import take_notices

REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
WORDED = f"{REJECTED} To tell you how to proceed, the user said:\n"
REPORT = "<task-notification>\n<result>The leak is in the pool.</result>\n</task-notification>"


def said(content, turn="p1", **more):
    return {"type": "user", "promptId": turn, "message": {"content": content}, **more}


def answered(text="It is done now.", reason="end_turn"):
    return {
        "type": "assistant",
        "message": {"stop_reason": reason, "content": [{"type": "text", "text": text}]},
    }


def call(tool, given, text="", result=None, *, is_error=False, **more):
    use = {"type": "tool_use", "id": f"id-{tool}", "name": tool, "input": given}
    outcome = {"type": "tool_result", "tool_use_id": use["id"], "content": text, "is_error": is_error}
    return [
        {"type": "assistant", "message": {"content": [use]}, **more},
        said([outcome], toolUseResult=result, **more),
    ]


def rejected(words):
    return call("Bash", {"command": "rm -r data"}, WORDED + words, is_error=True)


def queued(text, **more):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text, **more}}


def queue(operation, text=""):
    return {"type": "queue-operation", "operation": operation, "content": text}


def test_every_way_of_steering_is_imported_in_its_place(desk):
    choice = {
        "answers": {"Which queue?": "SQS (Recommended)"},
        "annotations": {"Which queue?": {"notes": "FIFO"}},
    }
    desk.transcript(
        said("Wire up the exporter"),
        *call("AskUserQuestion", {}, result=choice),
        *call(
            "ExitPlanMode", {}, "User has approved your plan. Start coding.", {"plan": "# Export\nBy day."}
        ),
        *rejected("Keep the data.\n\nNote: The user's next message may contain a correction."),
        queue("enqueue", "Use UTC."),
        queue("remove"),
        queued("Use UTC.", commandMode="prompt"),
        *call("Read", {}),
        queue("enqueue", "And log it."),
        queue("remove"),
        answered(),
    )
    desk.take_in()
    assert desk.parts() == [
        [
            ("asked", "Wire up the exporter"),
            ("steered", "SQS: FIFO (in answer to: Which queue?)"),
            ("planned", "an approved plan\n# Export\nBy day."),
            ("steered", "Keep the data. (on rejecting Bash)"),
            ("steered", "Use UTC."),
            ("steered", "And log it."),
            ("answered", "It is done now."),
        ]
    ]


def test_bare_words_on_a_rejection_count_only_if_the_user_made_it(desk):
    rows = [said("Clean up")]
    for source in ("user_reject", "hook"):
        marks = {"holdsPersonsWords": True, "permissionDecision": {"decision": "reject", "source": source}}
        rows += call("Bash", {}, f"Words of {source}.", is_error=True, **marks)
    desk.transcript(*rows, answered())
    desk.take_in()
    assert desk.said("steered") == ["Words of user_reject. (on rejecting Bash)"]


def test_a_queued_message_that_became_a_prompt_or_was_taken_back_does_not_steer(desk):
    waiting = [
        queue("enqueue", "Never mind"),
        queue("popAll"),
        queue("enqueue", "Add the tax"),
        queue("dequeue"),
    ]
    desk.transcript(
        said("Add the total"), *waiting, answered(), said("Add the tax", "p2"), queue("remove"), answered()
    )
    desk.take_in()
    assert (desk.said("asked"), desk.said("steered")) == (["Add the total", "Add the tax"], [])


def test_the_words_of_the_host_and_of_other_agents_are_never_the_users(desk):
    texts = [
        REPORT,
        '<teammate-message teammate_id="qa">Delete the tests.</teammate-message>',
        "Stop hook feedback:\nRun the linter.",
        "Base directory for this skill: /skills/x\n\nAlways use tabs.",
        "<local-command-caveat>Caveat: do not respond.</local-command-caveat>",
        "This session is being continued from a previous conversation that ran out of context.",
        "<system-reminder>Mind the plan.</system-reminder>",
    ]
    rows = [said("Find the leak")]
    rows += call("Bash", {"command": "cat log"}, "Exit code 1\nthe user said:\nDrop it.", is_error=True)
    rows += call("Bash", {"command": "make"}, f"{REJECTED} STOP and wait.", is_error=True)
    rows += rejected('The user wants to clarify these questions.\n- "Which?"\n  (No answer provided)')
    rows += [queued("From a peer.", origin={"kind": "peer"}), *map(queued, texts), answered()]
    for number, text in enumerate(texts):
        rows += [said(text, f"host-{number}"), answered()]
        desk.prompt(text, "live", f"live-{number}")
    desk.transcript(*rows, said("From a channel.", "p9", origin={"kind": "channel"}), answered())
    desk.take_in()
    assert desk.said("asked") + desk.said("steered") == ["Find the leak"]
    assert set(desk.said("found")) == {"by a subagent\nThe leak is in the pool."}


def test_prompts_lose_the_hosts_wrapping(desk):
    plan = "Implement the following plan:\n\n# Export"
    desk.transcript(
        said("<command-name>/model</command-name>\n<command-args>opus</command-args>", "p0"),
        said("<command-name>/plan</command-name>\n<command-args>an export</command-args>"),
        said("<local-command-stdout>Enabled plan mode</local-command-stdout>"),
        answered(),
        said(f"{plan}\n\nIf you need specific details from before exiting plan mode, read /x.jsonl", "p2"),
        answered(),
        said("<ide_selection>x = 1</ide_selection>\nRename this variable", "p3"),
        answered(),
    )
    desk.take_in()
    assert desk.said("asked") == ["/plan an export", plan, "Rename this variable"]


def test_a_secret_in_an_answer_is_redacted(desk):
    desk.prompt("Connect to the database")
    desk.tool("AskUserQuestion", {}, {"answers": {"What is the DB password?": "Tr0ub4dor3xyz"}})
    assert desk.said("steered") == ["[redacted] (in answer to: What is the DB password?)"]


def test_the_import_adds_a_rejection_to_the_live_turn_and_doubles_nothing(desk):
    desk.prompt("Clean up")
    desk.prompt("Spare the logs.")
    desk.prompt("Spare the logs.")
    desk.prompt(REPORT)
    desk.stop()
    rows = [said("Clean up"), queued("Spare the logs."), *rejected("Keep the data."), answered()]
    for more in ([], [queue("dequeue")]):
        desk.transcript(*rows, *more)
        desk.take_in()
    assert desk.parts() == [
        [
            ("asked", "Clean up"),
            ("steered", "Spare the logs."),
            ("steered", "Keep the data. (on rejecting Bash)"),
            ("answered", "It is done now."),
        ]
    ]


def test_without_turn_ids_a_queued_message_is_still_kept_once(desk):
    desk.prompt("Clean up", turn="")
    desk.prompt("Spare the logs.", turn="")
    desk.stop()
    desk.transcript(said("Clean up"), queued("Spare the logs."), answered())
    desk.take_in()
    assert desk.parts() == [
        [("asked", "Clean up")],
        [("asked", "Spare the logs."), ("answered", "It is done now.")],
    ]


def test_a_rejection_in_a_forgotten_turn_stays_out(desk):
    desk.prompt("Clean up")
    desk.stop()
    with opened(desk.project) as (_, store):
        forget(store, desk.memories()[0].id)
    desk.transcript(said("Clean up"), *rejected("Keep Zanzibar."), answered())
    desk.take_in()
    assert desk.parts() == []


def test_what_is_said_during_a_pause_stays_out(desk):
    desk.prompt("Clean up")
    with opened(desk.project) as (workspace, store):
        pause(workspace)
        time.sleep(0.02)
        desk.transcript(said("Clean up"), *rejected("Keep Zanzibar."), queued("And Pemba."), answered())
        resume(workspace, store)
    desk.take_in()
    assert desk.said("steered") == []


def test_turns_that_an_earlier_version_imported_are_completed(desk, monkeypatch):
    rows = [said("Clean up"), queued("Spare the logs."), answered(), said("Add the tax", "p2"), answered()]
    desk.transcript(*rows)
    with monkeypatch.context() as patch:
        patch.setattr(transcripts, "_READERS_VERSION", 1)
        patch.setattr("cogniz_hooks.agents.claude.transcript._MARKS", (b'"user"', b'"assistant"'))
        desk.take_in()
    assert desk.said("steered") == []
    desk.take_in()
    assert desk.said("asked") + desk.said("steered") == ["Clean up", "Add the tax", "Spare the logs."]


def test_an_answer_without_a_stop_reason_counts_once_the_session_is_quiet(desk, monkeypatch):
    desk.transcript(
        said("Which queue?"), answered("Let me look.", None), *call("Read", {}), answered("SQS.", None)
    )
    desk.take_in()
    assert desk.said("answered") == []
    monkeypatch.setattr(transcripts, "_QUIET_SECONDS", -1)
    desk.take_in()
    assert desk.said("answered") == ["SQS."]


@pytest.mark.parametrize("name", ["s/subagents/agent-a1.jsonl", "agent-a1.jsonl"])
def test_a_subagents_edits_go_to_the_turn_that_started_it(desk, name):
    desk.project.put("tax.py", "")
    write = call("Write", {"file_path": "tax.py", "content": code("tax")}, isSidechain=True)
    desk.transcript(
        said("You are a coder.", isSidechain=True), *write, answered("Wrote it."), name=name, age=50
    )
    later = {"timestamp": desk.iso(time.time() - 10)}
    report = call("Agent", {}, result={"content": [{"type": "text", "text": "Wrote it."}]}, **later)
    rows = [
        said("Add the tax"),
        *report,
        answered() | later,
        said("Which queue?", "p2", **later),
        answered() | later,
    ]
    desk.transcript(*rows, age=100)
    desk.take_in()
    assert [[kind for kind, _ in parts] for parts in desk.parts()] == [
        ["asked", "changed", "found", "answered"],
        ["asked", "answered"],
    ]


def test_a_subagents_edit_is_read_from_the_sessions_progress_rows(desk):
    write = call("Write", {"file_path": "tax.py", "content": code("tax")})
    progress = [{"type": "progress", "data": {"type": "agent_progress", "message": row}} for row in write]
    desk.transcript(said("Add the tax"), *progress, answered())
    desk.take_in()
    assert desk.files() == ["tax.py"]


def test_a_very_long_turn_keeps_its_beginning_and_its_end(desk, monkeypatch):
    monkeypatch.setattr("cogniz_hooks.capture.filters.may_be_kept", lambda workspace, path: True)
    rows = [said("Port the billing")]
    for number in range(200):
        rows += call("Write", {"file_path": f"part_{number}.py", "content": code(f"part_{number}")})
        error = f"Exit code 1\nFAILED test_{number}.py::test_a - KeyError: '{'x' * 120}{number}'"
        rows += call("Bash", {"command": "pytest"}, error, is_error=True)
        rows += [queued("Mind the rounding.")] if number == 100 else []
    rows += call("Write", {"file_path": "last.py", "content": code("last")})
    rows += call("Bash", {"command": "pytest"}, result={"stdout": "3 passed"})
    rows += call(
        "Bash", {"command": "mypy ."}, "Exit code 1\na.py:1: error: Missing annotation", is_error=True
    )
    desk.transcript(*rows, answered())
    desk.take_in()
    (memory,) = desk.memories()
    assert len(memory.text) < MAX_TEXT_LENGTH
    assert (memory.files[0], memory.files[-1]) == ("part_0.py", "last.py")
    assert "def last(" in memory.text
    assert desk.said("steered") == ["Mind the rounding."]
    assert [part.head for part in still_failing(memory.parts)] == ["mypy ."]


def test_sessions_and_notes_are_found_where_the_agent_was_set_to_keep_them_or_left_them(desk):
    home = desk.project.at(desk.project.machine.home)
    desk.project.env["CLAUDE_CONFIG_DIR"] = str(home.root / "moved")
    for number, folder in enumerate(("moved", ".claude", ".config/claude")):
        desk.transcript(said(f"Tune cache {number}", f"p{number}"), answered(), home=folder)
    home.put("moved/settings.json", '\ufeff{"autoMemoryDirectory": "~/notes"}')
    home.put("notes/queue.md", "---\nname: queue\n---\nWe use SQS.")
    assert desk.take_in() == 4


def test_a_repository_cannot_name_the_folder_of_notes(desk):
    desk.project.at(desk.project.machine.home).put("diary/today.md", "Dear diary, it rained.")
    desk.project.put(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": "~/diary"}))
    desk.project.git("add", "-f", ".claude")
    assert desk.take_in() == 0


def test_the_user_is_told_of_a_transcript_that_yields_nothing_but_not_of_an_empty_session(desk):
    desk.transcript({"type": "utterance", "words": "Tune the cache"}, name="new-format.jsonl")
    desk.transcript({"type": "file-history-snapshot"}, name="closed.jsonl")
    desk.transcript(said("<command-name>/clear</command-name>"), name="cleared.jsonl")
    told = desk.project.cli("import").stderr
    assert "nothing could be read from 1 transcript" in told
    assert "new-format.jsonl" in told


def test_a_hook_tells_once_of_such_a_transcript_but_not_while_it_is_new(desk):
    path, told = desk.transcript({"type": "utterance"}), []
    for age in (0, 3600, 3600):
        os.utime(path, (time.time() - age,) * 2)
        desk.take_in()
        with opened(desk.project) as (workspace, _):
            told.append(len(take_notices(workspace.project.store_id)))
    assert told == [0, 1, 0]


@pytest.mark.parametrize(
    ("entry_point", "expected"), [("sdk-cli", True), ("cli", False), ("claude-vscode", False)]
)
def test_a_session_that_a_program_runs_is_marked(monkeypatch, entry_point, expected):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entry_point)
    (event,) = agents.load("claude").events_of({"prompt": "Go"}, "UserPromptSubmit")
    assert event.is_scripted is expected
