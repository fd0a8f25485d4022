"""Run install.py and package managers for real, and fire hooks through the commands that they register."""

import json
import os
import sys
from pathlib import Path

from support.downloads import DOWNLOADS
from support.machine import Reply, code

UV = Path(sys.executable).with_name("uv")


def must(project, *command, **env):
    done = project.run(command, **DOWNLOADS | {"HF_HUB_OFFLINE": "1"} | env)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


def run_installer(project, clone, *options):
    """With uv, which is several times quicker than pip."""
    folder = project.machine.folder / "uv-only"
    if not folder.exists():
        folder.mkdir()
        (folder / "uv").symlink_to(UV)
    path = f"{folder}{os.pathsep}{project.machine.env['PATH']}"
    return must(project, sys.executable, Path(clone, "install.py"), *options, PATH=path)


def registered(project):
    hooks = json.loads((project.root / ".claude/settings.local.json").read_text())["hooks"]
    return {event: groups[0]["hooks"][0]["command"] for event, groups in hooks.items()}


def fire(project, event, session, commands=None, **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": str(project.root), **fields}
    command = (commands or registered(project))[event]
    return Reply.of(project.run(["sh", "-c", command], json.dumps(payload)))


def write(project, session, name, commands=None):
    given = {"file_path": f"{name}.py", "content": code(name)}
    return fire(project, "PostToolUse", session, commands, tool_name="Write", tool_input=given)


def mcp_servers(machine):
    """Claude Code's, by the project's root."""
    projects = json.loads((machine.home / ".claude.json").read_text())["projects"]
    return {Path(root): entry["mcpServers"]["cogniz-hooks"] for root, entry in projects.items()}


def move(project, name):
    project.machine.settle()
    return project.at(project.root.rename(project.machine.folder / name))


def size_of(folder):
    return sum(path.lstat().st_size for path in folder.rglob("*") if ".git" not in path.parts)
