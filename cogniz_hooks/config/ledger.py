"""The small JSON files in COGNIZ_HOME: projects, logins and approvals."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cogniz_hooks.config.paths import in_home
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import write_atomically
from cogniz_hooks.system.lock import Lock

PROJECTS, LOGINS, APPROVALS = "projects.json", "logins.json", "approvals.json"


def read(name: str) -> dict[str, Any]:
    path = in_home(name)
    try:
        with open(path, "rb") as file:
            entries: dict[str, Any] = json.load(file)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError:
        raise ConfigFault(f"{path}: not valid JSON; restore it from a backup, or delete it") from None
    return entries


@contextmanager
def editing(name: str) -> Iterator[dict[str, Any]]:
    with Lock(in_home("locks", name), wait=5) as acquired:
        if not acquired:
            raise ConfigFault(f"{in_home(name)}: held by another process; try again")
        entries = read(name)
        before = json.dumps(entries)
        yield entries
        if json.dumps(entries) != before:
            write_atomically(in_home(name), json.dumps(entries, indent=2) + "\n")
