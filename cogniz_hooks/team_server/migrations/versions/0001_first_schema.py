"""The first schema."""

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
)

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "keys",
        Column("id", Text, primary_key=True),
        Column("digest", Text, nullable=False),
        Column("user_name", Text, nullable=False),
        Column("projects", Text, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("revoked_at", Double),
        UniqueConstraint("digest", name="keys_by_digest"),
    )
    op.create_table(
        "projects",
        Column("number", Integer, primary_key=True),
        Column("id", Text, nullable=False),
        Column("last_change", BigInteger, nullable=False),
        UniqueConstraint("id", name="projects_by_id"),
    )
    op.create_table(
        "history",
        Column("token", Text, primary_key=True),
        Column("project", Integer, nullable=False),
        Column("change", BigInteger, nullable=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "shelves",
        Column("number", Integer, primary_key=True),
        Column("project", Integer, nullable=False),
        Column("owner", Text, nullable=False),
        Column("project_name", Text, nullable=False),
        Column("memories", Integer, nullable=False),
        Column("size", BigInteger, nullable=False),
        Column("last_place", Integer, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("changed_at", Double, nullable=False),
        UniqueConstraint("owner", "project", name="shelves_by_owner"),
    )
    op.create_table(
        "records",
        Column("project", Integer, primary_key=True),
        Column("author", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("memory_id", Text, nullable=False),
        Column("audience", Text, nullable=False),
        Column("shelf", Integer, nullable=False),
        Column("place", Integer),
        Column("arrival", BigInteger, nullable=False),
        Column("change", BigInteger, nullable=False),
        Column("token", Text, nullable=False),
        Column("stored_at", Double, nullable=False),
        Column("forgotten", Boolean, nullable=False),
        Column("edited", Boolean, nullable=False),
        Column("size", Integer, nullable=False),
        Column("user_label", Text, nullable=False),
        Column("agent_label", Text, nullable=False),
        Column("category", Text, nullable=False),
        Column("terms", LargeBinary, nullable=False),
        Column("metadata", Text, nullable=False),
        Column("content", Text, nullable=False),
        Index("records_by_memory_id", "memory_id", unique=True),
        Index("records_by_change", "shelf", "change", unique=True),
        Index("records_by_place", "shelf", "place", unique=True),
    )
    op.create_table(
        "postings",
        Column("term", BigInteger, primary_key=True),
        Column("shelf", Integer, primary_key=True),
        Column("place", Integer, primary_key=True),
        sqlite_with_rowid=False,
    )
