"""A project that moves, or is copied, after it was installed."""

import shutil

import pytest
from support.installing import fire, mcp_servers, move

from cogniz_hooks.project import installed
from cogniz_hooks.project.locate import starting_at


@pytest.mark.slow
def test_claude_codes_server_follows_a_move_and_uninstall_still_leaves_nothing(project):
    project.cli("install")
    moved = move(project, "moved")
    fire(moved, "SessionStart", "one")
    moved.machine.settle()
    assert list(mcp_servers(moved.machine)) == [moved.root]
    moved.cli("uninstall")
    assert not (moved.root / ".claude").exists()


@pytest.mark.parametrize("git", [True, False])
def test_user_level_hooks_act_in_the_moved_project_and_not_in_its_successor(machine, git):
    project = machine.project(git=git)
    installed.add("kimi", starting_at(str(project.root)))
    moved = move(project, "moved")
    successor = machine.project(git=git)
    assert installed.is_installed("kimi", starting_at(str(moved.root)))
    assert not installed.is_installed("kimi", starting_at(str(successor.root)))


def test_uninstalling_a_copy_leaves_the_original_installed(project):
    original = starting_at(str(project.root))
    installed.add("kimi", original)
    copy = starting_at(str(shutil.copytree(project.root, project.machine.folder / "copy")))
    assert installed.is_installed_elsewhere("kimi", copy)
    installed.remove("kimi", copy)
    assert installed.is_installed("kimi", original)
    assert not installed.is_installed("kimi", copy)
