"""The commands, the hooks and the MCP server as processes of this system."""

import json
import pkgutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import cogniz_hooks
from cogniz_hooks.system.files import NAMES_IGNORE_CASE
from cogniz_hooks.system.lock import is_free

HOOKS = Path(cogniz_hooks.__file__).parents[1] / "hooks"
COMMAND = [sys.executable, "-X", "utf8", "-m", "cogniz_hooks"]

not_on_linux = pytest.mark.skipif(sys.platform == "linux", reason="the other folders test this on Linux")


def cli(*arguments, status=0):
    done = subprocess.run([*COMMAND, *arguments], input="", capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def hook(script, event, cwd, **fields):
    payload = {"hook_event_name": event, "session_id": "one", "cwd": str(cwd), **fields}
    command = [sys.executable, HOOKS / f"{script}.py"]
    return subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True).stdout


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.fixture
def shouted(shop):
    """The project's folder in another case."""
    other = shop.with_name(shop.name.upper())
    if not NAMES_IGNORE_CASE or not other.exists():
        pytest.skip("this system tells cases apart")
    return other


@not_on_linux
def test_every_module_imports():
    modules = [each.name for each in pkgutil.walk_packages(cogniz_hooks.__path__, "cogniz_hooks.")]
    optional = ("__main__", "team_server", "clone_finder", "search.encoder", "model_process")
    wanted = [name for name in modules if not any(part in name for part in optional)]
    code = "import importlib, sys; [importlib.import_module(name) for name in sys.stdin.read().split()]"
    done = subprocess.run(
        [sys.executable, "-c", code], input=" ".join(wanted), capture_output=True, text=True
    )
    assert done.stderr == ""


@not_on_linux
def test_install_rehearses_and_uninstall_undoes(shop):
    assert "A trial save and recall went through" in cli(
        "install", "--agent", "codex", "--agent", "kimi", "--yes"
    )
    cli("uninstall")
    assert not (shop / ".codex").exists()


@not_on_linux
def test_a_damaged_store_is_repaired_and_a_project_removed(shop):
    cli("remember", "Totals are kept in cents.")
    forgotten = cli("remember", "Refunds are paid by hand.").strip()
    cli("forget", forgotten)
    store = Path(json.loads(cli("status", "--json"))["store"])
    with open(store, "r+b") as file:
        file.write(b"damaged!" * 4)
    cli("doctor", "--repair", status=1)  # No hook is registered.
    assert [memory["text"] for memory in json.loads(cli("list", "--json"))] == ["Totals are kept in cents."]
    cli("projects", "remove", store.parent.name, "--yes")
    assert not store.exists()


def test_an_edit_in_another_case_is_kept_under_the_name_on_disk(shop, shouted):
    (shop / ".claude" / "project-config.json").write_text(
        json.dumps({"hooks": {"auto_save": {"exclude_patterns": ["private/"]}}})
    )
    hook("search-memories", "UserPromptSubmit", shouted, prompt="Round the cart total.")
    for name in ("Src/cart.py", "Private/plan.py"):
        (shop / name).parent.mkdir()
        (shop / name).write_text("total = 1\n")
        given = {"file_path": str(shouted / name.upper()), "content": "total = 1\n"}
        hook("auto-save", "PostToolUse", shouted, tool_name="Write", tool_input=given)
    assert [memory["files"] for memory in json.loads(cli("list", "--json"))] == [["Src/cart.py"]]


def test_a_blocking_rule_holds_in_another_case(shop, shouted):
    cli("remember", "Never write a migration by hand.", "--kind", "rule", "--file", "migrations/", "--block")
    given = {"file_path": str(shouted / "MIGRATIONS" / "new.sql"), "content": "x"}
    assert '"deny"' in hook("auto-save", "PreToolUse", shop, tool_name="Write", tool_input=given)


def test_a_server_ends_with_its_parent(shop):
    lock = str(shop / "server.lock")
    server = (
        "import sys, time; from cogniz_hooks.system import lock, parent\n"
        "with lock.Lock(sys.argv[1], 60): parent.end_with_parent(); print(flush=True); time.sleep(600)"
    )
    agent = (
        "import subprocess as s, sys\n"
        "s.Popen(sys.argv[1:], stdout=s.PIPE).stdout.readline(); print(flush=True); sys.stdin.read()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", agent, sys.executable, "-c", server, lock], **pipes
    ) as parent:
        parent.stdout.readline()
        assert not is_free(lock)
    wait_for(lambda: is_free(lock))
