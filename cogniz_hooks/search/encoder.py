"""Turn text into sentence vectors, and compare them. Needs the `semantic` extra."""

import os
from collections.abc import Mapping
from itertools import chain

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["TOKENIZERS_PARALLELISM"] = "false"
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Starting its threads takes longer than all that they would do.

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from cogniz_hooks.store.vectors import BLOCK_ROWS, Vectors

_NEAREST = 200
_SHORTLIST = 500
_MOST_ALIKE = 50
_UNCLEAR_SHARE = 0.4  # Of a question's dimensions. Their signs are too close to chance to compare.
_MOST_TOKENS = 128
_MOST_CHARACTERS = 1500


class Encoder:
    """Several threads may use one at once."""

    def __init__(self, weights_path: str, tokenizer_path: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = 1  # So the work is done by the caller's thread, at its priority.
        options.enable_mem_pattern = False  # It would keep a plan, and its memory, for each length of text.
        providers = ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(weights_path, options, providers=providers)
        self._tokenizer = Tokenizer.from_file(tokenizer_path)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def vector(self, text: str) -> bytes:
        """A byte a dimension, which is a quarter of the size and ranks the same."""
        values = self._encode(text)
        if "\n" in text:  # The first line names the subject, which a long text would otherwise dilute.
            values = 2 * values + self._encode(text.partition("\n")[0])
        return bytes(np.round(values * 127 / np.abs(values).max()).astype(np.int8).tobytes())

    def nearest(self, text: str, vectors: Vectors, unsaved: Mapping[int, str]) -> dict[int, float]:
        question = self._encode(text)
        sketched, shortlist = _shortlist(question, vectors)
        on_the_spot = [(row, self.vector(gist)) for row, gist in unsaved.items()]
        unsketched = [block for block in vectors.blocks() if block not in sketched]
        best: list[tuple[float, int]] = []
        for batch in filter(
            None, chain([on_the_spot, vectors.at_rows(shortlist)], vectors.in_blocks(unsketched))
        ):
            packed = np.frombuffer(b"".join(vector for _, vector in batch), np.int8)
            matrix = packed.reshape(len(batch), -1).astype(np.float32)
            cosines = matrix @ question / np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
            best += zip(cosines.tolist(), (row for row, _ in batch), strict=True)
            best = sorted(best, reverse=True)[:_NEAREST]
        return {row: cosine for cosine, row in best}

    def alike(self, texts: list[str], least_cosine: float) -> list[list[int]]:
        matrix = np.array([self._encode(text) for text in texts])
        found = []
        for vector in matrix:
            cosines = matrix @ vector
            nearest = np.argsort(cosines)[-_MOST_ALIKE:]
            found.append(nearest[cosines[nearest] >= least_cosine].tolist())
        return found

    def _encode(self, text: str) -> NDArray[np.float32]:
        # One text at a time: on a CPU, the padding of a batch costs more than batching saves.
        tokens = np.array([self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids], np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": tokens * 0}
        mean: NDArray[np.float32] = self._session.run(None, inputs)[0][0].mean(axis=0)
        mean /= np.linalg.norm(mean)
        return mean


def _shortlist(question: NDArray[np.float32], vectors: Vectors) -> tuple[set[int], list[int]]:
    """The blocks that have a sketch, and the rows in them whose signs differ least from the question's."""
    signs = np.packbits(question > 0).view(np.uint64)
    sizes = np.abs(question)
    is_clear = np.packbits(sizes >= np.sort(sizes)[int(_UNCLEAR_SHARE * len(sizes))]).view(np.uint64)
    blocks: list[int] = []
    differences = []
    for batch in vectors.sketches():
        blocks += [block for block, _ in batch]
        theirs = np.frombuffer(b"".join(sketch for _, sketch in batch), np.uint64).reshape(-1, len(signs))
        differences.append(np.einsum("ij->i", np.bitwise_count((theirs ^ signs) & is_clear)))
    if not blocks:
        return set(), []
    places = np.argsort(np.concatenate(differences), kind="stable")[:_SHORTLIST]
    rows = np.array(blocks)[places // BLOCK_ROWS] * BLOCK_ROWS + places % BLOCK_ROWS
    return set(blocks), sorted(rows.tolist())
