"""The snapshot holds no key, only where each one is, so that a hook can still redact it."""

import json
import os

from cogniz_hooks.system.text import digest

# File ("" for the environment), offset, length, and a short check that the file has not changed since.
KeyPointer = tuple[str, int, int, str]


def point_to(key: str, path: str) -> KeyPointer:
    """Raises ValueError if the file spells the key with needless escapes."""
    offset, spelling = 0, json.dumps(key)[1:-1]  # Only a password, which `login` keeps as JSON, needs any.
    if path:
        with open(path, "rb") as file:
            offset = file.read().index(spelling.encode("ascii"))
    return path, offset, len(spelling), _check(spelling)


def read_key(pointer: KeyPointer | None) -> str:
    if not pointer:
        return ""
    path, offset, length, check = pointer
    if path:
        with open(path, "rb") as file:
            file.seek(offset)
            key = file.read(length).decode("ascii", "replace")
    else:
        key = os.environ.get("COGNIZ_API_KEY", "").strip()
    return json.loads(f'"{key}"') if _check(key) == check else ""


def _check(key: str) -> str:
    return digest(key, length=4)
