"""The search index: each memory's terms, and for each term the rows that hold it.

FTS5 serves only as the list of rows for a term, because it adds a document by writing a page or two.
Scoring is done by the ranker, from the stored terms. The caller holds the transaction.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from cogniz_hooks.store.terms import stop_words_among, terms_of, terms_of_words, words_of

_SCHEMA = [
    """CREATE TABLE search_documents (id INTEGER PRIMARY KEY, conversation TEXT NOT NULL,
        created_at REAL NOT NULL, written INTEGER NOT NULL, subject TEXT NOT NULL, files TEXT NOT NULL,
        stop_words TEXT NOT NULL, body TEXT NOT NULL)""",
    "CREATE INDEX search_conversations ON search_documents (conversation) WHERE conversation != ''",
    """CREATE VIRTUAL TABLE search_postings USING fts5 (subject, files, stop_words, body,
        content=search_documents, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)""",
    # Counting rows would read the whole table on every prompt.
    "CREATE TABLE search_totals (id INTEGER PRIMARY KEY, documents INTEGER NOT NULL, size INTEGER NOT NULL)",
]

_BETWEEN_PATHS = " / "


class Document:
    """A memory as the ranker sees it: the terms of each field in order, and which stop words it has."""

    def __init__(self, row: int, conversation: str, created_at: float, written: int, *fields: str) -> None:
        self.row = row
        self.conversation = conversation
        self.created_at = created_at
        self.written = bool(written)
        self.subject, self.files, self.stop_words, self.body = fields
        self.size = sum(map(len, fields))

    def paths(self) -> list[str]:
        """The terms of each file's path."""
        return [path for path in self.files.split(_BETWEEN_PATHS) if path]


class SearchIndex:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._execute = db.execute

    def put(
        self,
        row: int,
        *,
        subject: str,
        body: str,
        files: Sequence[str],
        conversation: str,
        created_at: float,
        written: bool,
    ) -> None:
        """Add a memory, or replace the one in this row."""
        subject_words, body_words = words_of(subject), words_of(body)
        fields = (
            " ".join(terms_of_words(subject_words)),
            _BETWEEN_PATHS.join(" ".join(terms_of(path)) for path in files),
            " ".join(stop_words_among(subject_words + body_words)),
            " ".join(terms_of_words(body_words)),
        )
        self.remove(row)
        self._execute(
            "INSERT INTO search_documents VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (row, conversation, created_at, written, *fields),
        )
        self._execute(
            "INSERT INTO search_postings (rowid, subject, files, stop_words, body) VALUES (?, ?, ?, ?, ?)",
            (row, *fields),
        )
        self._add_to_totals(1, sum(map(len, fields)))

    def remove(self, row: int) -> None:
        fields = self._execute(
            "SELECT subject, files, stop_words, body FROM search_documents WHERE id = ?", (row,)
        ).fetchone()
        if fields is None:
            return
        self._execute("DELETE FROM search_postings WHERE rowid = ?", (row,))
        self._execute("DELETE FROM search_documents WHERE id = ?", (row,))
        self._add_to_totals(-1, -sum(map(len, fields)))

    def recreate(self) -> None:
        """Start again from empty tables, since a damaged index may refuse even to be emptied."""
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'search%' ORDER BY name"
        for (name,) in self._execute(tables).fetchall():
            self._execute(f"DROP TABLE IF EXISTS {name}")
        for statement in _SCHEMA:
            self._execute(statement)

    def merge(self) -> None:
        """After many additions, so that a term is looked up in one place."""
        self._command("optimize")

    def compact(self) -> None:
        """Make searches fast again, and leave no word of a removed memory behind."""
        # Merging alone can keep a removed word, as the key of its deletion marker.
        self._command("rebuild")
        self.merge()

    def is_sound(self) -> bool:
        try:
            self._execute("INSERT INTO search_postings (search_postings, rank) VALUES ('integrity-check', 1)")
            (documents,) = self._execute("SELECT count(*) FROM search_documents").fetchone()
            return bool(documents == self.totals()[0])
        except sqlite3.DatabaseError:
            return False

    def rows(self) -> set[int]:
        return {row for (row,) in self._execute("SELECT id FROM search_documents")}

    def totals(self) -> tuple[int, int]:
        """The number of documents, and of characters in their terms."""
        documents, size = self._execute("SELECT documents, size FROM search_totals").fetchone() or (0, 0)
        return documents, size

    def last_row(self) -> int:
        return self._execute("SELECT max(id) FROM search_documents").fetchone()[0] or 0

    def rows_with(self, terms: Iterable[str], limit: int) -> list[int]:
        """The last rows that hold all of the terms, last first."""
        # One string crosses into Python several times faster than its rows would.
        (joined,) = self._execute(
            "SELECT group_concat(rowid) FROM"
            " (SELECT rowid FROM search_postings WHERE search_postings MATCH ? ORDER BY rowid DESC LIMIT ?)",
            (" ".join(f'"{term}"' for term in terms), limit),
        ).fetchone()
        rows: list[int] = json.loads(f"[{joined}]") if joined else []
        return rows

    def turns_of(self, conversation: str, limit: int = -1) -> list[int]:
        """The last rows of a conversation, last first."""
        found = self._execute(
            "SELECT id FROM search_documents WHERE conversation = ? AND conversation != ''"
            " ORDER BY id DESC LIMIT ?",
            (conversation, limit),
        )
        return [row for (row,) in found]

    def documents(self, rows: Iterable[int]) -> Iterator[Document]:
        """Read the rows one at a time, in the order given."""
        for row in rows:
            columns = self._execute("SELECT * FROM search_documents WHERE id = ?", (row,)).fetchone()
            if columns:
                yield Document(*columns)

    def _add_to_totals(self, documents: int, size: int) -> None:
        self._execute(
            "INSERT INTO search_totals VALUES (1, ?, ?) ON CONFLICT (id)"
            " DO UPDATE SET documents = documents + excluded.documents, size = size + excluded.size",
            (documents, size),
        )

    def _command(self, name: str) -> None:
        self._execute("INSERT INTO search_postings (search_postings) VALUES (?)", (name,))
