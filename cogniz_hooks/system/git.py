"""A git checkout. What every hook needs is read from its files; the rest is asked of git."""

from __future__ import annotations

import os

from cogniz_hooks.system.files import names_in
from cogniz_hooks.system.process import output_of

# Set when we run below a git hook, where they would point git at another repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_REFTABLE_PLACEHOLDER = ".invalid"
_DETACHED = "(detached in "


class Checkout:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        shared = _first_line(os.path.join(git_dir, "commondir"))
        self.repository = os.path.realpath(os.path.join(git_dir, shared)) if shared else git_dir

    @property
    def main_root(self) -> str:
        """The checkout that a worktree was made from, or its bare repository."""
        if self.repository == self.git_dir:
            return self.root
        parent, name = os.path.split(self.repository)
        return parent if name.startswith(".") else self.repository

    def branch(self) -> str:
        """A detached head is named after its folder, so that two such worktrees are still told apart."""
        name = self._head_line().partition("ref: refs/heads/")[2]
        if name == _REFTABLE_PLACEHOLDER:
            name = self.ask("branch", "--show-current")
        return name or f"{_DETACHED}{os.path.basename(self.root)})"

    def is_detached(self) -> bool:
        return self.branch().startswith(_DETACHED)

    def head(self) -> str:
        """Empty before the first commit."""
        line = self._head_line()
        if line.endswith(_REFTABLE_PLACEHOLDER):
            return self.ask("rev-parse", "-q", "--verify", "HEAD")
        return self.commit_of(line.removeprefix("ref: ")) if line.startswith("ref: ") else line

    def commit_of(self, ref: str) -> str:
        if loose := _first_line(os.path.join(self.repository, ref)):
            return loose if loose.isalnum() else ""
        if os.path.isdir(os.path.join(self.repository, "reftable")):
            return self.ask("rev-parse", "-q", "--verify", ref)
        try:
            with open(os.path.join(self.repository, "packed-refs"), "rb") as file:
                before, found, _ = file.read().partition(os.fsencode(f" {ref}\n"))
        except OSError:
            return ""
        return before.rpartition(b"\n")[2].decode("ascii", "replace") if found else ""

    def moved_at(self) -> float:
        """When the last commit or switch happened here."""
        log = os.path.join(self.git_dir, "logs", "HEAD")
        return os.path.getmtime(log) if os.path.exists(log) else 0

    def siblings(self) -> list[Checkout]:
        """The repository's other worktrees."""
        folder = os.path.join(self.repository, "worktrees")
        links = (_first_line(os.path.join(folder, name, "gitdir")) for name in names_in(folder))
        roots = {self.main_root, *(os.path.dirname(link) for link in links if os.path.isabs(link))}
        return [other for root in sorted(roots - {self.root}) if (other := checkout_at(root))]

    def _head_line(self) -> str:
        return _first_line(os.path.join(self.git_dir, "HEAD"))

    def command(self, *arguments: str) -> list[str]:
        return ["git", "-C", self.root, "--no-optional-locks", "-c", "core.fsmonitor=false", *arguments]

    def run(self, *arguments: str) -> tuple[int, str]:
        status, output = output_of(self.command(*arguments), environment())
        return status, output.decode("utf-8", "replace")

    def ask(self, *arguments: str) -> str:
        """What git prints, or "" if it fails."""
        status, output = self.run(*arguments)
        return output.strip() if status == 0 else ""

    def ignores(self, path: str) -> bool | None:
        """None if git cannot tell."""
        # The index is slow to read in a large repository, and only matters once a pattern matches.
        status, _ = self.run("check-ignore", "-q", "--no-index", "--", f"./{path}")
        if status == 0:
            status, _ = self.run("check-ignore", "-q", "--", f"./{path}")
        return {0: True, 1: False}.get(status)


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _REDIRECTS}


def checkout_at(folder: str) -> Checkout | None:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        git_dir = os.path.realpath(os.path.join(folder, _first_line(git_dir).removeprefix("gitdir: ")))
    return Checkout(folder, git_dir) if os.path.isfile(os.path.join(git_dir, "HEAD")) else None


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline().strip())
    except OSError:
        return ""
