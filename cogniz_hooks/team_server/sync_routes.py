"""The routes of the sync extension. Their docstrings appear on the OpenAPI page."""

import json
from typing import Annotated, Any

from fastapi import Query
from pydantic import ValidationError
from sqlalchemy import Row

from cogniz_hooks.model.memory import NOTE
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.team_server import SYNC_EXTENSION, feed, limits, replies, writing
from cogniz_hooks.team_server.gate import Admitted, guarded_router
from cogniz_hooks.team_server.inputs import Batch, BatchRecord, BatchTombstone, Label, Name, is_storable
from cogniz_hooks.team_server.problems import describe
from cogniz_hooks.team_server.record import Record

router = guarded_router(SYNC_EXTENSION)


@router.post("/batch", response_model_exclude_unset=True)
def store_batch(visit: Admitted, batch: Batch) -> replies.Acknowledgement:
    """Store records and tombstones in one transaction. Sending them again changes nothing.

    Answers 409 `history_changed`, and stores nothing, if a token in `seen` is unknown.
    """
    visit.require(batch.project_id)
    checked = [_checked(given, visit.user) for given in batch.records]
    offers = [each for each in checked if isinstance(each, Record)]
    written = writing.store(visit, batch.project_id, batch.project_name or "", offers, batch.seen)
    outcomes = (
        replies.Outcome(id=record.id, status=status, memory_id=record.memory_id)
        for status, record in written.outcomes
    )
    results = [next(outcomes) if isinstance(each, Record) else each for each in checked]
    return replies.Acknowledgement(success=True, receipt=written.receipt, results=results)


@router.get("/changes")
def changes(
    visit: Admitted,
    project_id: Name,
    seen: Annotated[list[Label], Query(default_factory=list, max_length=limits.SEEN_TOKENS)],
    cursor: Label = "",
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_RECORDS)] = 500,
) -> replies.Changes:
    """Your own records and the team's that changed after `cursor`, oldest change first.

    Answers 409 `history_changed` if `cursor` or a token in `seen` is unknown.
    """
    visit.require(project_id)
    with visit.database.reading() as connection:
        page = feed.page(connection, project_id, visit.user, cursor, seen, limit)
    return replies.Changes(
        changes=[_change(row, visit.user) for row in page.rows],
        cursor=page.rows[-1].token if page.rows else cursor,
        more=page.more,
    )


def _checked(given: object, author: str) -> Record | replies.Outcome:
    fields = given if isinstance(given, dict) else {}
    try:
        if fields.get("forgotten") is True:
            tombstone = BatchTombstone.model_validate(given)
            return Record(tombstone.id, author, tombstone.audience, forgotten=True)
        valid = BatchRecord.model_validate(given)
    except ValidationError as error:
        given_id = fields.get("id")
        echo = given_id if isinstance(given_id, str) and is_storable(given_id) else None
        return replies.Outcome(id=echo, status="refused", memory_id=None, reason=describe(error.errors()[0]))
    record = Record(valid.id, author, valid.audience, category=valid.category or NOTE)
    return record.saying(valid.content, valid.metadata)


def _change(row: Row[Any], user: str) -> replies.Change:
    return replies.Change(
        id=row.id,
        memory_id=row.memory_id,
        author=row.author,
        mine=row.author == user,
        audience=row.audience,
        forgotten=row.forgotten,
        edited=row.edited,
        content=row.content,
        category=row.category,
        metadata=json.loads(row.metadata),
        stored_at=to_iso(row.stored_at),
    )
