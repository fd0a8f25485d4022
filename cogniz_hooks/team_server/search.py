"""Find memories on the caller's shelves: the newest, or those that best match some words."""

import math
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from cogniz_hooks.store.terms import terms_of
from cogniz_hooks.team_server import index, limits
from cogniz_hooks.team_server.number_lists import joined, statement
from cogniz_hooks.team_server.shelves import Shelf
from cogniz_hooks.team_server.tables import records

Spot = tuple[int, int]  # A shelf and a place on it.
Postings = dict[int, dict[bytes, list[int]]]  # By shelf and term.
Hit = tuple[Row[Any], float | None]

# BM25, set so that matching another word counts for more than repeating one or being short.
_SATURATION = 0.4
_LENGTH_EFFECT = 0.3
_USUAL_TERMS = 60
_LONGEST = 4  # Times the usual length; longer records are marked down no further.

_AT_PLACES = "FROM records WHERE shelf = :shelf AND place {is_among_numbers}"
_TERMS = f"SELECT place, shelf, arrival, terms {_AT_PLACES}"
_WHOLE = f"SELECT place, memory_id, author, audience, category, content, metadata, stored_at {_AT_PLACES}"
_NEWEST = (
    select(records.c.shelf, records.c.place, records.c.arrival)
    .where(records.c.shelf == bindparam("shelf"), records.c.place.is_not(None))
    .order_by(records.c.place.desc())
    .limit(bindparam("count"))
)


def newest(connection: Connection, shelves: list[Shelf], limit: int, offset: int) -> list[Hit]:
    rows = [
        row
        for shelf in shelves
        for row in connection.execute(_NEWEST, {"shelf": shelf.number, "count": offset + limit}).all()
    ]
    rows.sort(key=lambda row: row.arrival, reverse=True)
    spots = [(row.shelf, row.place) for row in rows[offset : offset + limit]]
    return [(row, None) for row in _at(connection, _WHOLE, spots)]


def best(connection: Connection, shelves: list[Shelf], query: str, limit: int, offset: int) -> list[Hit]:
    """The newest records of each term nominate candidates, which are then ranked on all of the terms."""
    terms = [index.hashed(term) for term in dict.fromkeys(terms_of(query))][: limits.QUERY_TERMS]
    postings = {shelf.number: index.newest_places(connection, shelf.number, terms) for shelf in shelves}
    weights = {term: weight for term in terms if (weight := _rarity(term, shelves, postings))}
    candidates = _at(connection, _TERMS, _nominated(postings, weights))
    scored = [
        (_relevance(held, weights), arrival, (shelf, place)) for place, shelf, arrival, held in candidates
    ]
    ranked = sorted(scored, reverse=True)[offset : offset + limit]
    rows = _at(connection, _WHOLE, [spot for _, _, spot in ranked])
    return [(row, round(relevance, 4)) for row, (relevance, _, _) in zip(rows, ranked, strict=True)]


def _rarity(term: bytes, shelves: list[Shelf], postings: Postings) -> float:
    """Zero for a term that no record holds."""
    total = sum(shelf.memories for shelf in shelves)
    holders = sum(_holders(shelf, postings[shelf.number][term]) for shelf in shelves)
    return math.log(1 + (total - holders + 0.5) / (holders + 0.5)) if holders else 0


def _holders(shelf: Shelf, newest_places: list[int]) -> float:
    """Where the list was cut, the rest of the shelf is taken to hold the term as often."""
    if len(newest_places) < limits.NEWEST_OF_A_TERM:
        return len(newest_places)
    share = len(newest_places) / (shelf.last_place - min(newest_places) + 1)
    return max(len(newest_places), share * shelf.memories)


def _nominated(postings: Postings, weights: dict[bytes, float]) -> list[Spot]:
    scored = []
    for shelf, places_by_term in postings.items():
        scores: dict[int, float] = {}
        for term, weight in weights.items():
            for place in places_by_term[term]:
                scores[place] = scores.get(place, 0) + weight
        places = sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
        scored += [(scores[place], place, shelf) for place in places[: limits.MATCHES]]
    return [(shelf, place) for _, place, shelf in sorted(scored, reverse=True)[: limits.MATCHES]]


def _relevance(terms: bytes, weights: dict[bytes, float]) -> float:
    length = min(len(terms) / index.TERM.size / _USUAL_TERMS, _LONGEST)
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
    score = 0.0
    for term, weight in weights.items():
        if count := terms.count(term):
            score += weight * count / (count + damping)
    return score / sum(weights.values())


def _at(connection: Connection, template: str, spots: Sequence[Spot]) -> list[Any]:
    """In the order of the spots. The template's first column is the place."""
    found = {}
    for shelf in {shelf for shelf, _ in spots}:
        given = {"shelf": shelf, "numbers": joined(place for on, place in spots if on == shelf)}
        for row in connection.execute(statement(connection, template), given).all():
            found[shelf, row[0]] = row
    return [found[spot] for spot in spots]
