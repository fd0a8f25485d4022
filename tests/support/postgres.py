"""A scratch PostgreSQL cluster on loopback."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg
import pytest

from support.machine import wait_for
from support.team_server import TeamServer, free_port


def _programs():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


PROGRAMS = _programs()
needs_postgres = pytest.mark.skipif(
    not PROGRAMS and not os.environ.get("CI"), reason="needs PostgreSQL: run scripts/install-postgres"
)
BOTH_DATABASES = ["sqlite", pytest.param("postgresql", marks=needs_postgres)]


@contextmanager
def server_on(kind, folder):
    with ExitStack() as stack:
        database = stack.enter_context(Postgres()).new_database() if kind == "postgresql" else None
        yield stack.enter_context(TeamServer(folder, database))


class Postgres:
    """`with Postgres() as cluster:` runs it, and deletes it afterwards."""

    def __init__(self, **settings):
        assert PROGRAMS, "PostgreSQL is missing: run scripts/install-postgres"
        self.port = free_port()
        self.password = secrets.token_hex(8)
        self._settings = {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": ""}
        self._settings |= settings
        self.process = None
        self._databases = 0

    def __enter__(self):
        # Not among pytest's folders, which only their owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="cogniz-postgres-"))
        self._options = {"cwd": self.folder, "env": {"PATH": os.environ["PATH"], "LC_ALL": "C"}}
        try:
            self._create()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *error):
        self.stop(signal.SIGQUIT)
        shutil.rmtree(self.folder)

    def start(self):
        settings = [f"--{name}={value}" for name, value in self._settings.items()]
        with (self.folder / "log").open("ab") as log:
            command = [PROGRAMS / "postgres", "-D", "data", *settings]
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._options)
        wait_for(self._answers, 90)

    def stop(self, how=signal.SIGINT):
        """SIGQUIT is as a crash: nothing more is written."""
        if self.process and self.process.poll() is None:
            self.process.send_signal(how)
            self.process.wait(120)

    def url(self, name):
        return f"postgresql://cogniz:{self.password}@127.0.0.1:{self.port}/{name}"

    def new_database(self, options=""):
        self._databases += 1
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE team{self._databases} {options}")
        return self.url(f"team{self._databases}")

    def run(self, program, *arguments):
        done = subprocess.run([PROGRAMS / program, *arguments], capture_output=True, **self._options)
        assert done.returncode == 0, done.stderr.decode()

    def _create(self):
        (self.folder / "password").write_text(self.password)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            user = pwd.getpwnam("nobody")
            self._options |= {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
            for path in (self.folder, self.folder / "password"):
                os.chown(path, user.pw_uid, user.pw_gid)
        login = ("--username=cogniz", "--pwfile=password", "--auth=scram-sha-256")
        self.run("initdb", "-D", "data", "--encoding=UTF8", "--no-sync", *login)

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
