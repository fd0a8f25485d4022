"""The older formats, dialogs and subagents of the agents other than Claude Code."""

import hashlib
import json
import sqlite3
import time
from contextlib import closing

import pytest
from support.machine import DATA, code

from cogniz_hooks import agents

FAILURE = "FAILED test_cart.py::test_total - KeyError: 'tax'\n1 failed"


def rollout(desk, *payloads, session="01", age=100, **about):
    about = {"type": "session_meta", "id": session, "cwd": str(desk.project.root), **about}
    began = time.time() - age
    rows = []
    for number, payload in enumerate([about | {"timestamp": desk.iso(began)}, *payloads]):
        kind = "response_item" if "function_call" in payload["type"] else "event_msg"
        rows.append({"timestamp": desk.iso(began + number), "type": kind, "payload": payload})
    return desk.lines(f".codex/archived_sessions/rollout-{session}.jsonl", rows)


def exchange(prompt, *work, turn="02"):
    opening = [{"type": "task_started", "turn_id": turn}, {"type": "user_message", "message": prompt}]
    return [*opening, *work, {"type": "task_complete", "last_agent_message": "It is done now."}]


def function(name, arguments, output):
    call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments), "call_id": name}
    return [call, {"type": "function_call_output", "call_id": name, "output": output}]


def patched(path):
    changes = {str(path): {"type": "add", "content": code("tax")}}
    return {"type": "patch_apply_end", "call_id": str(path), "success": True, "changes": changes}


def test_an_older_codex_session_is_read_whole(desk):
    desk.project.put("tax.py", "")
    question = {"questions": [{"id": "q", "question": "Which rate?"}]}
    work = [
        *function("request_user_input", question, '{"answers": {"q": {"answers": ["Reduced"]}}}'),
        patched(desk.project.root / "tax.py"),
        *function("exec_command", {"cmd": "pytest"}, "Process running with session ID 7\nOutput:\n"),
        {"type": "user_message", "message": "Round down."},
        {"type": "user_message", "message": "<subagent_notification>{}</subagent_notification>"},
        *function("write_stdin", {"session_id": 7}, f"Process exited with code 1\nOutput:\n{FAILURE}"),
    ]
    rollout(desk, *exchange("# Context from my IDE setup:\n\n## My request for Codex:\nAdd the tax", *work))
    desk.take_in()
    assert [(kind, text.split("\n")[0]) for kind, text in desk.parts()[0]] == [
        ("asked", "Add the tax"),
        ("steered", "Reduced (in answer to: Which rate?)"),
        ("changed", "tax.py"),
        ("steered", "Round down."),
        ("failed", "pytest"),
        ("answered", "It is done now."),
    ]


def test_a_codex_subagent_gives_its_edits_but_not_its_prompt_or_what_it_copied(desk):
    desk.project.put("tax.py", "")
    root, source = desk.project.root, {"subagent": {"thread_spawn": {"parent_thread_id": "01"}}}
    rollout(desk, *exchange("Add the tax"))
    copied = exchange("Earlier", patched(root / "old.py"))
    own = exchange("You are a coder.", patched(root / "tax.py"), turn="04")
    rollout(desk, *copied, *own, session="03", age=97.5, source=source)
    desk.take_in()
    assert (desk.said("asked"), desk.files("01")) == (["Add the tax"], ["tax.py"])


def test_a_codex_session_of_a_removed_clone_is_known_by_its_remote(desk):
    desk.project.git("remote", "add", "origin", "git@host.example:acme/shop.git")
    gone = desk.project.machine.folder / "gone"
    for session, name in enumerate(("shop", "blog")):
        git = {"repository_url": f"https://host.example/acme/{name}"}
        rollout(
            desk,
            *exchange(f"Fix the {name}", patched(gone / "cart.py")),
            session=str(session),
            cwd=str(gone),
            git=git,
        )
    desk.take_in()
    assert (desk.said("asked"), desk.files("0")) == (["Fix the shop"], ["cart.py"])


def test_a_compressed_session_is_read_and_a_damaged_one_is_reported(desk):
    path = rollout(desk, *exchange("Add the tax"))
    data = path.read_bytes()
    path.unlink()
    header = (
        b"\x28\xb5\x2f\xfd\xa0" + len(data).to_bytes(4, "little") + (len(data) << 3 | 1).to_bytes(3, "little")
    )
    path.with_name("rollout-01.jsonl.zst").write_bytes(header + data)
    path.with_name("rollout-02.jsonl.zst").write_bytes(b"damaged")
    assert "rollout-02.jsonl.zst" in desk.project.cli("import").stderr
    assert desk.said("asked") == ["Add the tax"]


