"""Run many commands quickly, each in a real process of its own with its own clock.

Run as a script, this loads the product once and forks for each line on stdin.
"""

import json
import os
import subprocess
import sys
import tempfile
import time


class Forker:
    def __init__(self, environment):
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._process = subprocess.Popen([sys.executable, "-I", __file__], env=environment, **streams)
        self.child = None

    def run(self, project, *arguments, skew=0):
        """Returns the exit status and the output. Meanwhile `child` is the process's id."""
        job = [str(project.root), project.machine.env | project.env, skew, arguments]
        print(json.dumps(job), file=self._process.stdin, flush=True)
        self.child = int(self._process.stdout.readline())
        status, output = json.loads(self._process.stdout.readline())
        assert "Traceback" not in output, output
        return status, output

    def close(self):
        self._process.communicate(timeout=30)


def _serve():
    import cogniz_hooks.project.resolve
    import cogniz_hooks.sync.backends.cogniz
    import cogniz_hooks.sync.engine
    import cogniz_hooks.worker  # noqa: F401
    from cogniz_hooks.sync import launch

    launch.start_worker = lambda workspace: None  # The test runs it, at moments of its choosing.
    from cogniz_hooks.cli import commands

    for name in commands.list_commands(None):  # Loaded once here, rather than in each child.
        commands.get_command(None, name)
    for line in sys.stdin:
        with tempfile.TemporaryFile("w+") as output:
            if not (child := os.fork()):
                _run(output, *json.loads(line))
            print(child, flush=True)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            output.seek(0)
            print(json.dumps([status, output.read()]), flush=True)


def _run(output, folder, environment, skew, arguments):
    import traceback

    from cogniz_hooks import cli, worker

    status = 0
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for stream in (1, 2):
            os.dup2(output.fileno(), stream)
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(environment)
        real_time, sys.argv[1:] = time.time, arguments
        time.time = lambda: real_time() + skew
        worker.main(folder, folder) if arguments == ["worker"] else cli.main()
    except SystemExit as end:
        status = int(bool(end.code))
        print(end.code or "", end="")
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


if __name__ == "__main__":
    _serve()
