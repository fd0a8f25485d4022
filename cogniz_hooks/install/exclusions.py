"""Keep the clone, the registrations and keys out of the project's commits and packages."""

import os
import re
from contextlib import suppress
from pathlib import Path

from cogniz_hooks.agents.descriptor import all_agents
from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.install.entries import SettingsEntry
from cogniz_hooks.install.registration import project_entries, registered_hooks
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.files import is_within, relative_to, remove_if_present
from cogniz_hooks.system.git import checkout_at

_START, _END = "# cogniz-hooks: start", "# cogniz-hooks: end"
_BLOCK = re.compile(f"{_START}\r?\n.*?{_END}\r?\n".encode(), re.S)
_KEY_FILE = ".claude/.env"
_MAY_HOLD_A_KEY = (_KEY_FILE, ".claude/project-config.json")
_DOCKER_IGNORE = ".dockerignore"


def exclude(place: Place) -> list[Path]:
    """After an install. Returns the files that changed and that the project is meant to commit."""
    clone = checkout_at(PRODUCT_ROOT)
    if clone and clone.root == os.path.join(place.main_root, ".claude"):
        # There the template is the live file, and may be given a key.
        clone.run("update-index", "--skip-worktree", "project-config.json")
    return _write_all(place, _private_paths(place), edits_shared_files=True)


def release(place: Place) -> None:
    """After an uninstall. The clone and keys stay excluded for as long as they are there."""
    registered = _registered_files(place)
    paths = _private_paths(place)
    remaining = [path for path in paths if path in registered or Path(place.main_root, path).exists()]
    _write_all(place, remaining, edits_shared_files=True)


def keep_current(place: Place) -> None:
    """In the background, since a project may gain a key or a packager at any time."""
    if Path(place.main_root, _KEY_FILE).is_file() or _registered_files(place):
        _write_all(place, _private_paths(place), edits_shared_files=False)


def exposed(place: Place) -> list[str]:
    """A sentence for each thing of ours that a commit or an image would take."""
    root, paths = Path(place.main_root), _private_paths(place)
    found = []
    if checkout := checkout_at(place.main_root):
        for path in paths:
            if not (root / path).exists() or checkout.ask("ls-files", "--", f":(literal){path}"):
                continue
            if checkout.run("check-ignore", "-q", "--", f"./{path}").status == 1:
                found.append(f"`git add -A` would commit {path}")
    for pattern in _docker_patterns(root, paths):
        if os.fsencode(pattern) not in _read(root / _DOCKER_IGNORE).splitlines():
            found.append(f"`docker build` would be given {pattern[1:]}")
    return found


def _private_paths(place: Place) -> list[str]:
    """Relative to the project's root."""
    return [*_clones(place), *_MAY_HOLD_A_KEY, *_registered_files(place)]


def _clones(place: Place) -> list[str]:
    """The one that is running need not be the only one: the plugin or another clone may be at work here."""
    candidates = {".claude", ".claude/cogniz"}
    if place.checkout and (block := _BLOCK.search(_read(Path(place.checkout.repository, "info", "exclude")))):
        candidates.update(re.sub(r"^/|\\", "", line) for line in os.fsdecode(block[0]).splitlines())
    found = set()
    for root in (place.root, place.main_root):
        for path in (*candidates, relative_to(PRODUCT_ROOT, root)):
            if path and _is_clone(Path(root, path)):
                found.add(path)
    return sorted(found)


def _is_clone(folder: Path) -> bool:
    return (folder / "cogniz_hooks").is_dir() and (folder / "install.py").is_file()


def _registered_files(place: Place) -> list[str]:
    """Those that hold our commands in any worktree, since all share git's list of exclusions."""
    places = [place]
    if place.checkout:
        places += [Place(other.root, other.root, other) for other in place.checkout.siblings()]
    found = []
    for where in places:
        for agent in all_agents():
            for entry in project_entries(agent, where):
                path = relative_to(str(entry.path), where.root)
                if path and path not in found and _is_this_users_own(entry, where):
                    found.append(path)
    return found


