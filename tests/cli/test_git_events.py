import os

import pytest


def test_commits_and_switches_enter_the_record_without_git_hooks(project):
    project.commit("Start")
    session = project.session()
    session.turn("Add vouchers to the checkout", "Added.")
    project.git("switch", "-qc", "feature")
    project.commit("Add vouchers")
    session.succeed("git commit")
    project.machine.settle()
    assert {"Add vouchers", "Switched from branch main to feature"} <= set(project.texts())
    assert project.json("search", "switched") == []


@pytest.mark.slow
def test_git_hooks_record_at_once_tell_the_state_and_warn(project):
    project.commit("Start")
    project.cli("install", "--git-hooks")
    session = project.session()
    session.prompt("Add vouchers to the checkout")
    session.fail("pytest", "E   KeyError: 'voucher'")

    project.git("switch", "-qc", "feature")
    for name in (".env", ".env.example", "app/__pycache__/a.pyc", "app/a.py"):
        project.put(name, "x")
    project.git("add", "-A")
    warning = project.run(["git", "commit", "-qm", "Add the app"]).stderr.decode()
    assert "adds .env, app/__pycache__/a.pyc, which" in warning and "Add the app" in project.texts("commit")

    first, second = project.run(["git", "switch", "-q", "main"]).stderr.decode().splitlines()
    assert "main" in first and "Add vouchers" in first and "Still failing: pytest" in second


@pytest.mark.slow
@pytest.mark.parametrize("folder", [".git/hooks", "shared hooks"])
@pytest.mark.parametrize(
    "script", ["#!/bin/sh\necho ran > ran\nexit 0\n", "#!/usr/bin/env python3\nopen('ran', 'w')\n"]
)
def test_git_hooks_chain_with_those_that_are_there_and_come_out_cleanly(project, folder, script):
    project.git("config", "core.hooksPath", folder)
    existing = project.put(f"{folder}/post-commit", script)
    existing.chmod(0o755)
    before = set(os.listdir(existing.parent))
    for _ in range(2):
        project.cli("install", "--git-hooks")
    assert existing.read_text().count("git-event") == 1
    project.commit("Add the app", {"a.py": "x"})
    assert (project.root / "ran").exists() and project.texts() == ["Add the app"]
    project.cli("uninstall")
    assert existing.read_text() == script and set(os.listdir(existing.parent)) == before
    assert "cogniz" not in (project.root / ".git/config").read_text()
