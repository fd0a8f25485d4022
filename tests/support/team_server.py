"""The real `cogniz-hooks serve`, on loopback with a scratch home."""

import random
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx

from cogniz_hooks.server import API_ROOT, keys
from cogniz_hooks.server.database import Database
from support.machine import CLONE, Machine, wait_for


def free_port():
    """Below the range of outgoing connections, one of which could take it while its server is down."""
    while True:
        port = random.SystemRandom().randrange(15000, 32000)
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port


class TeamServer:
    """It is running once made. `start`, `stop` and `kill` may be called in any state."""

    def __init__(self, folder, database=None, *, rate_limit=1_000_000, wait=True):
        self.machine = Machine(folder)
        self.file = self.machine.data / "server.db"
        self.log = self.machine.folder / "server.log"
        self.database = database
        self.port = free_port()
        self.site = f"http://127.0.0.1:{self.port}"
        self.url = self.site + API_ROOT
        self.process = None
        self._options = ["--port", str(self.port), "--rate-limit", str(rate_limit)]
        self._options += ["--database", database] if database else []
        self._backups = 0
        self.start(wait=wait)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()

    @property
    def is_running(self):
        return self.process is not None and self.process.poll() is None

    def start(self, *, wait=True):
        if not self.is_running:
            command = [sys.executable, "-m", "cogniz_hooks", "serve", *self._options]
            with self.log.open("ab") as log:
                self.process = subprocess.Popen(
                    command, cwd=CLONE, env=self.machine.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
        if wait:
            self.wait_until_ready()
        return self

    def wait_until_ready(self):
        try:
            with httpx.Client(trust_env=False, verify=False, timeout=60) as client:
                wait_for(lambda: self._answers(client), 90)
        except BaseException:
            self.kill()
            raise

    def stop(self):
        if self.is_running:
            self.process.terminate()
            self.process.wait(30)

    def kill(self):
        if self.is_running:
            self.process.kill()
            self.process.wait(30)

    def opened_database(self):
        return closing(Database(self.database or f"sqlite:///{self.file}"))

    def create_key(self, user, *projects):
        with self.opened_database() as database:
            return keys.create(database, user, projects)

    def backup(self):
        self._backups += 1
        copy = self.machine.folder / f"backup-{self._backups}.db"
        _copy_database(self.file, copy)
        return copy

    def restore(self, backup):
        """Keys go back in time too. The server need not be stopped, and stays as it was."""
        _copy_database(backup, self.file)

    def _answers(self, client):
        assert self.is_running, self.log.read_text()
        try:
            return client.get(f"{self.site}/health").is_success
        except httpx.TransportError:
            return False


def _copy_database(source, target):
    with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(target)) as copy:
        original.backup(copy)
