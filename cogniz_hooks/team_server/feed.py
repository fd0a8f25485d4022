"""A page of the change feed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from cogniz_hooks.team_server import history, limits, shelves
from cogniz_hooks.team_server.tables import records

_FIELD_NAMES_BYTES = 400

_AFTER = (records.c.shelf == bindparam("shelf"), records.c.change > bindparam("after"))
_SIZES = select(records.c.change, records.c.size).where(*_AFTER).order_by(records.c.change)
_NEXT_SIZES = _SIZES.limit(bindparam("count"))
_UP_TO = select(*(column for column in records.c if column is not records.c.terms)).where(
    *_AFTER, records.c.change <= bindparam("last")
)


@dataclass
class Page:
    rows: list[Row[Any]]
    more: bool


def page(
    connection: Connection, project_id: str, user: str, cursor: str, seen: Sequence[str], limit: int
) -> Page:
    after = history.require(connection, project_id, [cursor, *seen]).get(cursor, 0)
    ranges = [
        {"shelf": shelf.number, "after": after} for shelf in shelves.visible(connection, project_id, user)
    ]
    waiting = sorted(
        (row.change, row.size)
        for each in ranges
        for row in connection.execute(_NEXT_SIZES, each | {"count": limit + 1}).all()
    )
    if not waiting:
        return Page([], more=False)
    last = _last_that_fits(waiting[:limit])
    rows = [row for each in ranges for row in connection.execute(_UP_TO, each | {"last": last}).all()]
    return Page(sorted(rows, key=lambda row: row.change), more=waiting[-1][0] > last)


def _last_that_fits(waiting: list[tuple[int, int]]) -> int:
    last, total = waiting[0][0], 0
    for change, size in waiting:
        total += size + _FIELD_NAMES_BYTES
        if total > limits.PAGE_BYTES:
            break
        last = change
    return last
