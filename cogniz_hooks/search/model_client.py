"""Reach the process that holds the sentence model for all sessions. model_process.py is its other side."""

import json
import os
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.search.sentence_model import Encoding, find_weights, load
from cogniz_hooks.store.vectors import Vectors
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import create_private_file, remove_if_present
from cogniz_hooks.system.json_fields import JsonObject
from cogniz_hooks.system.lock import is_free
from cogniz_hooks.system.process import start_detached
from cogniz_hooks.warm.folder import RunFolder, shared_environment

SOCKET, LOCK = "model", "model.lock"
# A client that waited in vain leaves this file, so that the next does not. A live process removes it.
OVERDUE = "model.overdue"

_MAIN = (
    "import sys; sys.path.insert(0, sys.argv[1]); "
    "from cogniz_hooks.search.model_process import main; main(sys.argv[2])"
)
_LEAN_HEAP = {"MALLOC_MMAP_THRESHOLD_": "131072"}  # Or glibc keeps 10 MB that loading the model has freed.


class NoAnswer(Exception):
    """The process is absent, still loading, or too slow."""


class ModelClient:
    """It does what an `Encoder` does, through that process."""

    def __init__(self, folder: RunFolder, patience: float) -> None:
        """`patience` is the seconds to wait for one answer."""
        self._folder = folder
        self._patience = patience

    def vector(self, text: str) -> bytes:
        return bytes.fromhex(self._ask({"job": "vector", "text": text}))

    def nearest(self, text: str, vectors: Vectors, unsaved: Mapping[int, str]) -> dict[int, float]:
        return dict(self._ask(_for_the_nearest(text, vectors, unsaved)))

    def nearest_later(self, text: str, vectors: Vectors) -> Mapping[int, float]:
        """The caller can search by words meanwhile. Without an answer, the mapping is empty."""
        connection = self._send(_for_the_nearest(text, vectors, {}))
        return _AwaitedCosines(lambda: self._receive(connection))

    def alike(self, texts: list[str], least_cosine: float) -> list[list[int]]:
        return list(self._ask({"job": "alike", "texts": texts, "least_cosine": least_cosine}))

    def _ask(self, request: JsonObject) -> Any:
        return self._receive(self._send(request))

    def _send(self, request: JsonObject) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(self._patience)
        # After a failure here, `_receive` finds no answer.
        with suppress(OSError), address_in(self._folder) as address:
            connection.connect(address)
            connection.sendall(json.dumps(request).encode() + b"\n")
        return connection

    def _receive(self, connection: socket.socket) -> Any:
        try:
            with connection, connection.makefile("rb") as stream:
                reply = json.loads(stream.readline())
        except TimeoutError:
            _note_overdue(self._folder)
            raise NoAnswer from None
        except (OSError, ValueError):
            raise NoAnswer from None
        if "fault" in reply:
            raise Fault(reply["fault"])
        return reply["answer"]


class _AwaitedCosines(Mapping[int, float]):
    """It waits for the answer when it is first read."""

    def __init__(self, receive: Callable[[], list[tuple[int, float]]]) -> None:
        self._receive = receive

    @cached_property
    def _cosines(self) -> dict[int, float]:
        try:
            return dict(self._receive())
        except (NoAnswer, Fault):
            return {}

    def __getitem__(self, row: int) -> float:
        return self._cosines[row]

    def __iter__(self) -> Iterator[int]:
        return iter(self._cosines)

    def __len__(self) -> int:
        return len(self._cosines)


def _for_the_nearest(text: str, vectors: Vectors, unsaved: Mapping[int, str]) -> JsonObject:
    """The process reads the vectors by itself."""
    return {"job": "nearest", "text": text, "store": vectors.store_path(), "unsaved": list(unsaved.items())}


def open_model(weights_path: str, patience: float) -> Encoding:
    """The shared model while agents run, and otherwise one that is loaded now."""
    folder = RunFolder()
    if not folder.has_owners():
        return load(weights_path)
    if not start_model(folder, weights_path, patience):
        raise NoAnswer
    return ModelClient(folder, patience)


def load_shared_model() -> None:
    """In the background, so that it is ready for a session's first prompt."""
    if (weights_path := find_weights()) and (folder := RunFolder()).has_owners():
        start_model(folder, weights_path)


def start_model(folder: RunFolder, weights_path: str, wait: float = 0) -> bool:
    """Start the process unless it runs. Returns whether it is ready, at the latest after `wait` seconds."""
    deadline = time.monotonic() + wait
    if is_free(folder.path(LOCK)):
        for name in (SOCKET, OVERDUE):  # One that was killed has left them.
            remove_if_present(folder.path(name))
        # The last argument only tells `ps` whose it is.
        command = [sys.executable, "-I", "-X", "utf8", "-c", _MAIN, PRODUCT_ROOT, weights_path, folder.root]
        start_detached(command, shared_environment() | _LEAN_HEAP)
    while not os.path.exists(folder.path(OVERDUE)):
        if os.path.exists(folder.path(SOCKET)):
            return True
        if not wait:
            return False
        if time.monotonic() > deadline:
            _note_overdue(folder)
            return False
        time.sleep(0.02)
    return False


def _note_overdue(folder: RunFolder) -> None:
    with suppress(OSError):
        create_private_file(folder.path(OVERDUE))


@contextmanager
def address_in(folder: RunFolder) -> Iterator[str]:
    """A socket's address holds about 100 bytes. On Linux, an open folder gives a short one for any path."""
    path = folder.path(SOCKET)
    if not os.path.isdir("/proc/self/fd"):
        yield path
        return
    descriptor = os.open(os.path.dirname(path), os.O_RDONLY)
    try:
        yield f"/proc/self/fd/{descriptor}/{SOCKET}"
    finally:
        os.close(descriptor)
