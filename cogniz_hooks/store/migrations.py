"""The store's formats, as the steps that lead from an empty file to the current one.

A released step is frozen: it has its own SQL and uses nothing else of the product. What can be derived
from the memories (the search index, visibility, tasks) is made anew after the last step.
"""

import json
import re
import sqlite3
from collections import defaultdict

_FORMAT_1_TABLES = """
    CREATE TABLE memories (row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT
        NULL, created_at REAL NOT NULL, updated_at REAL NOT NULL, sealed INTEGER NOT NULL, is_bare INTEGER
        NOT NULL, is_hidden INTEGER NOT NULL DEFAULT 0, session TEXT NOT NULL, branch TEXT NOT NULL, agent
        TEXT NOT NULL, author TEXT NOT NULL, audience TEXT NOT NULL, supersedes TEXT NOT NULL, earlier TEXT
        NOT NULL, source TEXT NOT NULL, owner TEXT NOT NULL, disputed_by TEXT NOT NULL, files TEXT NOT NULL,
        text TEXT NOT NULL);
    CREATE INDEX memories_by_time ON memories (created_at);
    CREATE INDEX memories_by_kind ON memories (kind, created_at);
    CREATE INDEX memories_by_session ON memories (session, created_at) WHERE session != '';
    CREATE INDEX turns_by_branch ON memories (branch, created_at) WHERE kind = 'turn';
    CREATE INDEX open_memories ON memories (updated_at) WHERE NOT sealed;
    CREATE TABLE corrections (of_id TEXT NOT NULL, row INTEGER NOT NULL, PRIMARY KEY (of_id, row)) WITHOUT
        ROWID;
    CREATE TABLE tombstones (id TEXT PRIMARY KEY, forgotten_at REAL NOT NULL, is_only_here INTEGER NOT NULL)
        WITHOUT ROWID;
    CREATE TABLE feedback (row INTEGER PRIMARY KEY, score INTEGER NOT NULL);
    CREATE TABLE cues (key INTEGER NOT NULL, row INTEGER NOT NULL, PRIMARY KEY (key, row)) WITHOUT ROWID;
    CREATE INDEX cues_by_row ON cues (row);
    CREATE TABLE evidence (row INTEGER PRIMARY KEY, marks TEXT NOT NULL);
    CREATE TABLE moves (path TEXT NOT NULL, target TEXT NOT NULL, PRIMARY KEY (path, target)) WITHOUT ROWID;
    CREATE TABLE vectors (row INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE sessions (id TEXT PRIMARY KEY, turn TEXT NOT NULL DEFAULT '', prompts INTEGER NOT NULL
        DEFAULT 0, compacted_at REAL NOT NULL DEFAULT 0, is_failing INTEGER NOT NULL DEFAULT 0, head TEXT
        NOT NULL DEFAULT '', visited TEXT NOT NULL DEFAULT '', is_briefed INTEGER NOT NULL DEFAULT 0,
        last_event TEXT NOT NULL DEFAULT '') WITHOUT ROWID;
    CREATE TABLE calls (key INTEGER PRIMARY KEY, at REAL NOT NULL);
    CREATE TABLE turn_owners (turn TEXT PRIMARY KEY, session TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE injections (number INTEGER PRIMARY KEY, session TEXT NOT NULL, agent TEXT NOT NULL, turn_id
        TEXT NOT NULL, event TEXT NOT NULL, at REAL NOT NULL, reason TEXT NOT NULL, size INTEGER NOT NULL);
    CREATE INDEX injections_by_session ON injections (session, at);
    CREATE TABLE quotations (injection INTEGER NOT NULL, row INTEGER NOT NULL, is_settled INTEGER NOT NULL,
        shown TEXT NOT NULL);
    CREATE INDEX quotations_by_injection ON quotations (injection);
    CREATE INDEX quotations_by_row ON quotations (row);
    CREATE TABLE remotes (url TEXT PRIMARY KEY, connected_at REAL NOT NULL, project TEXT NOT NULL DEFAULT
        '', origin TEXT NOT NULL DEFAULT '', reached_at REAL NOT NULL DEFAULT 0, pulled_at REAL NOT NULL
        DEFAULT 0, memo TEXT NOT NULL DEFAULT '{}', key_mark TEXT NOT NULL DEFAULT '', user TEXT NOT NULL
        DEFAULT '', has_foreign_records INTEGER NOT NULL DEFAULT 0, indexes_later INTEGER NOT NULL DEFAULT
        0, fault_kind TEXT NOT NULL DEFAULT '', fault TEXT NOT NULL DEFAULT '', failing_since REAL NOT NULL
        DEFAULT 0, retry_at REAL NOT NULL DEFAULT 0, slow_until REAL NOT NULL DEFAULT 0) WITHOUT ROWID;
    CREATE TABLE outbox (number INTEGER PRIMARY KEY AUTOINCREMENT, url TEXT NOT NULL, memory_id TEXT NOT
        NULL, action TEXT NOT NULL, audience TEXT NOT NULL, queued_at REAL NOT NULL, may_have_arrived
        INTEGER NOT NULL DEFAULT 0, strikes INTEGER NOT NULL DEFAULT 0, retry_at REAL NOT NULL DEFAULT 0,
        refusal TEXT NOT NULL DEFAULT '', UNIQUE (url, memory_id));
    CREATE INDEX outbox_by_memory ON outbox (memory_id);
    CREATE TABLE copies (url TEXT NOT NULL, remote_id TEXT NOT NULL, memory_id TEXT NOT NULL, audience TEXT
        NOT NULL, is_tombstone INTEGER NOT NULL, is_whole INTEGER NOT NULL, was_listed INTEGER NOT NULL,
        PRIMARY KEY (url, remote_id)) WITHOUT ROWID;
    CREATE INDEX copies_by_memory ON copies (memory_id);
    CREATE TABLE jobs (number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, argument TEXT NOT NULL,
        at REAL NOT NULL);
    CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE search_documents (id INTEGER PRIMARY KEY, conversation TEXT NOT NULL, created_at REAL NOT
        NULL, written INTEGER NOT NULL, subject TEXT NOT NULL, files TEXT NOT NULL, stop_words TEXT NOT
        NULL, body TEXT NOT NULL);
    CREATE INDEX search_conversations ON search_documents (conversation) WHERE conversation != '';
    CREATE VIRTUAL TABLE search_postings USING fts5 (subject, files, stop_words, body,
        content=search_documents, content_rowid=id, tokenize=ascii, detail=none, columnsize=0);
    CREATE TABLE search_totals (id INTEGER PRIMARY KEY, documents INTEGER NOT NULL, size INTEGER NOT NULL);
"""

