"""Find, fetch and load the sentence model. Only `download` touches the network."""

import os
from collections.abc import Mapping
from importlib.machinery import PathFinder
from typing import Protocol

from cogniz_hooks.store.vectors import Vectors
from cogniz_hooks.system.errors import Fault

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"

# Version 0.1 fetched the same model at full precision. Vectors of the two can be compared with each other.
_FULL_WEIGHTS = "onnx/model.onnx"
_PROBE_SECONDS = 10
_LIBRARIES = ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")


class Encoding(Protocol):
    """What the model does for us, in this process or in another."""

    def vector(self, text: str) -> bytes:
        """Of a memory."""

    def nearest(self, text: str, vectors: Vectors, unsaved: Mapping[int, str]) -> dict[int, float]:
        """The cosines of the rows nearest to a question. `unsaved` has texts that have no vector yet."""

    def alike(self, texts: list[str], least_cosine: float) -> list[list[int]]:
        """For each text, the positions of those nearest to it, its own among them."""


def has_libraries() -> bool:
    return all(PathFinder.find_spec(name) for name in _LIBRARIES)


def find_weights() -> str | None:
    """The path of the model's weights. None unless the model is downloaded and the extra installed."""
    snapshots = os.path.join(_cache(), "models--" + REPOSITORY.replace("/", "--"), "snapshots")
    try:
        revisions = sorted(os.listdir(snapshots))
    except OSError:
        return None
    for name in (WEIGHTS, _FULL_WEIGHTS):
        for revision in revisions:
            path = os.path.join(snapshots, revision, name)
            if os.path.isfile(path) and os.path.isfile(_tokenizer_beside(path)) and has_libraries():
                return path
    return None


def load(weights_path: str) -> Encoding:
    try:
        from cogniz_hooks.search.encoder import Encoder  # It needs the extra.

        return Encoder(weights_path, _tokenizer_beside(weights_path))
    except Exception as error:  # A damaged download or library must not stop searching by words.
        raise Fault(f"the model {weights_path} cannot be loaded ({type(error).__name__})") from None


def _tokenizer_beside(weights_path: str) -> str:
    return os.path.join(os.path.dirname(os.path.dirname(weights_path)), TOKENIZER)


def _cache() -> str:
    # The cache's documented layout is read directly, since its library takes longer to import than to search.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join("~", ".cache")
    hub_home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    hub = (
        os.environ.get("HF_HUB_CACHE")
        or os.environ.get("HUGGINGFACE_HUB_CACHE")
        or os.path.join(hub_home, "hub")
    )
    return os.path.expanduser(hub)


def download() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    # Xet has an HTTP client of its own, which follows other rules for proxies and certificates.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    try:
        from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

        from cogniz_hooks.system.network import plain_proxy_settings

        url = hf_hub_url(REPOSITORY, TOKENIZER)
        with plain_proxy_settings(url):
            # One quick try first: offline, the download itself retries for half a minute.
            get_hf_file_metadata(url, token=False, timeout=_PROBE_SECONDS)
            for name in (TOKENIZER, WEIGHTS):
                hf_hub_download(REPOSITORY, name, token=False)
    except Exception as error:  # The library raises its own errors, its HTTP client's and the system's.
        reason = str(error) if isinstance(error, Fault) else type(error).__name__
        raise Fault(f"{REPOSITORY} could not be downloaded ({reason})") from None
