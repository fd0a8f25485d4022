"""The validated configuration, kept as a snapshot so that a usual hook run needs none of the libraries."""

import json
import os
import time
from contextlib import suppress

from cogniz_hooks import __version__
from cogniz_hooks.config import settings
from cogniz_hooks.config.globs import first_matching_directory
from cogniz_hooks.config.paths import SNAPSHOT_LOCK, SNAPSHOTS, in_home
from cogniz_hooks.config.settings import Settings
from cogniz_hooks.project.locate import Place, birth_time
from cogniz_hooks.system.clock import DAY, MINUTE
from cogniz_hooks.system.files import names_in, remove_if_present, stamp, write_atomically
from cogniz_hooks.system.lock import Lock
from cogniz_hooks.system.text import digest

_KEEP_SECONDS = 30 * DAY
_DOUBT_SECONDS = MINUTE
_LOCK_WAIT = 6


def load_settings(place: Place) -> Settings:
    of_the_root = _load(place, None)
    mapping = first_matching_directory(of_the_root.directory_patterns, place.main_directory)
    if mapping == first_matching_directory(of_the_root.directory_patterns, place.main_root):
        return of_the_root
    return _load(place, mapping)


def _load(place: Place, subfolder_mapping: int | None) -> Settings:
    variables = sorted(item for item in os.environ.items() if item[0].startswith("COGNIZ_"))
    path = in_home(SNAPSHOTS, digest(place.root, variables, subfolder_mapping) + ".json")
    fingerprint = _fingerprint(place)
    if found := _read(path, fingerprint):
        return found
    # Of many hooks that start at once, one does the slow work and the others read its result.
    with Lock(in_home(*SNAPSHOT_LOCK), _LOCK_WAIT):
        if found := _read(path, fingerprint):
            return found
        from cogniz_hooks.project.resolve import build_settings  # It loads pydantic.

        built = build_settings(place, subfolder_mapping)
        _remove_old_snapshots()
        snapshot: dict[str, object] = {"fingerprint": fingerprint, "settings": built}
        if place.checkout and not place.checkout.ask("rev-parse", "--git-dir"):
            snapshot["doubted_since"] = time.time()  # Without git's answers, the author is a guess.
        write_atomically(path, json.dumps(snapshot))
        return built


def _fingerprint(place: Place) -> str:
    """Changes with anything that the settings, or the project's identity, are worked out from."""
    sources = place.config_files()
    sources += [in_home(name) for name in (".env", "config.json", "logins.json", "approvals.json")]
    sources += [__file__, settings.__file__]  # A `git pull` changes the code without changing the version.
    sources += [os.path.dirname(__file__), os.path.dirname(settings.__file__)]
    if place.checkout:
        sources += [os.path.join(place.checkout.repository, "config"), os.path.expanduser("~/.gitconfig")]
        has_commits = os.path.isdir(os.path.join(place.checkout.repository, "logs"))
        root = f"repository {has_commits}"
    elif place.is_personal:
        sources.append(os.path.expanduser("~/.gitconfig"))
        root = "personal"
    else:
        root = f"folder {_known_birth_time(place.root)}"
    return digest(__version__, root, *sources, *map(stamp, sources))


def _known_birth_time(folder: str) -> float:
    """Asking takes a process on Linux, so the answer is kept until the folder's entry changes."""
    try:
        status = os.stat(folder)
    except OSError:
        return 0
    path = in_home(SNAPSHOTS, digest("birth", folder) + ".json")
    entry = [status.st_ino, status.st_ctime_ns]
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
        known_entry, born_at = json.load(file)
        if known_entry == entry:
            return float(born_at)
    born_at = birth_time(folder)
    write_atomically(path, json.dumps([entry, born_at]))
    return born_at


def _read(path: str, fingerprint: str) -> Settings | None:
    try:
        with open(path, "rb") as file:
            snapshot = json.load(file)
        if snapshot["fingerprint"] != fingerprint:
            return None
        if abs(time.time() - snapshot.get("doubted_since", time.time())) > _DOUBT_SECONDS:
            return None
        return settings.from_json(snapshot["settings"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _remove_old_snapshots() -> None:
    for name in names_in(in_home(SNAPSHOTS)):
        path = in_home(SNAPSHOTS, name)
        if name.endswith(".json") and os.path.getmtime(path) < time.time() - _KEEP_SECONDS:
            remove_if_present(path)
