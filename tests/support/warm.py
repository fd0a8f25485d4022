"""A warm process with an owner, and a project whose hooks go through the client."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from support.machine import CLONE, Project, Reply, lane_names, wait_for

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
    found = []
    for folder in machine.folder.glob("home/*/warm/*"):
        found += [folder / "lanes" / name for name in lane_names(folder)]
    return found


def free_lanes(machine):
    return [lane for lane in lanes(machine) if not (lane / "taken").exists()]


def ready(machine, other_than=None):
    """The id of the warm process, once there is one with a free lane."""

    def leaders():
        return {int(lane.name.split(".")[0]) for lane in free_lanes(machine)} - {other_than}

    return wait_for(leaders).pop()


def all_of_ours(machine):
    return machine.processes("cogniz_hooks", "client.sh")


def model_processes(machine):
    return machine.processes("cogniz_hooks.search.model_process")


def model_ready(machine):
    """The id of the process that holds the sentence model, once it listens and any rival has given way."""
    wait_for(lambda: list(machine.data.glob("warm/*/model")))
    while len(found := wait_for(lambda: model_processes(machine))) > 1:
        time.sleep(0.1)
    return found[0]


def with_a_copy_of_the_product(project):
    clone = project.machine.folder / "clone"
    for name in ("cogniz_hooks", "hooks"):
        shutil.copytree(CLONE / name, clone / name)
    shutil.copy(CLONE / "hooks.json", clone)
    return project.using(clone)


def client_command(clone, script, *options, shell="sh", isolated="-I"):
    python = [sys.executable, isolated, "-X", "utf8"]
    return [shell, clone / "hooks/client.sh", *python, clone / f"hooks/{script}.py", *options]


class ClientProject(Project):
    """Its hooks go through the client, as registered ones do."""

    shell = "sh"

    def __init__(self, project):
        super().__init__(project.machine, project.root)
        self.env, self.clone = project.env, project.clone

    def hook(self, script, stdin, *options, **env):
        command = client_command(self.clone, script, *options, shell=self.shell)
        return Reply.of(self.run(command, stdin, **env))


class WarmProject(ClientProject):
    """Only the warm process may answer its hooks. They are sent again until it has."""

    def hook(self, script, stdin, *options, **env):
        command = client_command(self.clone, script, *options, shell=self.shell, isolated="--no-cold-path")

        def answered():
            done = self.run(command, stdin, **env)
            if done.returncode == 0:
                return done
            # Settings that are new must first be validated, which only a cold hook does.
            idle_event = {"hook_event_name": "Notification", "session_id": "idle", "cwd": str(self.root)}
            Project.hook(self, "auto-save", json.dumps(idle_event), **env)
            command.append("--again")
            return None

        return Reply.of(wait_for(answered))
