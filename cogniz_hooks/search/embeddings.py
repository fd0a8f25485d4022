"""Search by meaning, where the `semantic` extra and its model are present."""

import re
from collections.abc import Iterator, Mapping, Sequence

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import TURN, Memory
from cogniz_hooks.model.tasks import is_chore
from cogniz_hooks.parsing.prose import pasted_lines
from cogniz_hooks.search import sentence_model, weights
from cogniz_hooks.search.lexicon import topics_of
from cogniz_hooks.search.model_client import ModelClient, NoAnswer, open_model, start_model
from cogniz_hooks.search.sentence_model import Encoding
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.vectors import Vectors
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.process import has_time_allowance, lower_thread_priority
from cogniz_hooks.warm.folder import RunFolder

_WRITE_BATCH = 32
# What upkeep has not reached yet is embedded on the spot for an explicit ask, if it is little and recent.
# That covers the results of a search on a back end.
_MOST_ON_THE_SPOT, _RECENT_BLOCKS = 10, 8
# Seconds to wait for the shared model. It loads in about a third of one, and answers in a hundredth.
_PROMPT_PATIENCE, _HOOK_PATIENCE, _USUAL_PATIENCE = 0.4, 1.0, 10.0
_LINK = r"https?://\S+"  # Any two links to one site are alike.
_READ_LENGTH, _QUESTION_LENGTH = 10_000, 600


class Embeddings:
    """While agents run, it uses the model that they share. Otherwise it loads one when that is first needed.

    Without a model, it finds nothing.
    """

    def __init__(self, store: Store, *, is_wanted: bool = True) -> None:
        self._store = store
        self._vectors = Vectors(store.db)
        self._weights_path = sentence_model.find_weights() if is_wanted else None
        self._opened_model: Encoding | None = None
        self.fault = ""

    def similarities(self, query: str, vouched_for: Sequence[str] = ()) -> dict[int, float] | None:
        """For an explicit ask: the cosines of the rows nearest in meaning, or None if there are none.

        `vouched_for` is the ids that a back end's own search by meaning gave, best first.
        """
        found = {}
        if self._weights_path and query.strip() and self._store.index.totals()[0]:
            waiting = sorted(self._vectors.missing(_RECENT_BLOCKS))
            unsaved = self._gists(waiting[-_MOST_ON_THE_SPOT:])
            try:
                found = self._model(self._weights_path).nearest(query, self._vectors, unsaved)
            except NoAnswer:
                pass
            except Fault as fault:
                self.fault = str(fault)
        rows = [memory.row for memory in map(self._store.memories.get, vouched_for) if memory]
        for row, cosine in zip(rows, weights.COSINES_BY_RANK, strict=False):
            found[row] = max(found.get(row, 0), cosine)
        return found or None

    def for_a_prompt(self, prompt: str) -> Mapping[int, float] | None:
        """The same for a prompt that asks for nothing. It never waits for a model to load."""
        if not self._weights_path or not (folder := RunFolder()).has_owners():
            return None
        question = question_in(prompt)
        # While many memories lack a vector, meaning would favour the few that have one.
        if not question or not start_model(folder, self._weights_path) or not self._vectors.are_mostly_done():
            return None
        return ModelClient(folder, _PROMPT_PATIENCE).nearest_later(question, self._vectors)

    def backlog(self) -> list[int]:
        """The rows that have no vector yet, newest first."""
        return self._vectors.missing() if self._weights_path else []

    def embed(self, rows: list[int], threads: int = 1) -> Iterator[int]:
        """Yields each row when it is saved."""
        if not self._weights_path:
            return
        for start in range(0, len(rows), _WRITE_BATCH):
            batch = rows[start : start + _WRITE_BATCH]
            done = dict(self._vectors.at_rows(batch))  # `sync` and upkeep may both be at work.
            gists = self._gists([row for row in batch if row not in done])
            try:
                vectors = self._vectors_of(list(gists.values()), self._weights_path, threads)
            except Fault as fault:
                self.fault = str(fault)
                return
            with self._store.writing(is_durable=False):
                self._vectors.put(zip(gists, vectors, strict=True))
            yield from batch
        for block in self._vectors.blocks_to_sketch():
            with self._store.writing(is_durable=False):
                self._vectors.sketch(block)

    def _vectors_of(self, texts: list[str], weights_path: str, threads: int) -> list[bytes]:
        try:
            return _at_low_priority(self._model(weights_path), texts, threads)
        except NoAnswer:  # The agents have ended, or their model is stuck.
            self._opened_model = sentence_model.load(weights_path)
            return _at_low_priority(self._opened_model, texts, threads)

    def _model(self, weights_path: str) -> Encoding:
        if not self._opened_model:
            patience = _HOOK_PATIENCE if has_time_allowance() else _USUAL_PATIENCE
            self._opened_model = open_model(weights_path, patience)
        return self._opened_model

    def _gists(self, rows: list[int]) -> dict[int, str]:
        return {row: _gist(memory) for row, memory in self._store.memories.at_rows(rows).items()}


def question_in(prompt: str) -> str:
    """What the model is given of a prompt that asks for nothing. Empty if the prompt goes by words."""
    if prompt.startswith("/") or is_chore(prompt):
        return ""
    lines = prompt[:_READ_LENGTH].splitlines()
    typed = [line for line, is_pasted in zip(lines, pasted_lines(lines), strict=True) if not is_pasted]
    words = re.sub(_LINK, "", "\n".join(typed)).strip()[:_QUESTION_LENGTH]
    # To this English model, any two texts in another language are alike.
    if any(character.isalpha() and not character.isascii() for character in words):
        return ""
    if len(words.split()) < weights.WORDS_FOR_MEANING or len(topics_of(words)) < weights.TOPICS_FOR_MEANING:
        return ""
    return words


def _at_low_priority(model: Encoding, texts: list[str], threads: int) -> list[bytes]:
    """This thread keeps its priority, since it must be quick while it holds the store's lock."""
    if isinstance(model, ModelClient) and threads == 1:  # The shared model lowers its own.
        return [model.vector(text) for text in texts]
    from concurrent.futures import ThreadPoolExecutor  # Too heavy for a hook, and for upkeep after a turn.

    with ThreadPoolExecutor(threads, initializer=lower_thread_priority) as pool:
        return list(pool.map(model.vector, texts))


def _gist(memory: Memory) -> str:
    """The model reads only the start of a text, so a turn's words go before its code."""
    text = memory.text
    if memory.kind == TURN:
        spoken = [part.text[:300] for part in turn.of_kind(memory.parts, *turn.USERS_WORDS)]
        spoken += [part.text for part in turn.of_kind(memory.parts, turn.ANSWERED, turn.PLAIN)]
        text = "\n".join(spoken) or text
    return "\n".join([text, *memory.files[:10]])
