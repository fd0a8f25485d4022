"""The committed file that says where a team keeps its memory. Only `install` reads it, to make an offer."""

import json
import re
from pathlib import Path

from cogniz_hooks.config import backends
from cogniz_hooks.config.settings import GIT, IS_OWN_REMOTE
from cogniz_hooks.config.text_files import parse_json
from cogniz_hooks.install.changes import FileChange
from cogniz_hooks.install.entries import exact_text
from cogniz_hooks.project.locate import Place
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import is_within

# Each is named after an option of `login`.
_FIELDS = ("backend", "url", "agent_id", "dataset")
# No path of one machine, no password, and nothing that a shell or a terminal would act on.
_ADDRESS = r"(https?://|ssh://(\w[\w.-]*@)?|\w[\w.-]*@)\w[\w.:/~%+-]*"
_NAME = r"\w[\w.-]*"

LoginOptions = dict[str, str]


def path_in(place: Place) -> Path:
    return Path(place.root, ".claude", "cogniz-team.json")


def read(place: Place) -> LoginOptions:
    """Empty if the repository has no such file."""
    path = path_in(place)
    if not path.is_file():
        return {}
    options = {"backend": GIT}
    for name, value in parse_json(path).items():
        if name not in _FIELDS or value in ("", None):
            continue
        if not isinstance(value, str) or not _is_plain(name, value.strip()):
            raise ConfigFault(f"{path}: {name} is not a plain address or name")
        options[name] = value.strip()
    if options["backend"] not in backends.BACKENDS:
        raise ConfigFault(f"{path}: backend must be one of {', '.join(backends.BACKENDS)}")
    return options


def to_put(workspace: Workspace) -> list[FileChange]:
    """Without a login, a file that is there stays, and a new one points at the repository's own remote."""
    path, connection = path_in(workspace.place), workspace.connection
    if not is_within(str(path.resolve()), workspace.root):
        raise ConfigFault(f"{path} leads out of the repository")
    if path.exists() and not connection:
        return []
    options = {"backend": GIT}
    if connection and IS_OWN_REMOTE not in connection.options:
        known = connection.options | {"backend": connection.backend, "url": backends.url_in(connection.url)}
        options = {name: known[name] for name in _FIELDS if name in known}
    if not all(_is_plain(name, value) for name, value in options.items()):
        raise ConfigFault("the back end's address is a path or holds a password, so it cannot be committed")
    before, after = exact_text(path) or None, json.dumps(options, indent=2) + "\n"
    return [] if before == after else [FileChange(path, before, after)]


def to_remove(place: Place) -> list[FileChange]:
    path = path_in(place)
    return [FileChange(path, exact_text(path), None)] if path.is_file() and not path.is_symlink() else []


def _is_plain(name: str, value: str) -> bool:
    return bool(re.fullmatch(_ADDRESS if name == "url" else _NAME, value, re.ASCII))
