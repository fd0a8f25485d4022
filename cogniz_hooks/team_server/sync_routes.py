"""The routes of the sync extension. Their docstrings appear on the OpenAPI page."""

import json
from typing import Annotated

from fastapi import Query
from pydantic import ValidationError

from cogniz_hooks.model.memory import NOTE
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.team_server import SYNC_EXTENSION, feed, limits, replies, visibility, writing
from cogniz_hooks.team_server.access import Authenticated, guarded_router
from cogniz_hooks.team_server.errors import describe
from cogniz_hooks.team_server.inputs import Batch, BatchRecord, BatchTombstone, Label, Name, is_storable
from cogniz_hooks.team_server.tables import StoredMemory

router = guarded_router(SYNC_EXTENSION)


@router.post("/batch", response_model_exclude_unset=True)
def store_batch(caller: Authenticated, batch: Batch) -> replies.Acknowledgement:
    """Store records and tombstones in one transaction. Sending them again changes nothing.

    Answers 409 `history_changed`, and stores nothing, if a token in `seen` is unknown.
    """
    caller.require_project(batch.project_id)
    offers = []
    refusals = {}
    for position, record in enumerate(batch.records):
        try:
            offers.append(_validate(record, caller.user))
        except ValidationError as error:
            refusals[position] = _refusal(record, error)
    written = writing.store(caller, batch.project_id, batch.project_name or "", offers, batch.seen)
    results = []
    for status, memory in written.outcomes:
        results.append(replies.Outcome(id=memory.id, status=status, memory_id=memory.memory_id))
    for position, refusal in refusals.items():
        results.insert(position, refusal)
    return replies.Acknowledgement(success=True, receipt=written.receipt, results=results)


@router.get("/changes")
def changes(
    caller: Authenticated,
    project_id: Name,
    seen: Annotated[list[Label], Query(default_factory=list, max_length=limits.SEEN_TOKENS)],
    cursor: Label = "",
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_RECORDS)] = 500,
) -> replies.Changes:
    """Your own records and the team's that changed after `cursor`, oldest change first.

    Answers 409 `history_changed` if `cursor` or a token in `seen` is unknown.
    """
    caller.require_project(project_id)
    with caller.database.reading() as session:
        after = feed.require_tokens(session, project_id, [cursor, *seen]).get(cursor, 0)
        collections = visibility.visible_collections(session, project_id, caller.user)
        memories, more = feed.page(session, collections, after, limit)
    if memories:
        cursor = memories[-1].token
    page = [_change(memory, caller.user) for memory in memories]
    return replies.Changes(changes=page, cursor=cursor, more=more)


def _validate(record: object, author: str) -> StoredMemory:
    if isinstance(record, dict) and record.get("forgotten") is True:
        tombstone = BatchTombstone.model_validate(record)
        return StoredMemory(tombstone.id, author, tombstone.audience, forgotten=True)
    valid = BatchRecord.model_validate(record)
    memory = StoredMemory(valid.id, author, valid.audience, category=valid.category or NOTE)
    return memory.with_text(valid.content, valid.metadata)


def _refusal(record: object, error: ValidationError) -> replies.Outcome:
    outcome = replies.Outcome(id=None, status="refused", memory_id=None, reason=describe(error.errors()[0]))
    if isinstance(record, dict) and isinstance(record.get("id"), str) and is_storable(record["id"]):
        outcome.id = record["id"]
    return outcome


def _change(memory: StoredMemory, user: str) -> replies.Change:
    return replies.Change(
        id=memory.id,
        memory_id=memory.memory_id,
        author=memory.author,
        mine=memory.author == user,
        audience=memory.audience,
        forgotten=memory.forgotten,
        edited=memory.edited,
        content=memory.content,
        category=memory.category,
        metadata=json.loads(memory.metadata_json),
        stored_at=to_iso(memory.stored_at),
    )
