"""Edits made through the shell or an MCP tool, in a real repository."""

import time

import pytest
from support.machine import code

from cogniz_hooks.capture import tree_edits

SECRET = "Zk8qW2mNp4Rt7VxYb3Ld9HsJc6Fg1KaEu5Qz0TwXn8MvBr2PyDh4"


def execute(desk, command):
    time.sleep(0.02)  # The file system's clock runs a little behind.
    assert desk.project.run(["sh", "-c", command]).returncode == 0


def run(desk, command, session="s", **fields):
    execute(desk, command)
    desk.tool("Bash", {"command": command}, session=session, **fields)


@pytest.fixture
def generator(desk):
    desk.project.commit("Add a generator", {"generate.sh": "echo 'made = 1' > made.py\n"})
    return "sh generate.sh"


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("sed -i.bak s/1/2/ cart.py && rm cart.py.bak", ["cart.py"]),
        ("mkdir é && cd é && echo x > 'a b.py'", ["é/a b.py"]),
        ("git mv cart.py basket.py", ["basket.py", "cart.py"]),
        ("rm cart.py", ["cart.py"]),
        ("echo x >> cart.py && git commit -qam More", ["cart.py"]),
        ("sh generate.sh", ["made.py"]),
        ("echo A=1 > .env; echo log > .git/info/exclude; echo x > log; echo x > ../outside.py", []),
    ],
)
def test_what_a_command_changes_is_kept_with_its_turn(desk, generator, command, files):
    desk.prompt("Change the cart")
    run(desk, command)
    assert desk.files() == files


def test_the_users_own_edits_are_neither_named_nor_quoted(desk, generator):
    desk.project.put("mine.py", code("mine"))
    desk.project.put("cart.py", f"{code('private')}limit = 1\n")
    desk.prompt("Add the total")
    run(desk, f"cat >> cart.py <<'EOF'\n{code('total')}DB_PASSWORD = '{SECRET}'\nEOF", duration_ms=5000)
    run(desk, generator, duration_ms=5000)
    assert desk.files() == ["cart.py", "made.py"]
    text = desk.memories()[0].text
    assert "+ def total(prices)" in text
    assert "private" not in text
    assert SECRET not in text


def test_during_a_long_command_only_the_files_that_it_names_count(desk, generator, monkeypatch):
    monkeypatch.setattr(tree_edits, "_SHORT_CALL", 0)
    desk.prompt("Generate it")
    run(desk, f"{generator}; cp cart.py copy.py")
    assert desk.files() == ["copy.py"]


def test_files_that_git_changed_are_not_the_turns(desk):
    project = desk.project
    project.commit("Add a script", {"update.sh": "git stash -q; git stash pop -q\n"})
    project.git("switch", "-qc", "other")
    project.commit("Add more", {"more.py": "more = 1\n"})
    project.git("switch", "-q", "main")
    project.put("cart.py", "limit = 'mine'\n")
    desk.prompt("Bring the branch up to date")
    for command in (
        "git stash -q",
        "git merge -q --squash other",
        "git stash pop -q",
        "mkdir x",
        "sh update.sh",
    ):
        run(desk, command, duration_ms=50)
    assert desk.files() == []


@pytest.mark.parametrize("order", ["sb", "bs"])
def test_each_of_two_sessions_gets_its_own_edits_whichever_hook_runs_first(desk, generator, order):
    commands = {"s": generator, "b": "echo x > theirs.py"}
    for session in commands:
        desk.prompt(f"Do task {session}", session, session)
    for command in commands.values():
        execute(desk, command)
    for session in order:
        desk.tool("Bash", {"command": commands[session]}, session=session)
    for session in order:
        desk.stop(session=session)
    assert (desk.files("s"), desk.files("b")) == (["made.py"], ["theirs.py"])


def test_a_change_that_either_of_two_sessions_may_have_made_is_given_to_neither(desk, generator):
    for session in "sb":
        desk.prompt(f"Do task {session}", session, session)
    run(desk, generator)
    run(desk, "sh -n generate.sh", "b")
    for session in "sb":
        desk.stop(session=session)
    assert desk.files("s") + desk.files("b") == []


def test_an_mcp_tools_edit_is_kept(desk):
    desk.prompt("Add the total")
    execute(desk, "true")
    desk.project.put("total.py", code("total"))
    desk.tool("mcp__files__write_file", {"path": "total.py", "content": code("total")})
    assert desk.said("changed")[0].startswith("total.py\n+ def total(prices):")


def test_codex_tells_of_its_mcp_calls_in_its_transcript(desk):
    desk.hook("UserPromptSubmit", agent="codex", prompt="Add the total", turn_id="t1")
    execute(desk, "echo x > total.py")
    item = {"type": "McpToolCall", "server": "files", "tool": "write_file", "arguments": {"path": "total.py"}}
    log = desk.lines("log.jsonl", [{"payload": {"type": "item_completed", "turn_id": "t1", "item": item}}])
    desk.hook("Stop", agent="codex", turn_id="t1", transcript_path=str(log), last_assistant_message="Added.")
    assert desk.files() == ["total.py"]


def test_calls_that_only_look_or_test_do_not_ask_git(desk, monkeypatch):
    asked = []
    monkeypatch.setattr(tree_edits, "_uncommitted", lambda checkout: asked.append(checkout) or [])
    desk.prompt("Look around")
    for command in ("ls | wc -l", "git status", "pytest -q", "gh pr view", "sed -n 1p cart.py"):
        desk.tool("Bash", {"command": command})
    desk.tool("mcp__tracker__getIssue", {"id": 1})
    assert asked == []
