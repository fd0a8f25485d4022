"""Sentence vectors of sealed memories, for the `semantic` extra."""

import sqlite3
from collections.abc import Iterable, Iterator

_RECENT_ROWS = 500
_MISSING = "FROM memories WHERE sealed AND NOT is_bare AND row NOT IN (SELECT row FROM vectors)"


class Vectors:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def missing(self, limit: int = -1) -> list[int]:
        """Rows, newest first. With a limit, only the newest memories are looked at."""
        recent = "" if limit < 0 else f"AND row > (SELECT max(row) FROM memories) - {_RECENT_ROWS}"
        query = f"SELECT row {_MISSING} {recent} ORDER BY row DESC LIMIT ?"
        return [row for (row,) in self._db.execute(query, (limit,))]

    def put(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        """A memory that was forgotten meanwhile gets none."""
        self._db.executemany(
            "INSERT OR REPLACE INTO vectors SELECT row, ?2 FROM memories WHERE row = ?1", vectors
        )

    def batches(self, size: int) -> Iterator[list[tuple[int, bytes]]]:
        cursor = self._db.execute("SELECT row, vector FROM vectors")
        while batch := cursor.fetchmany(size):
            yield batch
