"""Read and write the memories, their links and their tombstones. Each write keeps the index in step."""

import json
import sqlite3
from collections.abc import Collection, Iterator

from cogniz_hooks.model.memory import TURN, Memory
from cogniz_hooks.model.rule import Rule
from cogniz_hooks.model.tasks import task_of
from cogniz_hooks.parsing.fingerprints import Evidence
from cogniz_hooks.store.indexing import put_in_index, take_from_index
from cogniz_hooks.store.injections import Injections
from cogniz_hooks.store.rows import COLUMNS, from_row, to_row
from cogniz_hooks.store.search_index import SearchIndex
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.store.state import HAS_DELETED_TEXT, State
from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.store.vectors import Vectors
from cogniz_hooks.store.versions import Versions

_SUPERSEDES, _DERIVES_FROM = "supersedes", "derives from"
_SELECT = f"SELECT {', '.join(COLUMNS)} FROM memories"
_NEWEST_FIRST = "ORDER BY created_at DESC, row DESC LIMIT ?"

# Until it is sealed, a bare turn may still turn out to be nothing.
_KEPT = "(sealed OR NOT is_bare)"
_RECALLABLE = "NOT is_bare AND NOT is_hidden"


class Memories:
    def __init__(self, db: sqlite3.Connection, index: SearchIndex) -> None:
        self._db = db
        self._index = index
        self._versions = Versions(self.corrections_of)

    # Writing

    def add(self, memory: Memory) -> bool:
        """False if a memory of that id is, or was, here."""
        if self.is_known(memory.id):
            return False
        if memory.kind == TURN and not memory.task:
            memory.task = task_of(memory, self._turn_before(memory))
        row = to_row(memory) | {"updated_at": memory.created_at}
        insert = f"INSERT INTO memories ({', '.join(row)}) VALUES ({_placeholders(row)})"
        memory.row = self._db.execute(insert, list(row.values())).lastrowid or 0
        self._db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", _links_of(memory))
        put_in_index(self._db, memory)
        # A correction can arrive before what it corrects.
        if memory.supersedes or self.corrections_of(memory.id):
            self._settle_versions(memory)
        return True

    def update(self, memory: Memory, at: float) -> None:
        """Store what can change: the parts and branch of an open turn, an audience, a back end's edit."""
        self._db.execute(
            """UPDATE memories SET parts = :parts, files = :files, evidence = :evidence, branch = :branch,
            audience = :audience, is_bare = :is_bare, rule = :rule, updated_at = :at WHERE row = :row""",
            to_row(memory) | {"at": at, "row": memory.row},
        )
        if memory.sealed:
            Vectors(self._db).drop(memory.row)
        if not self.is_hidden(memory.id):
            put_in_index(self._db, memory)

    def set_rule(self, memory: Memory, rule: Rule) -> None:
        take_from_index(self._db, memory)
        memory.rule = rule
        self.update(memory, memory.created_at)

    def set_evidence(self, memory_id: str, evidence: Evidence) -> None:
        self._db.execute("UPDATE memories SET evidence = ? WHERE id = ?", (json.dumps(evidence), memory_id))

    def change_owner(self, memories: list[Memory], owner: str) -> None:
        for memory in memories:
            self._db.execute(
                "UPDATE memories SET owner = ?, route = 'remote' WHERE row = ?", (owner, memory.row)
            )
        for memory in memories:
            self._settle_versions(memory)

    def seal(self, memory: Memory) -> None:
        memory.sealed = True
        self._db.execute("UPDATE memories SET sealed = 1 WHERE row = ?", (memory.row,))

    def remove(self, memory: Memory) -> None:
        take_from_index(self._db, memory)
        Vectors(self._db).drop(memory.row)
        for table in ("memories", "feedback", "quotations"):
            self._db.execute(f"DELETE FROM {table} WHERE row = ?", (memory.row,))
        Injections(self._db).erase_passages(memory.id)
        self._db.executemany("DELETE FROM links WHERE (target, relation, row) = (?, ?, ?)", _links_of(memory))
        self._settle_versions(memory)

    def replace_with_tombstone(self, memory_id: str, at: float, *, only_here: bool = False) -> None:
        """Remove the memory, if it is here, and leave a tombstone so that it never comes back.

        With `only_here`, copies that turn up on a back end are left there.
        """
        if memory := self.get(memory_id):
            self.remove(memory)
            State(self._db).set(HAS_DELETED_TEXT, at)
        self._db.execute(
            """INSERT INTO tombstones VALUES (?, ?, ?)
            ON CONFLICT (id) DO UPDATE SET is_only_here = is_only_here AND excluded.is_only_here""",
            (memory_id, at, only_here),
        )

    # One memory

    def get(self, memory_id: str) -> Memory | None:
        return next(self._where("id = ?", memory_id), None)

    def updated_at(self, memory: Memory) -> float:
        """Of a turn, the time of its last event."""
        (at,) = self._db.execute("SELECT updated_at FROM memories WHERE row = ?", (memory.row,)).fetchone()
        return float(at)

    def is_known(self, memory_id: str) -> bool:
        return self._exists("memories WHERE id = ?", memory_id) or self.is_forgotten(memory_id)

    def is_forgotten(self, memory_id: str) -> bool:
        return self._exists("tombstones WHERE id = ?", memory_id)

    def is_forgotten_everywhere(self, memory_id: str) -> bool:
        return self._exists("tombstones WHERE id = ? AND NOT is_only_here", memory_id)

    def is_hidden(self, memory_id: str) -> bool:
        """Whether a newer version by the same owner has taken its place."""
        return self._exists("memories WHERE id = ? AND is_hidden", memory_id)

    def corrections_of(self, memory_id: str) -> list[Memory]:
        """Oldest first, by any owner."""
        return self._linking_to(memory_id, _SUPERSEDES)

    def derived_from(self, memory_id: str) -> list[Memory]:
        return self._linking_to(memory_id, _DERIVES_FROM)

    def standing_version(self, memory: Memory, owner: str) -> Memory:
        return self._versions.standing(memory, owner)

    # Several memories

    def every(self) -> Iterator[Memory]:
        return self._where(f"{_KEPT} ORDER BY created_at, row")

    def authors(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT DISTINCT author FROM memories") if name]

    def forgotten_ids(self) -> set[str]:
        return {memory_id for (memory_id,) in self._db.execute("SELECT id FROM tombstones")}

    def starting_with(self, prefix: str, limit: int) -> list[Memory]:
        """A hash may be given in capitals."""
        condition = "id >= ?1 AND id < ?1 || char(127) ORDER BY id LIMIT ?2"
        return list(self._where(condition, prefix, limit)) or list(
            self._where(condition, prefix.lower(), limit)
        )

    def at_rows(self, rows: Collection[int]) -> dict[int, Memory]:
        return {memory.row: memory for memory in self._where(f"row IN ({_placeholders(rows)})", *rows)}

    def owned_by(self, owner: str) -> list[Memory]:
        return list(self._where("owner = ? AND route = 'remote'", owner))

    def made_at(self, kind: str, moment: float) -> list[Memory]:
        return list(self._where("kind = ? AND created_at = ?", kind, moment))

    def commits_without_evidence(self, limit: int) -> list[str]:
        """Ids, newest first."""
        condition = "kind = 'commit' AND route = 'here' AND evidence = 'null'"
        query = f"SELECT id FROM memories WHERE {condition} {_NEWEST_FIRST}"
        return [memory_id for (memory_id,) in self._db.execute(query, (limit,))]

    def newest(self, limit: int, among: Selection | None = None) -> list[Memory]:
        condition, arguments = (among or Selection()).condition()
        return list(
            self._where(f"{condition} AND {_KEPT} AND NOT is_hidden {_NEWEST_FIRST}", *arguments, limit)
        )

    def newest_among(self, selection: Selection, limit: int) -> list[Memory]:
        condition, arguments = selection.condition()
        return list(self._where(f"{condition} AND {_RECALLABLE} {_NEWEST_FIRST}", *arguments, limit))

    def that_changed(self, path: str, kind: str, limit: int) -> list[Memory]:
        """Newest first. The index rules most rows out by the path's words."""
        condition = f"+kind = ? AND instr(files, ?) AND {_RECALLABLE}"
        arguments = [kind, json.dumps(path)]
        if terms := terms_of(path):
            condition += " AND row IN (SELECT rowid FROM search_postings WHERE search_postings MATCH ?)"
            arguments.append(" ".join(f'"{term}"' for term in terms))
        return list(self._where(f"{condition} {_NEWEST_FIRST}", *arguments, limit))

    def newest_of(self, kinds: Collection[str], limit: int, *, without_tools: bool = False) -> list[Memory]:
        """`without_tools` leaves out what other programs made."""
        origins = "AND origin != 'tool'" if without_tools else ""
        condition = f"kind = ? {origins} AND {_RECALLABLE} {_NEWEST_FIRST}"
        found: list[Memory] = []
        for kind in kinds:  # A query for each, since only then can SQLite stop early in its index.
            found += self._where(condition, kind, limit)
        return sorted(found, key=lambda memory: (memory.created_at, memory.row), reverse=True)[:limit]

    def rules(self, *, with_hidden: bool = False) -> list[Memory]:
        """In any state, newest first. Of those that a later version hides, only the rejected ones."""
        is_listed = "? OR NOT is_hidden OR json_extract(rule, '$.state') = 'rejected'"
        return list(self._where(f"kind = 'rule' AND ({is_listed}) {_NEWEST_FIRST}", with_hidden, -1))

    def has_rules(self) -> bool:
        return self._exists(f"memories WHERE kind = 'rule' AND {_RECALLABLE}")

    def has_tied_rules(self) -> bool:
        ties = "json_array_length(rule, '$.commands') + json_array_length(rule, '$.files')"
        return self._exists(f"memories WHERE kind = 'rule' AND {_RECALLABLE} AND {ties}")

    def chosen_since(self, moment: float, kinds: Collection[str], limit: int) -> list[Memory]:
        """What somebody wrote on purpose or a teammate shared, newest first. Documents are left out."""
        is_chosen = "(origin != 'capture' OR (owner != '' AND audience = 'team')) AND document = ''"
        condition = f"created_at > ? AND +kind IN ({_placeholders(kinds)}) AND {is_chosen} AND {_RECALLABLE}"
        return list(self._where(f"{condition} {_NEWEST_FIRST}", moment, *kinds, limit))

    def turns_of(self, session: str, last: int = -1) -> list[Memory]:
        return self.of_session(session, TURN, last)

    def own_turns(self, limit: int) -> list[Memory]:
        """This user's, newest first."""
        condition = "kind = 'turn' AND owner = '' AND session != '' AND NOT is_hidden"
        return list(self._where(f"{condition} {_NEWEST_FIRST}", limit))

    def of_session(self, session: str, kind: str, last: int = -1) -> list[Memory]:
        """Oldest first."""
        condition = "session = ? AND session != '' AND +kind = ? AND NOT is_hidden"
        return list(self._where(f"{condition} {_NEWEST_FIRST}", session, kind, last))[::-1]

    def left_by(self, session: str) -> list[Memory]:
        """What was captured from a session beside its turns, with the versions that are hidden."""
        return list(
            self._where("session = ? AND session != '' AND +kind != 'turn' AND origin = 'capture'", session)
        )

    def last_turns_on(self, branch: str, limit: int) -> list[Memory]:
        return list(
            self._where(f"kind = 'turn' AND branch = ? AND NOT is_hidden {_NEWEST_FIRST}", branch, limit)
        )

    def last_handoff_on(self, branch: str) -> Memory | None:
        """Of those written on purpose."""
        condition = "kind = 'handoff' AND branch IN (?, '') AND origin != 'capture' AND NOT is_hidden"
        return next(self._where(f"{condition} {_NEWEST_FIRST}", branch, 1), None)

    def open_turns(
        self, *, untouched_since: float = 0, session: str | None = None
    ) -> list[tuple[Memory, float]]:
        """Those that meet either condition, each with the time of its last event."""
        query = "SELECT id, updated_at FROM memories WHERE NOT sealed AND (+updated_at <= ? OR +session = ?)"
        found = self._db.execute(query, (untouched_since, session)).fetchall()
        return [(memory, at) for memory_id, at in found if (memory := self.get(memory_id))]

    def count(self) -> int:
        return sum(self.count_by_kind().values())

    def count_by_kind(self) -> dict[str, int]:
        # Each of these reads only an index.
        counts = dict(self._db.execute("SELECT kind, count(*) FROM memories GROUP BY kind"))
        for (kind,) in self._db.execute("SELECT kind FROM memories WHERE NOT sealed AND is_bare"):
            counts[kind] = counts.get(kind, 1) - 1
        return {kind: count for kind, count in counts.items() if count}

    # Derived data

    def is_index_sound(self) -> bool:
        expected = {row for (row,) in self._db.execute(f"SELECT row FROM memories WHERE {_RECALLABLE}")}
        return self._index.is_sound() and self._index.rows() == expected

    def rebuild_derived_data(self) -> None:
        """Make the search index anew, settle which versions stand, and give old turns their tasks."""
        self._index.recreate()
        self._db.execute("DELETE FROM cues")
        for memory in self._where(_RECALLABLE):
            put_in_index(self._db, memory)
        for memory in list(self._where("supersedes != ''")):
            self._settle_visibility(memory)
        for memory in list(self._where("kind = 'turn' AND task = '' ORDER BY created_at, row")):
            task = task_of(memory, self._turn_before(memory))
            self._db.execute("UPDATE memories SET task = ? WHERE row = ?", (task, memory.row))
        self._index.compact()

    def _turn_before(self, memory: Memory) -> Memory | None:
        condition = "session = ? AND session != '' AND +kind = 'turn' AND created_at <= ? AND task != ''"
        return next(self._where(f"{condition} {_NEWEST_FIRST}", memory.session, memory.created_at, 1), None)

    def _settle_versions(self, memory: Memory) -> None:
        for memory_id in self._versions.ids_affected_by(memory):
            if affected := self.get(memory_id):
                self._settle_visibility(affected)

    def _settle_visibility(self, memory: Memory) -> None:
        was_hidden = self.is_hidden(memory.id)
        is_hidden, disputed_by = self._versions.visibility(memory)
        query = "UPDATE memories SET is_hidden = ?, disputed_by = ? WHERE row = ?"
        self._db.execute(query, (is_hidden, disputed_by, memory.row))
        if is_hidden:
            take_from_index(self._db, memory)
        elif was_hidden:
            put_in_index(self._db, memory)

    def _linking_to(self, memory_id: str, relation: str) -> list[Memory]:
        condition = "row IN (SELECT row FROM links WHERE target = ? AND relation = ?) ORDER BY created_at"
        return list(self._where(condition, memory_id, relation))

    def _exists(self, rows: str, *arguments: object) -> bool:
        return self._db.execute(f"SELECT 1 FROM {rows}", arguments).fetchone() is not None

    def _where(self, condition: str, *arguments: object) -> Iterator[Memory]:
        for values in self._db.execute(f"{_SELECT} WHERE {condition}", arguments):
            yield from_row(dict(zip(COLUMNS, values, strict=True)))


def _links_of(memory: Memory) -> list[tuple[str, str, int]]:
    links = [(old_id, _SUPERSEDES, memory.row) for old_id in memory.corrected_ids]
    return links + [(source_id, _DERIVES_FROM, memory.row) for source_id in memory.derives_from]


def _placeholders(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))
