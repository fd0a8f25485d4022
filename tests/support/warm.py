"""A warm process with an owner, and a project whose hooks go through the client."""

import subprocess
import sys
from contextlib import contextmanager

from support.machine import Project, Reply, wait_for

# What an MCP server does for the warm process, without the second that its SDK takes to load.
OWNER = """
import sys
sys.path.insert(0, sys.argv[1])
from cogniz_hooks.warm.owner import own_warm_process
own_warm_process()
sys.stdin.read()
"""


@contextmanager
def owner(project, python=sys.executable):
    command = [python, "-I", "-c", OWNER, project.clone]
    environment = project.machine.env | project.env
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment, cwd=project.root) as process:
        yield process


def lanes(machine):
    return list(machine.folder.glob("home/*/warm/*/lanes/[0-9]*"))


def free_lanes(machine):
    return [lane for lane in lanes(machine) if not (lane / "taken").exists()]


def ready(machine, other_than=None):
    """The id of the warm process, once there is one with a free lane."""

    def leaders():
        return {int(lane.name.split(".")[0]) for lane in free_lanes(machine)} - {other_than}

    return wait_for(leaders).pop()


class WarmProject(Project):
    """With `is_strict`, a hook fails unless the warm process answers it."""

    def __init__(self, project, *, is_strict=True):
        super().__init__(project.machine, project.root)
        self.env, self.clone, self.is_strict = project.env, project.clone, is_strict

    def command(self, script, *options):
        hooks = self.clone / "hooks"
        isolated = "--no-cold-path" if self.is_strict else "-I"
        return [
            "sh",
            hooks / "client.sh",
            sys.executable,
            isolated,
            "-X",
            "utf8",
            hooks / f"{script}.py",
            *options,
        ]

    def hook(self, script, stdin, *options, **env):
        return Reply.of(self.run(self.command(script, *options), stdin, **env))
