"""Look a query's terms up in the index: how much each tells, and which memories are worth reading."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from cogniz_hooks.search import weights
from cogniz_hooks.search.lexicon import expected_share, is_rare
from cogniz_hooks.store.search_index import SearchIndex
from cogniz_hooks.store.terms import is_unspaced

_ROWS_READ = 7_000  # For all terms together.
_ROWS_READ_FOR_ONE_TERM = 1_500
_ROWS_VOTING = 5_000
_TURNS_READ = 200


class Mentions(NamedTuple):
    """Of one conversation: its number of turns, and how many of them hold each term."""

    turns: int
    by_term: Counter[str]


class Lookup:
    """Each term's newest rows and its weight. At least `wanted` rows are read for a term that has them."""

    def __init__(
        self, index: SearchIndex, terms: Collection[str], wanted: int, rows_read: int = _ROWS_READ
    ) -> None:
        documents, size = index.totals()
        self.memories = max(1, documents)
        self.mean_size = max(1, size / self.memories)
        self.rows: dict[str, list[int]] = {}
        self.weights: dict[str, float] = {}
        self._index = index
        self._wanted = wanted
        self._read_in_full: set[str] = set()
        last_row = index.last_row()
        # A larger store is given a little more time.
        limit = max(wanted, min(rows_read // len(terms), _ROWS_READ_FOR_ONE_TERM) + documents // 400)
        for term in terms:
            rows = self.rows[term] = index.rows_with([term], limit)
            holders = float(len(rows))
            if len(rows) < limit:
                self._read_in_full.add(term)
            else:
                # The term is taken to be as frequent in the rows not read as in those that were.
                holders *= last_row / (last_row - min(rows) + 1)
            self.weights[term] = _surprise(term, min(holders, self.memories), self.memories)

    def weight_of(self, terms: Iterable[str]) -> float:
        return sum(self.weights[term] for term in terms)

    def votes(self, terms: Iterable[str], share: float, *, is_thorough: bool) -> dict[int, float]:
        """For each row, the weight of its terms. The rarest vote, until `share` of the time is spent."""
        rarest = sorted((term for term in terms if self.rows[term]), key=lambda term: -self.weights[term])
        votes: dict[int, float] = {}
        budget = share * (_ROWS_VOTING + self.memories / 20)
        voters = set()
        for term in rarest:
            weight = self.weights[term]
            for row in self.rows[term]:
                votes[row] = votes.get(row, 0) + weight
            voters.add(term)
            budget -= len(self.rows[term])
            if budget <= 0:
                break
        if is_thorough and len(rarest) > 1:
            # Words that are each too common to be read in full can still be rare together.
            for together in {tuple(rarest[:2]), tuple(rarest[:4])}:
                if not (voters & self._read_in_full).issuperset(together):
                    for row in self._index.rows_with(together, self._wanted):
                        votes[row] = max(votes.get(row, 0), self.weight_of(together))
        return votes

    def mentions(self, conversations: Iterable[str]) -> dict[str, Mentions]:
        found = {}
        counts_by_row: dict[int, Counter[str]] = {}
        for conversation in conversations:
            turns = self._index.turns_of(conversation, _TURNS_READ)
            found[conversation] = Mentions(len(turns), Counter())
            counts_by_row.update(dict.fromkeys(turns, found[conversation].by_term))
        all_turns = set(counts_by_row)
        for term, rows in self.rows.items():
            for row in all_turns.intersection(rows):
                counts_by_row[row][term] += 1
        return found


def _surprise(term: str, holders: float, memories: int) -> float:
    """How surprising it is to find the term in a memory, given how many of them hold it."""
    expected = expected_share(term)
    share = (max(holders, 1) + weights.PRIOR_MEMORIES * expected) / (memories + weights.PRIOR_MEMORIES)
    if not is_rare(term):  # "Weekend" is no telling word, even in a store of commits.
        share = max(share, expected / 2)
    if is_unspaced(term[0]):
        return -math.log(share) * weights.CHARACTER_PAIR
    return -math.log(share)
