"""Search by meaning, where the `semantic` extra and its model are present."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TURN, Memory
from cogniz_hooks.search import weights
from cogniz_hooks.search.sentence_model import model_folder
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.vectors import Vectors

_NEAREST = 200
_SCAN_BATCH = 8192
_WRITE_BATCH = 32
# What the worker has not reached yet is embedded on the spot, if it is little.
_MOST_ON_THE_SPOT = 4


class Encoding(Protocol):
    """What encoder.py provides. That module needs the extra, so it is imported only once it is used."""

    def vector(self, text: str) -> bytes: ...

    def nearest(
        self, text: str, batches: Iterable[Sequence[tuple[int, bytes]]], limit: int
    ) -> dict[int, float]: ...


class Embeddings:
    """Loads the model when it is first needed. Without one, it finds nothing."""

    def __init__(self, store: Store, *, is_wanted: bool = True) -> None:
        self._store = store
        self._vectors = Vectors(store.db)
        self._folder = model_folder() if is_wanted else None
        self._encoder: Encoding | None = None
        self._unsaved: dict[int, bytes] = {}
        self.fault = ""

    def similarities(self, query: str, vouched_for: Sequence[str] = ()) -> dict[int, float] | None:
        """The cosines of the rows nearest in meaning, or None if there are none.

        `vouched_for` is the ids that a back end's own search by meaning gave, best first.
        """
        found = self._by_our_model(query)
        rows = [memory.row for memory in map(self._store.memories.get, vouched_for) if memory]
        for row, cosine in zip(rows, weights.COSINES_BY_RANK, strict=False):
            found[row] = max(found.get(row, 0), cosine)
        return found or None

    def _by_our_model(self, query: str) -> dict[int, float]:
        if not query.strip() or not self._store.index.totals()[0]:
            return {}
        encoder = self._loaded()
        if not encoder:
            return {}
        rows = [row for row in self._vectors.missing(_MOST_ON_THE_SPOT) if row not in self._unsaved]
        self._unsaved.update(self._embedded(encoder, rows))
        batches = chain([list(self._unsaved.items())], self._vectors.batches(_SCAN_BATCH))
        return encoder.nearest(query, batches, _NEAREST)

    def backlog(self) -> list[int]:
        """The rows that have no vector yet."""
        return self._vectors.missing() if self._folder else []

    def embed(self, rows: list[int]) -> Iterator[int]:
        """Yields each row when it is saved."""
        for start in range(0, len(rows), _WRITE_BATCH):
            if not (encoder := self._loaded(for_many=len(rows) > _WRITE_BATCH)):
                return
            vectors = self._embedded(encoder, rows[start : start + _WRITE_BATCH])
            with self._store.writing():
                self._vectors.put(vectors.items())
            yield from vectors

    def _embedded(self, encoder: Encoding, rows: list[int]) -> dict[int, bytes]:
        return {
            row: encoder.vector(_gist(memory)) for row, memory in self._store.memories.at_rows(rows).items()
        }

    def _loaded(self, *, for_many: bool = False) -> Encoding | None:
        if self._folder and not self._encoder:
            try:
                from cogniz_hooks.search.encoder import Encoder

                self._encoder = Encoder(self._folder, for_many=for_many)
            except Exception as error:  # A damaged download or library must not stop searching by words.
                self.fault = f"the model in {self._folder} cannot be loaded ({type(error).__name__})"
                self._folder = None
        return self._encoder


def _gist(memory: Memory) -> str:
    """The model reads only the start of a text, so a turn's words go before its code."""
    text = memory.text
    if memory.kind == TURN:
        spoken = [part.text[:300] for part in turn.of_kind(memory.parts, *turn.USERS_WORDS)]
        spoken += [part.text for part in turn.of_kind(memory.parts, turn.ANSWERED, turn.PLAIN)]
        text = "\n".join(spoken) or text
    return "\n".join([text, *memory.files[:10]])
