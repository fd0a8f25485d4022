"""Search by meaning, where the `semantic` extra and its model are present."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TURN, Memory
from cogniz_hooks.search.sentence_model import model_folder
from cogniz_hooks.store.vectors import Vectors

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from cogniz_hooks.search.encoder import Encoder
    from cogniz_hooks.store.database import Store

_NEAREST, _SCAN_BATCH, _WRITE_BATCH = 200, 8192, 32
# What the worker has not reached yet is embedded on the spot, if it is little.
_MOST_ON_THE_SPOT = 4
# Services score on scales of their own, so only their order is used. These pass for an explicit ask.
_COSINES_BY_RANK = (0.55, 0.42, 0.38)


class Meanings:
    """Loads the model when it is first needed. Without one, it finds nothing."""

    def __init__(self, store: Store, *, is_wanted: bool = True) -> None:
        self._store = store
        self._vectors = Vectors(store.db)
        self._folder = model_folder() if is_wanted else None
        self._encoder: Encoder | None = None
        self._unsaved: dict[int, bytes] = {}
        self.fault = ""

    def similarities(self, query: str, vouched_for: Sequence[str] = ()) -> dict[int, float] | None:
        """`vouched_for` is the ids that a back end's own search by meaning gave, best first."""
        found = self._by_our_model(query) or {}
        rows = [memory.row for memory in map(self._store.memories.get, vouched_for) if memory]
        for row, cosine in zip(rows, _COSINES_BY_RANK, strict=False):
            found[row] = max(found.get(row, 0), cosine)
        return found or None

    def _by_our_model(self, query: str) -> dict[int, float] | None:
        if not query.strip() or not self._store.index.totals()[0] or not (encoder := self._loaded()):
            return None
        rows = [row for row in self._vectors.missing(_MOST_ON_THE_SPOT) if row not in self._unsaved]
        self._unsaved.update(self._embedded(encoder, rows))

        def batches() -> Iterator[list[tuple[int, bytes]]]:
            yield list(self._unsaved.items())
            yield from self._vectors.batches(_SCAN_BATCH)

        return encoder.nearest(query, batches(), _NEAREST) or None

    def backlog(self) -> list[int]:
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

    def _embedded(self, encoder: Encoder, rows: list[int]) -> dict[int, bytes]:
        return {
            row: encoder.vector(_gist(memory)) for row, memory in self._store.memories.at_rows(rows).items()
        }

    def _loaded(self, *, for_many: bool = False) -> Encoder | None:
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
        parts = memory.parts
        spoken = [part.text[:300] for part in turn.of_kind(parts, turn.ASKED)]
        spoken += [part.text for part in turn.of_kind(parts, turn.ANSWERED, turn.PLAIN)]
        text = "\n".join(spoken) or text
    return "\n".join([text, *memory.files[:10]])
