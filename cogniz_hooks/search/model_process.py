"""The process that holds the sentence model for all of a user's sessions.

It ends with the last MCP server, when it has long been idle, and when its code or model changes. Only
ending gives back the memory of the model's libraries. It keeps nothing of any store between requests.
"""

import json
import os
import socket
import sqlite3
import threading
import time
from contextlib import closing, suppress
from urllib.parse import quote

from cogniz_hooks.search.model_client import LOCK, OVERDUE, SOCKET, address_in
from cogniz_hooks.search.sentence_model import Encoding, load
from cogniz_hooks.store.vectors import Vectors
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import remove_if_present
from cogniz_hooks.system.json_fields import JsonObject
from cogniz_hooks.system.lock import Lock
from cogniz_hooks.system.process import lower_thread_priority
from cogniz_hooks.warm.code import CodeWatch
from cogniz_hooks.warm.folder import RunFolder

LONG_IDLE = 30 * MINUTE

_CHECK_SECONDS = 0.5
_LOCK_WAIT = 0.2  # Clients hold the lock for an instant to see whether it is free.
_REQUEST_SECONDS = 10


def main(weights_path: str) -> None:
    # It must keep neither a pipe of the agent's open nor a folder of the user's in use.
    os.closerange(3, 1024)
    os.chdir(os.sep)
    folder = RunFolder()
    with Lock(folder.path(LOCK), _LOCK_WAIT) as acquired:
        if acquired:
            try:
                _ModelServer(folder, weights_path).serve()
            finally:
                remove_if_present(folder.path(SOCKET))
                remove_if_present(folder.path(OVERDUE))


class _ModelServer:
    def __init__(self, folder: RunFolder, weights_path: str) -> None:
        self._folder = folder
        self._code = CodeWatch()
        self._model_folder = os.path.dirname(weights_path)
        self._model_changed_at = os.path.getmtime(self._model_folder)
        self._used_at = time.monotonic()
        self._encoder: Encoding | None = None
        self._fault = ""
        try:
            self._encoder = load(weights_path)
        except Fault as fault:  # It stays to say so, or every prompt would start another.
            self._fault = str(fault)

    def serve(self) -> None:
        with socket.socket(socket.AF_UNIX) as listener:
            self._listen(listener)
            threading.Thread(target=self._accept, args=(listener,), daemon=True).start()
            while self._is_wanted():
                remove_if_present(self._folder.path(OVERDUE))
                time.sleep(_CHECK_SECONDS)

    def _listen(self, listener: socket.socket) -> None:
        """Clients take the socket's name for a sign that it is ready, so it gets that name last."""
        ending = ".new"
        remove_if_present(self._folder.path(OVERDUE))
        remove_if_present(self._folder.path(SOCKET + ending))
        with address_in(self._folder) as address:
            listener.bind(address + ending)
        listener.listen()
        os.replace(self._folder.path(SOCKET + ending), self._folder.path(SOCKET))

    def _is_wanted(self) -> bool:
        return (
            self._folder.has_owners()
            and time.monotonic() - self._used_at < LONG_IDLE
            and os.path.exists(self._folder.path(SOCKET))
            and os.path.getmtime(self._model_folder) == self._model_changed_at
            and not self._code.has_changed()
        )

    def _accept(self, listener: socket.socket) -> None:
        while True:
            connection, _ = listener.accept()
            self._used_at = time.monotonic()
            threading.Thread(target=self._reply, args=(connection,), daemon=True).start()

    def _reply(self, connection: socket.socket) -> None:
        """After a failure the client gets no answer, and does without."""
        connection.settimeout(_REQUEST_SECONDS)
        with suppress(OSError, ValueError, sqlite3.Error), connection, connection.makefile("rb") as stream:
            reply = self._answer(json.loads(stream.readline()))
            connection.sendall(json.dumps(reply).encode() + b"\n")

    def _answer(self, request: JsonObject) -> JsonObject:
        if not self._encoder:
            return {"fault": self._fault}
        if request["job"] == "nearest":
            with closing(sqlite3.connect(_read_only(request["store"]), uri=True)) as db:
                nearest = self._encoder.nearest(request["text"], Vectors(db), dict(request["unsaved"]))
            return {"answer": list(nearest.items())}
        lower_thread_priority()  # No prompt waits for the other jobs.
        if request["job"] == "alike":
            return {"answer": self._encoder.alike(request["texts"], request["least_cosine"])}
        return {"answer": self._encoder.vector(request["text"]).hex()}


def _read_only(path: str) -> str:
    return f"file:{quote(os.fsencode(path))}?mode=ro"
