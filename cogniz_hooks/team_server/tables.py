"""The current schema. A change here needs a new file in migrations/versions.

The table `search_index` differs between the databases, and is described in search.py.
"""

import json
import secrets
from dataclasses import replace
from typing import Any

from sqlalchemy import BigInteger, Double, Index, Integer, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, MappedAsDataclass, mapped_column, registry

TEAM_OWNER = ""


class Table(MappedAsDataclass, DeclarativeBase, eq=False):
    registry = registry(type_annotation_map={str: Text, float: Double})


class Key(Table):
    __tablename__ = "keys"
    __table_args__ = (UniqueConstraint("digest", name="keys_by_digest"),)

    id: Mapped[str] = mapped_column(primary_key=True)
    digest: Mapped[str]
    user: Mapped[str] = mapped_column("user_name")
    projects_json: Mapped[str] = mapped_column("projects")
    created_at: Mapped[float]
    revoked_at: Mapped[float | None] = mapped_column(default=None)

    @property
    def projects(self) -> list[str]:
        """The ids of the projects that the key reaches. Empty means all."""
        return list(json.loads(self.projects_json))

    def reaches(self, project_id: str) -> bool:
        return not self.projects or project_id in self.projects


class ProjectRow(Table):
    __tablename__ = "projects"
    __table_args__ = (UniqueConstraint("id", name="projects_by_id"),)

    number: Mapped[int] = mapped_column(primary_key=True)
    id: Mapped[str]
    last_change: Mapped[int] = mapped_column(BigInteger)


class Token(Table):
    """The random name of one change to a project. Cursors and receipts are tokens."""

    __tablename__ = "history"

    token: Mapped[str] = mapped_column(primary_key=True)
    project: Mapped[int]
    change: Mapped[int] = mapped_column(BigInteger)


class Collection(Table):
    """The memories of a project that belong to the team, or that are private to one user."""

    __tablename__ = "collections"
    __table_args__ = (UniqueConstraint("owner", "project", name="collections_by_owner"),)

    number: Mapped[int] = mapped_column(primary_key=True, init=False)
    project: Mapped[int]
    owner: Mapped[str]  # A user's name, or TEAM_OWNER.
    created_at: Mapped[float]
    changed_at: Mapped[float]
    project_name: Mapped[str] = mapped_column(default="")
    memory_count: Mapped[int] = mapped_column(default=0)
    size: Mapped[int] = mapped_column(BigInteger, default=0)


class StoredMemory(Table):
    """A memory, or the tombstone of a forgotten one. A change replaces the whole row."""

    __tablename__ = "memories"
    __table_args__ = (
        Index("memories_by_id", "project", "author", "id", unique=True),
        Index("memories_by_memory_id", "memory_id", unique=True),
        Index("memories_by_change", "collection", "change", unique=True),
        Index("memories_by_age", "collection", "number", unique=True),
    )

    id: Mapped[str]  # Chosen by the client.
    author: Mapped[str]
    audience: Mapped[str]
    memory_id: Mapped[str] = mapped_column(default_factory=lambda: f"mem_{secrets.token_hex(16)}")
    forgotten: Mapped[bool] = mapped_column(default=False)
    edited: Mapped[bool] = mapped_column(default=False)
    category: Mapped[str] = mapped_column(default="")
    user_label: Mapped[str] = mapped_column(default="")
    agent_label: Mapped[str] = mapped_column(default="")
    size: Mapped[int] = mapped_column(default=0)  # Bytes of content and metadata.
    metadata_json: Mapped[str] = mapped_column(default="{}")
    content: Mapped[str] = mapped_column(default="")

    # ProjectWriter sets the rest. Within a project, a newer memory has a higher number.
    number: Mapped[int] = mapped_column(
        BigInteger().with_variant(Integer, "sqlite"), primary_key=True, autoincrement=False, default=0
    )
    project: Mapped[int] = mapped_column(default=0)
    collection: Mapped[int] = mapped_column(default=0)
    change: Mapped[int] = mapped_column(BigInteger, default=0)
    token: Mapped[str] = mapped_column(default="")
    stored_at: Mapped[float] = mapped_column(default=0)

    def with_text(self, content: str, metadata: dict[str, Any] | None) -> "StoredMemory":
        """Return a copy with this content, and with this metadata unless it is None."""
        metadata_json = self.metadata_json
        if metadata is not None:
            metadata_json = compact_json(metadata)
        size = len(content.encode()) + len(metadata_json.encode())
        return replace(self, content=content, metadata_json=metadata_json, size=size)

    def tombstone(self) -> "StoredMemory":
        return StoredMemory(self.id, self.author, self.audience, self.memory_id, forgotten=True)


def compact_json(metadata: dict[str, Any]) -> str:
    return json.dumps(metadata, ensure_ascii=False, separators=(",", ":"))
