"""The schema as it is now. A change here needs a new file in migrations/versions."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

schema = MetaData()

keys = Table(
    "keys",
    schema,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("user_name", Text, nullable=False),
    Column("projects", Text, nullable=False),  # A JSON array; empty for all.
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
    UniqueConstraint("digest", name="keys_by_digest"),
)

projects = Table(
    "projects",
    schema,
    Column("number", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("last_change", BigInteger, nullable=False),
    UniqueConstraint("id", name="projects_by_id"),
)

history = Table(
    "history",
    schema,
    Column("token", Text, primary_key=True),
    Column("project", Integer, nullable=False),
    Column("change", BigInteger, nullable=False),
    sqlite_with_rowid=False,
)

shelves = Table(
    "shelves",
    schema,
    Column("number", Integer, primary_key=True),
    Column("project", Integer, nullable=False),
    Column("owner", Text, nullable=False),  # Empty for the team's.
    Column("project_name", Text, nullable=False),
    Column("memories", Integer, nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("last_place", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("changed_at", Double, nullable=False),
    UniqueConstraint("owner", "project", name="shelves_by_owner"),
)

records = Table(
    "records",
    schema,
    Column("project", Integer, primary_key=True),
    Column("author", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("memory_id", Text, nullable=False),
    Column("audience", Text, nullable=False),
    Column("shelf", Integer, nullable=False),
    Column("place", Integer),  # Counts along the shelf. A tombstone has none.
    Column("arrival", BigInteger, nullable=False),  # The change that put it on this shelf.
    Column("change", BigInteger, nullable=False),  # Its latest.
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

postings = Table(
    "postings",
    schema,
    Column("term", BigInteger, primary_key=True),
    Column("shelf", Integer, primary_key=True),
    Column("place", Integer, primary_key=True),
    sqlite_with_rowid=False,
)
