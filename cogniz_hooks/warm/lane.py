"""A lane carries one request and its reply: a folder with two named pipes, which keep nothing on disk.

A client takes a lane by creating the file `taken` in it. No lane is used twice, so that nothing of an
abandoned exchange can reach the next client.
"""

import os
import select
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cogniz_hooks.system.files import names_in

# hooks/client.sh knows these names as well.
REQUEST, REPLY, TAKEN, ALIVE = "request", "reply", "taken", "alive"

# A client waits two seconds for a reply or a sign of life, and then one for each further sign.
_FIRST_SIGN_SECONDS, _SIGN_SECONDS = 1.0, 0.2
_MOST_SIGNS = 55  # Work that takes longer is stuck, and ends the process.
_ABANDONED_SECONDS = 3


class Lane:
    """The serving end."""

    def __init__(self, path: str) -> None:
        self._path = path
        draft = _hidden(path)
        os.mkdir(draft, 0o700)
        self._ends: list[int] = []
        for name in (REQUEST, REPLY):
            pipe = os.path.join(draft, name)
            os.mkfifo(pipe, 0o600)
            self._ends += [os.open(pipe, mode | os.O_NONBLOCK) for mode in (os.O_RDONLY, os.O_WRONLY)]
        # The spare ends keep both pipes open until a client has come.
        self._request, self._reply = self._ends[0], self._ends[3]

    def open(self) -> None:
        """Let clients find it."""
        os.rename(_hidden(self._path), self._path)

    def has_request(self, wait: float) -> bool:
        return bool(select.select([self._request], [], [], wait)[0])

    def is_abandoned(self) -> bool:
        """Whether a client took it and sent nothing, or someone has deleted it."""
        try:
            return abs(time.time() - os.path.getmtime(os.path.join(self._path, TAKEN))) > _ABANDONED_SECONDS
        except OSError:
            return not os.path.isdir(self._path)

    def read(self) -> bytes:
        """All that the client sends, or as much as it sent before it died or stalled."""
        os.close(self._ends.pop(2))
        os.close(self._ends.pop(1))
        message = bytearray()
        while self.has_request(_ABANDONED_SECONDS) and (chunk := os.read(self._request, 1 << 16)):
            message += chunk
        return bytes(message)

    def write(self, line: bytes) -> None:
        with suppress(BrokenPipeError):
            while line and select.select([], [self._reply], [], _ABANDONED_SECONDS)[1]:
                line = line[os.write(self._reply, line) :]

    @contextmanager
    def showing_life(self) -> Iterator[None]:
        """Let the client tell slow work from a frozen process."""
        is_done = threading.Event()

        def give_signs() -> None:
            is_done.wait(_FIRST_SIGN_SECONDS)
            for _ in range(_MOST_SIGNS):
                if is_done.is_set():
                    return
                with suppress(OSError):
                    os.close(os.open(os.path.join(self._path, ALIVE), os.O_CREAT | os.O_WRONLY, 0o600))
                is_done.wait(_SIGN_SECONDS)
            os.kill(os.getpid(), signal.SIGKILL)

        thread = threading.Thread(target=give_signs, daemon=True)
        thread.start()
        try:
            yield
        finally:
            is_done.set()
            thread.join()

    def close(self) -> None:
        remove_lane(self._path)
        for end in self._ends:
            os.close(end)


def remove_lane(path: str) -> None:
    """It is renamed first, so that a late client can neither take it nor make a plain file for a pipe."""
    hidden = _hidden(path)
    with suppress(OSError):
        os.rename(path, hidden)
    with suppress(OSError):
        for name in names_in(hidden):
            os.remove(os.path.join(hidden, name))
        os.rmdir(hidden)


def _hidden(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, "." + name.removeprefix("."))
