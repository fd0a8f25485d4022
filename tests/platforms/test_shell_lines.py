"""The registered lines, in each shell that this machine has."""

import json
import os
import shutil
import subprocess
import sys
import venv

import pytest

from cogniz_hooks.install.commands import find_sh
from cogniz_hooks.install.trial import call_of
from cogniz_hooks.system.shells import Shell, shell_of, unfailing_line, words_in

AWKWARD = "Zoë 李 O'Neil\u2019s $HOME & (co) 100% %OS% `n ^;"
ECHO = "import json, sys; print(json.dumps([sys.argv[1:], sys.stdin.buffer.read().decode()]))"
NOTICE = "It cannot start, so nothing is remembered."
PAIRS = [
    (Shell.SH, "sh"),
    *((Shell.POWERSHELL, name) for name in ("pwsh", "powershell")),
    (Shell.CMD, "cmd"),
    *((Shell.POWERSHELL_OR_CMD, name) for name in ("pwsh", "powershell", "cmd")),
]


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shells") / AWKWARD.replace(";", "")
    venv.create(folder, symlinks=os.name != "nt")
    (folder / "echo.py").write_text(ECHO)
    (folder / "fail.py").write_text("import sys; print('broken', file=sys.stderr); sys.exit(2)")
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


@pytest.fixture(params=PAIRS, ids=lambda pair: f"{pair[0].name}-{pair[1]}")
def run(request, shop):
    shell, name = request.param
    program = find_sh() if name == "sh" else shutil.which(name)
    if not program:
        pytest.skip(f"there is no {name}")

    def run(command, notice="", stdin=""):
        call = call_of(program, unfailing_line(shell, command, notice))
        environment = os.environ | {"OS": "expanded", "POWERSHELL_TELEMETRY_OPTOUT": "1"}
        done = subprocess.run(call, input=stdin.encode(), capture_output=True, env=environment, timeout=300)
        return done.returncode, json.loads(done.stdout or "null"), done.stderr

    return run


def command_for(python, script):
    return [python.as_posix(), "-I", (python.parents[1] / script).as_posix()]


def test_paths_and_the_payload_arrive_whole(run, python):
    payload = '{"prompt": "Zoë 李 \\"$x\\" %OS%"}' * 4000
    done = run([*command_for(python, "echo.py"), "--agent", AWKWARD], NOTICE, payload)
    assert done == (0, [["--agent", AWKWARD], payload], b"")


def test_a_status_that_would_block_the_prompt_is_hidden(run, python):
    assert run(command_for(python, "fail.py")) == (0, None, b"")


def test_a_failure_is_told_where_a_notice_is_given(run, python):
    assert run(command_for(python, "fail.py"), NOTICE) == (0, {"systemMessage": NOTICE}, b"")


def test_a_python_that_is_gone_is_told_too(run, python):
    assert run([python.with_name("gone.exe").as_posix()], NOTICE) == (0, {"systemMessage": NOTICE}, b"")


@pytest.mark.parametrize("shell", Shell)
@pytest.mark.parametrize("notice", ["", NOTICE])
def test_a_line_is_read_back(shell, notice):
    command = [f"C:/{AWKWARD}/python.exe", "-I", "C:/%A%%B%/%C%/x.py", sys.executable]
    line = unfailing_line(shell, command, notice)
    assert (shell_of(line), [word for word in words_in(line) if word in command]) == (shell, command)
