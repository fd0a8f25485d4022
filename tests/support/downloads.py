"""The little of the real environment that tests which install packages or a model need."""

import os
import shutil
import subprocess
from pathlib import Path

from support.machine import CLONE

_PREFIXES = ("PIP_", "UV_", "SSL_CERT_", "REQUESTS_CA_", "CURL_CA_", "HF_HUB_", "HF_ENDPOINT", "HTTPS_PROXY")
_REAL = {name: value for name, value in os.environ.items() if name.upper().startswith(_PREFIXES)}
_CACHES = Path.home() / ".cache"

DOWNLOADS = {
    "HTTPS_PROXY": "",
    "HF_HUB_OFFLINE": "0",
    "HF_HUB_CACHE": str(Path(os.environ.get("HF_HOME", _CACHES / "huggingface"), "hub")),
    "PIP_CACHE_DIR": str(_CACHES / "pip"),
    "UV_CACHE_DIR": str(_CACHES / "uv"),
} | _REAL


def publish(folder):
    """A repository of the working tree as it is now, to clone from."""
    names = subprocess.check_output(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=CLONE)
    for name in filter(None, os.fsdecode(names).split("\0")):
        if (CLONE / name).is_file():
            (folder.root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CLONE / name, folder.root / name)
    folder.commit("Release")
    return folder.root
