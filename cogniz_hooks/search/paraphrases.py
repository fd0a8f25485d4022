"""Tell which of some short texts are close in meaning, where the sentence model is at hand."""

from contextlib import suppress

from cogniz_hooks.search.model_client import NoAnswer, open_model
from cogniz_hooks.search.sentence_model import find_weights
from cogniz_hooks.system.errors import Fault

_LEAST_COSINE = 0.5
_PATIENCE = 60


def paraphrases_among(texts: list[str]) -> list[set[int]]:
    """For each text, the positions of the others. All are empty without the model."""
    if texts and (weights_path := find_weights()):
        with suppress(NoAnswer, Fault):  # `doctor` reports a damaged model.
            alike = open_model(weights_path, _PATIENCE).alike(texts, _LEAST_COSINE)
            return [set(positions) for positions in alike]
    return [set() for _ in texts]
