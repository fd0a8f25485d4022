"""An MCP server's part: keep the warm process alive for as long as the server itself lives."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress

from cogniz_hooks.config.paths import home, hooks_folder
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.files import make_private_folder, write_atomically
from cogniz_hooks.warm.folder import LAST_FAULT, OWNERS_LOCK, PROCESS_LOCK, RunFolder, shared_environment

if sys.platform != "win32":
    import fcntl

# It finds the package as the hook scripts do. A group of its own lets a client end it with all its forks.
# It stays in our session, so that the system hangs up on it if it is stopped when we end.
_PROGRAM = (
    "import os, sys; os.setpgid(0, 0); sys.path.insert(0, sys.argv[1]);"
    " from cogniz_hooks.warm.code import CodeWatch; watch = CodeWatch();"
    " from cogniz_hooks.warm_main import main; main(watch)"
)
_OPTIONS = ("-I", "-X", "utf8", "-X", "no_debug_ranges")  # The last saves memory.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.1, MINUTE


def own_warm_process() -> None:
    if sys.platform != "win32":
        threading.Thread(target=_keep_running, args=(RunFolder(),), daemon=True).start()


def _keep_running(folder: RunFolder) -> None:
    pause = _SHORTEST_PAUSE
    while True:
        pause = min(4 * pause, _LONGEST_PAUSE)
        with suppress(OSError):  # The hooks work without it, and `doctor` names a home that cannot be used.
            if _run_when_none_does(folder) <= 0:
                pause = _SHORTEST_PAUSE
        time.sleep(pause)
        while not os.path.isdir(home()):  # The user has removed it, and it is not ours to bring back.
            time.sleep(1)


def _run_when_none_does(folder: RunFolder) -> int:
    """Wait until no warm process runs, start one, and return its exit status."""
    make_private_folder(folder.root)
    with open(folder.path(OWNERS_LOCK), "ab", opener=_private) as ownership:
        fcntl.flock(ownership, fcntl.LOCK_SH)
        with open(folder.path(PROCESS_LOCK), "ab", opener=_private) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not folder.has_owners():  # The folder was deleted while we waited.
                return 0
            child = _start(folder, lock.fileno())
        status = child.wait()
    if status > 0 and os.path.isdir(folder.root):
        write_atomically(folder.path(LAST_FAULT), f"it ended with status {status}")
    return status


def _start(folder: RunFolder, lock: int) -> "subprocess.Popen[bytes]":
    """The child inherits the lock, and holds it to its end. Its last argument only tells `ps` whose it is."""
    return subprocess.Popen(
        [sys.executable, *_OPTIONS, "-c", _PROGRAM, os.path.dirname(hooks_folder()), folder.root],
        env=shared_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock],
    )


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
