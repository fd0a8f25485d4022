"""Who sees what: in each project, a user sees the team's collection and their own.

Every read starts from these two, so that others' private memories touch no result, count or rank.
"""

from collections import defaultdict

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from cogniz_hooks.team_server.tables import TEAM_OWNER, Collection, ProjectRow

_VISIBLE = (
    select(Collection, ProjectRow.id)
    .join(ProjectRow, ProjectRow.number == Collection.project)
    .where(Collection.owner.in_([TEAM_OWNER, bindparam("user")]))
)
_VISIBLE_IN_PROJECT = _VISIBLE.where(ProjectRow.id == bindparam("project_id"))


def visible_collections(session: Session, project_id: str, user: str) -> list[Collection]:
    return list(session.scalars(_VISIBLE_IN_PROJECT, {"project_id": project_id, "user": user}))


def visible_by_project(session: Session, user: str) -> dict[str, list[Collection]]:
    by_project = defaultdict(list)
    for collection, project_id in session.execute(_VISIBLE, {"user": user}):
        by_project[project_id].append(collection)
    return by_project


def project_name(project_id: str, collections: list[Collection]) -> str:
    """Return the team's name for the project, else the user's own, else its id."""
    for collection in sorted(collections, key=lambda collection: collection.owner):
        if collection.project_name:
            return collection.project_name
    return project_id