_FORMAT_2_TABLES = """
    ALTER TABLE memories RENAME TO old_memories;
    CREATE TABLE memories (row INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE,
        kind TEXT NOT NULL, created_at REAL NOT NULL, updated_at REAL NOT NULL, sealed INTEGER NOT NULL,
        is_bare INTEGER NOT NULL, is_hidden INTEGER NOT NULL DEFAULT 0, session TEXT NOT NULL,
        branch TEXT NOT NULL, agent TEXT NOT NULL, author TEXT NOT NULL, audience TEXT NOT NULL,
        origin TEXT NOT NULL, route TEXT NOT NULL, owner TEXT NOT NULL, disputed_by TEXT NOT NULL,
        task TEXT NOT NULL, supersedes TEXT NOT NULL, earlier TEXT NOT NULL, derives_from TEXT NOT NULL,
        files TEXT NOT NULL, parts TEXT NOT NULL, evidence TEXT NOT NULL, extra TEXT NOT NULL,
        document TEXT NOT NULL, rule TEXT NOT NULL);
    CREATE TABLE links (target TEXT NOT NULL, relation TEXT NOT NULL, row INTEGER NOT NULL,
        PRIMARY KEY (target, relation, row)) WITHOUT ROWID;
    CREATE TABLE sketches (block INTEGER PRIMARY KEY, signs BLOB NOT NULL);
"""

_FORMAT_2_MEMORIES = """
    INSERT INTO memories SELECT row, id, kind, created_at, updated_at, sealed, is_bare, is_hidden, session,
        branch, agent, author, audience,
        CASE WHEN source = 'git' OR kind = 'commit' THEN 'git'
            WHEN source IN ('session', 'agent notes') OR kind = 'turn' THEN 'capture'
            WHEN kind IN ('solution', 'handoff') AND session != '' THEN 'capture'
            WHEN agent = '' THEN 'user'
            WHEN source = 'written' OR author != '' THEN 'agent'
            ELSE 'capture' END,
        CASE WHEN source IN ('file', 'remote') THEN source ELSE 'here' END,
        owner, disputed_by, '', supersedes, words_as_json(earlier), '[]', files, parts_as_json(kind, text),
        coalesce(marks, 'null'), '{}', '', '{}'
        FROM old_memories LEFT JOIN evidence USING (row);
    INSERT INTO links SELECT of_id, 'supersedes', row FROM corrections;
    DROP TABLE old_memories;
    DROP TABLE corrections;
    DROP TABLE evidence;
    ALTER TABLE remotes RENAME COLUMN key_mark TO key_digest;
    ALTER TABLE sessions ADD COLUMN folder TEXT NOT NULL DEFAULT '';
    ALTER TABLE sessions ADD COLUMN nudges INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE sessions ADD COLUMN has_ended INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE outbox RENAME COLUMN strikes TO failure_score;
    CREATE INDEX memories_by_time ON memories (created_at);
    CREATE INDEX memories_by_kind ON memories (kind, created_at);
    CREATE INDEX memories_by_session ON memories (session, created_at) WHERE session != '';
    CREATE INDEX turns_by_branch ON memories (branch, created_at) WHERE kind = 'turn';
    CREATE INDEX open_memories ON memories (updated_at) WHERE NOT sealed;
    CREATE INDEX memories_by_author ON memories (author);
    CREATE INDEX unread_commits ON memories (kind, route, created_at)
        WHERE kind = 'commit' AND route = 'here' AND evidence = 'null';
"""