def _is_this_users_own(entry: SettingsEntry, place: Place) -> bool:
    agent = entry.commands.agent
    # Beside committed hooks, its file holds no command, but may hold the tools that the user has approved.
    if agent.shared_hooks_file and not entry.commands.has_hooks and entry.path.exists():
        return True
    return bool(registered_hooks([entry]))


def _write_all(place: Place, paths: list[str], *, edits_shared_files: bool) -> list[Path]:
    hidden, changed = list(paths), []
    for root in dict.fromkeys([Path(place.root), Path(place.main_root)]):
        for name, patterns in _packagers_patterns(place, root, paths).items():
            file = root / name
            if not is_within(os.path.realpath(file), str(root)):
                continue
            if name == _DOCKER_IGNORE or _BLOCK.sub(b"", _read(file)):
                if edits_shared_files and _write_block(file, patterns):
                    changed.append(file)
                continue
            if patterns and name not in hidden:
                hidden.append(name)
            if _write_block(file, patterns) and file.parent != root:
                with suppress(OSError):  # It goes only if it is empty now.
                    file.parent.rmdir()
    if place.checkout:
        _write_block(Path(place.checkout.repository, "info", "exclude"), _patterns(hidden))
    return changed


def _packagers_patterns(place: Place, root: Path, paths: list[str]) -> dict[str, list[str]]:
    """By ignore file, for the packagers that take what is not tracked and do not read git's own list."""
    files: dict[str, list[str]] = {}
    # npm reads an ignore file in any folder. A clone brings its own.
    for folder in _settings_folders(place):
        if folder in paths:
            continue
        inside = [path.removeprefix(f"{folder}/") for path in paths if path.startswith(f"{folder}/")]
        files[f"{folder}/.npmignore"] = []
        if inside and (root / "package.json").exists() and (root / folder).is_dir():
            files[f"{folder}/.npmignore"] = _npm_patterns(root / folder, inside)
    # Hatchling reads only the root's .gitignore, which is committed, and its .hgignore, which need not be.
    npm_files = [name for name in files if files[name]]
    files[".hgignore"] = []
    if paths and b"hatchling" in _read(root / "pyproject.toml"):
        files[".hgignore"] = ["syntax: glob", *_patterns(paths + npm_files)]
    files[_DOCKER_IGNORE] = _docker_patterns(root, paths)
    return files


def _settings_folders(place: Place) -> list[str]:
    folders = {".claude"}
    for agent in all_agents():
        for entry in project_entries(agent, place):
            if path := relative_to(str(entry.path), place.root):
                folders.add(path.partition("/")[0])
    return sorted(folders)


def _npm_patterns(folder: Path, paths: list[str]) -> list[str]:
    if _BLOCK.sub(b"", _read(folder / ".npmignore")):
        return _patterns(paths)
    # With an .npmignore beside it, npm no longer reads a folder's .gitignore.
    return os.fsdecode(_read(folder / ".gitignore")).splitlines() + _patterns(paths)


def _docker_patterns(root: Path, paths: list[str]) -> list[str]:
    """Docker's one list is committed, so only a clone or a key that is really there is worth a line."""
    if not (root / "Dockerfile").exists() and not (root / _DOCKER_IGNORE).exists():
        return []
    present = [path for path in paths if (root / path).exists()]
    return _patterns([path for path in present if path == _KEY_FILE or _is_clone(root / path)])


def _patterns(paths: list[str]) -> list[str]:
    return ["/" + re.sub(r"([\\*?\[ ])", r"\\\1", path) for path in paths]


def _write_block(file: Path, patterns: list[str]) -> bool:
    """Replace our lines in an ignore file, which goes if nothing is left. Returns whether it changed."""
    before = _read(file)
    block = b""
    if patterns:
        block = os.fsencode("\n".join([_START, *patterns, _END, ""]))
    if block and block in before.replace(b"\r\n", b"\n"):
        return False
    after = _BLOCK.sub(b"", before)
    if block and after and not after.endswith(b"\n"):
        after += b"\n"
    after += block
    if after == before:
        return False
    if after:
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(after)
    else:
        remove_if_present(str(file))
    return True


def _read(file: Path) -> bytes:
    return file.read_bytes() if file.is_file() else b""
