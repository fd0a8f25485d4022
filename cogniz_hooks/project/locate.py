"""Find the root of the project that a folder is in."""

import os
from typing import NamedTuple

from cogniz_hooks.config.paths import PERSONAL, PRODUCT_ROOT, in_project
from cogniz_hooks.system.files import ancestors, is_within, real_path, relative_to
from cogniz_hooks.system.git import Checkout, checkout_at
from cogniz_hooks.system.process import run

_CONFIG_FILES = (".env", "project-config.json")
# Outside a repository, one of these in `.claude` makes a folder the root of a project.
_SIGNS_OF_A_ROOT = ("settings.local.json", *_CONFIG_FILES)


class Place(NamedTuple):
    directory: str
    root: str  # Of the checkout that the directory is in, or of a project without git.
    checkout: Checkout | None

    @property
    def main_root(self) -> str:
        return self.checkout.main_root if self.checkout else self.root

    @property
    def main_directory(self) -> str:
        """The same folder in the main checkout, so that worktrees map to their repository's project."""
        return os.path.normpath(os.path.join(self.main_root, relative_to(self.directory, self.root) or ""))

    @property
    def is_personal(self) -> bool:
        return self.root == in_project(PERSONAL)

    def config_files(self) -> list[str]:
        """`.env`, then `project-config.json`. A worktree that lacks one uses the main checkout's."""
        paths = []
        for name in _CONFIG_FILES:
            path = os.path.join(self.root, ".claude", name)
            if not os.path.exists(path):
                path = os.path.join(self.main_root, ".claude", name)
            paths.append(path)
        return paths

    def shares_repository_with(self, other: "Place") -> bool:
        if self.checkout and other.checkout:
            return self.checkout.repository == other.checkout.repository
        return self.root == other.root


def locate(directory: str, started_in: str = "") -> Place:
    """A session stays with the project it started in while the agent moves about below it."""
    here = _locate(real_path(directory))
    if not started_in:
        return here
    start = starting_at(started_in)
    if here.root != start.root and here.shares_repository_with(start):
        return here
    if is_within(here.directory, start.root) or here.root == PRODUCT_ROOT:
        return start
    return here


def starting_at(directory: str) -> Place:
    """Outside a repository, the folder that an agent starts in is the root."""
    place = _locate(real_path(directory))
    return place if place.checkout else Place(place.directory, place.directory, None)


def personal_place() -> Place:
    """The personal store belongs to no folder of the user's, so its own stands in for one."""
    return Place(in_project(PERSONAL), in_project(PERSONAL), None)


def is_our_clone(folder: str) -> bool:
    if folder == PRODUCT_ROOT:
        return True
    return ".claude" in folder.split(os.sep)[-2:] and os.path.isdir(os.path.join(folder, "cogniz_hooks"))


def birth_time(path: str) -> float:
    """When a folder was made, which renaming it does not change; 0 where the system does not tell."""
    try:
        status = os.stat(path)
    except OSError:
        return 0
    if born_at := getattr(status, "st_birthtime", 0):
        return max(float(born_at), 0)
    try:  # Linux keeps it too, but Python has no call for it.
        return float(run(["stat", "-c", "%.9W", "--", path]).output.replace(",", "."))
    except ValueError:
        return 0


def _locate(directory: str) -> Place:
    folders = ancestors(directory)
    for depth, folder in enumerate(folders):
        if not (checkout := checkout_at(folder)):
            continue
        if is_our_clone(folder):
            outer = _locate(_holder_of(folder))
            if outer.checkout or ".claude" in folder.split(os.sep)[-2:]:
                return outer
        elif depth and folder == _user_home():
            break  # A repository of dotfiles does not make everything at home one project.
        return Place(directory, folder, checkout)
    user_home = _user_home()
    for folder in folders:
        if not is_within(user_home, folder) and _is_plain_root(folder):
            return Place(directory, folder, None)
    return Place(directory, directory, None)


def _holder_of(clone: str) -> str:
    parent = os.path.dirname(clone)
    return os.path.dirname(parent) if os.path.basename(parent) == ".claude" else parent


def _user_home() -> str:
    return real_path(os.path.expanduser("~"))


def _is_plain_root(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, ".claude", name)) for name in _SIGNS_OF_A_ROOT)
