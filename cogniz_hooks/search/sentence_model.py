"""Whether the sentence model is at hand, and how to get it. Only `download` touches the network."""

import os
from importlib.machinery import PathFinder

from cogniz_hooks.system.errors import Fault

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS, TOKENIZER = "onnx/model.onnx", "tokenizer.json"

_PROBE_SECONDS = 10
_LIBRARIES = ("onnxruntime", "tokenizers", "numpy", "huggingface_hub")


def has_libraries() -> bool:
    return all(PathFinder.find_spec(name) for name in _LIBRARIES)


def model_folder() -> str | None:
    """None unless the model is downloaded and the extra installed."""
    # The cache's documented layout is read directly, since its library takes longer to import than to search.
    caches = os.environ.get("XDG_CACHE_HOME") or os.path.join("~", ".cache")
    hub_home = os.environ.get("HF_HOME") or os.path.join(caches, "huggingface")
    hub = (
        os.environ.get("HF_HUB_CACHE")
        or os.environ.get("HUGGINGFACE_HUB_CACHE")
        or os.path.join(hub_home, "hub")
    )
    repository = os.path.join(os.path.expanduser(hub), "models--" + REPOSITORY.replace("/", "--"))
    try:
        with open(os.path.join(repository, "refs", "main"), encoding="ascii") as file:
            folder = os.path.join(repository, "snapshots", file.read().strip())
    except (OSError, ValueError):
        return None
    is_complete = all(os.path.isfile(os.path.join(folder, name)) for name in (WEIGHTS, TOKENIZER))
    return folder if is_complete and has_libraries() else None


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
