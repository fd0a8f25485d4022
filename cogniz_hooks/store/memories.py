"""The memories and their tombstones. The search index is kept in step here, and nowhere else."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import GUIDING_KINDS, PROGRESS, SOLUTION, TURN, WRITTEN_KINDS, Memory
from cogniz_hooks.store.search_index import SCHEMA as INDEX_SCHEMA
from cogniz_hooks.store.search_index import SearchIndex
from cogniz_hooks.store.state import HAS_REMAINS, State

if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Collection, Iterator

    from cogniz_hooks.store.selection import Selection

_PLAIN = (
    *("id", "kind", "text", "created_at", "session", "branch", "agent", "author", "audience"),
    *("supersedes", "earlier", "source", "owner", "disputed_by", "sealed"),
)
_SELECT = f"SELECT row, files, {', '.join(_PLAIN)} FROM memories"
_NEWEST_FIRST = "ORDER BY created_at DESC, row DESC LIMIT ?"
_SUBJECT_LENGTH = 200

# A prompt with no work or answer yet is bare. Until it is sealed it may still turn out to be nothing.
_KEPT = "(sealed OR NOT is_bare)"
_RECALLABLE = "NOT is_bare AND NOT is_hidden"


class Memories:
    def __init__(self, connection: sqlite3.Connection, index: SearchIndex) -> None:
        self._db = connection
        self._index = index

    def add(self, memory: Memory) -> bool:
        """False if a memory of that id is, or was, here."""
        if self.is_known(memory.id):
            return False
        columns = (*_PLAIN, "files", "updated_at", "is_bare")
        values = (*(getattr(memory, name) for name in _PLAIN), json.dumps(memory.files), memory.created_at)
        inserted = self._db.execute(
            f"INSERT INTO memories ({', '.join(columns)}) VALUES ({_marks(columns)})",
            (*values, _is_bare(memory)),
        )
        memory.row = inserted.lastrowid or 0
        self._reindex(memory)
        # A correction can arrive before what it corrects.
        if self.corrections_of(memory.id):
            self._settle_visibility(memory.id)
        for old_id in memory.corrected_ids:
            self._db.execute("INSERT OR IGNORE INTO corrections VALUES (?, ?)", (old_id, memory.row))
            self._settle_visibility(old_id)
        return True

    def rewrite(self, memory: Memory, at: float) -> None:
        """Store the new text of an open turn."""
        self._db.execute(
            "UPDATE memories SET text = ?, files = ?, branch = ?, is_bare = ?, updated_at = ? WHERE row = ?",
            (memory.text, json.dumps(memory.files), memory.branch, _is_bare(memory), at, memory.row),
        )
        self._reindex(memory)

    def revise(self, memory: Memory) -> None:
        """Store a sealed memory's new audience, or the text that its back end now has for it."""
        self._db.execute("UPDATE memories SET audience = ? WHERE row = ?", (memory.audience, memory.row))
        self._db.execute("DELETE FROM vectors WHERE row = ?", (memory.row,))
        self.rewrite(memory, memory.created_at)
        if self.is_hidden(memory.id):
            self._unindex(memory)

    def change_owner(self, memories: list[Memory], owner: str) -> None:
        for memory in memories:
            self._db.execute(
                "UPDATE memories SET owner = ?, source = 'remote' WHERE row = ?", (owner, memory.row)
            )
        for memory_id in {each for memory in memories for each in (memory.id, *memory.corrected_ids)}:
            self._settle_visibility(memory_id)

    def owned_by(self, owner: str) -> list[Memory]:
        return list(self._where("owner = ? AND source = 'remote'", owner))

    def seal(self, memory: Memory) -> None:
        memory.sealed = True
        self._db.execute("UPDATE memories SET sealed = 1 WHERE row = ?", (memory.row,))

    def remove(self, memory: Memory) -> None:
        self._unindex(memory)
        for table in ("memories", "vectors", "evidence", "feedback", "quotations"):
            self._db.execute(f"DELETE FROM {table} WHERE row = ?", (memory.row,))
        for old_id in memory.corrected_ids:
            self._db.execute("DELETE FROM corrections WHERE of_id = ? AND row = ?", (old_id, memory.row))
            self._settle_visibility(old_id)

    def bury(self, memory_id: str, at: float, *, only_here: bool = False) -> None:
        """Remove the memory, if it is here, and see that it never comes back.

        With `only_here`, copies that turn up on a back end are left there.
        """
        if memory := self.get(memory_id):
            self.remove(memory)
            State(self._db).set(HAS_REMAINS, at)
        self._db.execute("INSERT OR IGNORE INTO tombstones VALUES (?, ?, ?)", (memory_id, at, only_here))

    def is_forgotten_everywhere(self, memory_id: str) -> bool:
        query = "SELECT 1 FROM tombstones WHERE id = ? AND NOT is_only_here"
        return bool(self._db.execute(query, (memory_id,)).fetchone())

    def is_hidden(self, memory_id: str) -> bool:
        query = "SELECT 1 FROM memories WHERE id = ? AND is_hidden"
        return bool(self._db.execute(query, (memory_id,)).fetchone())

    def is_forgotten(self, memory_id: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM tombstones WHERE id = ?", (memory_id,)).fetchone())

    def is_known(self, memory_id: str) -> bool:
        found = self._db.execute("SELECT 1 FROM memories WHERE id = ?", (memory_id,)).fetchone()
        return bool(found) or self.is_forgotten(memory_id)

    def get(self, memory_id: str) -> Memory | None:
        return next(self._where("id = ?", memory_id), None)

    def starting_with(self, prefix: str, limit: int) -> list[Memory]:
        return list(self._where("id >= ? AND id < ? ORDER BY id LIMIT ?", prefix, prefix + "\x7f", limit))

    def at_rows(self, rows: Collection[int]) -> dict[int, Memory]:
        return {memory.row: memory for memory in self._where(f"row IN ({_marks(rows)})", *rows)}

    def made_at(self, kind: str, moment: float, text: str | None) -> list[Memory]:
        return list(
            self._where("kind = ? AND created_at = ? AND text = coalesce(?, text)", kind, moment, text)
        )

    def corrections_of(self, memory_id: str) -> list[Memory]:
        condition = "row IN (SELECT row FROM corrections WHERE of_id = ?) ORDER BY created_at"
        return list(self._where(condition, memory_id))

    def newest(self, limit: int) -> list[Memory]:
        return list(self._where(f"{_KEPT} AND NOT is_hidden {_NEWEST_FIRST}", limit))

    def newest_among(self, selection: Selection, limit: int) -> list[Memory]:
        condition, arguments = selection.condition()
        return list(self._where(f"{condition} AND {_RECALLABLE} {_NEWEST_FIRST}", *arguments, limit))

    def newest_of(self, kinds: Collection[str], limit: int) -> list[Memory]:
        # A query a kind, since only then can SQLite stop early in its index.
        condition = f"kind = ? AND {_RECALLABLE} {_NEWEST_FIRST}"
        found = [memory for kind in kinds for memory in self._where(condition, kind, limit)]
        return sorted(found, key=lambda memory: (memory.created_at, memory.row), reverse=True)[:limit]

    def turns_of(self, session: str, last: int = -1) -> list[Memory]:
        return self.of_session(session, TURN, last)

    def of_session(self, session: str, kind: str, last: int = -1) -> list[Memory]:
        """Oldest first."""
        condition = "session = ? AND session != '' AND +kind = ? AND NOT is_hidden"
        return list(self._where(f"{condition} {_NEWEST_FIRST}", session, kind, last))[::-1]

    def last_turns_on(self, branch: str, limit: int) -> list[tuple[Memory, float]]:
        """Bare ones too, each with the time of its last event."""
        query = "SELECT id, updated_at FROM memories WHERE kind = 'turn' AND branch = ? AND NOT is_hidden"
        return self._with_times(f"{query} {_NEWEST_FIRST}", branch, limit)

    def last_handoff_on(self, branch: str) -> Memory | None:
        """Of those written on purpose."""
        condition = "kind = 'handoff' AND branch IN (?, '') AND source != 'session' AND NOT is_hidden"
        return next(self._where(f"{condition} {_NEWEST_FIRST}", branch, 1), None)

    def open_turns(
        self, *, untouched_since: float = 0, session: str | None = None
    ) -> list[tuple[Memory, float]]:
        """Those that meet either condition, each with the time of its last event."""
        query = "SELECT id, updated_at FROM memories WHERE NOT sealed AND (+updated_at <= ? OR +session = ?)"
        return self._with_times(query, untouched_since, session)

    def every(self) -> Iterator[Memory]:
        return self._where(f"{_KEPT} ORDER BY created_at, row")

    def count(self) -> int:
        return sum(self.count_by_kind().values())

    def count_by_kind(self) -> dict[str, int]:
        # Each of these reads only an index.
        counts = dict(self._db.execute("SELECT kind, count(*) FROM memories GROUP BY kind"))
        for (kind,) in self._db.execute("SELECT kind FROM memories WHERE NOT sealed AND is_bare"):
            counts[kind] = counts.get(kind, 1) - 1
        return {kind: count for kind, count in counts.items() if count}

    def is_index_sound(self) -> bool:
        expected = {row for (row,) in self._db.execute(f"SELECT row FROM memories WHERE {_RECALLABLE}")}
        return self._index.is_sound() and self._index.rows() == expected

    def rebuild_index(self) -> None:
        # Made anew, since a damaged index may refuse even to be emptied.
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'search%' ORDER BY name"
        for (name,) in self._db.execute(tables).fetchall():
            self._db.execute(f"DROP TABLE IF EXISTS {name}")
        for statement in (*INDEX_SCHEMA, "DELETE FROM cues"):
            self._db.execute(statement)
        for memory in self._where(_RECALLABLE):
            self._reindex(memory)
        self._index.compact()

    def _settle_visibility(self, memory_id: str) -> None:
        """A correction hides what it corrects. If another owner wrote that, it is only disputed."""
        corrections = [each for each in self.corrections_of(memory_id) if each.id != memory_id]
        if not (memory := self.get(memory_id)):
            return
        was_hidden = self.is_hidden(memory_id)
        is_hidden = any(each.owner == memory.owner for each in corrections)
        others = [each for each in corrections if each.owner != memory.owner]
        disputed_by = (others[-1].author or "another user") if others else ""
        if (is_hidden, disputed_by) == (was_hidden, memory.disputed_by):
            return
        query = "UPDATE memories SET is_hidden = ?, disputed_by = ? WHERE row = ?"
        self._db.execute(query, (is_hidden, disputed_by, memory.row))
        if is_hidden:
            self._unindex(memory)
        elif was_hidden:
            self._reindex(memory)

    def _unindex(self, memory: Memory) -> None:
        self._index.remove(memory.row)
        self._db.execute("DELETE FROM cues WHERE row = ?", (memory.row,))

    def _reindex(self, memory: Memory) -> None:
        if _is_bare(memory):
            return
        if memory.kind in (SOLUTION, *GUIDING_KINDS):
            from cogniz_hooks.store.cues import Cues

            Cues(self._db).put(memory)
        subject, body = subject_and_body(memory)
        self._index.put(
            memory.row,
            subject=subject,
            body=body,
            files=memory.files,
            conversation=memory.session if memory.kind == TURN else "",
            created_at=memory.created_at,
            written=memory.kind in WRITTEN_KINDS,
        )

    def _with_times(self, query: str, *arguments: object) -> list[tuple[Memory, float]]:
        found = self._db.execute(query, arguments).fetchall()
        return [(memory, at) for memory_id, at in found if (memory := self.get(memory_id))]

    def _where(self, condition: str, *arguments: object) -> Iterator[Memory]:
        for row, files, *values in self._db.execute(f"{_SELECT} WHERE {condition}", arguments):
            yield Memory(row=row, files=json.loads(files), **dict(zip(_PLAIN, values, strict=True)))


def subject_and_body(memory: Memory) -> tuple[str, str]:
    """The text to search, without a turn's labels."""
    text = memory.text
    if memory.kind in (TURN, SOLUTION):
        text = "\n".join(part.text for part in turn.parse(text))
    end = len(text.partition("\n")[0])
    if end > _SUBJECT_LENGTH:
        end = max(text.rfind(" ", 0, _SUBJECT_LENGTH), 0) or _SUBJECT_LENGTH
    return text[:end], text[end:]


def _is_bare(memory: Memory) -> bool:
    if memory.kind == PROGRESS and memory.source == "git":  # A switch of branch answers no question.
        return True
    return memory.kind == TURN and turn.is_only_a_request(turn.parse(memory.text))


def _marks(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