def test_a_session_whose_prompts_are_in_an_unknown_format_is_reported(desk):
    rollout(desk, {"type": "utterance", "words": "Add the tax"}, exchange("")[-1])
    assert "nothing could be read from 1 transcript" in desk.project.cli("import").stderr


@pytest.mark.parametrize(("source", "expected"), [("exec", True), ("cli", False)])
def test_codex_exec_is_scripted(desk, source, expected):
    payload = {"transcript_path": str(rollout(desk, source=source))}
    assert agents.load("codex").events_of(payload, "UserPromptSubmit")[0].is_scripted is expected


def gemini_call(name, given, output):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": name, "name": name, "args": given, "status": "success", "result": result}


def test_an_older_gemini_session_is_found_by_the_hash_of_its_folder(desk):
    output = (
        f"Command: pytest\nDirectory: (root)\nOutput: {FAILURE}\nError: (none)\nExit Code: 1\nSignal: (none)"
    )
    calls = [
        gemini_call(
            "ask_user", {"questions": [{"question": "Which rate?"}]}, '{"answers": {"0": "Reduced"}}'
        ),
        gemini_call("run_shell_command", {"command": "pytest"}, output),
    ]
    messages = [
        {"id": "1", "type": "user", "content": "Add the tax"},
        {"id": "2", "type": "gemini", "content": "Let me look.", "toolCalls": calls},
        {"id": "3", "type": "gemini", "content": "It still fails."},
    ]
    for folder in (desk.project.root, desk.project.machine.folder / "other"):
        name = f".gemini/tmp/{hashlib.sha256(bytes(folder)).hexdigest()}/chats/session-1.json"
        session = json.dumps({"sessionId": folder.name, "messages": messages}, indent=2)
        desk.project.at(desk.project.machine.home).put(name, session)
    desk.take_in()
    assert [[kind for kind, _ in parts] for parts in desk.parts()] == [
        ["asked", "steered", "failed", "answered"]
    ]


def test_kimis_steering_is_imported(desk):
    prompt, *rest = map(json.loads, (DATA / "kimi/transcript.jsonl").read_text().splitlines())
    refusal = 'Tool "Bash" was not run because the user rejected the approval request. Reason: Not there.'
    steps = [
        {"type": "tool.call", "name": "Bash", "toolCallId": "r"},
        {"type": "tool.result", "toolCallId": "r", "result": {"output": refusal, "isError": True}},
    ]
    steering = [{"type": "context.append_loop_event", "event": step} for step in steps]
    steering.append(prompt | {"type": "turn.steer", "input": "Round down."})
    desk.lines(
        ".kimi-code/sessions/shop/s/agents/main/wire.jsonl", [prompt | {"time": None}, *steering, *rest]
    )
    desk.lines(".kimi-code/sessions/shop/s/state.json", [{"cwd": str(desk.project.root)}])
    desk.take_in()
    assert desk.said("steered") == ["Not there. (on rejecting Bash)", "Round down."]


def test_opencodes_dialogs_and_subagents_are_imported(desk):
    refusal = (
        "The user rejected permission to use this specific tool call with the following feedback: Not there."
    )
    question = {"input": {"questions": [{"question": "Which rate?"}]}, "metadata": {"answers": [["Reduced"]]}}
    write = {"input": {"filePath": "tax.py", "content": code("tax")}}
    messages = [
        ("s", "user", {"type": "text", "text": "Add the tax"}),
        ("s", "assistant", {"tool": "question", "state": {"status": "completed", **question}}),
        ("s", "assistant", {"tool": "bash", "state": {"status": "error", "error": refusal}}),
        ("child", "user", {"type": "text", "text": "You are a coder."}),
        ("child", "assistant", {"tool": "write", "state": {"status": "completed", **write}}),
    ]
    path, now = desk.lines(".local/share/opencode/opencode-beta.db", []), int(time.time() * 1000) - 100
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE session (id, parent_id, directory, time_created)")
        database.execute("CREATE TABLE message (id, session_id, time_created, time_updated, data)")
        database.execute("CREATE TABLE part (id, message_id, data)")
        for session, parent in (("s", None), ("child", "s")):
            database.execute(
                "INSERT INTO session VALUES (?, ?, ?, ?)", (session, parent, str(desk.project.root), now + 3)
            )
        for number, (session, role, part) in enumerate(messages):
            row = (f"m{number}", session, now + number, now, json.dumps({"role": role}))
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
            database.execute("INSERT INTO part VALUES (?1, ?1, ?2)", (row[0], json.dumps(part)))
    desk.take_in()
    assert desk.said("steered") == ["Reduced (in answer to: Which rate?)", "Not there. (on rejecting bash)"]
    assert (desk.said("asked"), desk.files()) == (["Add the tax"], ["tax.py"])
