"""The agents that run Claude Code's hooks. Cursor's and VS Code's payloads follow their documents."""

import json
import re
import shlex
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.inside import workspace_of
from support.machine import DATA, code

from cogniz_hooks.agents.copilot import session_log
from cogniz_hooks.hooks.dispatch import respond
from cogniz_hooks.learning.corrections import NUDGE

PROMPT = "What did we decide about voided invoices? Then raise the limit."
RAISED = "limit = 20_000  # the largest order that the warehouse can pack in a day"
FAILURE = "E   AssertionError: empty cart"
ASKED, FAILED, ANSWER = f"Asked: {PROMPT}", "Failed: pytest", "Answer: The limit is raised."


@pytest.fixture
def shop(desk):
    project = desk.project
    old = {"kind": "note", "created_at": "2021-01-01T00:00:00Z"}
    project.load(old | {"text": "We decided that the ledger export skips voided invoices"})
    project.remember("Deploys happen on Tuesdays", "--kind", "decision")
    project.remember("The vault stays shut", "--kind", "rule", "--command", "mkdir", "--block")
    project.machine.settle()
    return desk


def send(desk, *payloads):
    """As through Claude Code's settings and the agent's own. Returns the one reply."""
    if len(payloads) == 1:
        payloads *= 2
    with workspace_of(desk.project):
        replies = [
            respond("auto-save", json.dumps(each).encode(), ["--agent", "claude"]) for each in payloads
        ]
    assert replies[1] == "" or (replies[1] == replies[0] and "deny" in replies[0])
    return json.loads(replies[0] or "{}")


def outline(desk, agent):
    memory, *others = desk.memories()
    assert [each.text for each in others] == []
    assert memory.agent == agent
    return [line for line in memory.text.splitlines() if not line.startswith(" ")]


def cursor(desk, name, **fields):
    ids = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.13.10"}
    where = {"workspace_roots": [str(desk.project.root)], "transcript_path": None}
    return send(desk, {"hook_event_name": name} | ids | where | fields)


def cursor_rows(root, answer="The limit is raised."):
    def row(role, *blocks):
        return {"role": role, "message": {"content": list(blocks)}}

    moment = time.strftime("%A, %b %d, %Y, %I:%M %p (UTC)", time.gmtime())
    query = f"<timestamp>{moment}</timestamp>\n<user_query>\n{PROMPT}\n</user_query>"
    edit = {"path": f"{root}/cart.py", "old_string": "limit = 1", "new_string": RAISED}
    return [
        row("user", {"type": "text", "text": query}),
        row(
            "assistant",
            {"type": "text", "text": "Now."},
            {"type": "tool_use", "name": "StrReplace", "input": edit},
        ),
        row("assistant", {"type": "text", "text": answer}),
        {"type": "turn_ended", "status": "success"},
    ]


def cursor_transcript(desk, session, rows):
    name = re.sub(r"[^A-Za-z0-9]+", "-", str(desk.project.root)).strip("-")
    return desk.lines(f".cursor/projects/{name}/agent-transcripts/{session}/{session}.jsonl", rows)


@pytest.mark.parametrize("has_own_hooks", [True, False])
def test_a_turn_in_cursor(shop, has_own_hooks):
    project = shop.project
    if has_own_hooks:
        project.put(".cursor/hooks.json", '{"hooks": {"stop": [{"command": "auto-save.py --agent cursor"}]}}')
    assert "Tuesdays" in cursor(shop, "sessionStart", session_id="c1")["additional_context"]
    assert cursor(shop, "beforeSubmitPrompt", prompt=PROMPT) == {}
    refused = cursor(shop, "preToolUse", tool_name="Shell", tool_input={"command": "mkdir vault"})
    assert refused["permission"] == "deny" and "vault stays shut" in refused["agent_message"]

    path = str(project.put("cart.py", f"{RAISED}\n"))
    if has_own_hooks:
        cursor(
            shop, "afterFileEdit", file_path=path, edits=[{"old_string": "limit = 1", "new_string": RAISED}]
        )
    given = {"file_path": path, "content": f"{RAISED}\n"}
    told = cursor(shop, "postToolUse", tool_name="Write", tool_input=given, tool_use_id="1", cwd="")
    assert "skips voided invoices" in told["additional_context"]
    output = json.dumps({"exitCode": 1, "stdout": FAILURE})
    call = {"tool_name": "Shell", "tool_input": {"command": "pytest"}, "tool_use_id": "2"}
    assert cursor(shop, "postToolUse", tool_output=output, **call) == {}
    if has_own_hooks:
        cursor(shop, "afterAgentResponse", text="The limit is raised.")
    transcript = cursor_transcript(shop, "c1", cursor_rows(project.root))
    cursor(shop, "stop", status="completed", transcript_path=str(transcript))

    assert shop.take_in() == 0
    assert outline(shop, "cursor") == [ASKED, "Changed: cart.py", FAILED, ANSWER]
    assert f"+ {RAISED}" in shop.said("changed")[0]


