"""Sentence vectors of sealed memories, for the `semantic` extra."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Iterable, Iterator

_MISSING = "FROM memories WHERE sealed AND NOT is_bare AND row NOT IN (SELECT row FROM vectors)"


class Vectors:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def missing(self, limit: int = -1) -> list[int]:
        """Rows, newest first."""
        return [
            row for (row,) in self._db.execute(f"SELECT row {_MISSING} ORDER BY row DESC LIMIT ?", (limit,))
        ]

    def put(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        """A memory that was forgotten meanwhile gets none."""
        self._db.executemany(
            "INSERT OR REPLACE INTO vectors SELECT row, ?2 FROM memories WHERE row = ?1", vectors
        )

    def batches(self, size: int) -> Iterator[list[tuple[int, bytes]]]:
        cursor = self._db.execute("SELECT row, vector FROM vectors")
        while batch := cursor.fetchmany(size):
            yield batch
