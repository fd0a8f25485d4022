"""The full-text index: for each term on each shelf, the places of the records that hold it.

Neither database's own index can stop after a term's newest matches, nor judge a word's rarity without
counting what the caller may not see. A term is kept as a hash of eight bytes.
"""

import json
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from hashlib import blake2b
from typing import Any

from sqlalchemy import Connection, TextClause, text

from cogniz_hooks.server import limits
from cogniz_hooks.store.terms import terms_of

TERM = struct.Struct("<q")
_MOST_REPEATS = 3

Entry = tuple[int, int, bytes]  # A record's shelf, place and terms.

# Terms travel as one JSON array, which costs far less than a parameter each.
_GIVEN_TERMS = {
    "sqlite": "SELECT value AS term FROM json_each(:terms)",
    "postgresql": "SELECT CAST(value AS bigint) AS term FROM json_array_elements_text(CAST(:terms AS json))",
}
_JSON_ARRAY = {"sqlite": "json_group_array(place)", "postgresql": "CAST(json_agg(place) AS text)"}
_ADD = "INSERT INTO postings (term, shelf, place) SELECT term, :shelf, :place FROM ({terms}) AS given"
_REMOVE = "DELETE FROM postings WHERE term IN ({terms}) AND shelf = :shelf AND place = :place"
_NEWEST = """
    SELECT term, (
        SELECT {array} FROM (
            SELECT place FROM postings WHERE term = given.term AND shelf = :shelf
            ORDER BY place DESC LIMIT {depth}
        ) AS newest
    ) FROM ({terms}) AS given
"""


def terms_in(content: str) -> bytes:
    """Kept with the record, to rank it by and to find its postings again."""
    counts = Counter(terms_of(content)).most_common(limits.TERMS_OF_A_RECORD)
    return b"".join(hashed(term) * min(count, _MOST_REPEATS) for term, count in counts)


def hashed(term: str) -> bytes:
    return blake2b(term.encode(), digest_size=TERM.size).digest()


def add(connection: Connection, entries: Iterable[Entry]) -> None:
    _run_for_each(connection, _ADD, entries)


def remove(connection: Connection, entries: Iterable[Entry]) -> None:
    _run_for_each(connection, _REMOVE, entries)


def newest_places(connection: Connection, shelf: int, terms: Sequence[bytes]) -> dict[bytes, list[int]]:
    given = {"shelf": shelf, "terms": _as_json(b"".join(terms))}
    rows = connection.execute(_statement(_NEWEST, connection.dialect.name), given)
    return {TERM.pack(term): json.loads(places or "[]") for term, places in rows}


def _run_for_each(connection: Connection, template: str, entries: Iterable[Entry]) -> None:
    given: list[dict[str, Any]] = [
        {"shelf": shelf, "place": place, "terms": _as_json(terms)} for shelf, place, terms in entries
    ]
    if given:
        connection.execute(_statement(template, connection.dialect.name), given)


def _as_json(terms: bytes) -> str:
    return json.dumps(list({number for (number,) in TERM.iter_unpack(terms)}))


@cache
def _statement(template: str, dialect: str) -> TextClause:
    parts = {"terms": _GIVEN_TERMS[dialect], "array": _JSON_ARRAY[dialect], "depth": limits.NEWEST_OF_A_TERM}
    return text(template.format(**parts))
