"""The validated configuration, cached so that a usual hook run needs none of the libraries."""

from __future__ import annotations

import json
import os
import time
from typing import TYPE_CHECKING

from cogniz_hooks import __version__
from cogniz_hooks.config.paths import in_home
from cogniz_hooks.config.settings import Settings
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import names_in, remove_if_present, stamp, write_atomically
from cogniz_hooks.system.lock import Lock
from cogniz_hooks.system.text import digest

if TYPE_CHECKING:
    from typing import Any

_KEEP_SECONDS = 30 * DAY


def load_settings(place: Place) -> Settings:
    variables = sorted((name, os.environ[name]) for name in os.environ if name.startswith("COGNIZ_"))
    path = in_home("snapshots", digest(place.root, variables) + ".json")
    snapshot = _read(path, place) or _rebuild(path, place)
    if "fault" in snapshot:
        raise ConfigFault(snapshot["fault"])
    return Settings(snapshot["settings"])


def project_files(place: Place) -> list[str]:
    """`.env`, then `project-config.json`. A worktree that lacks one uses the main checkout's."""
    chosen = []
    for name in (".env", "project-config.json"):
        own = os.path.join(place.root, ".claude", name)
        chosen.append(own if os.path.exists(own) else os.path.join(place.main_root, ".claude", name))
    return chosen


def _fingerprint(place: Place) -> str:
    sources = project_files(place)
    sources += [in_home(name) for name in (".env", "config.json", "logins.json", "approvals.json")]
    # A `git pull` changes the code without always changing the version.
    sources += [os.path.dirname(__file__)]
    if place.checkout:
        sources += [os.path.join(place.checkout.repository, "config"), os.path.expanduser("~/.gitconfig")]
    return digest(__version__, *sources, *map(stamp, sources))


def _read(path: str, place: Place) -> dict[str, Any] | None:
    try:
        with open(path, "rb") as file:
            snapshot: dict[str, Any] = json.loads(file.read().decode())
        return snapshot if snapshot["fingerprint"] == _fingerprint(place) else None
    except (OSError, ValueError, KeyError):
        return None


def _rebuild(path: str, place: Place) -> dict[str, Any]:
    # Of many hooks that start at once, one does the slow work and the others read its result.
    with Lock(in_home("locks", "snapshot"), wait=6):
        if snapshot := _read(path, place):
            return snapshot
        from cogniz_hooks.project.resolve import build_settings

        snapshot = {"fingerprint": _fingerprint(place)}
        try:
            snapshot["settings"] = build_settings(place, project_files(place))
        except ConfigFault as fault:
            snapshot["fault"] = str(fault)
        _remove_old(os.path.dirname(path))
        write_atomically(path, json.dumps(snapshot))
        return snapshot


def _remove_old(folder: str) -> None:
    for entry in (os.path.join(folder, name) for name in names_in(folder) if name.endswith(".json")):
        if os.path.getmtime(entry) < time.time() - _KEEP_SECONDS:
            remove_if_present(entry)
