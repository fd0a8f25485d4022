"""What the server answers. Cogniz's clients disagree on names, so several facts have two."""

from typing import Any, Literal

from pydantic import BaseModel, Field

Status = Literal["stored", "exists", "forgotten", "refused"]


class FailureData(BaseModel):
    status: int


class Failure(BaseModel):
    code: str
    message: str
    data: FailureData


class Success(BaseModel):
    success: bool = True


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class ProjectNames(BaseModel):
    id: str
    project_id: str
    project_name: str


class Stored(Success):
    memory_id: str
    audience: str
    project: ProjectNames
    project_id: str
    project_name: str
    full_context: str
    compressed_context: str
    compressed: bool = False
    compression_ratio: float = 0
    context_available: bool = True
    storage_type: str = "local_database"


class Updated(Success):
    memory_id: str


class Deleted(Success):
    deleted: int


class FoundMemory(BaseModel):
    memory_id: str
    id: str
    content: str
    category: str
    metadata: dict[str, Any]
    author: str
    audience: str
    project_id: str
    project_name: str
    relevance: float | None = Field(description="From 0 to 1; null in a listing.")
    relevance_score: float | None
    stored_at: str
    created_at: str


class Results(Success):
    query: str
    results: list[FoundMemory]
    storage_type: str = "local_database"


class ProjectUsage(ProjectNames):
    name: str
    total_memories: int
    memory_count: int
    total_size_mb: float
    created_at: str
    last_accessed: str
    last_activity: str
    average_compression: float = 0
    description: str = ""


class Stats(Success):
    user: str
    extensions: list[str]
    projects_count: int
    total_memories: int
    memory_usage_mb: float
    plan: str = "self-hosted"
    plan_name: str = "self-hosted"
    plan_active: bool = True
    projects_limit: int = -1
    memory_limit_mb: int = -1
    api_calls_limit: int = -1
    avg_compression: float = 0


class Outcome(BaseModel):
    id: str | None
    status: Status
    memory_id: str | None
    reason: str | None = Field(default=None, description="Only with `refused`.")


class Acknowledgement(Success):
    receipt: str | None
    results: list[Outcome]


class Change(BaseModel):
    id: str
    memory_id: str
    author: str
    mine: bool
    audience: str
    forgotten: bool
    edited: bool
    content: str
    category: str
    metadata: dict[str, Any]
    stored_at: str


class Changes(BaseModel):
    changes: list[Change]
    cursor: str
    more: bool
