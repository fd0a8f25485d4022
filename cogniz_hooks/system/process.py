"""Child processes. posix_spawn spares a hook the import of subprocess, which only Windows needs."""

from __future__ import annotations

import _thread
import os
import sys

NOT_FOUND = 127


def output_of(command: list[str], environment: dict[str, str]) -> tuple[int, bytes]:
    """Exit status and standard output."""
    try:
        return _output_of(command, environment)
    except FileNotFoundError:
        return NOT_FOUND, b""


def restart_if_ascii() -> None:
    """Python cannot name a non-ASCII file under the C locale unless it starts in UTF-8 mode."""
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


if sys.platform == "win32":
    import subprocess
    from subprocess import DEVNULL

    def _output_of(command: list[str], environment: dict[str, str]) -> tuple[int, bytes]:
        done = subprocess.run(
            command,
            env=environment,
            stdin=DEVNULL,
            capture_output=True,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
        return done.returncode, done.stdout

    def start_detached(command: list[str], environment: dict[str, str]) -> None:
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        subprocess.Popen(
            command, env=environment, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, creationflags=flags
        )

else:
    _SILENCED = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]

    def _output_of(command: list[str], environment: dict[str, str]) -> tuple[int, bytes]:
        reader, writer = os.pipe()
        with open(reader, "rb") as pipe:
            try:
                streams = [*_SILENCED, (os.POSIX_SPAWN_DUP2, writer, 1)]
                child = os.posix_spawnp(command[0], command, environment, file_actions=streams)
            finally:
                os.close(writer)
            output = pipe.read()
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), output

    def start_detached(command: list[str], environment: dict[str, str]) -> None:
        """The child gets no pipe of ours, since agents wait for those to close."""
        try:
            child = os.posix_spawn(command[0], command, environment, file_actions=_SILENCED, setsid=True)
        except NotImplementedError:  # Builds against an older C library lack setsid here.
            child = os.posix_spawn(command[0], command, environment, file_actions=_SILENCED, setpgroup=0)
        _thread.start_new_thread(
            os.waitpid, (child, 0)
        )  # Or it would linger as a zombie under `mcp` or `ui`.
