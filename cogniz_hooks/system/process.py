"""Child processes: those that we wait for, within a deadline, and those that outlive us."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import IO, NamedTuple

NOT_FOUND, TIMED_OUT = 127, 124
DEFAULT_SECONDS = 60.0
HOOK_SECONDS = 4.0  # For all the commands of a hook together, since someone is waiting.
MAX_OUTPUT_BYTES = 4_000_000
_MAX_ERROR_BYTES = 4000
_PRIO_DARWIN_THREAD, _PRIO_DARWIN_BG = 3, 0x1000  # `os` names them only from Python 3.12.

_seconds_left: ContextVar[float | None] = ContextVar("seconds_left", default=None)

if sys.platform == "win32":
    _NEW_GROUP = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    # Otherwise a `git.exe` among a repository's files would be started in place of git.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
else:
    _NEW_GROUP = 0


class Result(NamedTuple):
    status: int
    output: str
    error: str = ""
    is_cut: bool = False  # The output went past its limit, and the command was stopped there.


@contextmanager
def time_allowance(seconds: float) -> Iterator[None]:
    """Give all commands that run inside this block so many seconds together."""
    token = _seconds_left.set(seconds)
    try:
        yield
    finally:
        _seconds_left.reset(token)


def has_time_allowance() -> bool:
    """True in a hook, where someone is waiting."""
    return _seconds_left.get() is not None


def run(
    command: list[str],
    environment: dict[str, str] | None = None,
    *,
    stdin: str = "",
    max_bytes: int = MAX_OUTPUT_BYTES,
) -> Result:
    """Run a command to its end, or kill it and its children when its time is up."""
    allowance = _seconds_left.get()
    if allowance is None:
        return _run(command, environment, stdin, max_bytes, DEFAULT_SECONDS)
    if allowance <= 0:
        return _timed_out(command)
    started = time.monotonic()
    result = _run(command, environment, stdin, max_bytes, allowance)
    _seconds_left.set(allowance - (time.monotonic() - started))
    return result


def start_detached(command: list[str], environment: dict[str, str]) -> None:
    """The child gets no pipe of ours, since agents wait for those to close."""
    child = _start(command, environment, subprocess.DEVNULL)
    # Unless someone waits for it, it lingers as a zombie under `mcp` or `ui`.
    _in_thread(child.wait)


def lower_thread_priority() -> None:
    """For the rest of this thread's life. On Windows it does nothing."""
    with suppress(OSError):
        if sys.platform == "linux":  # There, each thread has a niceness of its own.
            os.nice(10)
        elif sys.platform == "darwin":
            os.setpriority(_PRIO_DARWIN_THREAD, 0, _PRIO_DARWIN_BG)


def _run(
    command: list[str], environment: dict[str, str] | None, stdin: str, max_bytes: int, seconds: float
) -> Result:
    deadline = time.monotonic() + seconds
    try:
        child = _start(command, environment, subprocess.PIPE)
    except FileNotFoundError:
        return Result(NOT_FOUND, "", f"{command[0]} is not installed")
    except OSError as problem:
        return Result(NOT_FOUND, "", f"{command[0]} cannot be started: {problem.strerror}")
    output, error = bytearray(), bytearray()
    # A thread for each pipe, so that neither a full pipe nor one that a grandchild keeps open can hold us.
    threads = [
        _in_thread(_read_output_and_wait, child, output, max_bytes),
        _in_thread(_read_error, child.stderr, error),
    ]
    if stdin:
        threads.append(_in_thread(_write_input, child.stdin, stdin))
    elif child.stdin:
        child.stdin.close()
    for thread in threads:
        thread.join(deadline - time.monotonic())
        if thread.is_alive():
            _kill(child)
            return _timed_out(command)
    is_cut = len(output) == max_bytes
    status = 0 if is_cut else child.returncode
    return Result(status, output.decode("utf-8", "replace"), error.decode("utf-8", "replace"), is_cut)


def _in_thread(function: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    thread.start()
    return thread


def _read_output_and_wait(child: "subprocess.Popen[bytes]", output: bytearray, max_bytes: int) -> None:
    assert child.stdout
    with child.stdout:
        output += child.stdout.read(max_bytes)
        if len(output) == max_bytes:
            _kill(child)
    child.wait()


def _read_error(pipe: IO[bytes], error: bytearray) -> None:
    with pipe:
        error += pipe.read(_MAX_ERROR_BYTES)
        while pipe.read(_MAX_ERROR_BYTES):
            pass


def _write_input(pipe: IO[bytes], text: str) -> None:
    with suppress(OSError), pipe:  # The command may end without reading it.
        pipe.write(text.encode())


def _start(command: list[str], environment: dict[str, str] | None, streams: int) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        command,
        env=environment,
        stdin=streams,
        stdout=streams,
        stderr=streams,
        start_new_session=True,
        creationflags=_NEW_GROUP,
    )


def _kill(child: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)


def _timed_out(command: list[str]) -> Result:
    return Result(TIMED_OUT, "", f"{command[0]} did not answer in time")
