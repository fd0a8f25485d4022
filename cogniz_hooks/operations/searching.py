"""An explicit search, and the account of why it ranked as it did."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.freshness import WEIGHTS, Freshness
from cogniz_hooks.recall.on_prompt import Recall
from cogniz_hooks.search.elsewhere import search_elsewhere
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit, search
from cogniz_hooks.search.gate import Occasion
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import NarrowedIndex, Selection
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.sync.asking import ask

_SPARE = 3  # To take the place of results that prove outdated.


@dataclass
class Explanation:
    parts: dict[str, float]  # Of the score.
    terms: dict[str, float]
    confidence: float
    injected_on: list[str] = field(default_factory=list)  # The kinds of prompt that would bring it up.
    quoted_on: list[str] = field(default_factory=list)  # Those on which it gets more than a headline.


class Searcher:
    def __init__(
        self,
        workspace: Workspace,
        store: Store,
        limit: int,
        *,
        by_meaning: bool = True,
        others: Mapping[str, Store] | None = None,
    ) -> None:
        """`others` are further stores, by name, whose hits rank with the project's."""
        self._others = others or {}
        self._by_meaning = by_meaning
        self._workspace = workspace
        self._store = store
        self._limit = limit
        self._embeddings = Embeddings(store, is_wanted=by_meaning)

    def find(self, query: str, *, remotely: bool, among: Selection | None = None) -> list[Hit]:
        query = self._workspace.redact(query)
        index = NarrowedIndex(self._store.db, among) if among and among != Selection() else None

        def locally(similarities: dict[int, float] | None) -> list[Hit]:
            return search(self._store, query, self._limit + _SPARE, similarities=similarities, index=index)

        hits = ask(self._workspace, self._store, self._embeddings, query, locally, remotely=remotely)
        freshness = Freshness(self._workspace, self._store)
        for hit in hits:
            hit.freshness = freshness.label([hit.memory])
            hit.match.add("no longer in the code", hit.match.score * (WEIGHTS.get(hit.freshness, 1) - 1))
        for name, other in self._others.items():
            hits += search_elsewhere(
                self._store, other, name, query, self._limit, by_meaning=self._by_meaning, among=among
            )
        return sorted(hits, key=lambda hit: -round(hit.match.score, 9))[: self._limit]

    def explain(self, query: str, hits: list[Hit]) -> dict[str, Explanation]:
        """By memory id: why each hit scored as it did, and what the prompt hook would do with it."""
        query = self._workspace.redact(query)
        explanations = {}
        for hit in hits:
            parts, terms = _rounded(hit.match.explain()), _rounded(hit.match.terms)
            explanations[hit.memory.id] = Explanation(parts, terms, round(hit.match.confidence, 2))
        recall = Recall(self._workspace, self._store, Session(""), personal=self._others.get(PERSONAL))
        for occasion in Occasion:
            is_asked = occasion is Occasion.ASKED
            cosines_for = self._embeddings.similarities if is_asked else self._embeddings.for_a_prompt
            similarities = cosines_for(query)
            records = recall.quote(recall.hits(query, occasion, similarities), is_asked=is_asked).records
            for memory_id, explanation in explanations.items():
                holding = [record for record in records if memory_id in record.matched]
                if holding:
                    explanation.injected_on.append(f"a {occasion.value}")
                if any(not record.is_one_line for record in holding):
                    explanation.quoted_on.append(f"a {occasion.value}")
        return explanations


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in values.items()}
