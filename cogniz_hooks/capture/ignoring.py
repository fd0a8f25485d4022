"""Ask git what it ignores and tracks. Each function raises GitFault if git cannot tell."""

import os

from cogniz_hooks.config.paths import in_home
from cogniz_hooks.project.locate import is_our_clone
from cogniz_hooks.system.files import ancestors, is_within, make_private_folder, relative_to, write_atomically
from cogniz_hooks.system.git import checkouts_holding, run_git, yes_or_no


def is_ignored(root: str, path: str) -> bool:
    """A file in a nested repository is also ignored if that whole repository is."""
    holders = checkouts_holding(root, path)
    if not holders:
        return _is_ignored_without_repository(root, path)
    inner, inner_path = holders.pop()
    if inner.ignores(inner_path):
        return True
    if inner.root != root and is_our_clone(inner.root):
        return True
    return bool(holders) and is_ignored(root, relative_to(inner.root, root) or "")


def tracked_files(root: str, path: str, part: str) -> list[str]:
    """What is tracked at `part`, which is the file `path` or a folder above it."""
    holders = checkouts_holding(root, path)
    if holders:
        checkout, _ = holders[-1]
        return checkout.tracked_files(relative_to(os.path.join(root, part), checkout.root) or ".")
    if _jj_workspace(root):
        return [path]  # jj tracks every file that is not ignored.
    return []


def _is_ignored_without_repository(root: str, path: str) -> bool:
    """Ignore files hold in a jj workspace or a plain folder too. git reads them for any folder."""
    absolute_path = os.path.join(root, *path.split("/"))
    top = _jj_workspace(os.path.dirname(absolute_path))
    if not top:
        folders = _folders_above(os.path.dirname(absolute_path), root)
        with_rules = [folder for folder in folders if os.path.exists(os.path.join(folder, ".gitignore"))]
        if not with_rules:
            return False
        top = with_rules[-1]
    repository = os.path.join(top, ".jj", "repo", "store", "git")
    if not os.path.isfile(os.path.join(repository, "HEAD")):
        repository = _empty_repository()
    place = (f"--git-dir={repository}", f"--work-tree={top}")
    question = ("check-ignore", "-q", "--no-index", "--", f"./{relative_to(absolute_path, top)}")
    return yes_or_no(run_git(top, *place, *question))


def _jj_workspace(folder: str) -> str | None:
    for candidate in _folders_above(folder, folder):
        if os.path.isdir(os.path.join(candidate, ".jj")):
            return candidate
    return None


def _folders_above(folder: str, root: str) -> list[str]:
    """Nearest first. Above `root` they stop short of the home folder, whose rules are for dotfiles."""
    home = os.path.realpath(os.path.expanduser("~"))
    return [each for each in ancestors(folder) if is_within(each, root) or not is_within(home, each)]


def _empty_repository() -> str:
    folder = in_home("empty.git")
    if not os.path.exists(os.path.join(folder, "HEAD")):
        make_private_folder(os.path.join(folder, "objects"))
        make_private_folder(os.path.join(folder, "refs"))
        write_atomically(os.path.join(folder, "HEAD"), "ref: refs/heads/main\n")
    return folder
