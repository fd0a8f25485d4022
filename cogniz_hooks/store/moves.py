"""Where git has seen each file's code move."""

import sqlite3
from collections.abc import Iterable

DELETED = ""
# In the state, for each checkout: the time and commit up to which moves are known.
MOVES_READ_AT = "moves:read at"


class Moves:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def note_moves(self, moves: Iterable[tuple[str, str]]) -> None:
        """Pairs of a path and where its code went: another path, or DELETED."""
        self._db.executemany("INSERT OR IGNORE INTO moves VALUES (?, ?)", moves)

    def moves_from(self, path: str) -> list[str]:
        return [target for (target,) in self._db.execute("SELECT target FROM moves WHERE path = ?", (path,))]
