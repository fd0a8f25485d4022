"""Sentence vectors of sealed memories, for the `semantic` extra.

Rows are grouped into blocks. A block whose memories all have their vectors gets a sketch: the signs of those
vectors, in one value. A search reads the sketches in place of most vectors, and upkeep passes over the block.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain

BLOCK_ROWS = 64  # So that a sketch fits in one page of the file.

Batch = list[tuple[int, bytes]]

_DIMENSIONS = 384
_BATCH_SIZE = 256
_USUALLY_OPEN_BLOCKS = 4  # The last, and those in which a turn is under way.
_SIGN_DIGITS = (
    b"0" + b"1" * 127 + b"0" * 128
)  # For each byte, read as a signed number: whether it is positive.
_IN_BLOCKS = f"row BETWEEN value * {BLOCK_ROWS} AND (value + 1) * {BLOCK_ROWS} - 1"
_LACKS_A_VECTOR = "NOT is_bare AND row NOT IN (SELECT row FROM vectors)"


class Vectors:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def store_path(self) -> str:
        (path,) = self._db.execute("SELECT CAST(file AS BLOB) FROM pragma_database_list").fetchone()
        return os.fsdecode(path)

    def put(self, vectors: Iterable[tuple[int, bytes]]) -> None:
        """A memory that was forgotten meanwhile gets none."""
        self._db.executemany(
            "INSERT OR REPLACE INTO vectors SELECT row, ?2 FROM memories WHERE row = ?1", vectors
        )

    def drop(self, row: int) -> None:
        self._db.execute("DELETE FROM vectors WHERE row = ?", (row,))
        self._db.execute("DELETE FROM sketches WHERE block = ?", (row // BLOCK_ROWS,))

    def missing(self, recent_blocks: int = 0) -> list[int]:
        """The rows that wait for a vector, newest first: all of them, or those in the last few blocks."""
        query = f"""SELECT row FROM json_each(?) CROSS JOIN memories ON {_IN_BLOCKS}
            WHERE sealed AND {_LACKS_A_VECTOR} ORDER BY created_at DESC, row DESC"""
        blocks = self._without_a_sketch(self.blocks()[-recent_blocks:])
        return [row for (row,) in self._db.execute(query, (json.dumps(blocks),))]

    def at_rows(self, rows: list[int]) -> Batch:
        query = "SELECT row, vector FROM json_each(?) CROSS JOIN vectors ON row = value"
        return self._db.execute(query, (json.dumps(rows),)).fetchall()

    def in_blocks(self, blocks: list[int]) -> Iterator[Batch]:
        query = f"SELECT row, vector FROM json_each(?) CROSS JOIN vectors ON {_IN_BLOCKS}"
        return _batches(self._db.execute(query, (json.dumps(blocks),)))

    def blocks(self) -> range:
        last_row = self._db.execute("SELECT coalesce(max(row), 0) FROM memories").fetchone()[0]
        return range(last_row // BLOCK_ROWS + 1)

    def sketches(self) -> Iterator[Batch]:
        """By block. Each has a bit for each dimension of each row, set where the value is positive."""
        return _batches(self._db.execute("SELECT block, signs FROM sketches"))

    def are_mostly_done(self) -> bool:
        blocks = len(self.blocks())
        sketched: int = self._db.execute("SELECT count(*) FROM sketches").fetchone()[0]
        return blocks - sketched <= _USUALLY_OPEN_BLOCKS + blocks // 20

    def blocks_to_sketch(self) -> list[int]:
        """New memories go into the last block, so that one gets no sketch."""
        return list(filter(self._is_complete, self._without_a_sketch(self.blocks()[:-1])))

    def sketch(self, block: int) -> None:
        """Call it in a transaction."""
        if not self._is_complete(block):
            return
        vectors = dict(chain.from_iterable(self.in_blocks([block])))
        rows = range(block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS)
        digits = b"".join(vectors.get(row, bytes(_DIMENSIONS)) for row in rows).translate(_SIGN_DIGITS)
        signs = int(digits, 2).to_bytes(len(digits) // 8, "big")
        self._db.execute("INSERT OR REPLACE INTO sketches VALUES (?, ?)", (block, signs))

    def _without_a_sketch(self, blocks: range) -> list[int]:
        query = "SELECT block FROM sketches WHERE block >= ?"
        sketched = {block for (block,) in self._db.execute(query, (blocks.start,))}
        return [block for block in blocks if block not in sketched]

    def _is_complete(self, block: int) -> bool:
        query = f"""SELECT 1 FROM json_each(?) CROSS JOIN memories ON {_IN_BLOCKS}
            WHERE NOT sealed OR ({_LACKS_A_VECTOR})"""
        return not self._db.execute(query, (json.dumps([block]),)).fetchone()


def _batches(cursor: sqlite3.Cursor) -> Iterator[Batch]:
    while batch := cursor.fetchmany(_BATCH_SIZE):
        yield batch
