"""Read a project's changes in order, and check the tokens that name them."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from cogniz_hooks.team_server import limits
from cogniz_hooks.team_server.errors import ApiError
from cogniz_hooks.team_server.tables import Collection, ProjectRow, StoredMemory, Token

_FIELD_NAMES_BYTES = 400  # What JSON adds to each change in a page.

_NAMED_CHANGES = (
    select(Token.token, Token.change)
    .join(ProjectRow, ProjectRow.number == Token.project)
    .where(ProjectRow.id == bindparam("project_id"), Token.token.in_(bindparam("tokens", expanding=True)))
)
_NEXT_CHANGES = (
    select(StoredMemory.change, StoredMemory.number, StoredMemory.size)
    .where(StoredMemory.collection == bindparam("collection"), StoredMemory.change > bindparam("after"))
    .order_by(StoredMemory.change)
    .limit(bindparam("count"))
)


def require_tokens(session: Session, project_id: str, tokens: Iterable[str]) -> dict[str, int]:
    """Return the change that each token names. An unknown one means that a backup was restored."""
    wanted = set(tokens) - {""}
    if not wanted:
        return {}
    rows = session.execute(_NAMED_CHANGES, {"project_id": project_id, "tokens": list(wanted)})
    changes = {row.token: row.change for row in rows}
    if len(changes) < len(wanted):
        message = "This project's history is not the one you saw. Start again with no tokens, and resend."
        raise ApiError(409, "history_changed", message)
    return changes


def page(
    session: Session, collections: list[Collection], after: int, limit: int
) -> tuple[list[StoredMemory], bool]:
    """Return the memories changed since the change `after`, and whether more follow them."""
    waiting: list[Any] = []
    for collection in collections:  # One at a time, the database can walk an index and stop early.
        parameters = {"collection": collection.number, "after": after, "count": limit + 1}
        waiting += session.execute(_NEXT_CHANGES, parameters)

    waiting.sort(key=lambda row: row.change)
    numbers = []
    page_size = 0
    for row in waiting[:limit]:
        page_size += row.size + _FIELD_NAMES_BYTES
        if page_size > limits.PAGE_BYTES:
            break
        numbers.append(row.number)
    memories = select(StoredMemory).where(StoredMemory.number.in_(numbers)).order_by(StoredMemory.change)
    return list(session.scalars(memories)), len(numbers) < len(waiting)
