"""install.py, from clones in each place that the docs name."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from support.downloads import publish
from support.installing import fire, mcp_servers, move, must, registered, run_installer, size_of, write
from support.machine import wait_for

PING = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'

pytestmark = pytest.mark.slow


@pytest.fixture
def source(machine):
    return publish(machine.project("source"))


def test_a_clone_at_home_leaves_only_the_registration(machine, source):
    project, clone = machine.project(), machine.home / ".claude/cogniz"
    project.commit("Start the shop")
    project.git("clone", "-q", source, clone)

    said = must(project, sys.executable, clone / "install.py", "--lean")
    assert "Collecting pydantic" in said or "Resolved" in said
    assert "> Start the shop" in said
    assert project.git("ls-files", "--others") == ".claude/settings.local.json"
    assert project.git("status", "--porcelain") == ""
    must(project, clone / ".venv/bin/cogniz-hooks", "doctor")


def test_a_clone_inside_a_project_from_demo_to_deletion(machine, source):
    project = machine.project("""it's my "shöp" $HOME""")
    project.commit("Start the shop", {".claude/settings.json": "{}"})
    project.git("clone", "-q", source, ".claude/cogniz")

    demo = run_installer(project, ".claude/cogniz", "--demo")
    assert "capped at 60 seconds" in demo
    assert 'API_TOKEN = "[redacted]"' in demo
    assert "horse" not in demo
    assert not machine.data.exists()

    run_installer(project, ".claude/cogniz", "--lean")
    assert size_of(project.root) < 15_000_000
    project.put(".claude/.env", "COGNIZ_DEBUG=1")
    project.git("add", "-A")
    assert project.git("status", "--porcelain") == ""
    assert project.git("-C", ".claude/cogniz", "status", "--porcelain") == ""

    project = move(project, "moved")
    fire(project, "UserPromptSubmit", "one", prompt="Add a cart total.")
    write(project, "one", "cart_total")
    assert "cart_total.py" in fire(project, "SessionStart", "two").context
    machine.settle()
    server = mcp_servers(machine)[project.root]
    assert project.run([server["command"], *server["args"]], PING).returncode == 0
    command, environment = [server["command"], *server["args"]], machine.env
    with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=project.root, env=environment):
        wait_for(lambda: "warm: " in must(project, machine.home / ".local/bin/cogniz-hooks", "doctor"), 120)

    machine.settle()
    shutil.rmtree(project.root / ".claude/cogniz")
    for event in registered(project):
        assert ("cannot start" in fire(project, event, "three").notice) == (event == "SessionStart")


def test_clones_share_their_libraries_and_each_runs_its_own_code(machine, source):
    first = machine.project("first")
    first.git("clone", "-q", source, ".claude")
    run_installer(first, ".claude", "--lean")
    machine.settle()
    second = first.at(shutil.copytree(first.root, machine.folder / "second"))
    second.put(".claude/cogniz_hooks/__init__.py", '__version__ = "9.9"\n')

    assert "Installing the libraries" not in run_installer(second, ".claude", "--lean")
    assert len(list(machine.home.glob(".local/share/cogniz-hooks/libraries/*"))) == 1
    for project in (first, second):
        python = mcp_servers(machine)[project.root]["command"]
        version = must(project, python, "-I", "-m", "cogniz_hooks", "--version")
        assert ("9.9" in version) == (project is second)

    # Another repository that holds a clone in the same place is never taken for the one that is gone.
    machine.settle()
    commands = registered(first)
    shutil.rmtree(first.root)
    assert "cannot start" in fire(second, "SessionStart", "one", commands).notice


def test_the_first_release_upgrades_with_git_pull_while_its_hooks_run(machine, first_release):
    source, project = machine.project("source"), machine.project()
    shutil.copytree(first_release, source.root, dirs_exist_ok=True)
    source.commit("First release")
    project.git("clone", "-q", source.root, ".claude")
    agents = ("--agent", "claude", "--agent", "codex", "--agent", "kimi")
    run_installer(project, ".claude", "--lean", "--git-hooks", "--yes", *agents)
    command = machine.home / ".local/bin/cogniz-hooks"
    must(project, command, "remember", "Totals are integer cents")
    configuration = project.configure(hooks={"show_status": False}).read_bytes()
    old_commands = registered(project)  # A running agent goes on using these.
    machine.settle()

    source.git("rm", "-qr", ".")
    publish(source)
    project.git("-C", ".claude", "pull", "-q")

    def keep_saving():
        replies = []
        while not replies or not is_over.wait(0.5):
            replies.append(write(project, "busy", f"step_{len(replies)}", old_commands))
        return replies

    is_over = Event()
    with ThreadPoolExecutor(1) as pool:
        saving = pool.submit(keep_saving)
        try:
            run_installer(project, ".claude", "--lean")
        finally:
            is_over.set()
    replies = [*saving.result(), write(project, "busy", "last_step", old_commands)]
    assert [reply.notice for reply in replies if "not working" in reply.notice] == []
    machine.settle()

    stored = must(project, command, "export")
    for text in ("integer cents", "last_step.py", *(f"step_{n}.py" for n in range(len(replies) - 1))):
        assert text in stored
    assert (project.root / ".claude/project-config.json").read_bytes() == configuration
    assert size_of(project.root / ".claude/.venv") < 10_000
    settings = [".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml", ".git/config"]
    for path in (*(project.root / name for name in settings), machine.home / ".kimi-code/config.toml"):
        assert ".claude/.venv" not in path.read_text()
    assert ".claude/.venv" not in json.dumps(mcp_servers(machine)[project.root])
    must(move(project, "moved"), command, "search", "cents")
