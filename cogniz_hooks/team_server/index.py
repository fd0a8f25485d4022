"""The full-text index: for each term on each shelf, the places of the records that hold it.

Neither database's own index can stop after a term's newest matches, nor judge a word's rarity without
counting what the caller may not see. A term is kept as a hash of eight bytes.
"""

import json
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b

from sqlalchemy import Connection

from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.team_server import limits
from cogniz_hooks.team_server.number_lists import joined, statement

TERM = struct.Struct("<q")
_MOST_REPEATS = 3

Entry = tuple[int, int, bytes]  # A record's shelf, place and terms.

_ADD = "INSERT INTO postings (term, shelf, place) SELECT number, :shelf, :place FROM ({numbers}) AS terms"
_REMOVE = "DELETE FROM postings WHERE term {is_among_numbers} AND shelf = :shelf AND place = :place"
_NEWEST = """
    SELECT number, (
        SELECT CAST({json_array}(place) AS text) FROM (
            SELECT place FROM postings WHERE term = terms.number AND shelf = :shelf
            ORDER BY place DESC LIMIT :depth
        ) AS newest
    ) FROM ({numbers}) AS terms
"""


def terms_in(content: str) -> bytes:
    """Kept with the record, to rank it by and to find its postings again."""
    return packed(terms_of(content))


def packed(terms: Iterable[str]) -> bytes:
    counts = Counter(terms).most_common(limits.TERMS_OF_A_RECORD)
    return b"".join([hashed(term) * min(count, _MOST_REPEATS) for term, count in counts])


@lru_cache(maxsize=50_000)
def hashed(term: str) -> bytes:
    return blake2b(term.encode(), digest_size=TERM.size).digest()


def add(connection: Connection, entries: Iterable[Entry]) -> None:
    _run_for_each(connection, _ADD, entries)


def remove(connection: Connection, entries: Iterable[Entry]) -> None:
    _run_for_each(connection, _REMOVE, entries)


def newest_places(connection: Connection, shelf: int, terms: Sequence[bytes]) -> dict[bytes, list[int]]:
    given = {"shelf": shelf, "numbers": _as_numbers(b"".join(terms)), "depth": limits.NEWEST_OF_A_TERM}
    rows = connection.execute(statement(connection, _NEWEST), given).all()
    return {TERM.pack(term): json.loads(places or "[]") for term, places in rows}


def _run_for_each(connection: Connection, template: str, entries: Iterable[Entry]) -> None:
    given = [
        {"shelf": shelf, "place": place, "numbers": _as_numbers(terms)} for shelf, place, terms in entries
    ]
    if given:
        connection.execute(statement(connection, template), given)


def _as_numbers(terms: bytes) -> str:
    return joined({number for (number,) in TERM.iter_unpack(terms)})
