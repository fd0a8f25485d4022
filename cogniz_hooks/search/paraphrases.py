"""Tell which of some short texts mean the same, where the sentence model is at hand."""

from cogniz_hooks.search.sentence_model import model_folder

_LEAST_COSINE = 0.6
_MOST_ALIKE = 50


def paraphrases_among(texts: list[str]) -> list[set[int]]:
    """For each text, the positions of the others. All are empty without the model."""
    found: list[set[int]] = [set() for _ in texts]
    if not (folder := model_folder()):
        return found
    try:
        from cogniz_hooks.search.encoder import Encoder

        encoder = Encoder(folder, for_many=True)
    except Exception:  # `doctor` reports a damaged model.
        return found
    vectors = [(position, encoder.vector(text)) for position, text in enumerate(texts)]
    for position, text in enumerate(texts):
        nearest = encoder.nearest(text, [vectors], _MOST_ALIKE)
        found[position] = {other for other, cosine in nearest.items() if cosine >= _LEAST_COSINE}
    return found
