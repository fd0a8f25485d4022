"""The routes of the Cogniz API. Their docstrings appear on the OpenAPI page."""

import json
from typing import Annotated

from fastapi import Header, Query

from cogniz_hooks.model.memory import ME, NOTE, TEAM, new_id
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.team_server import SYNC_EXTENSION, limits, replies, search, shelves, writing
from cogniz_hooks.team_server.gate import Admitted, Visit, guarded_router
from cogniz_hooks.team_server.inputs import Amendment, Name, NewMemory, Words
from cogniz_hooks.team_server.problems import Problem
from cogniz_hooks.team_server.record import Record
from cogniz_hooks.team_server.shelves import Shelf

_WILDCARDS = ("", "*", "all")
_CLIENT_THAT_NEEDS_AN_ARRAY = "cogniz-mcp-server"

router = guarded_router("Cogniz API")


@router.post("/store")
def store(visit: Admitted, memory: NewMemory) -> replies.Stored:
    """Store one memory. Sending it twice stores it twice."""
    visit.require(memory.project_id)
    record = Record(
        id=new_id(),
        author=visit.user,
        audience=_audience_of(memory),
        category=memory.category or NOTE,
        user_label=memory.user_id or "",
        agent_label=memory.agent_id or "",
    ).saying(memory.content, memory.metadata)
    name = writing.store(visit, memory.project_id, memory.project_name or "", [record]).project_name
    return replies.Stored(
        memory_id=record.memory_id,
        audience=record.audience,
        project=replies.ProjectNames(id=memory.project_id, project_id=memory.project_id, project_name=name),
        project_id=memory.project_id,
        project_name=name,
        full_context=memory.content,
        compressed_context=memory.content,
    )


@router.get("/search")
def search_memories(
    visit: Admitted,
    project_id: Name,
    query: Words = "",
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_RECORDS)] = 10,
    offset: Annotated[int, Query(ge=0, le=limits.OFFSET)] = 0,
    x_memory_platform_client: Annotated[str, Header()] = "",
) -> replies.Results | list[replies.Found]:
    """Rank by the words of `query`. An empty query, `*` or `all` lists the newest first.

    The client `cogniz-mcp-server` gets the results as a bare array.
    """
    visit.require(project_id)
    with visit.database.reading() as connection:
        visible = shelves.visible(connection, project_id, visit.user)
        if query.strip() in _WILDCARDS:
            hits = search.newest(connection, visible, limit, offset)
        else:
            hits = search.best(connection, visible, query, limit, offset)
    found = [_found(hit, project_id, shelves.project_name(project_id, visible)) for hit in hits]
    if x_memory_platform_client == _CLIENT_THAT_NEEDS_AN_ARRAY:
        return found
    return replies.Results(query=query, results=found)


@router.put("/update")
def update(visit: Admitted, amendment: Amendment) -> replies.Updated:
    """Change the content or metadata of a memory of your own. Its audience stays."""
    if amendment.content is None and amendment.metadata is None:
        raise Problem(400, "missing_parameters", "Give content, metadata or both.")
    writing.amend(visit, amendment.memory_id, amendment.content, amendment.metadata)
    return replies.Updated(memory_id=amendment.memory_id)


@router.delete("/delete/{memory_id}")
@router.delete("/memory/{memory_id}")
def delete(visit: Admitted, memory_id: Name) -> replies.Deleted:
    """Replace a memory of your own with a tombstone."""
    writing.forget(visit, memory_id)
    return replies.Deleted(deleted=1)


@router.delete("/memory")
def delete_all(
    visit: Admitted, project_id: Name, user_id: Name | None = None, agent_id: Name | None = None
) -> replies.Deleted:
    """Delete all your own memories in a project, or those stored with these labels."""
    visit.require(project_id)
    return replies.Deleted(deleted=writing.forget_all(visit, project_id, user_id, agent_id))


@router.get("/projects")
def list_projects(visit: Admitted) -> list[replies.Project]:
    """The projects in which you or the team have stored something."""
    return [_project(project_id, visible) for project_id, visible in sorted(_reached(visit).items())]


@router.get("/user-stats")
def user_stats(visit: Admitted) -> replies.Stats:
    """Whose key this is, what it can see, and the extensions on offer."""
    reached = _reached(visit)
    visible = [shelf for each in reached.values() for shelf in each]
    return replies.Stats(
        user=visit.user,
        extensions=[SYNC_EXTENSION],
        projects_count=len(reached),
        total_memories=sum(shelf.memories for shelf in visible),
        memory_usage_mb=_megabytes(visible),
    )


def _audience_of(memory: NewMemory) -> str:
    in_metadata = (memory.metadata or {}).get("audience")
    if in_metadata == "local":
        raise Problem(400, "invalid_parameters", "metadata.audience: A local memory may not be uploaded")
    # Other clients may mean something else by the word, which leaves the memory private.
    return memory.audience or (TEAM if in_metadata == TEAM else ME)


def _reached(visit: Visit) -> dict[str, list[Shelf]]:
    with visit.database.reading() as connection:
        visible = shelves.visible_by_project(connection, visit.user)
    return {project_id: each for project_id, each in visible.items() if visit.key.reaches(project_id)}


def _found(hit: search.Hit, project_id: str, project_name: str) -> replies.Found:
    row, relevance = hit
    stored_at = to_iso(row.stored_at)
    return replies.Found(
        memory_id=row.memory_id,
        id=row.memory_id,
        content=row.content,
        category=row.category,
        metadata=json.loads(row.metadata),
        author=row.author,
        audience=row.audience,
        project_id=project_id,
        project_name=project_name,
        relevance=relevance,
        relevance_score=relevance,
        stored_at=stored_at,
        created_at=stored_at,
    )


def _project(project_id: str, visible: list[Shelf]) -> replies.Project:
    name = shelves.project_name(project_id, visible)
    memories = sum(shelf.memories for shelf in visible)
    changed_at = to_iso(max(shelf.changed_at for shelf in visible))
    return replies.Project(
        id=project_id,
        project_id=project_id,
        project_name=name,
        name=name,
        total_memories=memories,
        memory_count=memories,
        total_size_mb=_megabytes(visible),
        created_at=to_iso(min(shelf.created_at for shelf in visible)),
        last_accessed=changed_at,
        last_activity=changed_at,
    )


def _megabytes(visible: list[Shelf]) -> float:
    return round(sum(shelf.size for shelf in visible) / 2**20, 3)
