"""The set-up that a team commits."""

import json
import os
import sys

import pytest
import yaml
from support.agents import Claude, Codex, needs_agents
from support.downloads import publish
from support.installing import UV, fire, must
from support.machine import CLONE

RULE = "Use uv, never pip"
COMMITTED = [".claude/cogniz-team.json", ".claude/settings.json", ".codex/hooks.json"]
BOTH = ("--agent", "claude", "--agent", "codex")


@pytest.fixture
def dana(new_machine, tmp_path):
    project = new_machine("dana").project()
    project.commit("Start", {".claude/settings.json": '{"model": "opus"}\n'})
    project.git("clone", "-q", "--bare", ".", tmp_path / "hub.git")
    project.git("remote", "add", "origin", tmp_path / "hub.git")
    return project


@pytest.fixture
def clone(dana, new_machine, tmp_path):
    """Shares Dana's set-up and one rule, and makes teammates' clones."""
    dana.cli("install", "--yes", *BOTH)
    dana.cli("login", "--backend", "git", "--yes")
    dana.remember(RULE, "--kind", "rule")
    dana.cli("sync")
    dana.cli("install", "--shared", "--yes", *BOTH)
    dana.commit("Share the set-up")
    dana.git("push", "-q", "origin", "main")

    def make(user):
        project = new_machine(user).project(git=False)
        project.git("clone", "-q", tmp_path / "hub.git", ".")
        return project

    return make


def committed_commands(project):
    hooks = json.loads((project.root / ".claude/settings.json").read_text())["hooks"]
    return {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}


def start(project, session="first"):
    return fire(project, "SessionStart", session, committed_commands(project), source="startup")


def test_it_holds_nothing_of_one_machine_and_is_one_line_to_a_stranger(dana, clone):
    assert dana.git("ls-files").split() == COMMITTED
    for name in COMMITTED:
        text = (dana.root / name).read_text()
        assert not [
            each for each in (str(dana.machine.folder.parent), str(CLONE), sys.prefix) if each in text
        ]
    assert "hooks" not in json.loads((dana.root / ".claude/settings.local.json").read_text())

    eli = clone("eli")
    commands = committed_commands(eli)
    said = {event: fire(eli, event, "first", commands, prompt="Hello") for event in commands}
    assert [event for event, reply in said.items() if reply.notice or reply.context] == ["SessionStart"]
    assert "install.py" in said["SessionStart"].notice
    assert not eli.machine.data.exists()


@pytest.mark.slow
def test_a_teammate_is_offered_the_teams_memory_and_changes_no_committed_file(clone):
    eli = clone("eli")
    assert "cogniz-hooks login --backend git" in eli.cli("install", *BOTH).stdout
    assert RULE not in start(eli).context
    said = eli.cli("install", "--yes", *BOTH).stdout
    assert RULE in said, said
    assert RULE in start(eli, "second").context
    assert eli.git("status", "--porcelain") == ""
    assert "hooks that the team has committed" in eli.cli("doctor").stdout

    other = eli.machine.project("other", git=False)
    other.git("clone", "-q", eli.root, ".")
    assert (start(other).context, "cogniz-hooks install" in start(other).notice) == ("", True)

    eli.cli("uninstall")
    assert start(eli, "third").context == ""
    assert eli.git("status", "--porcelain", "--ignored") == ""
    eli.cli("uninstall", "--shared")
    assert json.loads((eli.root / ".claude/settings.json").read_text()) == {"model": "opus"}
    assert [name for name in COMMITTED if (eli.root / name).exists()] == [".claude/settings.json"]


def test_an_address_in_the_repository_is_only_offered(project, server):
    project.put(".claude/cogniz-team.json", json.dumps({"backend": "mem0", "url": server.url}))
    assert f"login --backend mem0 --url {server.url}" in project.cli("install", "--yes").stdout
    assert project.json("status")["url"] is None
    assert server.requests == []


@pytest.mark.parametrize("url", ["ext::sh -c id", "--exec=id", "https://a.example/$(id)", "/srv/a.git"])
def test_an_address_that_is_not_plain_is_not_even_offered(project, url):
    project.put(".claude/cogniz-team.json", json.dumps({"url": url}))
    done = project.cli("install", "--yes")
    assert "not a plain address" in done.stderr
    assert url not in done.stdout + done.stderr


def test_a_servers_address_is_shared_without_its_key(join, team):
    dana = join("dana")
    dana.cli("install", "--shared")
    text = (dana.root / ".claude/cogniz-team.json").read_text()
    assert json.loads(text) == {"backend": "cogniz", "url": f"{team.site}/wp-json/memory/v1"}


@needs_agents
@pytest.mark.slow
@pytest.mark.parametrize("kind", [Claude, Codex])
def test_the_real_agents_run_the_committed_hooks(clone, kind):
    eli = clone("eli")
    assert RULE not in kind(eli).run("hello").requests[0]
    eli.cli("install", "--yes", "--agent", kind.name)
    assert kind(eli).run("hello").requests[0].count(RULE) == 1


@pytest.fixture
def run_recipe(machine, tmp_path):
    source = publish(machine.project("source"))
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/uv").symlink_to(UV)
    (tmp_path / "tools/python3").symlink_to(os.path.realpath(sys.executable))

    def run(project, script, **env):
        path = f"{tmp_path / 'tools'}{os.pathsep}{project.machine.env['PATH']}"
        must(project, "bash", "-ec", script.replace(" URL ", f" file://{source} "), PATH=path, **env)

    return run


@pytest.mark.slow
def test_the_ci_job_starts_with_the_teams_rules_and_delivers_its_notes(dana, clone, run_recipe):
    steps = yaml.safe_load((CLONE / "examples/team/agent-job.yml").read_text())["jobs"]["agent"]["steps"]
    runner = clone("runner")
    run_recipe(runner, steps[1]["run"])
    assert RULE in start(runner).context
    runner.remember("The nightly build fails when the clock changes")
    run_recipe(runner, steps[3]["run"])
    dana.cli("sync")
    assert dana.texts("note") == ["The nightly build fails when the clock changes"]


@pytest.mark.slow
def test_a_rebuilt_dev_container_carries_on(dana, clone, run_recipe, tmp_path):
    recipe = json.loads((CLONE / "examples/team/devcontainer.json").read_text())
    script = f"{recipe['postCreateCommand']}\n{recipe['postStartCommand']}"
    dana.git("init", "-q", "--bare", tmp_path / "private.git")
    first, rebuilt = clone("eli"), clone("eli")
    run_recipe(first, script, MEMORY_REMOTE=str(tmp_path / "private.git"))
    commands = committed_commands(first)
    fire(first, "UserPromptSubmit", "first", commands, prompt="Add the tax report for March.")
    fire(first, "Stop", "first", commands, last_assistant_message="The rates are still missing.")
    first.machine.settle()
    run_recipe(rebuilt, script, MEMORY_REMOTE=str(tmp_path / "private.git"))
    told = start(rebuilt, "second").context
    assert RULE in told
    assert "Add the tax report for March." in told
