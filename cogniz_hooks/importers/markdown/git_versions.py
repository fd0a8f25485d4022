"""Ask git whether a change in a file is real, or only shows another branch or an older commit."""

from collections.abc import Callable

from cogniz_hooks.system.git import Checkout

_MOST_VERSIONS = 100
_EVERYWHERE = ("--all", "--reflog")  # With the stash, and with branches that were deleted of late.
_USUAL_MAIN_BRANCHES = ("main", "master", "trunk")

Version = dict[str, str]  # The digest of each section's text, by the section's name.


class FileHistory:
    """Texts are given as their digests. Each question raises GitFault if git cannot answer."""

    def __init__(self, checkout: Checkout, paths: list[str], read: Callable[[str], Version]) -> None:
        self._checkout = checkout
        self._paths = paths  # The file's path, then its former ones.
        self._read = read
        self._versions: dict[str, Version] = {}
        self._answers: dict[tuple[str, ...], list[str]] = {}

    def is_addition(self, text: str) -> bool:
        """False, on any other branch, for a text that the main branch has had and dropped."""
        main = self._main_branch()
        if self._is_on(main) or text in self._version(main).values():
            return True
        return not self._has(self._commits(main), text)

    def is_edit(self, name: str, old: str, new: str, *, old_written_at: float) -> bool:
        if not self.is_addition(new):
            return False
        if self._has(self._commits("HEAD"), old):
            return True
        commits = self._commits(*_EVERYWHERE)
        if self._has(commits, old):
            return self._age(commits, new) < self._age(commits, old)
        # The old text was never committed. It was either discarded, or reworded and committed elsewhere.
        since = self._commits(*_EVERYWHERE, f"--since=@{int(old_written_at)} +0000", "^HEAD")
        is_reworded = any(self._version(commit).get(name, new) != new for commit in since)
        return not (is_reworded and self._has(commits, new))

    def is_removal(self, name: str, old: str) -> bool:
        """On another branch than the main one, a removal waits for as long as any branch has the section."""
        if not any(name in self._version(commit) for commit in self._commits(*_EVERYWHERE)):
            return True
        own_commits = self._commits("HEAD")
        is_known_here = any(name in self._version(commit) for commit in own_commits)
        is_edited_elsewhere = not self._has(own_commits, old) and self._has(self._commits(*_EVERYWHERE), old)
        if is_edited_elsewhere or not is_known_here:
            return False
        if self._is_on(self._main_branch()):
            return True
        tips = self._ask("rev-list", "--no-walk", "--branches", "--remotes", f"-{_MOST_VERSIONS}")
        return not any(name in self._version(commit) for commit in tips)

    def _main_branch(self) -> str:
        """Its ref, or HEAD in a repository whose branches do not say which it is."""
        default = self._ask("for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/origin/HEAD")
        refs = [f"refs/heads/{name}" for name in (*default, *_USUAL_MAIN_BRANCHES)]
        refs.insert(len(default), "refs/remotes/origin/HEAD")
        existing = self._ask("for-each-ref", "--format=%(refname)", *refs)
        return next((ref for ref in refs if ref in existing), "HEAD")

    def _is_on(self, ref: str) -> bool:
        if self._checkout.is_detached():
            return False
        return ref in ("HEAD", f"refs/heads/{self._checkout.branch()}")

    def _has(self, commits: list[str], text: str) -> bool:
        return any(text in self._version(commit).values() for commit in commits)

    def _age(self, commits: list[str], text: str) -> int:
        """How far down the list the text first appeared. One that is not committed is the newest of all."""
        for place in reversed(range(len(commits))):
            if text in self._version(commits[place]).values():
                return place
        return -1

    def _commits(self, *revisions: str) -> list[str]:
        """Those that changed the file, newest first."""
        options = ("--date-order", "--full-history", "--ignore-missing", f"-{_MOST_VERSIONS}")
        paths = [f":(literal){path}" for path in self._paths]
        return self._ask("rev-list", *options, *revisions, "--", *paths)

    def _version(self, commit: str) -> Version:
        if commit not in self._versions:
            shown = (self._checkout.ask("cat-file", "blob", f"{commit}:{path}") for path in self._paths)
            self._versions[commit] = self._read(next(filter(None, shown), ""))
        return self._versions[commit]

    def _ask(self, *arguments: str) -> list[str]:
        if arguments not in self._answers:
            self._answers[arguments] = self._checkout.read(*arguments).split()
        return self._answers[arguments]