def test_cursor_is_asked_to_keep_a_preference_with_its_first_call(desk):
    cursor(desk, "beforeSubmitPrompt", prompt="From now on, always use uv instead of pip.")
    told = cursor(desk, "postToolUse", tool_name="Grep", tool_input={"pattern": "pip"}, tool_use_id="1")
    assert told == {"additional_context": NUDGE}


def test_the_state_comes_back_with_the_first_call_after_cursor_compacts(shop):
    read = {"tool_name": "Read", "tool_input": {"file_path": "cart.py"}}
    cursor(shop, "sessionStart")
    cursor(shop, "beforeSubmitPrompt", prompt="Raise the limit for the taxes.")
    assert cursor(shop, "postToolUse", tool_use_id="1", **read) == {}
    assert cursor(shop, "preCompact", trigger="auto") == {}
    assert "limit for the taxes" in cursor(shop, "postToolUse", tool_use_id="2", **read)["additional_context"]
    assert cursor(shop, "postToolUse", tool_use_id="3", **read) == {}


def test_cursors_past_sessions_are_imported_but_not_those_of_a_folder_with_the_same_name(desk):
    root = desk.project.root
    desk.project.put("cart.py", f"{RAISED}\n")
    next_turn = {
        "role": "user",
        "message": {"content": [{"type": "text", "text": "<user_query>ok</user_query>"}]},
    }
    cursor_transcript(desk, "ours", [*cursor_rows(root), next_turn])
    cursor_transcript(desk, "theirs", cursor_rows(f"{root.parent}-{root.name}"))
    desk.take_in()
    assert {memory.session for memory in desk.memories()} == {"ours"}
    assert [part for part, _ in desk.parts()[0]] == ["asked", "changed", "answered"]
    assert desk.take_in() == 0


def vscode_transcript(desk):
    def row(kind, **data):
        return {"type": kind, "data": data, "id": kind, "timestamp": desk.iso(time.time())}

    storage = ".config/Code/User/workspaceStorage/1f"
    desk.lines(f"{storage}/workspace.json", [{"folder": desk.project.root.as_uri()}])
    edit = {"filePath": str(desk.project.root / "cart.py"), "oldString": "limit = 1", "newString": RAISED}
    rows = [
        row("session.start", sessionId="v1"),
        row("user.message", content=PROMPT),
        row("tool.execution_start", toolCallId="1", toolName="replace_string_in_file", arguments=edit),
        row("tool.execution_complete", toolCallId="1", success=True),
        row("assistant.message", content="The limit is raised.", toolRequests=[]),
    ]
    return desk.lines(f"{storage}/GitHub.copilot-chat/transcripts/v1.jsonl", rows), edit


@pytest.mark.parametrize("names", [("hookEventName", "sessionId"), ("hook_event_name", "session_id")])
def test_a_turn_in_vs_code(shop, names):
    transcript, edit = vscode_transcript(shop)

    def event(name, **fields):
        common = {"timestamp": shop.iso(time.time()), "cwd": str(shop.project.root)}
        payload = dict(zip(names, (name, "v1"), strict=True)) | common | {"transcript_path": str(transcript)}
        return send(shop, payload | fields).get("hookSpecificOutput", {})

    assert "Tuesdays" in event("SessionStart", source="new")["additionalContext"]
    assert event("UserPromptSubmit", prompt=PROMPT) == {}
    refused = event("PreToolUse", tool_name="run_in_terminal", tool_input={"command": "mkdir vault"})
    assert refused["permissionDecision"] == "deny"
    shop.project.put("cart.py", f"{RAISED}\n")
    told = event("PostToolUse", tool_name="replace_string_in_file", tool_input=edit, tool_use_id="1")
    assert "skips voided invoices" in told["additionalContext"]
    call = {"tool_name": "run_in_terminal", "tool_input": {"command": "pytest"}, "tool_use_id": "2"}
    event("PostToolUse", tool_response=f"{FAILURE}\n\nCommand exited with code 1", **call)
    event("Stop", stop_hook_active=False)

    assert shop.take_in() == 0
    assert outline(shop, "copilot") == [ASKED, "Changed: cart.py", FAILED, ANSWER]


