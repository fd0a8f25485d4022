"""Several agents' settings: what install adds, and that uninstall takes away exactly that."""

import json
import os

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from cogniz_hooks.install import json_text

CODEX_HOOKS = (
    '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}], "SessionEnd": []}}'
)
THEIRS = {
    "shop/.codex/hooks.json": CODEX_HOOKS,
    "shop/.codex/config.toml": '# mine\r\nmodel = "x"  # quick\r\n\r\n'
    '[mcp_servers.db]\r\ncommand = "db"\r\n\r\n[tui]\r\n',
    "shop/.gemini/settings.json": '\ufeff// mine\n{\n\t"ui": {"theme": "é"} /* dark */ // really\n}',
    "home/.kimi-code/config.toml": "hooks = []  # none yet\n\n"
    '[providers.a]\napi_key = "sk-9fQ2xLmT7vB4nR8wZ1cY6dK3"\n\n',
    "home/.kimi-code/mcp.json": '{"mcpServers": {}}',
    "home/.claude.json": '{\n  "numStartups": 3,\n  "projects": {}\n}',
    "home/.config/opencode/opencode.json": "{}",
}


def files_of(machine):
    paths = (path for path in machine.folder.rglob("*") if not {".cogniz-hooks", ".git"} & set(path.parts))
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def used(project):
    (project.machine.home / ".codex").mkdir()
    (project.machine.home / ".gemini").mkdir()
    for name, text in THEIRS.items():
        project.put(f"../{name}", text)
    return project


@pytest.mark.slow
def test_install_finds_the_agents_keeps_their_settings_and_is_undone_to_the_byte(used):
    before = files_of(used.machine)
    shown = used.cli("install", "--dry-run").stdout
    assert files_of(used.machine) == before
    assert all(f"--agent {name}" in shown for name in ("claude", "codex", "kimi", "gemini"))
    assert "cogniz-hooks.js" in shown
    assert "sk-9fQ" not in shown

    said = used.cli("install", "--yes").stdout
    assert said.count(": registered in") == 5
    assert "trust the folder and the hooks" in said
    installed = files_of(used.machine)
    assert "// really\n" in (used.root / ".gemini/settings.json").read_text()
    assert (
        json.loads((used.root / ".codex/hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
        == "say done"
    )
    kimi = tomlkit.loads((used.machine.home / ".kimi-code/config.toml").read_text())
    assert {key for hook in kimi["hooks"] for key in hook} == {"event", "matcher", "command", "timeout"}
    assert used.cli("doctor").stdout.count("registered but never fired") == 5
    assert used.git("status", "--porcelain") == ""

    assert used.cli("install").stdout.count("already registered") == 5
    assert files_of(used.machine) == installed
    assert used.cli("install", "--dry-run").stdout == ""
    used.cli("uninstall")
    assert files_of(used.machine) == before


@pytest.mark.parametrize("scope", [[], pytest.param(["--user"], marks=pytest.mark.slow)])
def test_files_and_folders_that_install_made_are_removed(project, scope):
    before = files_of(project.machine)
    agents = [
        word for name in ("claude", "codex", "opencode", "kimi", "gemini") for word in ("--agent", name)
    ]
    project.cli("install", "--yes", *scope, *agents)
    project.cli("doctor")
    project.cli("uninstall", *scope)
    assert files_of(project.machine) == before


@pytest.mark.slow
def test_what_the_user_adds_afterwards_stays(project):
    project.cli("install", "--yes", "--agent", "kimi", "--agent", "codex")
    added = '# for the bell\n[[hooks]]\nevent = "Stop"\ncommand = "bell"\n'
    path = project.machine.home / ".kimi-code/config.toml"
    path.write_text(f"{path.read_text()}\n{added}")
    hooks = project.root / ".codex/hooks.json"
    groups = json.loads(hooks.read_text().replace("-I -X", "-B -X"))
    groups["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "bell"}]})
    hooks.write_text(json.dumps(groups))

    project.cli("install", "--agent", "codex")
    assert json.loads(hooks.read_text())["hooks"]["Stop"][1]["hooks"][0]["command"] == "bell"
    project.cli("uninstall")
    assert sorted(path.read_text().split()) == sorted(added.split())
    assert tomlkit.loads(path.read_text()) == tomlkit.loads(added)
    assert json.loads(hooks.read_text()) == {"hooks": {"Stop": groups["hooks"]["Stop"][1:]}}


@pytest.mark.slow
def test_user_level_settings_need_consent_and_go_with_the_last_project(machine):
    first, second = machine.project("first"), machine.project("second")
    path = machine.home / ".kimi-code/config.toml"
    assert "left out" in first.cli("install", "--agent", "kimi").stdout
    assert not path.exists()
    first.cli("install", "--agent", "kimi", "--yes")
    assert "not registered" in second.cli("doctor", status=1).stdout
    second.cli("install", "--agent", "kimi")
    first.cli("uninstall")
    assert path.exists()
    second.cli("doctor")
    second.cli("uninstall")
    assert not path.exists()


@pytest.mark.slow
def test_a_committed_settings_file_is_not_given_this_machines_paths(project):
    project.commit("Share settings", {".gemini/settings.json": "{}\n"})
    assert "is part of the repository" in project.cli("install", "--agent", "gemini").stdout
    project.cli("install", "--agent", "gemini", "--yes")
    assert "--installed-only" in (project.machine.home / ".gemini/settings.json").read_text()
    assert project.git("status", "--porcelain") == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (".codex/config.toml", "model = \n", "not valid TOML at line 1"),
        (".codex/config.toml", "mcp_servers = 3\n", "must be a table"),
        (".codex/hooks.json", "\ufeff{}", "byte order mark"),
    ],
)
def test_one_agents_broken_file_holds_up_only_that_agent(project, name, content, cause):
    path = project.put(name, content)
    assert cause in project.cli("install", "--agent", "codex", "--agent", "claude", status=1).stderr
    assert os.listdir(path.parent) == [path.name]
    assert path.read_text() == content
    assert (project.root / ".claude/settings.local.json").exists()


SCALARS = st.none() | st.integers() | st.text('ab"\\/*,{}é ', max_size=5)
KEYS = st.text('ab"/', max_size=3)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, database=None, deadline=None)
@given(
    st.dictionaries(KEYS, VALUES, min_size=1, max_size=3),
    VALUES,
    st.sampled_from([None, 2, "\t"]),
    st.booleans(),
)
def test_json_text_changes_only_what_it_is_asked_to(data, value, indent, has_comments):
    def read(text):
        return json.loads(json_text.without_comments(text))

    text = json.dumps(data, indent=indent).replace("\n", ' // a "note", {\n' if has_comments else "\r\n")
    changed = json_text.put(text, ["ours", "list", 0], value)
    assert read(changed) == data | {"ours": {"list": [value]}}
    assert json_text.remove(changed, ["ours", "list", 0]) == text
    for key in data:
        assert read(json_text.remove(text, [key])) == {name: data[name] for name in data if name != key}


def test_uninstall_is_not_held_up_by_a_broken_file_that_it_never_wrote(project):
    project.commit("Share settings", {".gemini/settings.json": '{"a": 1,}'})
    project.cli("install", "--agent", "gemini", "--yes")
    project.cli("uninstall")
    assert not (project.machine.home / ".gemini").exists()
