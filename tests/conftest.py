import contextlib
import os
import signal
import subprocess

import pytest
from support import warm_cli
from support.fake_cogniz import FakeCogniz
from support.machine import CLONE, DEAD_PROXY, Machine
from support.team_server import TeamServer

import support.downloads  # isort: skip  # noqa: F401 (reads the real environment before it is scrubbed)


def pytest_configure():
    warm_cli.is_on = True


def pytest_sessionfinish():
    warm_cli.stop()


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path, monkeypatch):
    """Code that runs inside the test process reaches neither the real home nor the real service."""
    for name in [name for name in os.environ if name.startswith(("COGNIZ_", "CLAUDE_", "GIT_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "in-process-home"))
    monkeypatch.setenv("HTTPS_PROXY", DEAD_PROXY)


@pytest.fixture
def new_machine(tmp_path):
    machines = []

    def make(user="dev"):
        machines.append(Machine(tmp_path / f"machine-{len(machines)}", user))
        return machines[-1]

    yield make
    for worker in (worker for each in machines for worker in each.workers()):
        with contextlib.suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)


@pytest.fixture
def machine(new_machine):
    return new_machine()


@pytest.fixture
def project(machine):
    return machine.project()


@pytest.fixture
def server():
    fake = FakeCogniz()
    yield fake
    fake.stop()


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """The source of the first release, from this repository's history."""
    archive = subprocess.run(["git", "-C", CLONE, "archive", "dfc68e2"], capture_output=True)
    if archive.returncode:
        pytest.skip("this checkout lacks the first release's commit")
    folder = tmp_path_factory.mktemp("first-release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


@pytest.fixture
def team(tmp_path):
    with TeamServer(tmp_path / "server") as server:
        yield server


@pytest.fixture
def join(new_machine, team):
    """Makes a machine whose project is logged in to the team server."""

    def logged_in(user, git_name=None, clone=CLONE):
        project = new_machine(git_name or user).project(remote="git@host.example:acme/shop.git").using(clone)
        project.key = team.create_key(user)
        project.said = project.cli("login", "--url", team.site, stdin=project.key).stdout
        return project

    return logged_in
