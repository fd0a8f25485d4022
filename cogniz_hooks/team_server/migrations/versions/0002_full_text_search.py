"""Replace `postings` with the database's own full-text index, and give each memory a number.

The index is left empty. The server fills it in the same transaction, with the terms of its own version.
"""

from alembic import op

revision = "0002"
down_revision = "0001"

_SQLITE_TYPES = {"serial": "INTEGER", "big_key": "INTEGER", "double": "DOUBLE"}
_POSTGRESQL_TYPES = {"serial": "SERIAL", "big_key": "BIGINT", "double": "DOUBLE PRECISION"}

_TABLES = """
    DROP TABLE postings;

    CREATE TABLE collections (
        number {serial} NOT NULL PRIMARY KEY, project INTEGER NOT NULL, owner TEXT NOT NULL,
        project_name TEXT NOT NULL, memory_count INTEGER NOT NULL, size BIGINT NOT NULL,
        created_at {double} NOT NULL, changed_at {double} NOT NULL,
        CONSTRAINT collections_by_owner UNIQUE (owner, project)
    );
    INSERT INTO collections (project, owner, project_name, memory_count, size, created_at, changed_at)
    SELECT project, owner, project_name, memories, size, created_at, changed_at FROM shelves;

    CREATE TABLE memories (
        number {big_key} NOT NULL PRIMARY KEY, project INTEGER NOT NULL, collection INTEGER NOT NULL,
        author TEXT NOT NULL, id TEXT NOT NULL, memory_id TEXT NOT NULL, audience TEXT NOT NULL,
        change BIGINT NOT NULL, token TEXT NOT NULL, stored_at {double} NOT NULL,
        forgotten BOOLEAN NOT NULL, edited BOOLEAN NOT NULL, size INTEGER NOT NULL,
        user_label TEXT NOT NULL, agent_label TEXT NOT NULL, category TEXT NOT NULL,
        metadata_json TEXT NOT NULL, content TEXT NOT NULL
    );
    INSERT INTO memories
    SELECT records.project * 4294967296 + arrival, records.project, collections.number,
        author, id, memory_id, audience, change, token, stored_at, forgotten, edited, records.size,
        user_label, agent_label, category, metadata, content
    FROM records
    JOIN shelves ON shelves.number = records.shelf
    JOIN collections ON collections.project = shelves.project AND collections.owner = shelves.owner
    ORDER BY 1;
    CREATE UNIQUE INDEX memories_by_id ON memories (project, author, id);
    CREATE UNIQUE INDEX memories_by_memory_id ON memories (memory_id);
    CREATE UNIQUE INDEX memories_by_change ON memories (collection, change);
    CREATE UNIQUE INDEX memories_by_age ON memories (collection, number);

    DROP TABLE records;
    DROP TABLE shelves;
"""
_SQLITE_INDEX = """
    CREATE VIRTUAL TABLE search_index USING fts5(terms, tokenize = ascii, detail = none, columnsize = 0)
"""
# Each term of a query reads the whole pending list, so that is kept short.
_POSTGRESQL_INDEX = """
    CREATE TABLE search_index (rowid BIGINT PRIMARY KEY, terms TSVECTOR NOT NULL);
    CREATE INDEX search_index_terms ON search_index USING gin (terms) WITH (gin_pending_list_limit = 512)
"""


def upgrade() -> None:
    if op.get_bind().dialect.name == "sqlite":
        script = _TABLES.format(**_SQLITE_TYPES) + _SQLITE_INDEX
    else:
        script = _TABLES.format(**_POSTGRESQL_TYPES) + _POSTGRESQL_INDEX
    for statement in script.split(";"):
        op.execute(statement)
