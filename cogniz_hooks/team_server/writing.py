"""Store, update and forget memories."""

import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import bindparam, select, text
from sqlalchemy.orm import Session

from cogniz_hooks.model.memory import ME, TEAM
from cogniz_hooks.team_server import feed, limits, search, visibility
from cogniz_hooks.team_server.access import Caller
from cogniz_hooks.team_server.errors import ApiError
from cogniz_hooks.team_server.replies import Status
from cogniz_hooks.team_server.tables import TEAM_OWNER, Collection, ProjectRow, StoredMemory, Token

_NUMBERS_PER_PROJECT = 2**32
_LOCK_PROJECT = select(ProjectRow).where(ProjectRow.id == bindparam("id")).with_for_update()
_ADD_PROJECT = text("INSERT INTO projects (id, last_change) VALUES (:id, 0) ON CONFLICT (id) DO NOTHING")


@dataclass
class Written:
    outcomes: list[tuple[Status, StoredMemory]]
    receipt: str | None
    project_name: str


class ProjectWriter:
    """One author's writes to one project in one transaction. It keeps tokens, totals and the index in step.

    The project's row stays locked until the commit. So changes become visible in the order of their
    numbers, and a reader of the feed cannot pass one that is still to come.
    """

    def __init__(self, session: Session, project_id: str, author: str, project_name: str = "") -> None:
        project = session.scalar(_LOCK_PROJECT, {"id": project_id})
        if project is None:
            session.execute(_ADD_PROJECT, {"id": project_id})
            project = session.scalars(_LOCK_PROJECT, {"id": project_id}).one()
        self._session = session
        self._project = project
        self._project_name = project_name
        self._author = author
        self._now = time.time()
        self.collections = visibility.visible_collections(session, project_id, author)

    def find(self, ids: Iterable[str]) -> dict[str, StoredMemory]:
        """Return the author's memories and tombstones that have these ids."""
        own = select(StoredMemory).filter_by(project=self._project.number, author=self._author)
        return {memory.id: memory for memory in self._session.scalars(own.where(StoredMemory.id.in_(ids)))}

    def write(self, new_versions: list[StoredMemory], old_versions: dict[str, StoredMemory]) -> None:
        """Store each new version, in place of the old version with its id if there is one."""
        replaced = [old_versions[new.id] for new in new_versions if new.id in old_versions]
        search.remove_from_index(self._session, replaced)
        for old in replaced:
            self._session.delete(old)
            self._adjust_totals(old, -1)
        self._session.flush()  # A session would otherwise insert before it deletes.
        for new in new_versions:
            self._number(new, old_versions.get(new.id))
            self._session.add_all([new, Token(new.token, new.project, new.change)])
            self._adjust_totals(new, +1)
        search.add_to_index(self._session, new_versions)

    def _number(self, new: StoredMemory, old: StoredMemory | None) -> None:
        new.collection = self._collection_for(new.audience).number
        self._project.last_change += 1
        new.project = self._project.number
        new.change = self._project.last_change
        new.token = secrets.token_hex(16)
        if old and new.edited:  # An edit does not make a memory newer.
            new.number = old.number
            new.stored_at = old.stored_at
        else:
            new.number = new.project * _NUMBERS_PER_PROJECT + new.change
            new.stored_at = self._now

    def _adjust_totals(self, memory: StoredMemory, sign: int) -> None:
        collection = self._collection_for(memory.audience)
        if not memory.forgotten:
            collection.memory_count += sign
            collection.size += sign * memory.size
        collection.project_name = self._project_name or collection.project_name
        collection.changed_at = self._now

    def _collection_for(self, audience: str) -> Collection:
        owner = TEAM_OWNER if audience == TEAM else self._author
        for collection in self.collections:
            if collection.owner == owner:
                return collection
        collection = Collection(self._project.number, owner, created_at=self._now, changed_at=self._now)
        self._session.add(collection)
        self._session.flush()  # This gives it its number.
        self.collections.append(collection)
        return collection


