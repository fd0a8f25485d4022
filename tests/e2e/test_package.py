"""The package outside its checkout. PACKAGE_PYTHONS lists other interpreters to try it with."""

import json
import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from support.downloads import DOWNLOADS, publish
from support.machine import DATA, Reply, code

PYTHONS = os.environ.get("PACKAGE_PYTHONS", sys.executable).split(os.pathsep)
UV = Path(sys.executable).with_name("uv")

pytestmark = pytest.mark.slow


def must(project, *command):
    done = project.run(command, **DOWNLOADS | {"HF_HUB_OFFLINE": "1"})
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


def fire(project, event, session, **fields):
    """Through the command that was registered."""
    hooks = json.loads((project.root / ".claude/settings.local.json").read_text())["hooks"]
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(project.root), **fields}
    return Reply.of(project.run(["sh", "-c", hooks[event][0]["hooks"][0]["command"]], json.dumps(payload)))


def write(project, session, name):
    given = {"file_path": f"{name}.py", "content": code(name)}
    return fire(project, "PostToolUse", session, tool_name="Write", tool_input=given)


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("way", ["wheel", "pip from git", "uv tool from git"])
def test_an_installed_package_does_the_main_job(machine, way, python):
    source, project = publish(machine.project("source")), machine.project()
    pins, url, venv = ("-c", source / "constraints.txt"), f"git+{source.as_uri()}", machine.folder / "venv"
    command = venv / "bin/cogniz-hooks"
    if way == "wheel":
        must(project, UV, "build", "--wheel", "--python", python, "--out-dir", venv.with_name("dist"), source)
        must(project, UV, "venv", "--python", python, venv)
        must(project, UV, "pip", "install", "--python", venv, *pins, *machine.folder.glob("dist/*.whl"))
    elif way == "pip from git":
        must(project, python, "-m", "venv", venv)
        must(project, venv / "bin/pip", "install", "--no-compile", *pins, url)
    else:
        must(project, UV, "tool", "install", "--python", python, *pins, url)
        command = machine.home / ".local/bin/cogniz-hooks"
    shutil.rmtree(source)

    assert "A trial save and recall" in must(
        project, command, "install", "--agent", "claude", "--agent", "opencode"
    )
    fire(project, "UserPromptSubmit", "one", prompt="Add a cart total.")
    write(project, "one", "cart_total")
    fire(project, "Stop", "one", last_assistant_message="It rounds to cents.")
    assert "It rounds to cents." in fire(project, "SessionStart", "two").context
    machine.settle()
    assert "def cart_total" in must(project, command, "search", "cart", "--json")
    must(project, command, "doctor")
    assert "install.py --server" in project.run([command, "serve"]).stderr.decode()
    ping = '{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n'
    assert project.run([command, "mcp"], ping).returncode == 0


def test_git_pull_and_install_upgrade_a_clone_while_its_hooks_run(machine):
    source, project = machine.project("source"), machine.project()
    project.git("clone", "-q", publish(source), ".claude")
    install = (sys.executable, ".claude/install.py", "--lean")
    must(project, *install)
    configuration = project.configure(hooks={"show_status": False}).read_bytes()
    variables = project.put(".claude/.env", "COGNIZ_DEBUG=1\n").read_bytes()
    files = {
        name: (source.root / name).read_text() for name in ("cogniz_hooks/__init__.py", "constraints.txt")
    }
    source.commit("Next", {name: f"{text}# next\n".replace('= "0.', '= "9.') for name, text in files.items()})

    def keep_saving():
        count = 0
        while not is_over.wait(0.2):
            write(project, "busy", f"step_{(count := count + 1)}")
        return count

    is_over = Event()
    with ThreadPoolExecutor(1) as pool:
        saves = pool.submit(keep_saving)
        try:
            project.git("-C", ".claude", "pull", "-q")
            must(project, *install)
        finally:
            is_over.set()
    assert "version 9." in must(project, machine.home / ".local/bin/cogniz-hooks", "--version")
    assert [(project.root / ".claude" / name).read_bytes() for name in ("project-config.json", ".env")] == [
        configuration,
        variables,
    ]
    assert len(project.memories("turn")) == saves.result() > 0


@pytest.mark.parametrize("stored", sorted((DATA / "stores").glob("format-*.db")), ids=lambda path: path.stem)
def test_a_store_of_every_released_format_opens_whole(project, stored):
    project.cli("status")
    shutil.copyfile(stored, project.store_path())
    expected = stored.with_suffix(".jsonl").read_text(encoding="utf-8")
    assert list(map(json.loads, project.cli("export").stdout.splitlines())) == list(
        map(json.loads, expected.splitlines())
    )
    assert "integer cents" in project.json("search", "cart totals")[0]["text"]
    assert "This error was fixed before" in project.session().fail("pytest", "KeyError: 'currency'").context
    assert sum(project.json("status")["waiting_elsewhere"].values()) == 1
    project.load({"id": "forgotten", "text": "It must not come back"})
    assert "It must not come back" not in project.texts()
    findings = project.json("doctor", status=1)
    assert [each["level"] for each in findings if each["check"] in ("store", "index")] == ["ok"]
