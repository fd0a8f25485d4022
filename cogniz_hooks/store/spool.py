"""Files that hold a save while the database is locked or unusable, until someone can apply it."""

import json
import os
import time
from typing import Any

from cogniz_hooks.system.files import move, names_in, write_atomically

FOLDER_NAME = "spool"


def put(folder: str, content: dict[str, Any]) -> None:
    name = f"{time.time_ns():020}-{os.getpid()}.json"
    write_atomically(os.path.join(folder, name), json.dumps(content))


def waiting(folder: str) -> list[str]:
    """Paths, oldest first."""
    return [os.path.join(folder, name) for name in names_in(folder) if name.endswith(".json")]


def read(path: str) -> dict[str, Any] | None:
    """None if another process has taken it. A damaged file is renamed, so that it blocks nothing."""
    try:
        with open(path, "rb") as file:
            content: dict[str, Any] = json.loads(file.read().decode())
    except FileNotFoundError:
        return None
    except ValueError:
        move(path, f"{path}.damaged")
        return None
    return content