def store(
    caller: Caller, project_id: str, project_name: str, offers: list[StoredMemory], seen: Sequence[str] = ()
) -> Written:
    """Store memories and tombstones in one transaction, unless a token in `seen` is unknown."""
    with caller.database.writing() as session:
        feed.require_tokens(session, project_id, seen)
        writer = ProjectWriter(session, project_id, caller.user, project_name)
        before = writer.find([offer.id for offer in offers])
        after = dict(before)
        outcomes = []
        for offer in offers:
            status, kept = _version_to_keep(after.get(offer.id), offer)
            after[offer.id] = kept
            outcomes.append((status, kept))
        changed = [memory for memory in after.values() if memory is not before.get(memory.id)]
        writer.write(changed, before)
    if any(offer.forgotten for offer in offers) or any(memory.id in before for memory in changed):
        caller.database.erase_traces()

    receipt = None
    if after:  # A backup that has the newest of these changes has all the earlier ones.
        receipt = max(after.values(), key=lambda memory: memory.change).token
    return Written(outcomes, receipt, visibility.project_name(project_id, writer.collections))


def update(caller: Caller, memory_id: str, content: str | None, metadata: dict[str, Any] | None) -> None:
    with caller.database.writing() as session:
        writer, old = _lock_own_memory(session, caller, memory_id)
        new = replace(old.with_text(content or old.content, metadata), edited=True)
        writer.write([new], {old.id: old})
    caller.database.erase_traces()


def forget(caller: Caller, memory_id: str) -> None:
    with caller.database.writing() as session:
        writer, old = _lock_own_memory(session, caller, memory_id)
        writer.write([old.tombstone()], {old.id: old})
    caller.database.erase_traces()


def forget_all(caller: Caller, project_id: str, labels: dict[str, str]) -> int:
    """Forget the caller's memories that have these labels, and return how many there were."""
    own = select(StoredMemory.id).filter_by(author=caller.user, forgotten=False, **labels)
    in_project = own.join(ProjectRow, ProjectRow.number == StoredMemory.project).where(
        ProjectRow.id == project_id
    )
    with caller.database.reading() as session:
        ids = session.scalars(in_project).all()
    count = 0
    for start in range(0, len(ids), limits.BATCH_RECORDS):  # Teammates can write between two batches.
        with caller.database.writing() as session:
            writer = ProjectWriter(session, project_id, caller.user)
            found = writer.find(ids[start : start + limits.BATCH_RECORDS])
            tombstones = [memory.tombstone() for memory in found.values() if not memory.forgotten]
            writer.write(tombstones, found)
        count += len(tombstones)
    caller.database.erase_traces()
    return count


def _version_to_keep(stored: StoredMemory | None, offered: StoredMemory) -> tuple[Status, StoredMemory]:
    """Return `stored` itself if nothing changes. An audience only widens, and nothing forgotten returns."""
    if stored is None:
        return ("forgotten" if offered.forgotten else "stored"), offered
    is_being_shared = stored.audience == ME and offered.audience == TEAM
    if stored.forgotten and not is_being_shared:
        return "forgotten", stored
    if stored.forgotten or offered.forgotten:
        tombstone = stored.tombstone()
        if is_being_shared:
            tombstone.audience = TEAM
        return "forgotten", tombstone
    if is_being_shared:
        return "stored", replace(offered, memory_id=stored.memory_id)
    return "exists", stored


def _lock_own_memory(session: Session, caller: Caller, memory_id: str) -> tuple[ProjectWriter, StoredMemory]:
    not_found = ApiError(404, "memory_not_found", "There is no such memory.")
    found = session.execute(
        select(StoredMemory.id, StoredMemory.author, StoredMemory.audience, ProjectRow.id.label("project_id"))
        .join(ProjectRow, ProjectRow.number == StoredMemory.project)
        .where(StoredMemory.memory_id == memory_id, ~StoredMemory.forgotten)
    ).first()
    if found is None or not caller.key.reaches(found.project_id):
        raise not_found
    if found.author != caller.user:
        if found.audience == TEAM:
            raise ApiError(403, "not_author", f"Only its author, {found.author}, may change this memory.")
        raise not_found
    writer = ProjectWriter(session, found.project_id, caller.user)
    memory = writer.find([found.id])[found.id]
    if memory.forgotten:  # That can happen while we wait for the lock.
        raise not_found
    return writer, memory
