"""What calls a memory up while the agent works: an error it fixed, or a file or command it names."""

import sqlite3
from collections.abc import Iterable
from itertools import zip_longest

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import GUIDING_KINDS, SOLUTION, Memory
from cogniz_hooks.parsing.error_lines import error_key, error_lines
from cogniz_hooks.system.text import digest

ERROR, ATTACHED, NAMED, PHRASE = "error", "attached", "named", "phrase"
PUNCTUATION = "`'\"“”‘’*,;:!?()[]<>"

_READ_LENGTH = 4000
_NEVER_PROGRAMS = frozenset(
    "a an and are as at be by for from in is it not of on or that the this to we with".split()
)


class Cues:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def put(self, memory: Memory) -> None:
        keys = {_key(*cue) for cue in _cues_of(memory)}
        self._db.executemany("INSERT OR IGNORE INTO cues VALUES (?, ?)", ((key, memory.row) for key in keys))

    def rows_for(self, cues: Iterable[tuple[str, str]], limit: int) -> list[int]:
        """Those that meet the most cues first, then the newest."""
        keys = ", ".join(str(_key(*cue)) for cue in cues)
        query = f"""SELECT row FROM cues WHERE key IN ({keys})
            GROUP BY row ORDER BY count(*) DESC, row DESC LIMIT ?"""
        return [row for (row,) in self._db.execute(query, (limit,))]


def bare(word: str) -> str:
    return word.strip(PUNCTUATION).rstrip(".").strip(PUNCTUATION)


def _cues_of(memory: Memory) -> list[tuple[str, str]]:
    if memory.kind == SOLUTION:
        errors = [line for part in turn.of_kind(memory.parts, turn.FAILED) for line in turn.errors_in(part)]
        return [(ERROR, error_key(line)) for line in errors or error_lines(memory.text)]
    if memory.kind not in GUIDING_KINDS:
        return []
    cues = [(ATTACHED, path) for path in memory.files]
    written_words = memory.text[:_READ_LENGTH].split()
    for written, following in zip_longest(written_words, map(bare, written_words[1:]), fillvalue=""):
        word = bare(written)
        path = word.partition(":")[0].removesuffix("'s").removeprefix("./")
        if "." in path or "/" in path or (path.endswith("file") and path[0].isupper()):
            cues.append((NAMED, path.rstrip("/*")))
        if word.lower() in _NEVER_PROGRAMS:
            continue
        if written.startswith("`") and written.count("`") > 1:  # A command of one word.
            cues.append((PHRASE, word.lower()))
        elif following and following not in _NEVER_PROGRAMS:
            cues.append((PHRASE, f"{word} {following}".lower().strip()))
    return cues


def _key(kind: str, value: str) -> int:
    return int(digest(kind, value, length=14), 16)
