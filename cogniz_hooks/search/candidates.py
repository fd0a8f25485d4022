"""Look a prompt's terms up in the index: how much each tells, and which memories are worth reading."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from cogniz_hooks.search.lexicon import RARE, expected_share
from cogniz_hooks.store.terms import is_unspaced

if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from cogniz_hooks.store.search_index import SearchIndex

PRIOR_MEMORIES = 200  # the lexicon's opinion counts as much as this many memories
ROWS_READ = 7_000  # for all terms together
ROWS_VOTING = 5_000
MAX_TURNS = 200


class Lookup:
    """Each term's rows and weight. Hidden rows count for nothing, since one may be the prompt itself."""

    def __init__(
        self,
        index: SearchIndex,
        terms: Collection[str],
        hidden: set[int],
        wanted: int,
        rows_read: int = ROWS_READ,
    ) -> None:
        self._index = index
        documents, size = index.totals()
        self.memories = max(1, documents - len(hidden))
        self.mean_size = max(1, size / max(1, documents))
        self.rows: dict[str, list[int]] = {}
        self.weights: dict[str, float] = {}
        self._cut_short: set[str] = set()
        self._wanted = wanted
        self._last_row = index.last_row()
        limit = max(wanted, min(rows_read // len(terms), 1500) + documents // 400) + len(hidden)
        for term in terms:
            self._look_up(term, limit, hidden)

    def _look_up(self, term: str, limit: int, hidden: set[int]) -> None:
        rows = self._index.rows_with([term], limit)
        scale = 1.0
        if len(rows) == limit:
            # The term is taken to be as frequent in the rows not read as in those that were.
            self._cut_short.add(term)
            scale = self._last_row / (self._last_row - min(rows) + 1)
        if not hidden.isdisjoint(rows):
            rows = [row for row in rows if row not in hidden]
        self.rows[term] = rows
        self.weights[term] = _weight(term, min(len(rows) * scale, self.memories), self.memories)

    def votes(self, terms: Iterable[str], share: float, thorough: bool) -> dict[int, float]:
        """For each row, the weight of its terms. The rarest vote, until `share` of the budget is gone."""
        rarest = sorted((term for term in terms if self.rows[term]), key=lambda term: -self.weights[term])
        votes: dict[int, float] = {}
        budget = share * (ROWS_VOTING + self.memories / 20)
        heard = set()
        for term in rarest:
            weight = self.weights[term]
            for row in self.rows[term]:
                votes[row] = votes.get(row, 0) + weight
            if term not in self._cut_short:
                heard.add(term)
            budget -= len(self.rows[term])
            if budget <= 0:
                break
        # Words that are each too common to be heard in full can still be rare together.
        for count in {min(len(rarest), 2), min(len(rarest), 4)} if thorough else ():
            if count > 1 and not heard.issuperset(rarest[:count]):
                weight = sum(self.weights[term] for term in rarest[:count])
                for row in self._index.rows_with(rarest[:count], self._wanted):
                    votes[row] = max(votes.get(row, 0), weight)
        return votes

    def mentions(self, conversations: Iterable[str]) -> dict[str, tuple[int, dict[str, int]]]:
        """For each conversation, its number of turns and how many of them hold each term."""
        found: dict[str, tuple[int, dict[str, int]]] = {}
        counts_of_row = {}
        for conversation in conversations:
            turns = self._index.turns_of(conversation, MAX_TURNS)
            counts: dict[str, int] = {}
            found[conversation] = (len(turns), counts)
            counts_of_row.update(dict.fromkeys(turns, counts))
        all_turns = set(counts_of_row)
        for term, rows in self.rows.items() if all_turns else ():
            for row in all_turns.intersection(rows):
                counts_of_row[row][term] = counts_of_row[row].get(term, 0) + 1
        return found


def _weight(term: str, holders: float, memories: int) -> float:
    """How surprising it is to find the term in a memory."""
    expected = expected_share(term)
    share = (max(holders, 1) + PRIOR_MEMORIES * expected) / (memories + PRIOR_MEMORIES)
    if expected != RARE:
        share = max(share, expected / 2)
    # Pairs of characters overlap, so a word gives about two of them.
    return -math.log(share) * (0.6 if is_unspaced(term[0]) else 1)
