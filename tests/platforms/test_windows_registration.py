"""What is registered on Windows. Elsewhere, only the choice of commands is told that it is there."""

import json
import shutil
import sys
from types import SimpleNamespace

import pytest

from cogniz_hooks.agents import AGENTS
from cogniz_hooks.agents.descriptor import describe
from cogniz_hooks.doctor.agent_checks import registrations
from cogniz_hooks.doctor.findings import FAULT, OK
from cogniz_hooks.install import changes, commands, registration, shared, trial
from cogniz_hooks.project import installed
from cogniz_hooks.project.locate import starting_at
from cogniz_hooks.system.shells import Shell, shell_of

SHELLS = {
    "claude": Shell.SH,
    "codex": Shell.POWERSHELL_OR_CMD,
    "copilot": Shell.POWERSHELL,
    "cursor": Shell.POWERSHELL,
    "gemini": Shell.POWERSHELL,
    "kimi": Shell.CMD,
    "qwen": Shell.POWERSHELL,
}


@pytest.fixture
def place(shop, monkeypatch):
    pretend(monkeypatch, "win32")
    monkeypatch.setattr(commands, "find_sh", lambda: "bash.exe")
    return starting_at(str(shop))


def pretend(monkeypatch, platform):
    monkeypatch.setattr(commands, "sys", SimpleNamespace(platform=platform, executable=sys.executable))


def apply(planned):
    for change in planned:
        change.apply()


def install(name, place):
    plan = registration.plan_install(describe(name), place, for_user=False)
    apply(plan.changes)
    if plan.obstacle:
        installed.add(name, place)
    return plan.entries[0]


def shells_in(entry):
    return [shell_of(line) for lines in entry.registered().values() for line in lines]


def levels_of(name, place):
    return [finding.level for finding in registrations(place)[1] if finding.check == name]


@pytest.mark.parametrize("name", SHELLS)
def test_each_agent_gets_commands_for_its_shell(place, name):
    assert set(shells_in(install(name, place))) == {SHELLS[name]}


@pytest.mark.parametrize("name", ["opencode", "kilo"])
def test_a_plugin_needs_no_shell(place, name):
    assert "relay" not in install(name, place).registered()


@pytest.mark.parametrize("name", ["claude", "qwen"])
def test_powershell_is_asked_for_where_it_is_not_the_default(place, monkeypatch, name):
    monkeypatch.setattr(commands, "find_sh", lambda: None)
    settings = json.loads(install(name, place).path.read_bytes())
    assert settings["hooks"]["Stop"][0]["hooks"][0]["shell"] == "powershell"


@pytest.mark.parametrize("name", AGENTS)
def test_doctor_and_uninstall_know_the_commands(place, name):
    python = place.root + "/Zoë O'Neil $x & %OS%.exe"
    open(python, "w").close()
    commands.sys.executable = python
    entry = install(name, place)
    assert levels_of(name, place) == [OK]
    apply(registration.plan_uninstall(describe(name), place, for_user=False))
    assert not entry.path.exists()


@pytest.mark.parametrize("name", ["codex", "gemini", "kimi"])
def test_commands_for_another_shell_are_a_fault_that_install_mends(place, monkeypatch, name):
    pretend(monkeypatch, "linux")
    count = len(shells_in(install(name, place)))
    pretend(monkeypatch, "win32")
    assert levels_of(name, place) == [FAULT]
    assert shells_in(install(name, place)) == [SHELLS[name]] * count


@pytest.mark.parametrize("name", ["claude", "codex", "copilot", "cursor"])
def test_an_agent_that_cannot_run_the_committed_hooks_gets_its_own(place, monkeypatch, name):
    monkeypatch.setattr(commands, "find_sh", lambda: None)
    committed = shared.hooks_entry(describe(name), place)
    apply(changes.to_put([committed]))
    before = committed.path.read_bytes()
    assert set(shells_in(committed)) == {Shell.SH}
    assert set(shells_in(install(name, place))) == {commands.Commands(describe(name)).shell}
    assert committed.path.read_bytes() == before
    assert levels_of(name, place) == [OK]


@pytest.mark.parametrize("shell, program", [(Shell.POWERSHELL, "pwsh"), (Shell.POWERSHELL_OR_CMD, "pwsh")])
def test_the_rehearsal_saves_and_recalls(place, shell, program):
    if not shutil.which(program):
        pytest.skip(f"there is no {program}")
    assert trial.rehearse_in(shell, {}) is None  # It raises unless the save is recalled.
