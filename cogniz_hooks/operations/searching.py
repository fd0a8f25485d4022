"""An explicit search, and the account of why it ranked as it did."""

from typing import Any

from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.freshness import WEIGHTS, Freshness
from cogniz_hooks.recall.on_prompt import Recall
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.search.find import Hit, search
from cogniz_hooks.search.gate import Occasion
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import NarrowedIndex, Selection
from cogniz_hooks.store.sessions import Session
from cogniz_hooks.sync.asking import ask

_SPARE = 3  # To take the place of results that prove outdated.


class Searcher:
    def __init__(self, workspace: Workspace, store: Store, limit: int, *, by_meaning: bool = True) -> None:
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
        return sorted(hits, key=lambda hit: -round(hit.match.score, 9))[: self._limit]

    def explain(self, query: str, hits: list[Hit]) -> list[dict[str, Any]]:
        query = self._workspace.redact(query)
        recall = Recall(self._workspace, self._store, Session(""))
        injected: dict[str, set[str]] = {}
        quoted: dict[str, set[str]] = {}
        for occasion in Occasion:
            is_asked = occasion is Occasion.ASKED
            similarities = self._embeddings.similarities(query) if is_asked else None
            records = recall.quote(recall.hits(query, occasion, similarities), is_asked=is_asked).records
            name = f"a {occasion.value}"
            injected[name] = {each for record in records for each in record.matched}
            quoted[name] = {each for record in records if not record.is_one_line for each in record.matched}
        return [
            {
                "explain": {
                    "parts": _rounded(hit.match.explain()),
                    "terms": _rounded(hit.match.terms),
                    "confidence": round(hit.match.confidence, 2),
                    "injected_on": [occasion for occasion, ids in injected.items() if hit.memory.id in ids],
                    "quoted_on": [occasion for occasion, ids in quoted.items() if hit.memory.id in ids],
                }
            }
            for hit in hits
        ]

    @staticmethod
    def in_words(reason: dict[str, Any]) -> str:
        facts = reason["explain"]
        parts, terms = (
            ", ".join(f"{name} {value:g}" for name, value in facts[key].items()) for key in ("parts", "terms")
        )
        verdict = f"injected on {', '.join(facts['injected_on'])}" if facts["injected_on"] else "not injected"
        if headlined := [each for each in facts["injected_on"] if each not in facts["quoted_on"]]:
            verdict += f" (only as a headline on {', '.join(headlined)})"
        lines = (
            f"score: {parts}",
            f"terms: {terms or 'none'}",
            f"confidence {facts['confidence']}: {verdict}",
        )
        return "\n".join(f"    {line}" for line in lines)


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 2) for name, value in values.items()}
