"""Requests from hooks and commands to the worker. A job's row goes when it is done."""

import sqlite3
from typing import NamedTuple

SEARCH, PULL, INDEX, UPKEEP = "search", "pull", "index", "upkeep"
ROUTINE = "routine"  # The argument of the upkeep that follows every turn and commit.
IN_PASSING = "in passing"  # The argument of a pull that no session waits for.


class Job(NamedTuple):
    number: int
    argument: str
    at: float


class Jobs:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, kind: str, argument: str, at: float) -> int:
        added = self._db.execute("INSERT INTO jobs VALUES (NULL, ?, ?, ?)", (kind, argument, at))
        return added.lastrowid or 0

    def waiting(self, kind: str) -> list[Job]:
        query = "SELECT number, argument, at FROM jobs WHERE kind = ? ORDER BY number"
        return [Job(*row) for row in self._db.execute(query, (kind,))]

    def is_done(self, number: int) -> bool:
        return not self._db.execute("SELECT 1 FROM jobs WHERE number = ?", (number,)).fetchone()

    def finish(self, jobs: list[Job]) -> None:
        if jobs:
            numbers = ", ".join(str(job.number) for job in jobs)
            self._db.execute(f"DELETE FROM jobs WHERE number IN ({numbers})")
