"""Who sees what. A project has one shelf for the team and one for each user, and a record lies on one.

Every read starts from the caller's two shelves, so others' private records touch no result, count or rank.
"""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from cogniz_hooks.team_server.tables import projects, shelves

TEAM_OWNER = ""

_VISIBLE = (
    select(shelves, projects.c.id.label("project_id"))
    .join(projects, projects.c.number == shelves.c.project)
    .where(shelves.c.owner.in_([TEAM_OWNER, bindparam("user")]))
)
_VISIBLE_IN_PROJECT = _VISIBLE.where(projects.c.id == bindparam("project_id"))


@dataclass
class Shelf:
    number: int
    project: int
    project_id: str
    owner: str
    project_name: str
    memories: int
    size: int
    last_place: int
    created_at: float
    changed_at: float


def visible(connection: Connection, project_id: str, user: str) -> list[Shelf]:
    rows = connection.execute(_VISIBLE_IN_PROJECT, {"project_id": project_id, "user": user})
    return [Shelf(**row) for row in rows.mappings()]


def visible_by_project(connection: Connection, user: str) -> dict[str, list[Shelf]]:
    found = defaultdict(list)
    for row in connection.execute(_VISIBLE, {"user": user}).mappings():
        found[row["project_id"]].append(Shelf(**row))
    return found


def project_name(project_id: str, of: list[Shelf]) -> str:
    """The team's name for it comes first."""
    names = (shelf.project_name for shelf in sorted(of, key=lambda shelf: shelf.owner))
    return next(filter(None, names), project_id)
