"""The real `cogniz-hooks serve`, on loopback with a scratch home."""

import json
import random
import secrets
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from operator import itemgetter

import httpx

from cogniz_hooks.team_server import API_ROOT, keys
from cogniz_hooks.team_server.database import Database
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


class Member(httpx.Client):
    """One key's calls about one project. The named methods insist on success."""

    def __init__(self, server, key, project="shop"):
        headers = {"Authorization": f"Bearer {key}"}
        super().__init__(base_url=server.url, headers=headers, trust_env=False, verify=False, timeout=60)
        self.key = key
        self.project = project

    def ask(self, path, **parameters):
        return self.get(path, params={"project_id": self.project, **parameters})

    def offer(self, path, **fields):
        """Escaped to ASCII, so that it can carry anything."""
        body = json.dumps({"project_id": self.project, **fields})
        return self.post(path, content=body, headers={"Content-Type": "application/json"})

    def store(self, content, **fields):
        return answer(self.offer("/store", content=content, **fields))["memory_id"]

    def batch(self, *records, **fields):
        return answer(self.offer("/batch", records=records, **fields))

    def statuses(self, *records):
        return [result["status"] for result in self.batch(*records)["results"]]

    def changes(self, **parameters):
        return answer(self.ask("/changes", **parameters))

    def fed(self, *names, **parameters):
        return [itemgetter(*names)(change) for change in self.changes(**parameters)["changes"]]

    def search(self, query="", **parameters):
        return answer(self.ask("/search", query=query, **parameters))["results"]

    def texts(self, query="", **parameters):
        return [found["content"] for found in self.search(query, **parameters)]


@contextmanager
def members_of(server):
    """Yields `join(user)`. Users and project are new, so that tests can share a server."""
    suffix = secrets.token_hex(4)
    with ExitStack() as stack:

        def join(user, *projects):
            key = server.create_key(f"{user}-{suffix}", *projects)
            member = stack.enter_context(Member(server, key, f"shop-{suffix}"))
            member.user = f"{user}-{suffix}"
            return member

        yield join


def record(record_id, content=None, audience="team", **fields):
    return {"id": record_id, "content": content or f"About {record_id}", "audience": audience, **fields}


def tombstone(record_id, audience="team"):
    return {"id": record_id, "forgotten": True, "audience": audience}


def answer(reply):
    assert reply.status_code == 200, reply.text
    return reply.json()


def refusal(reply):
    body = reply.json()
    assert body == {"code": body["code"], "message": body["message"], "data": {"status": reply.status_code}}
    return reply.status_code, body["code"]