_FORMAT_2_INJECTIONS = """
    ALTER TABLE injections ADD COLUMN prompt_digest TEXT NOT NULL DEFAULT '';
    ALTER TABLE injections ADD COLUMN passages TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE passage_sources (memory_id TEXT NOT NULL, injection INTEGER NOT NULL,
        PRIMARY KEY (memory_id, injection)) WITHOUT ROWID
"""

# Format 1 lost a share that was made while logged out.
_FORMAT_2_LOST_SHARES = """
    INSERT OR IGNORE INTO outbox (url, memory_id, action, audience, queued_at)
        SELECT url, id, 'store', '', strftime('%s', 'now') FROM memories JOIN copies ON memory_id = id
        WHERE memories.audience = 'team' AND owner = '' AND NOT is_tombstone
        GROUP BY url, id HAVING max(copies.audience = 'team') = 0
"""

_FORMAT_1_LABELS = {
    "Asked": "asked",
    "Changed": "changed",
    "Ran": "ran",
    "Failed": "failed",
    "Passed": "passed",
    "Found": "found",
    "Tasks": "todo",
    "Answer": "answered",
}


def _format_1(db: sqlite3.Connection) -> None:
    _run(db, _FORMAT_1_TABLES)


def _format_2(db: sqlite3.Connection) -> None:
    """Typed parts, origin, links and tasks. Evidence moves into its memory."""
    _drop_forgotten_quotations(db)
    db.create_function("words_as_json", 1, lambda words: json.dumps(words.split()))
    db.create_function("parts_as_json", 2, _parts_as_json)
    _run(db, _FORMAT_2_TABLES + _FORMAT_2_MEMORIES + _FORMAT_2_LOST_SHARES)
    _run(db, _FORMAT_2_INJECTIONS)
    for key, sections in db.execute("SELECT key, value FROM state WHERE key GLOB 'document:*'").fetchall():
        # Each section is listed with the digest of its text, and then the ids of its versions.
        for memory_id in re.findall(r"[0-9a-f]{24}", sections):
            db.execute("UPDATE memories SET document = ? WHERE id = ?", (key.partition(":")[2], memory_id))


def _parts_as_json(kind: str, text: str) -> str:
    if kind not in ("turn", "solution"):
        return json.dumps([["plain", text]], ensure_ascii=False)
    parts = []
    # A part's further lines are indented. A block that has other lines is kept as it is.
    for block in re.split(r"\n(?!  )", text):
        label, separator, rest = block.partition(": ")
        if separator and label in _FORMAT_1_LABELS:
            parts.append([_FORMAT_1_LABELS[label], rest.replace("\n  ", "\n")])
        elif parts and parts[-1][0] == "plain":
            parts[-1][1] += f"\n{block}"
        else:
            parts.append(["plain", block])
    return json.dumps(parts, ensure_ascii=False)


def _drop_forgotten_quotations(db: sqlite3.Connection) -> None:
    """A brief of format 1 filed lines of a session's earlier turns under its last, out of forget's reach."""
    if not db.execute("SELECT 1 FROM tombstones").fetchone():
        return
    quoted = "quotations JOIN memories USING (row) WHERE kind = 'turn' AND session != ''"
    words_of_session: dict[str, set[str]] = defaultdict(set)
    kept_texts = f"SELECT session, text FROM memories WHERE session IN (SELECT session FROM {quoted})"
    for session, text in db.execute(kept_texts):
        words_of_session[session].update(re.findall(r"\w+", text))
    for rowid, session, shown in db.execute(
        f"SELECT quotations.rowid, session, shown FROM {quoted}"
    ).fetchall():
        kept = []
        for line in shown.split("\n"):
            without_label = re.sub(r"^[A-Z][a-z ]+: |\w*…\w*", "", line)
            if words_of_session[session].issuperset(re.findall(r"\w+", without_label)):
                kept.append(line)
        db.execute("UPDATE quotations SET shown = ? WHERE rowid = ?", ("\n".join(kept), rowid))


def _run(db: sqlite3.Connection, script: str) -> None:
    """`executescript` would commit the transaction that a migration must stay inside."""
    for statement in script.split(";"):
        db.execute(statement)


# Append only. A store of format N has had the first N.
MIGRATIONS = [_format_1, _format_2]
