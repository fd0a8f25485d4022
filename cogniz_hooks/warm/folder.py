"""The private folder in which one installation's warm process, its owners and its clients meet."""

import os
import sys
from contextlib import suppress

from cogniz_hooks.config.paths import home, hooks_folder, in_home
from cogniz_hooks.system.files import names_in, write_atomically
from cogniz_hooks.system.text import digest

if sys.platform != "win32":
    import fcntl

# Each MCP server holds a shared lock on the first, and the warm process an exclusive one on the second.
OWNERS_LOCK, PROCESS_LOCK = "owners.lock", "process.lock"
# hooks/client.sh knows these three names as well.
LANES = "lanes"
CARD = "card"  # Three lines: the process's id, the folder of its Python, and that of its hook scripts.
CROWDED = "crowded"  # Left by a client that found every lane taken.
LAST_FAULT = "fault"  # Why the process last failed.

_PASSED_ON = ("HOME", "PATH", "LD_", "DYLD_")
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}  # glibc would keep a heap for each thread.


def shared_environment() -> dict[str, str]:
    """For a process that serves every session: what Python needs to start, and none of our keys."""
    environment = {name: value for name, value in os.environ.items() if name.startswith(_PASSED_ON)}
    return environment | _ONE_HEAP | {"COGNIZ_HOME": home()}


class RunFolder:
    def __init__(self) -> None:
        self._installation = [os.path.dirname(sys.executable), hooks_folder()]
        self.root = in_home("warm", digest(*map(os.path.realpath, self._installation), length=12))

    def path(self, name: str) -> str:
        return os.path.join(self.root, name)

    def has_owners(self) -> bool:
        return self._is_locked(OWNERS_LOCK)

    def process_id(self) -> int | None:
        """Of the warm process, if one is ready."""
        process_id = self.read(CARD).partition("\n")[0]
        if process_id.isdecimal() and self._is_locked(PROCESS_LOCK):
            return int(process_id)
        return None

    def put_up_card(self) -> None:
        write_atomically(self.path(CARD), "\n".join([str(os.getpid()), *self._installation, ""]))

    def lanes(self, prefix: str = "") -> list[str]:
        """A lane is named `LEADER.PROCESS.NUMBER`, after the warm process and the one that serves it."""
        names = names_in(self.path(LANES))
        return [os.path.join(self.root, LANES, name) for name in names if name.startswith(prefix)]

    def read(self, name: str) -> str:
        with suppress(OSError), open(self.path(name), encoding="utf-8", errors="replace") as file:
            return file.read()
        return ""

    def _is_locked(self, name: str) -> bool:
        if sys.platform == "win32":
            return False
        with suppress(OSError), open(self.path(name), "rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False
