"""Read the store a page at a time, for a person to look through."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from cogniz_hooks.store.injections import Injection
from cogniz_hooks.store.selection import Selection

# A memory's place in the timeline: its time, then its row.
Position = tuple[float, int]
NEWEST: Position = (float("inf"), 0)
_OLDEST: Position = (float("-inf"), 0)

# An index for each filter would slow every save. Instead a page looks this far, and says where to go on.
STRIDE = 5000
_RECENT = 1000
_NEWEST_FIRST = "ORDER BY created_at DESC, row DESC"
_HOLDS_TEXT = "memory_id != '' AND NOT is_tombstone"


@dataclass
class Day:
    memories: int
    injections: int
    characters: int


class Browsing:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def timeline(
        self, among: Selection, before: Position, limit: int, *, uploaded: bool = False
    ) -> tuple[list[int], Position | None]:
        """Rows, newest first, and where the next page starts. A page can be empty without being the last."""
        if uploaded and not self._db.execute(f"SELECT 1 FROM copies WHERE {_HOLDS_TEXT}").fetchone():
            return [], None
        walk, arguments = _walk(among)
        walk += " AND created_at >= ? AND (created_at, row) < (?, ?)"
        arguments += [among.since or _OLDEST[0], *min(before, (among.until or NEWEST[0], 0))]
        stride_end = f"SELECT created_at, row {walk} {_NEWEST_FIRST} LIMIT 1 OFFSET {STRIDE}"
        is_sifted = uploaded or bool(among.agent or among.authors or among.branch or among.file)
        floor = self._db.execute(stride_end, arguments).fetchone() if is_sifted else None
        condition, wanted = among.condition()
        if uploaded:
            condition += f" AND EXISTS (SELECT 1 FROM copies WHERE memory_id = id AND {_HOLDS_TEXT})"
        found = self._db.execute(
            f"""SELECT created_at, row {walk} AND (created_at, row) >= (?, ?)
            AND (sealed OR NOT is_bare) AND {condition} {_NEWEST_FIRST} LIMIT ?""",
            (*arguments, *(floor or _OLDEST), *wanted, limit + 1),
        ).fetchall()
        rows = [row for _, row in found[:limit]]
        if len(found) > limit:
            return rows, found[limit - 1]
        return rows, floor

    def recent_values(self) -> dict[str, list[str]]:
        """What the newest memories have for each filter, the latest first."""
        query = f"SELECT agent, author, branch, session, files FROM memories {_NEWEST_FIRST} LIMIT {_RECENT}"
        values: dict[str, list[str]] = {"agent": [], "author": [], "branch": [], "session": [], "file": []}
        for agent, author, branch, session, files in self._db.execute(query):
            values["agent"].append(agent)
            values["author"].append(author)
            values["branch"].append(branch)
            values["session"].append(session)
            values["file"] += json.loads(files)
        return {name: list(dict.fromkeys(filter(None, each))) for name, each in values.items()}

    def texts_with_prefix(self, prefix: str, limit: int) -> list[str]:
        """Of the last memories with an indexed term that starts so. `prefix` is letters and digits."""
        query = """SELECT json_extract(value, '$[1]') || ' ' || files FROM memories, json_each(parts)
            WHERE row IN (SELECT rowid FROM search_postings WHERE search_postings MATCH ?
            ORDER BY rowid DESC LIMIT ?)"""
        return [text for (text,) in self._db.execute(query, (f'"{prefix}"*', limit))]

    def times_quoted(self, row: int) -> int:
        return self._number("SELECT count(*) FROM quotations WHERE row = ? AND shown != ''", row)

    def injections(self, among: Selection, before: int, limit: int) -> list[Injection]:
        """Newest first, by agent, period and session. A session may be given by the start of its id."""
        tests: dict[str, object] = {"number < ?": before}
        if among.session:
            is_whole = self._number("SELECT 1 FROM injections WHERE session = ?", among.session)
            # A subagent's injections are filed under "SESSION/SUBAGENT".
            tests["session >= ?"] = among.session
            tests["session < ? || char(127)"] = among.session
            if is_whole:
                tests["instr(session || '/', ?) = 1"] = f"{among.session}/"
        if among.agent:
            tests["agent = ? COLLATE NOCASE"] = among.agent
        if among.since:
            tests["at >= ?"] = among.since
        if among.until:
            tests["at < ?"] = among.until
        query = f"""SELECT {", ".join(Injection._fields)} FROM injections
            WHERE {" AND ".join(tests)} ORDER BY number DESC LIMIT ?"""
        return [Injection(*each) for each in self._db.execute(query, (*tests.values(), limit))]

    def quotations(self, injection: int) -> list[tuple[str, str]]:
        """Each memory's id and what was quoted of it."""
        query = """SELECT id, shown FROM quotations JOIN memories USING (row)
            WHERE injection = ? AND shown != '' ORDER BY quotations.rowid"""
        return self._db.execute(query, (injection,)).fetchall()

    def held_by_url(self) -> dict[str, int]:
        return dict(self._db.execute(f"SELECT url, count(*) FROM copies WHERE {_HOLDS_TEXT} GROUP BY url"))

    def days(self, midnights: Sequence[float]) -> list[Day]:
        """What happened between each moment and the next."""
        # Injections are numbered in the order of their times, which spares them an index.
        last_older = "SELECT number FROM injections WHERE at < ? ORDER BY number DESC LIMIT 1"
        query = "SELECT at, size FROM injections WHERE number > ?"
        injected = self._db.execute(query, (self._number(last_older, midnights[0]),)).fetchall()
        days = []
        for start, end in pairwise(midnights):
            sizes = [size for at, size in injected if start <= at < end]
            saved = "SELECT count(*) FROM memories WHERE created_at >= ? AND created_at < ?"
            days.append(Day(self._number(saved, start, end), len(sizes), sum(sizes)))
        return days

    def _number(self, query: str, *arguments: object) -> int:
        found = self._db.execute(query, arguments).fetchone()
        return found[0] if found else 0


def _walk(among: Selection) -> tuple[str, list[object]]:
    """The narrowest index that is in order of time."""
    if among.session:
        walk = "FROM memories INDEXED BY memories_by_session WHERE session = ? AND session != ''"
        return walk, [among.session]
    if among.kind:
        return "FROM memories INDEXED BY memories_by_kind WHERE kind = ?", [among.kind]
    return "FROM memories INDEXED BY memories_by_time WHERE 1", []
