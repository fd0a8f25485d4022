"""Narrow a search or a listing to some of the memories."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cogniz_hooks.store.search_index import Document, SearchIndex
from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.system.clock import Period


class Selection(NamedTuple):
    kind: str = ""
    agent: str = ""
    branch: str = ""
    file: str = ""  # A path from the project's root, a folder, or a path's last steps.
    since: float = 0
    until: float = 0  # The first moment that is left out.
    session: str = ""
    authors: tuple[str, ...] = ()
    has_commits: bool = False  # Set by `with_commits`.

    def with_commits(self, db: sqlite3.Connection, is_on_the_branch: Callable[[str], bool]) -> "Selection":
        """Also the commits whose hash passes the test. It holds for this connection, until the next call."""
        set_branch_test(db, is_on_the_branch)
        return self._replace(has_commits=True)

    def during(self, period: Period) -> "Selection":
        since, until = period.within(Period(self.since, self.until))
        return self._replace(since=since, until=until)

    def condition(self) -> tuple[str, list[object]]:
        """An SQL condition on the table `memories`, and its arguments."""
        tests: dict[str, object] = {}
        if self.kind:
            tests["memories.kind = ?"] = self.kind
        if self.agent:
            tests["memories.agent = ? COLLATE NOCASE"] = self.agent
        if self.authors:
            tests["+memories.author IN (SELECT value FROM json_each(?))"] = json.dumps(self.authors)
        if self.has_commits:
            is_its_commit = "memories.kind = 'commit' AND is_on_the_branch(memories.id)"
            tests[f"(memories.branch = ? OR ({is_its_commit}))"] = self.branch
        elif self.branch:
            tests["memories.branch = ?"] = self.branch
        if path := self.file.removeprefix("./").strip("/"):
            in_files = "SELECT 1 FROM json_each(memories.files) WHERE instr('/' || value || '/', ?)"
            tests[f"EXISTS ({in_files})"] = f"/{path}/"
        if self.since:
            tests["memories.created_at >= ?"] = self.since
        if self.until:
            tests["memories.created_at < ?"] = self.until
        if self.session:
            tests["memories.session = ? AND memories.session != ''"] = self.session
        return " AND ".join(tests) or "1", list(tests.values())


def set_branch_test(db: sqlite3.Connection, is_on_the_branch: Callable[[str], bool]) -> None:
    """A function and not a list of hashes, which SQLite would parse again for each row that is ranked."""
    db.create_function("is_on_the_branch", 1, is_on_the_branch)


class NarrowedIndex(SearchIndex):
    """An index of only the selected memories. Filtering results would lose those that others outrank."""

    def __init__(self, db: sqlite3.Connection, selection: Selection) -> None:
        super().__init__(db)
        self._condition, self._arguments = selection.condition()
        self._path_terms = terms_of(selection.file)  # The index rules most rows out by these.

    def rows_with(self, terms: Iterable[str], limit: int) -> list[int]:
        query = f"""SELECT search_postings.rowid FROM search_postings
            CROSS JOIN memories ON memories.row = search_postings.rowid
            WHERE search_postings MATCH ? AND {self._condition} ORDER BY search_postings.rowid DESC LIMIT ?"""
        wanted = " ".join(f'"{term}"' for term in (*terms, *self._path_terms))
        return [row for (row,) in self._execute(query, (wanted, *self._arguments, limit))]

    def documents(self, rows: Iterable[int]) -> Iterator[Document]:
        query = f"SELECT 1 FROM memories WHERE row = ? AND {self._condition}"
        return super().documents(
            row for row in rows if self._execute(query, (row, *self._arguments)).fetchone()
        )
