import json

import pytest
from support.machine import CLONE

THEIRS = {
    "permissions": {"allow": ["Bash(ls é)"]},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "Odd": "kept"},
}


@pytest.mark.slow
def test_install_is_idempotent_and_uninstall_undoes_it(project):
    original = json.dumps(THEIRS, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
    path = project.put(".claude/settings.local.json", original)
    exclusions = (project.root / ".git/info/exclude").read_bytes()
    project.remember("Totals are in cents")

    assert "> Totals are in cents" in project.cli("install").stdout
    installed = path.read_bytes()
    settings = json.loads(installed)
    assert settings["permissions"] == THEIRS["permissions"]
    assert settings["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert len(settings["hooks"]["Stop"]) == 2
    assert json.loads((CLONE / "hooks.json").read_text())["hooks"].keys() <= settings["hooks"].keys()
    project.cli("install")
    assert path.read_bytes() == installed
    assert project.texts() == ["Totals are in cents"]

    project.cli("uninstall")
    assert path.read_bytes() == original.encode()
    assert project.texts() == ["Totals are in cents"]
    assert (project.root / ".git/info/exclude").read_bytes() == exclusions


def test_install_from_a_subfolder_registers_at_the_root_and_leaves_nothing_behind(project):
    below = project.at(project.put("src/x", "").parent)
    below.cli("install")
    assert (project.root / ".claude/settings.local.json").exists()
    below.cli("uninstall")
    assert not (project.root / ".claude").exists()


@pytest.mark.slow
def test_a_moved_clones_commands_are_replaced(project):
    project.cli("install")
    path = project.root / ".claude/settings.local.json"
    installed = path.read_text()
    path.write_text(installed.replace(str(CLONE), "/gone"))
    assert "which is gone" in project.cli("doctor", status=1).stdout
    project.cli("install")
    assert path.read_text() == installed


@pytest.mark.parametrize("content", ['{"a": 1,}', "// note\n{}", "[]", '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_parsed_are_left_untouched(project, content):
    path = project.put(".claude/settings.local.json", content)
    assert "untouched" in project.cli("install", status=1).stderr
    assert path.read_text() == content


@pytest.mark.slow
def test_install_for_the_user(project):
    path = project.machine.home / ".claude/settings.json"
    project.cli("install", "--user")
    assert "SessionStart" in path.read_text()
    assert not (project.root / ".claude").exists()
    project.cli("doctor")
    project.cli("uninstall", "--user")
    assert not path.exists()
