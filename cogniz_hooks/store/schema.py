"""The tables, as the steps that lead from an empty file to the current format."""

from __future__ import annotations

from cogniz_hooks.store import search_index

_FORMAT_1 = (
    """CREATE TABLE memories (
        row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
        created_at REAL NOT NULL, updated_at REAL NOT NULL, sealed INTEGER NOT NULL,
        is_bare INTEGER NOT NULL, is_hidden INTEGER NOT NULL DEFAULT 0,
        session TEXT NOT NULL, branch TEXT NOT NULL, agent TEXT NOT NULL, author TEXT NOT NULL,
        audience TEXT NOT NULL, supersedes TEXT NOT NULL, earlier TEXT NOT NULL, source TEXT NOT NULL,
        owner TEXT NOT NULL, disputed_by TEXT NOT NULL, files TEXT NOT NULL, text TEXT NOT NULL)""",
    "CREATE INDEX memories_by_time ON memories (created_at)",
    "CREATE INDEX memories_by_kind ON memories (kind, created_at)",
    "CREATE INDEX memories_by_session ON memories (session, created_at) WHERE session != ''",
    "CREATE INDEX turns_by_branch ON memories (branch, created_at) WHERE kind = 'turn'",
    "CREATE INDEX open_memories ON memories (updated_at) WHERE NOT sealed",
    """CREATE TABLE corrections (
        of_id TEXT NOT NULL, row INTEGER NOT NULL, PRIMARY KEY (of_id, row)) WITHOUT ROWID""",
    """CREATE TABLE tombstones (
        id TEXT PRIMARY KEY, forgotten_at REAL NOT NULL, is_only_here INTEGER NOT NULL) WITHOUT ROWID""",
    "CREATE TABLE feedback (row INTEGER PRIMARY KEY, score INTEGER NOT NULL)",
    "CREATE TABLE cues (key INTEGER NOT NULL, row INTEGER NOT NULL, PRIMARY KEY (key, row)) WITHOUT ROWID",
    "CREATE INDEX cues_by_row ON cues (row)",
    "CREATE TABLE evidence (row INTEGER PRIMARY KEY, marks TEXT NOT NULL)",
    "CREATE TABLE moves (path TEXT NOT NULL, target TEXT NOT NULL, PRIMARY KEY (path, target)) WITHOUT ROWID",
    "CREATE TABLE vectors (row INTEGER PRIMARY KEY, vector BLOB NOT NULL)",
    """CREATE TABLE sessions (
        id TEXT PRIMARY KEY, turn TEXT NOT NULL DEFAULT '', prompts INTEGER NOT NULL DEFAULT 0,
        compacted_at REAL NOT NULL DEFAULT 0, is_failing INTEGER NOT NULL DEFAULT 0,
        head TEXT NOT NULL DEFAULT '', visited TEXT NOT NULL DEFAULT '',
        is_briefed INTEGER NOT NULL DEFAULT 0, last_event TEXT NOT NULL DEFAULT '') WITHOUT ROWID""",
    "CREATE TABLE calls (key INTEGER PRIMARY KEY, at REAL NOT NULL)",
    "CREATE TABLE turn_owners (turn TEXT PRIMARY KEY, session TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE injections (
        number INTEGER PRIMARY KEY, session TEXT NOT NULL, agent TEXT NOT NULL, turn_id TEXT NOT NULL,
        event TEXT NOT NULL, at REAL NOT NULL, reason TEXT NOT NULL, size INTEGER NOT NULL)""",
    "CREATE INDEX injections_by_session ON injections (session, at)",
    """CREATE TABLE quotations (
        injection INTEGER NOT NULL, row INTEGER NOT NULL, is_settled INTEGER NOT NULL,
        shown TEXT NOT NULL)""",
    "CREATE INDEX quotations_by_injection ON quotations (injection)",
    "CREATE INDEX quotations_by_row ON quotations (row)",
    """CREATE TABLE remotes (
        url TEXT PRIMARY KEY, connected_at REAL NOT NULL, project TEXT NOT NULL DEFAULT '',
        origin TEXT NOT NULL DEFAULT '', reached_at REAL NOT NULL DEFAULT 0,
        pulled_at REAL NOT NULL DEFAULT 0, memo TEXT NOT NULL DEFAULT '{}',
        key_mark TEXT NOT NULL DEFAULT '', user TEXT NOT NULL DEFAULT '',
        has_foreign_records INTEGER NOT NULL DEFAULT 0, indexes_later INTEGER NOT NULL DEFAULT 0,
        fault_kind TEXT NOT NULL DEFAULT '', fault TEXT NOT NULL DEFAULT '',
        failing_since REAL NOT NULL DEFAULT 0, retry_at REAL NOT NULL DEFAULT 0,
        slow_until REAL NOT NULL DEFAULT 0) WITHOUT ROWID""",
    """CREATE TABLE outbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL, memory_id TEXT NOT NULL,
        action TEXT NOT NULL, audience TEXT NOT NULL, queued_at REAL NOT NULL,
        may_have_arrived INTEGER NOT NULL DEFAULT 0,
        strikes INTEGER NOT NULL DEFAULT 0, retry_at REAL NOT NULL DEFAULT 0,
        refusal TEXT NOT NULL DEFAULT '', UNIQUE (url, memory_id))""",
    "CREATE INDEX outbox_by_memory ON outbox (memory_id)",
    """CREATE TABLE copies (
        url TEXT NOT NULL, remote_id TEXT NOT NULL, memory_id TEXT NOT NULL, audience TEXT NOT NULL,
        is_tombstone INTEGER NOT NULL, is_whole INTEGER NOT NULL, was_listed INTEGER NOT NULL,
        PRIMARY KEY (url, remote_id)) WITHOUT ROWID""",
    "CREATE INDEX copies_by_memory ON copies (memory_id)",
    """CREATE TABLE jobs (
        number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, argument TEXT NOT NULL,
        at REAL NOT NULL)""",
    "CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    *search_index.SCHEMA,
)

# Append only: a released step never changes.
MIGRATIONS = (_FORMAT_1,)
FORMAT = len(MIGRATIONS)
