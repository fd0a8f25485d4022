"""The package outside its checkout. PACKAGE_PYTHONS lists other interpreters to try it with."""

import os
import shutil
import sys

import pytest
from support.downloads import publish
from support.installing import UV, fire, must, write

PYTHONS = os.environ.get("PACKAGE_PYTHONS", sys.executable).split(os.pathsep)

pytestmark = pytest.mark.slow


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
