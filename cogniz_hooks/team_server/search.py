"""Search and list memories, and keep the full-text index: FTS5 in SQLite, a tsvector in PostgreSQL.

`search_index` has a row of terms for each memory. They are hashed, since PostgreSQL keeps a deleted word in
its index until that is rebuilt.

The database finds the matches, but its ranking function is not used. FTS5's takes a word's rarity from all
rows, which would tell what others' private memories hold, and PostgreSQL's ignores rarity.
"""

import json
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b

from sqlalchemy import BigInteger, Integer, Select, cast, column, func, select, text
from sqlalchemy.orm import Session

from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.team_server.tables import Collection, StoredMemory

# A row's id is its memory's number times _LENGTH_CLASSES, plus the class of its length. FTS5 gives ids
# straight from its index, whereas reading a column for each match would double the cost of a search.
_LENGTH_CLASSES = 16
_TERMS_PER_CLASS = 16
_PENALTY_PER_CLASS = 0.025  # Small, so that holding another word counts for more than being short.

_ADD = text("INSERT INTO search_index (rowid, terms) VALUES (:rowid, :terms)")
_REMOVE = text("DELETE FROM search_index WHERE rowid >= :first AND rowid < :first + :count")
# `:wanted` is a JSON object that maps each indexed form to its term.
_MATCHES = {
    "sqlite": """
        SELECT wanted.value AS term, search_index.rowid AS rowid
        FROM json_each(:wanted) AS wanted CROSS JOIN search_index WHERE search_index MATCH wanted.key
    """,
    "postgresql": """
        SELECT wanted.value AS term, rowid
        FROM json_each_text(CAST(:wanted AS json)) AS wanted
        JOIN search_index ON terms @@ CAST(wanted.key AS tsquery)
    """,
}


def add_to_index(session: Session, memories: Sequence[StoredMemory]) -> None:
    rows = []
    for memory in memories:
        if memory.forgotten:
            continue
        terms = terms_of(memory.content)
        length_class = min(len(terms) // _TERMS_PER_CLASS, _LENGTH_CLASSES - 1)
        indexed = " ".join(_indexed_form(term, memory.collection) for term in set(terms))
        rows.append({"rowid": memory.number * _LENGTH_CLASSES + length_class, "terms": indexed})
    if rows:
        session.execute(_ADD, rows)


def remove_from_index(session: Session, memories: Sequence[StoredMemory]) -> None:
    for memory in memories:
        session.execute(_REMOVE, {"first": memory.number * _LENGTH_CLASSES, "count": _LENGTH_CLASSES})


def fill_empty_index(session: Session) -> None:
    """Index every memory if none is indexed. When terms change, a migration need only empty the index."""
    if session.scalar(text("SELECT 1 FROM search_index LIMIT 1")):
        return
    everything = select(StoredMemory).order_by(StoredMemory.number).execution_options(yield_per=500)
    for memories in session.scalars(everything).partitions():
        add_to_index(session, memories)


def newest(
    session: Session, collections: list[Collection], labels: dict[str, str], limit: int, offset: int
) -> list[tuple[StoredMemory, float | None]]:
    """List the memories that have these labels, newest first and with no relevance."""
    numbers: list[int] = []
    for collection in collections:  # One at a time, the database can walk an index and stop early.
        newest_first = _labelled([collection], labels).order_by(StoredMemory.number.desc())
        numbers += session.scalars(newest_first.limit(offset + limit))
    page = sorted(numbers, reverse=True)[offset : offset + limit]
    return _with_memories(session, dict.fromkeys(page))


def best_matches(
    session: Session,
    collections: list[Collection],
    labels: dict[str, str],
    query: str,
    limit: int,
    offset: int,
) -> list[tuple[StoredMemory, float | None]]:
    """Rank the memories that hold any term of the query, each with a relevance from 0 to 1."""
    wanted = {}
    for term in terms_of(query):
        for collection in collections:
            wanted[_indexed_form(term, collection.number)] = term
    dialect = session.get_bind().dialect.name
    if dialect == "postgresql":  # A GIN index can be read in no other way.
        session.execute(text("SET LOCAL enable_bitmapscan = on"))
    matching = text(_MATCHES[dialect]).bindparams(wanted=json.dumps(wanted))
    matches = matching.columns(column("term"), column("rowid", BigInteger)).cte("matches")

    # BM25's measure of rarity. As whole numbers, weights add up alike in any order, so that ties are exact.
    memory_count = sum(collection.memory_count for collection in collections)
    rarity = func.ln((memory_count + 1) / (func.count() + 0.5))
    weight = cast(1000 * rarity + 1, Integer).label("weight")
    weights = select(matches.c.term, weight).group_by(matches.c.term).cte("weights")
    all_weight = select(func.sum(weights.c.weight)).scalar_subquery()

    number = matches.c.rowid // _LENGTH_CLASSES
    penalty = (matches.c.rowid % _LENGTH_CLASSES) * _PENALTY_PER_CLASS
    relevance = (func.sum(weights.c.weight) / (all_weight * (1 + penalty))).label("relevance")
    ranking = (
        select(number.label("number"), relevance)
        .join_from(matches, weights, weights.c.term == matches.c.term)
        .group_by(matches.c.rowid)
        .order_by(relevance.desc(), matches.c.rowid.desc())
    )
    if labels:
        ranking = ranking.where(number.in_(_labelled(collections, labels)))
    page = session.execute(ranking.limit(limit).offset(offset))
    return _with_memories(session, {row.number: round(float(row.relevance), 4) for row in page})


def _indexed_form(term: str, collection: int) -> str:
    """The collection is part of the word, so that a search reads only what its caller may see."""
    return f"{collection}x{_hashed(term)}"


@lru_cache(maxsize=50_000)
def _hashed(term: str) -> str:
    return blake2b(term.encode(), digest_size=6).hexdigest()


def _labelled(collections: list[Collection], labels: dict[str, str]) -> Select[int]:
    """Select the numbers of the memories in these collections that have these labels."""
    is_visible = StoredMemory.collection.in_([collection.number for collection in collections])
    return select(StoredMemory.number).where(is_visible).filter_by(forgotten=False, **labels)


def _with_memories(
    session: Session, relevances: dict[int, float | None]
) -> list[tuple[StoredMemory, float | None]]:
    memories = session.scalars(select(StoredMemory).where(StoredMemory.number.in_(relevances)))
    by_number = {memory.number: memory for memory in memories}
    return [(by_number[number], relevance) for number, relevance in relevances.items()]
