"""The folders that programs name by URI. urllib.request could read them, but loads TLS and HTTP."""

import os
import sys
from urllib.parse import unquote, urlsplit


def path_of_uri(uri: str) -> str:
    """Empty for anything but a `file:` URI on this machine."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return ""
    if parts.scheme != "file" or parts.netloc not in ("", "localhost"):
        return ""
    path = unquote(parts.path, errors="surrogateescape")
    if sys.platform == "win32":
        return os.path.normpath(path.removeprefix("/"))
    return path
