"""Store, amend and forget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from cogniz_hooks.model.memory import TEAM
from cogniz_hooks.team_server import history, limits, shelves
from cogniz_hooks.team_server.gate import Visit
from cogniz_hooks.team_server.ledger import Ledger
from cogniz_hooks.team_server.problems import Problem
from cogniz_hooks.team_server.record import Record, settle
from cogniz_hooks.team_server.replies import Status
from cogniz_hooks.team_server.tables import projects, records


@dataclass
class Written:
    outcomes: list[tuple[Status, Record]]
    receipt: str | None
    project_name: str


def store(
    visit: Visit, project_id: str, project_name: str, offers: Sequence[Record], seen: Sequence[str] = ()
) -> Written:
    with visit.database.writing() as connection:
        history.require(connection, project_id, seen)
        ledger = Ledger(connection, project_id, visit.user, project_name)
        held = ledger.held(offer.id for offer in offers)
        latest, outcomes = dict(held), []
        for offer in offers:
            status, latest[offer.id] = settle(latest.get(offer.id), offer)
            outcomes.append((status, latest[offer.id]))
        changed = [(held.get(new.id), new) for new in latest.values() if new is not held.get(new.id)]
        ledger.write(changed)
    if any(offer.forgotten for offer in offers) or any(old for old, _ in changed):
        visit.database.erase_traces()
    # A backup that has the newest of these changes has all the earlier ones.
    newest = max(latest.values(), key=lambda record: record.change, default=None)
    return Written(
        outcomes, newest.token if newest else None, shelves.project_name(project_id, ledger.shelves)
    )


def amend(visit: Visit, memory_id: str, content: str | None, metadata: dict[str, Any] | None) -> None:
    with visit.database.writing() as connection:
        ledger, old = _own_memory(connection, visit, memory_id)
        ledger.write([(old, replace(old.saying(content or old.content, metadata), edited=True))])
    visit.database.erase_traces()


def forget(visit: Visit, memory_id: str) -> None:
    with visit.database.writing() as connection:
        ledger, old = _own_memory(connection, visit, memory_id)
        ledger.write([(old, old.tombstone())])
    visit.database.erase_traces()


def forget_all(visit: Visit, project_id: str, user_label: str | None, agent_label: str | None) -> int:
    """The caller's own, a batch at a time, so that teammates can write in between."""
    own = (
        select(records.c.id)
        .join(projects, projects.c.number == records.c.project)
        .where(projects.c.id == project_id, records.c.author == visit.user, ~records.c.forgotten)
    )
    for column, label in ((records.c.user_label, user_label), (records.c.agent_label, agent_label)):
        if label is not None:
            own = own.where(column == label)
    with visit.database.reading() as connection:
        ids = connection.scalars(own).all()
    count = 0
    for start in range(0, len(ids), limits.BATCH_RECORDS):
        with visit.database.writing() as connection:
            ledger = Ledger(connection, project_id, visit.user)
            held = ledger.held(ids[start : start + limits.BATCH_RECORDS]).values()
            burials = [(old, old.tombstone()) for old in held if not old.forgotten]
            ledger.write(burials)
        count += len(burials)
    visit.database.erase_traces()
    return count


def _own_memory(connection: Connection, visit: Visit, memory_id: str) -> tuple[Ledger, Record]:
    found = connection.execute(
        select(records.c.id, records.c.author, records.c.audience, projects.c.id.label("project_id"))
        .join(projects, projects.c.number == records.c.project)
        .where(records.c.memory_id == memory_id, ~records.c.forgotten)
    ).first()
    if found and visit.key.reaches(found.project_id):
        if found.author == visit.user:
            ledger = Ledger(connection, found.project_id, visit.user)
            # It may have changed while we waited for the lock.
            if not (record := ledger.held([found.id])[found.id]).forgotten:
                return ledger, record
        elif found.audience == TEAM:
            raise Problem(403, "not_author", f"Only its author, {found.author}, may change this memory.")
    raise Problem(404, "memory_not_found", "There is no such memory.")
