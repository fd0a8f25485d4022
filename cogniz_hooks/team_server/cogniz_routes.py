"""The routes of the Cogniz API. Their docstrings appear on the OpenAPI page."""

import json
from itertools import chain
from typing import Annotated

from fastapi import Header, Query

from cogniz_hooks.model.memory import ME, NOTE, TEAM, new_id
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.team_server import SYNC_EXTENSION, limits, replies, search, visibility, writing
from cogniz_hooks.team_server.access import Authenticated, Caller, guarded_router
from cogniz_hooks.team_server.errors import ApiError
from cogniz_hooks.team_server.inputs import Label, MemoryUpdate, Name, NewMemory, QueryText
from cogniz_hooks.team_server.tables import Collection, StoredMemory

_WILDCARDS = ("", "*", "all")
_CLIENT_THAT_NEEDS_AN_ARRAY = "cogniz-mcp-server"

router = guarded_router("Cogniz API")


@router.post("/store")
def store(caller: Authenticated, memory: NewMemory) -> replies.Stored:
    """Store one memory. Sending it twice stores it twice."""
    caller.require_project(memory.project_id)
    offer = StoredMemory(
        id=new_id(),
        author=caller.user,
        audience=_audience_of(memory),
        category=memory.category or NOTE,
        user_label=memory.user_id or "",
        agent_label=memory.agent_id or "",
    ).with_text(memory.content, memory.metadata)
    name = writing.store(caller, memory.project_id, memory.project_name or "", [offer]).project_name
    return replies.Stored(
        memory_id=offer.memory_id,
        audience=offer.audience,
        project=replies.ProjectNames(id=memory.project_id, project_id=memory.project_id, project_name=name),
        project_id=memory.project_id,
        project_name=name,
        full_context=memory.content,
        compressed_context=memory.content,
    )


@router.get("/search")
def search_memories(
    caller: Authenticated,
    project_id: Name,
    query: QueryText = "",
    user_id: Label = "",
    agent_id: Label = "",
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_RECORDS)] = 10,
    offset: Annotated[int, Query(ge=0, le=limits.OFFSET)] = 0,
    x_memory_platform_client: Annotated[str, Header()] = "",
) -> replies.Results | list[replies.FoundMemory]:
    """Rank by the words of `query`. An empty query, `*` or `all` lists the newest first.

    With `user_id` or `agent_id`, only memories stored with that label are found.
    The client `cogniz-mcp-server` gets the results as a bare array.
    """
    caller.require_project(project_id)
    labels = _labels(user_id, agent_id)
    with caller.database.reading() as session:
        collections = visibility.visible_collections(session, project_id, caller.user)
        if query.strip() in _WILDCARDS:
            hits = search.newest(session, collections, labels, limit, offset)
        else:
            hits = search.best_matches(session, collections, labels, query, limit, offset)
    project_name = visibility.project_name(project_id, collections)
    found = [_found(memory, relevance, project_id, project_name) for memory, relevance in hits]
    if x_memory_platform_client == _CLIENT_THAT_NEEDS_AN_ARRAY:
        return found
    return replies.Results(query=query, results=found)


@router.put("/update")
def update(caller: Authenticated, change: MemoryUpdate) -> replies.Updated:
    """Change the content or metadata of a memory of your own. Its audience stays."""
    if change.content is None and change.metadata is None:
        raise ApiError(400, "missing_parameters", "Give content, metadata or both.")
    writing.update(caller, change.memory_id, change.content, change.metadata)
    return replies.Updated(memory_id=change.memory_id)


@router.delete("/delete/{memory_id}")
@router.delete("/memory/{memory_id}")
def delete(caller: Authenticated, memory_id: Name) -> replies.Deleted:
    """Replace a memory of your own with a tombstone."""
    writing.forget(caller, memory_id)
    return replies.Deleted(deleted=1)


@router.delete("/memory")
def delete_all(
    caller: Authenticated, project_id: Name, user_id: Name | None = None, agent_id: Name | None = None
) -> replies.Deleted:
    """Delete all your own memories in a project, or those stored with these labels."""
    caller.require_project(project_id)
    return replies.Deleted(deleted=writing.forget_all(caller, project_id, _labels(user_id, agent_id)))


@router.get("/projects")
def list_projects(caller: Authenticated) -> list[replies.ProjectUsage]:
    """The projects in which you or the team have stored something."""
    projects = _visible_projects(caller)
    return [_project(project_id, projects[project_id]) for project_id in sorted(projects)]


@router.get("/user-stats")
def user_stats(caller: Authenticated) -> replies.Stats:
    """Whose key this is, what it can see, and the extensions on offer."""
    projects = _visible_projects(caller)
    collections = list(chain.from_iterable(projects.values()))
    return replies.Stats(
        user=caller.user,
        extensions=[SYNC_EXTENSION],
        projects_count=len(projects),
        total_memories=sum(collection.memory_count for collection in collections),
        memory_usage_mb=_megabytes(collections),
    )


def _audience_of(memory: NewMemory) -> str:
    in_metadata = (memory.metadata or {}).get("audience")
    if in_metadata == "local":
        raise ApiError(400, "invalid_parameters", "metadata.audience: A local memory may not be uploaded")
    if memory.audience:
        return memory.audience
    if in_metadata == TEAM:
        return TEAM
    return ME  # Other clients may mean something else by the word, which leaves the memory private.


def _labels(user_id: str | None, agent_id: str | None) -> dict[str, str]:
    """Return the labels to filter by, under the names of their columns."""
    labels = {"user_label": user_id, "agent_label": agent_id}
    return {name: label for name, label in labels.items() if label}


def _visible_projects(caller: Caller) -> dict[str, list[Collection]]:
    with caller.database.reading() as session:
        projects = visibility.visible_by_project(session, caller.user)
    return {project_id: projects[project_id] for project_id in projects if caller.key.reaches(project_id)}


def _found(
    memory: StoredMemory, relevance: float | None, project_id: str, project_name: str
) -> replies.FoundMemory:
    stored_at = to_iso(memory.stored_at)
    return replies.FoundMemory(
        memory_id=memory.memory_id,
        id=memory.memory_id,
        content=memory.content,
        category=memory.category,
        metadata=json.loads(memory.metadata_json),
        author=memory.author,
        audience=memory.audience,
        project_id=project_id,
        project_name=project_name,
        relevance=relevance,
        relevance_score=relevance,
        stored_at=stored_at,
        created_at=stored_at,
    )


def _project(project_id: str, collections: list[Collection]) -> replies.ProjectUsage:
    name = visibility.project_name(project_id, collections)
    memories = sum(collection.memory_count for collection in collections)
    changed_at = to_iso(max(collection.changed_at for collection in collections))
    return replies.ProjectUsage(
        id=project_id,
        project_id=project_id,
        project_name=name,
        name=name,
        total_memories=memories,
        memory_count=memories,
        total_size_mb=_megabytes(collections),
        created_at=to_iso(min(collection.created_at for collection in collections)),
        last_accessed=changed_at,
        last_activity=changed_at,
    )


def _megabytes(collections: list[Collection]) -> float:
    return round(sum(collection.size for collection in collections) / 2**20, 3)
