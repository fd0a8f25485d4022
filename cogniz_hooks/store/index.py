"""The search index: each memory's terms, and for each term the rows that hold it.

FTS5 serves only as the list of rows for a term, because it adds a document by writing a page or two.
Scoring is done by the ranker, from the stored terms. The caller holds the transaction.
"""

from __future__ import annotations

import sqlite3

from cogniz_hooks.store.terms import terms_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

SCHEMA: tuple[str, ...] = (
    """CREATE TABLE search_documents (
        id INTEGER PRIMARY KEY,
        conversation TEXT NOT NULL,
        created_at REAL NOT NULL,
        written INTEGER NOT NULL,
        subject TEXT NOT NULL,
        files TEXT NOT NULL,
        body TEXT NOT NULL
    )""",
    "CREATE INDEX search_conversations ON search_documents (conversation) WHERE conversation != ''",
    """CREATE VIRTUAL TABLE search_postings USING fts5 (
        subject, files, body,
        content=search_documents, content_rowid=id, tokenize=ascii, detail=none, columnsize=0
    )""",
    # Counting rows would read the whole table on every prompt.
    "CREATE TABLE search_totals (id INTEGER PRIMARY KEY, documents INTEGER NOT NULL, size INTEGER NOT NULL)",
)


class Document:
    """A memory as the ranker sees it. Subject, files and body are terms joined by spaces."""

    __slots__ = ("body", "conversation", "created_at", "files", "row", "subject", "written")

    def __init__(
        self,
        row: int,
        conversation: str,
        created_at: float,
        written: int,
        subject: str,
        files: str,
        body: str,
    ) -> None:
        self.row = row
        self.conversation = conversation
        self.created_at = created_at
        self.written = bool(written)
        self.subject = subject
        self.files = files
        self.body = body


class SearchIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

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
        fields = [" ".join(terms_of(text)) for text in (subject, " ".join(files), body)]
        self.remove(row)
        self._execute(
            "INSERT INTO search_documents VALUES (?, ?, ?, ?, ?, ?, ?)",
            (row, conversation, created_at, written, *fields),
        )
        self._execute(
            "INSERT INTO search_postings (rowid, subject, files, body) VALUES (?, ?, ?, ?)", (row, *fields)
        )
        self._add_to_totals(1, sum(map(len, fields)))

    def remove(self, row: int) -> None:
        fields = self._execute(
            "SELECT subject, files, body FROM search_documents WHERE id = ?", (row,)
        ).fetchone()
        if fields is None:
            return
        self._execute("DELETE FROM search_postings WHERE rowid = ?", (row,))
        self._execute("DELETE FROM search_documents WHERE id = ?", (row,))
        self._add_to_totals(-1, -sum(map(len, fields)))

    def clear(self) -> None:
        self._command("delete-all")
        self._execute("DELETE FROM search_documents")
        self._execute("DELETE FROM search_totals")

    def compact(self) -> None:
        """Make searches fast again, and leave no word of a removed memory behind."""
        # Merging alone can keep a removed word, as the key of its deletion marker.
        self._command("rebuild")
        self._command("optimize")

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

    def rows_with(self, term: str, limit: int) -> list[int]:
        """The last rows that hold a term, last first."""
        found = self._execute(
            "SELECT rowid FROM search_postings WHERE search_postings MATCH ? ORDER BY rowid DESC LIMIT ?",
            (f'"{term}"', limit),
        )
        return [row for (row,) in found]

    def documents(self, rows: Iterable[int]) -> list[Document]:
        found = self._execute(f"SELECT * FROM search_documents WHERE id IN ({','.join(map(str, rows))})")
        return [Document(*columns) for columns in found]

    def _add_to_totals(self, documents: int, size: int) -> None:
        self._execute(
            "INSERT INTO search_totals VALUES (1, ?, ?) ON CONFLICT (id)"
            " DO UPDATE SET documents = documents + excluded.documents, size = size + excluded.size",
            (documents, size),
        )

    def _command(self, name: str) -> None:
        self._execute("INSERT INTO search_postings (search_postings) VALUES (?)", (name,))
