"""The one way to change a project: number each change, and keep shelves, history and index in step."""

import time
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, bindparam, select, text

from cogniz_hooks.model.memory import TEAM
from cogniz_hooks.team_server import history, index, shelves, tables
from cogniz_hooks.team_server.record import Record
from cogniz_hooks.team_server.shelves import Shelf
from cogniz_hooks.team_server.tables import projects, records

Replacement = tuple[Record | None, Record]

_LOCK_PROJECT = select(projects).where(projects.c.id == bindparam("id")).with_for_update()
_ADD_PROJECT = text("INSERT INTO projects (id, last_change) VALUES (:id, 0) ON CONFLICT (id) DO NOTHING")
_SAVE_PROJECT = projects.update().where(projects.c.number == bindparam("which"))
_SAVE_SHELF = tables.shelves.update().where(tables.shelves.c.number == bindparam("which"))
_ADD_HISTORY = tables.history.insert()
_ADD_RECORD = records.insert()
_DROP_RECORD = records.delete().where(records.c.memory_id == bindparam("memory_id"))
_HELD = select(records).where(
    records.c.project == bindparam("project"),
    records.c.author == bindparam("author"),
    records.c.id.in_(bindparam("ids", expanding=True)),
)
_SHELF_FACTS = ("project_name", "memories", "size", "last_place", "changed_at")


class Ledger:
    """One author's writes to one project, within one transaction.

    The project's row stays locked until that commits. So changes become visible in the order of their
    numbers, and a reader of the feed cannot pass one that is still to come.
    """

    def __init__(self, connection: Connection, project_id: str, author: str, project_name: str = "") -> None:
        self._connection = connection
        self._project_id = project_id
        self._project_name = project_name
        self._author = author
        if not (project := connection.execute(_LOCK_PROJECT, {"id": project_id}).first()):
            connection.execute(_ADD_PROJECT, {"id": project_id})
            project = connection.execute(_LOCK_PROJECT, {"id": project_id}).one()
        self._project: int = project.number
        self._last_change: int = project.last_change
        self._now = time.time()
        self.shelves = shelves.visible(connection, project_id, author)

    def held(self, ids: Iterable[str]) -> dict[str, Record]:
        given = {"project": self._project, "author": self._author, "ids": list(ids)}
        return {row["id"]: Record(**row) for row in self._connection.execute(_HELD, given).mappings()}

    def write(self, replacements: Sequence[Replacement]) -> None:
        """Each new version is given its change, token and place."""
        if not replacements:
            return
        olds, news = [old for old, _ in replacements if old], [new for _, new in replacements]
        for old, new in replacements:
            self._number(old, new)
        run = self._connection.execute
        if olds:
            run(_DROP_RECORD, [{"memory_id": old.memory_id} for old in olds])
            index.remove(self._connection, _entries(olds))
        run(_ADD_RECORD, [vars(new) for new in news])
        index.add(self._connection, _entries(news))
        run(
            _ADD_HISTORY, [{"token": new.token, "project": new.project, "change": new.change} for new in news]
        )
        run(_SAVE_PROJECT, {"which": self._project, "last_change": self._last_change})
        for shelf in self.shelves:
            self._save_totals(shelf, olds, news)

    def _number(self, old: Record | None, new: Record) -> None:
        shelf = self._shelf_for(new.audience)
        self._last_change += 1
        new.project, new.shelf = self._project, shelf.number
        new.change, new.token = self._last_change, history.new_token()
        if old and old.shelf == new.shelf and not new.forgotten:
            new.place, new.arrival, new.stored_at = old.place, old.arrival, old.stored_at
            return
        new.arrival, new.stored_at = new.change, self._now
        if not new.forgotten:
            shelf.last_place += 1
            new.place = shelf.last_place

    def _shelf_for(self, audience: str) -> Shelf:
        owner = shelves.TEAM_OWNER if audience == TEAM else self._author
        for shelf in self.shelves:
            if shelf.owner == owner:
                return shelf
        shelf = Shelf(0, self._project, self._project_id, owner, "", 0, 0, 0, self._now, self._now)
        row = {name: getattr(shelf, name) for name in ("project", "owner", "created_at", *_SHELF_FACTS)}
        self._connection.execute(tables.shelves.insert(), row)
        added = select(tables.shelves.c.number).filter_by(owner=owner, project=self._project)
        shelf.number = self._connection.execute(added).scalar_one()
        self.shelves.append(shelf)
        return shelf

    def _save_totals(self, shelf: Shelf, olds: list[Record], news: list[Record]) -> None:
        moves = [(-1, old) for old in olds] + [(1, new) for new in news]
        if not (moves := [(sign, record) for sign, record in moves if record.shelf == shelf.number]):
            return
        shelf.memories += sum(sign for sign, record in moves if not record.forgotten)
        shelf.size += sum(sign * record.size for sign, record in moves)
        shelf.project_name = self._project_name or shelf.project_name
        shelf.changed_at = self._now
        facts = {name: getattr(shelf, name) for name in _SHELF_FACTS}
        self._connection.execute(_SAVE_SHELF, {"which": shelf.number, **facts})


def _entries(of: list[Record]) -> list[index.Entry]:
    return [(record.shelf, record.place, record.terms) for record in of if record.place is not None]
