"""Payloads that the real agents sent, through the real hook processes."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.machine import CLONE, DATA, code

SESSIONS = {
    "codex": "session-start-startup user-prompt-submit post-tool-use-apply-patch-add "
    "post-tool-use-apply-patch-update post-tool-use-bash-failed stop",
    "gemini": "session-start-startup before-agent after-tool-write-file after-tool-replace "
    "after-tool-run-shell-command-failed after-agent",
    "kimi": "session-start-startup user-prompt-submit post-tool-use-write post-tool-use-edit "
    "post-tool-use-failure-bash stop",
    "opencode": "event-session-created chat-message tool-execute-after-write tool-execute-after-edit "
    "tool-execute-after-bash-failed event-session-idle",
}


def recorded(project, agent, name):
    text = (DATA / agent / f"{name}.json").read_text()
    return json.loads(
        text.replace("/home/dev/shop", str(project.root)).replace("/home/dev", str(project.machine.home))
    )


def send(project, agent, payload):
    done = project.run([sys.executable, CLONE / "hooks/auto-save.py", "--agent", agent], json.dumps(payload))
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def patch(project, *lines):
    payload = recorded(project, "codex", "post-tool-use-apply-patch-add")
    payload["tool_input"]["command"] = "\n".join(["*** Begin Patch", *lines, "*** End Patch"])
    return send(project, "codex", payload)


@pytest.mark.slow
@pytest.mark.parametrize("agent", SESSIONS)
def test_every_event_delivered_twice_at_once_is_stored_and_injected_once(project, agent):
    project.configure(hooks={"auto_save": {"min_content_length": 0}})
    project.remember("Cart totals are integer cents", "--kind", "decision")
    payloads = [recorded(project, agent, name) for name in SESSIONS[agent].split()]
    with ThreadPoolExecutor(2) as pool:
        replies = [
            each for one in payloads for each in pool.map(lambda p: send(project, agent, p), [one, one])
        ]
    assert sum("integer cents" in reply for reply in replies) == 1
    for payload in payloads[2:5]:
        send(project, agent, payload)

    (text,) = project.texts("turn")
    assert text.startswith("Asked: Add a cart total that rounds to cents, and check it.\nChanged: cart.py")
    assert [text.count(each) for each in ("Changed:", "Failed:", "! AssertionError: empty cart")] == [2, 1, 1]
    assert "prices are floats" not in text and "PGID" not in text


@pytest.mark.slow
def test_a_second_delivery_of_a_prompt_does_not_bring_the_next_best(project):
    for number in range(6):
        project.remember(f"The ledger_{number} export must skip voided invoices of region {number * 111}")
    session = project.session()
    first = session.prompt("What did we decide about voided invoices?")
    assert (
        first.context
        and not session.event("UserPromptSubmit", prompt="What did we decide about voided invoices?").context
    )


@pytest.mark.slow
def test_a_second_delivery_of_a_compaction_does_not_brief_again(project):
    session = project.session()
    session.turn("Add a cart total.", files={"cart.py": code("total")})
    assert session.start("compact").context and not session.start("compact").context
    session.turn("Add the tax.", files={"tax.py": code("tax")})
    assert "Add the tax" in session.start("compact").context


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "compaction"), [("kimi", "post-compact-auto"), ("opencode", "event-session-compacted")]
)
def test_the_brief_waits_for_an_event_that_can_carry_it(project, agent, compaction):
    project.remember("Deploys happen on Tuesdays", "--kind", "decision")
    start, prompt = (recorded(project, agent, name) for name in SESSIONS[agent].split()[:2])
    compacted = recorded(project, agent, compaction)
    if agent == "kimi":
        compacted["session_id"] = start["session_id"]
    else:
        compacted["input"]["event"]["properties"]["sessionID"] = prompt["input"]["sessionID"]
    told = ["Tuesdays" in send(project, agent, each) for each in (start, prompt, prompt, compacted, prompt)]
    assert told == [False, True, False, False, True]


def test_codex_learns_of_a_silent_failure_from_its_transcript(project):
    payload = recorded(project, "codex", "post-tool-use-bash-failed") | {"tool_response": "nothing to say"}
    item = {"type": "CommandExecution", "id": payload["tool_use_id"], "exit_code": 3}
    transcript = project.put(
        "../log.jsonl", json.dumps({"payload": {"type": "item_completed", "item": item}})
    )
    send(project, "codex", payload)
    assert project.texts() == []
    send(project, "codex", payload | {"transcript_path": str(transcript)})
    assert project.texts()[0].startswith("Failed: python3 -B")


def test_a_patch_of_several_files_keeps_each_that_may_be_kept(project):
    added = [f"+{line}" for line in code("total").splitlines()]
    moved = ("*** Update File: old.py", "*** Move to: new.py", "@@ def a():", "-x = 1", "+x = 2")
    patch(
        project,
        "*** Add File: a b.py",
        *added,
        "*** Add File: .env",
        "+A=1",
        *moved,
        "*** Delete File: gone.py",
    )
    assert sorted(path for each in project.memories() for path in each["files"]) == [
        "a b.py",
        "gone.py",
        "new.py",
    ]


@pytest.mark.parametrize("copies", [1, 2])
def test_a_part_of_a_file_that_only_its_surroundings_show_to_be_secret_is_not_kept(project, copies):
    secret = "Zk8qW2mNp4Rt7VxYb3Ld9HsJc6Fg1KaEu5Qz0TwXn8MvBr2PyDh4"
    project.put("settings.py", f'DB_PASSWORD = "{secret}"\n' * copies)
    payload = recorded(project, "kimi", "post-tool-use-edit")
    payload["tool_input"] = {"path": "settings.py", "old_string": "TO_BE_SET", "new_string": secret}
    send(project, "kimi", payload)
    assert project.memories()[0]["files"] == ["settings.py"]
    assert secret.encode() not in project.machine.stored_bytes()


@pytest.mark.parametrize(
    "arrivals",
    ["write edit failure stop", "failure edit write stop", "edit stop failure write", "stop"],
)
def test_kimis_tool_calls_are_kept_once_and_in_order_whenever_their_hooks_end(project, arrivals):
    project.configure(hooks={"auto_save": {"min_content_length": 0}})
    names = {"write": "post-tool-use-write", "edit": "post-tool-use-edit"}
    names |= {"failure": "post-tool-use-failure-bash", "stop": "stop"}
    payloads = {short: recorded(project, "kimi", name) for short, name in names.items()}
    logged = []
    for payload in (payloads["write"], payloads["edit"], payloads["failure"]):
        call = {"toolCallId": payload["tool_call_id"]}
        result = {"output": payload.get("tool_output")}
        if "error" in payload:
            result = {"output": payload["error"]["message"], "isError": True}
        logged += [
            {"type": "step.begin"},
            {"type": "tool.call", "name": payload["tool_name"], "args": payload["tool_input"], **call},
            {"type": "tool.result", "result": result, **call},
        ]
    logged += [{"type": "step.begin"}, {"type": "content.part", "part": {"text": "The check fails."}}]
    session = payloads["stop"]["session_id"]
    log = project.machine.home / ".kimi-code/sessions/shop" / session / "agents/main/wire.jsonl"
    log.parent.mkdir(parents=True)
    log.write_text(
        "".join(json.dumps({"type": "context.append_loop_event", "event": each}) + "\n" for each in logged)
    )
    send(project, "kimi", recorded(project, "kimi", "user-prompt-submit"))
    for name in arrivals.split():
        send(project, "kimi", payloads[name])
    (text,) = project.texts("turn")
    labels = [line.partition(":")[0] for line in text.splitlines() if not line.startswith(" ")]
    assert labels == ["Asked", "Changed", "Changed", "Failed", "Answer"]
    assert text.index("+ def ") < text.index("round(sum(prices), 2)")


def test_codex_sessions_in_code_mode_are_imported_for_their_own_project_only(machine):
    project, other = machine.project(), machine.project("other")
    project.put("cart.py", "")
    folder = machine.home / ".codex/sessions/2026/12/31"
    folder.mkdir(parents=True)
    text = (
        (DATA / "codex/transcript-code-mode.jsonl").read_text().replace("/home/dev/shop", str(project.root))
    )
    (folder / "rollout-1.jsonl").write_text(
        text + '{"type": "event_msg", "payload": {"type": "item_completed"'
    )
    assert (other.json("import")["turn"], project.json("import")["turn"]) == (0, 1)
    (turn,) = project.memories()
    assert turn["files"] == ["cart.py"] and "! AssertionError: empty cart" in turn["text"]


@pytest.mark.slow
@pytest.mark.parametrize("agent", SESSIONS)
def test_a_usual_run_loads_no_library(project, agent):
    payloads = [recorded(project, agent, name) for name in SESSIONS[agent].split()]
    project.cli("status")
    for payload in payloads:
        command = [sys.executable, "-X", "importtime", CLONE / "hooks/auto-save.py", "--agent", agent]
        done = project.run(command, json.dumps(payload))
        loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
        assert "cogniz_hooks.agents.payloads" in loaded
        assert not loaded & {"pydantic", "pathspec", "dotenv", "httpx", "click"}
