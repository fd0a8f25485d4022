"""Turn text into sentence vectors, and compare them. Needs the `semantic` extra."""

import os
from collections.abc import Iterable, Sequence

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Starting its threads takes longer than all that they would do.

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from cogniz_hooks.search.sentence_model import TOKENIZER, WEIGHTS

_MOST_TOKENS = 128
_MOST_CHARACTERS = 1500


class Encoder:
    def __init__(self, folder: str, *, for_many: bool) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = min(os.cpu_count() or 1, 4)
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        if not for_many:  # Preparing the weights for speed takes as long as ten texts.
            options.add_session_config_entry("session.disable_prepacking", "1")
        weights = os.path.join(folder, WEIGHTS)
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))

    def vector(self, text: str) -> bytes:
        """A byte a dimension, which is a quarter of the size and ranks the same."""
        # The first line names the subject, which a long text would otherwise dilute.
        values = 2 * self._encode(text) + self._encode(text.partition("\n")[0])
        return bytes(np.round(values * 127 / np.abs(values).max()).astype(np.int8).tobytes())

    def nearest(
        self, text: str, batches: Iterable[Sequence[tuple[int, bytes]]], limit: int
    ) -> dict[int, float]:
        """Cosine similarity by row."""
        query = self._encode(text)
        best: list[tuple[float, int]] = []
        for batch in filter(None, batches):
            packed = np.frombuffer(b"".join(vector for _, vector in batch), np.int8)
            matrix = packed.reshape(len(batch), -1).astype(np.float32)
            cosines = matrix @ query / np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
            best += [(float(cosines[at]), batch[at][0]) for at in np.argsort(cosines)[-limit:]]
        return {row: cosine for cosine, row in sorted(best, reverse=True)[:limit]}

    def _encode(self, text: str) -> NDArray[np.float32]:
        # One text at a time: on a CPU, the padding of a batch costs more than batching saves.
        ids = [token for token in self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids if token]
        tokens = np.array([ids[:-1][: _MOST_TOKENS - 1] + ids[-1:]], np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": tokens * 0}
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        mean /= np.linalg.norm(mean)
        return mean