def test_past_sessions_in_vs_code_are_imported(desk):
    transcript, _ = vscode_transcript(desk)
    whole = transcript.read_text()
    transcript.write_text("".join(whole.splitlines(keepends=True)[:2]))
    assert desk.take_in() == 0  # The prompt's hook may be yet to run.
    transcript.write_text(whole)
    assert desk.take_in() == 1
    assert outline(desk, "copilot") == [ASKED, "Changed: cart.py", ANSWER]


def test_an_event_of_copilot_counts_once_in_its_two_spellings(shop):
    def event(name, second, pascal, camel):
        common = {"cwd": str(shop.project.root)}
        named = {"hook_event_name": name, "session_id": "s", "timestamp": f"2026-01-05T10:00:0{second}.007Z"}
        unnamed = {"sessionId": "s", "timestamp": 1_767_607_200_007 + 1000 * second}
        return send(shop, unnamed | common | camel, named | common | pascal).get("additionalContext", "")

    assert "Tuesdays" in event("SessionStart", 0, {"source": "new"}, {"source": "new"})
    assert "skips voided invoices" in event("UserPromptSubmit", 1, {"prompt": PROMPT}, {"prompt": PROMPT})
    lines = "".join(f"+{line}\n" for line in code("total").splitlines())
    patch = f"*** Begin Patch\n*** Add File: total.py\n{lines}*** End Patch\n"
    pascal = {"tool_name": "Edit", "tool_input": patch, "tool_result": {}}
    event("PostToolUse", 2, pascal, {"toolName": "apply_patch", "toolArgs": patch, "toolResult": {}})
    event("Stop", 3, {"stop_reason": "end_turn"}, {"stopReason": "end_turn"})

    assert outline(shop, "copilot") == [ASKED, "Changed: total.py", "Answer: (not recorded)"]
    assert "not finished" not in shop.project.session().start().context


def test_copilots_stop_waits_for_the_log_rather_than_take_an_earlier_answer(tmp_path, monkeypatch):
    def answer(text, second):
        row = {
            "type": "assistant.message",
            "data": {"content": text},
            "timestamp": f"2026-01-05T10:00:0{second}Z",
        }
        with open(tmp_path / "events.jsonl", "a") as file:
            file.write(json.dumps(row) + "\n")

    monkeypatch.setattr(session_log, "_LOG_DELAY", 600)
    log = str(tmp_path / "events.jsonl")
    answer("The earlier one.", 1)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(session_log.wait_until_written, log, "2026-01-05T10:00:02Z")
        assert not waiting.done()
        answer("This turn's.", 2)
    assert session_log.last_answer(log) == "This turn's."


def test_an_import_gives_the_answer_that_copilots_stop_could_not_find(desk):
    def recorded(name):
        return (DATA / "copilot" / name).read_text().replace("/home/dev/shop", str(desk.project.root))

    for name in ("user-prompt-submit.json", "stop.json"):
        send(desk, json.loads(recorded(name)))
    rows = [json.loads(line) for line in recorded("transcript.jsonl").splitlines()]
    desk.lines(".copilot/session-state/s/events.jsonl", [row | {"timestamp": None} for row in rows])
    desk.take_in()
    assert desk.said("asked") == ["Add a cart total."]
    assert desk.said("answered") == ["(not recorded)", "It rounds to cents."]


def test_cursor_and_vs_code_are_installed_beside_the_users_own_and_removed_to_the_byte(project):
    (project.machine.home / ".config/Code/User").mkdir(parents=True)
    own = '{\n  "version": 1,\n  "hooks": {\n    "stop": [{"command": "./mine.sh"}]\n  }\n}\n'
    hooks = project.put(".cursor/hooks.json", own)
    for _ in range(2):
        project.cli("install", "--agent", "cursor", "--agent", "copilot")
    registered = json.loads(hooks.read_text())["hooks"]
    assert [len(registered[name]) for name in ("stop", "afterFileEdit", "afterAgentResponse")] == [2, 1, 1]
    assert list(json.loads((project.root / ".vscode/mcp.json").read_text())["servers"]) == ["cogniz-hooks"]

    # A user's own hooks run in Cursor's folder, and on Windows a payload starts with a byte order mark.
    project.remember("Deploys happen on Tuesdays", "--kind", "decision")
    start = {
        "hook_event_name": "sessionStart",
        "conversation_id": "c",
        "workspace_roots": [str(project.root)],
    }
    command = f"cd {shlex.quote(str(project.machine.home))}; {registered['sessionStart'][0]['command']}"
    reply = project.run(["sh", "-c", command], "\ufeff" + json.dumps(start)).stdout
    assert "Tuesdays" in json.loads(reply)["additional_context"]

    project.cli("uninstall")
    assert hooks.read_text() == own
    assert sorted(path.name for path in project.root.iterdir()) == [".cursor", ".git"]
