"""The committed file that says where a team keeps its memory. No hook reads it, and it is only an offer."""

import json
import re
from contextlib import suppress
from pathlib import Path

from cogniz_hooks.config import backends
from cogniz_hooks.config.settings import GIT
from cogniz_hooks.config.text_files import parse_json
from cogniz_hooks.install.changes import FileChange
from cogniz_hooks.install.entries import exact_text
from cogniz_hooks.project.locate import Place
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.sync.backends.git_address import default_remote, is_same_repository, own_remotes
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import is_within

# Each is named after an option of `login`.
_FIELDS = ("backend", "url", "agent_id", "dataset")
# No path of one machine, no password, and nothing that a shell or a terminal would act on.
_ADDRESS = r"(https?://|ssh://(\w[\w.-]*@)?|\w[\w.-]*@)\w[\w.:/~%+-]*"
_WORD = r"\w[\w.-]*"

LoginOptions = dict[str, str]

NAME = ".claude/cogniz-team.json"
OWN_REMOTE = {"backend": GIT}


def path_in(place: Place) -> Path:
    return Path(place.root, NAME)


def read(place: Place) -> LoginOptions:
    """Empty if the repository has no such file."""
    path = path_in(place)
    if not path.is_file():
        return {}
    options = dict(OWN_REMOTE)
    for name, value in parse_json(path).items():
        if name not in _FIELDS or value in ("", None):
            continue
        if not isinstance(value, str) or not _is_plain(name, value.strip()):
            raise ConfigFault(f"{path}: {name} is not a plain address or name")
        options[name] = value.strip()
    if options["backend"] not in backends.BACKENDS:
        raise ConfigFault(f"{path}: backend must be one of {', '.join(backends.BACKENDS)}")
    return options


def login_command(options: LoginOptions) -> str:
    words = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options.items())
    return f"cogniz-hooks login {words}"


def is_in_use(options: LoginOptions, workspace: Workspace) -> bool:
    """Whether the project syncs with what these options name, however its address is spelt."""
    ours = _options_in_use(workspace)
    if not workspace.connection or ours | {"url": ""} != options | {"url": ""}:
        return False
    backend, our_url = ours["backend"], backends.url_in(workspace.connection.url)
    if backend != GIT:
        return our_url == backends.api_root(backend, options.get("url") or backends.default_url(backend))
    return is_same_repository(our_url, options["url"]) if "url" in options else ours == OWN_REMOTE


def to_put(workspace: Workspace) -> list[FileChange]:
    """Without a login, a file that is there stays, and a new one points at the repository's own remote."""
    path, connection = path_in(workspace.place), workspace.connection
    if not is_within(str(path.resolve()), workspace.root):
        raise ConfigFault(f"{path} leads out of the repository")
    if path.exists() and not connection:
        return []
    with suppress(ConfigFault):
        if is_in_use(read(workspace.place), workspace):
            return []
    options = _options_in_use(workspace)
    if not all(_is_plain(name, value) for name, value in options.items()):
        raise ConfigFault("the back end's address is a path or holds a password, so it cannot be committed")
    return [FileChange(path, exact_text(path) or None, json.dumps(options, indent=2) + "\n")]


def to_remove(place: Place) -> list[FileChange]:
    path = path_in(place)
    return [FileChange(path, exact_text(path), None)] if path.is_file() and not path.is_symlink() else []


def _options_in_use(workspace: Workspace) -> LoginOptions:
    """The address is left out only where a teammate's plain login would choose it too."""
    connection = workspace.connection
    if not connection:
        return OWN_REMOTE
    url = backends.url_in(connection.url)
    remotes = own_remotes(workspace.checkout) if workspace.checkout else []
    if connection.backend == GIT and remotes and is_same_repository(url, default_remote(remotes).url):
        return OWN_REMOTE
    known = connection.options | {"backend": connection.backend, "url": url}
    return {name: known[name] for name in _FIELDS if name in known}


def _is_plain(name: str, value: str) -> bool:
    return bool(re.fullmatch(_ADDRESS if name == "url" else _WORD, value, re.ASCII))
