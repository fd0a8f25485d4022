"""Start the `cogniz-hooks` command without paying for its imports each time, which is most of its cost.

Run as a script, this imports the command once and forks for each job on stdin. A command thus still has a
process, an environment and an exit status of its own. Hooks and the worker always start as they do for users.
"""

import gc
import json
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path

_IMPORTED_AHEAD = (
    "cogniz_hooks.sync.backends.cogniz",
    "cogniz_hooks.sync.backends.team",
    "cogniz_hooks.sync.engine",
    "httpcore",
    "huggingface_hub.file_download",
)
_STREAMS = ("stdin", "stdout", "stderr")
_SECONDS = 600
# These are read as Python starts or as a library is imported, so it is too late to change them in a fork.
_READ_AT_START = ("HF_", "LANG", "LC_", "LD_", "PYTHON", "TZ")
_START = {"HF_HUB_OFFLINE": "1", "LANG": "C.UTF-8", "LD_PRELOAD": os.environ.get("LD_PRELOAD", "")}

is_on = False  # conftest.py turns it on. Benchmarks leave it off, since they measure what users get.
_idle_parents = []


def can_run_in(environment):
    at_start = {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}
    return is_on and at_start == _START


def run(arguments, stdin, folder, environment):
    """Like `subprocess.run` for `python -m cogniz_hooks`. Several threads may call it at once."""
    try:
        parent = _idle_parents.pop()
    except IndexError:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        environment_of_parent = _START | {"HOME": os.devnull}
        parent = subprocess.Popen([sys.executable, "-I", __file__], env=environment_of_parent, **pipes)
    with tempfile.TemporaryDirectory() as streams:
        Path(streams, "stdin").write_bytes(stdin)
        job = [arguments, os.fspath(folder), environment, streams]
        parent.stdin.write(json.dumps(job, default=os.fspath).encode() + b"\n")
        parent.stdin.flush()
        status = int(parent.stdout.readline())
        _idle_parents.append(parent)
        output, errors = Path(streams, "stdout").read_bytes(), Path(streams, "stderr").read_bytes()
    return subprocess.CompletedProcess(arguments, status, output, errors)


def stop():
    while _idle_parents:
        _idle_parents.pop().communicate(timeout=30)


def _fork_for_each_job():
    """Returns a job in each child, and ends the parent when there are no more."""
    with open(os.dup(0), "rb") as jobs:
        for line in jobs:
            child = os.fork()
            if not child:
                return json.loads(line)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            os.write(1, b"%d\n" % status)
    sys.exit()


def _become_the_command(arguments, folder, environment, streams):
    for number, name in enumerate(_STREAMS):
        descriptor = os.open(os.path.join(streams, name), os.O_RDWR | os.O_CREAT)
        os.dup2(descriptor, number)
        os.close(descriptor)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    signal.alarm(_SECONDS)
    runpy.run_module("cogniz_hooks", run_name="__main__")


if __name__ == "__main__":
    from cogniz_hooks.cli import commands

    for name in commands.list_commands(None):
        commands.get_command(None, name)
    for module in _IMPORTED_AHEAD:
        with suppress(ImportError):  # Some belong to extras.
            import_module(module)
    gc.freeze()  # Or each child would copy the whole heap in order to collect it.
    _become_the_command(*_fork_for_each_job())
