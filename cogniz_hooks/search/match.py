"""A memory's score for one query, and how sure the match is."""

from dataclasses import dataclass, field

from cogniz_hooks.store.search_index import Document


@dataclass(eq=False, repr=False)
class Match:
    """`score` orders the matches of one search. `confidence` compares across searches, for the gate."""

    document: Document
    terms: dict[str, float]  # What each term of the query adds to the score.
    parts: dict[str, float]  # The score, by its named parts.
    confidence: float
    repeated_row: int = 0  # Of a better match that says all that this one does.
    is_sure: bool = True  # False once the gate finds it worth no more than a headline.
    is_marked_wrong: bool = False
    store: str = ""  # The name of the store that it is in, unless that is the project's own.
    amends: set[str] = field(default_factory=set)  # The earlier conversations whose subject it takes up.

    @property
    def row(self) -> int:
        return self.document.row

    @property
    def conversation(self) -> str:
        return self.document.conversation

    @property
    def record(self) -> str:
        """Equal for the matches that are shown as one record, which are the turns of a conversation."""
        return self.conversation or f"{self.store} {self.row}"

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    @property
    def is_repeat(self) -> bool:
        return bool(self.repeated_row)

    def explain(self) -> dict[str, float]:
        """The parts of the score that are not zero."""
        return {name: value for name, value in self.parts.items() if abs(value) > 1e-9}

    def add(self, name: str, value: float) -> None:
        self.parts[name] = self.parts.get(name, 0) + value

    def multiply(self, name: str, factor: float) -> None:
        self.add(name, self.score * (factor - 1))
