"""Tokens: random names for a project's changes. One that is unknown was lost in a restore from backup."""

import secrets
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from cogniz_hooks.team_server.problems import Problem
from cogniz_hooks.team_server.tables import history, projects

_CHANGES = (
    select(history.c.token, history.c.change)
    .join(projects, projects.c.number == history.c.project)
    .where(projects.c.id == bindparam("project_id"), history.c.token.in_(bindparam("tokens", expanding=True)))
)


def new_token() -> str:
    return secrets.token_hex(16)


def require(connection: Connection, project_id: str, tokens: Iterable[str]) -> dict[str, int]:
    """The number of the change that each token names."""
    if not (wanted := set(tokens) - {""}):
        return {}
    rows = connection.execute(_CHANGES, {"project_id": project_id, "tokens": list(wanted)})
    changes = {row.token: row.change for row in rows}
    if len(changes) < len(wanted):
        message = "This project's history is not the one you saw. Start again with no tokens, and resend."
        raise Problem(409, "history_changed", message)
    return changes
