import os
import signal

import pytest
from support.fake_cogniz import FakeCogniz
from support.machine import DEAD_PROXY, Machine

import support.downloads  # isort: skip  # noqa: F401 (reads the real environment before it is scrubbed)
import contextlib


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
