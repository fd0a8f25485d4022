"""What git knows of one file: its commits, its earlier names and its versions."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from cogniz_hooks.parsing.diffs import parse_diff
from cogniz_hooks.parsing.fingerprints import Content, squeezed
from cogniz_hooks.system.git import Checkout

_MOST_COMMITS, _VERSIONS_TRIED, _LONGEST_SOUGHT = 300, 8, 200


class FileCommit(NamedTuple):
    id: str
    at: int  # When it was committed, which a rebase or a squash can only put later.
    path: str  # The file's name in it.


class FileLog:
    """Remembers what it has read. Outside a repository, and where git fails, it knows of no commit."""

    def __init__(self, checkout: Checkout | None, path: str) -> None:
        self._checkout = checkout
        self._path = path
        self._versions: dict[str, Content] = {}
        self._blames: dict[int, dict[str, str]] = {}

    @cached_property
    def commits(self) -> list[FileCommit]:
        """Newest first, through renames."""
        options = ("--follow", f"-{_MOST_COMMITS}", "--format=%x01%H %ct", "--name-only", "-z")
        commits = []
        for entry in self._ask("log", *options, "--", f":(literal){self._committed_path}").split("\x01")[1:]:
            head, _, names = entry.partition("\0")
            commit_id, at = head.split()
            commits.append(FileCommit(commit_id, int(at), names.strip("\n\0") or self._committed_path))
        return commits

    def names(self) -> list[str]:
        return list(dict.fromkeys([self._path, *(commit.path for commit in self.commits)]))

    def blamed(self, number: int) -> FileCommit | None:
        """The last commit to change the line other than in white space. None if it is not committed."""
        fields = self._blame(number)
        if not fields["commit"].strip("0"):
            return None
        return FileCommit(fields["commit"], int(fields["committer-time"]), fields["filename"])

    def was_put_back(self, number: int, text: bytes, first: FileCommit) -> bool:
        """Whether a line's text, which came in with `first`, was gone again before the line last changed."""
        parent, _, path = self._blame(number).get("previous", "").partition(" ")
        if not parent or path.startswith('"'):  # git has quoted the name.
            return False
        is_after_first = self._ask("merge-base", first.id, parent).strip() == first.id
        return is_after_first and text not in self.version(parent, path).flat

    def sources_of(self, line: str, blamed: FileCommit | None) -> list[str]:
        """The other files that lost the line when this one gained it: in that commit, or since the last."""
        change = ("show", "--format=", blamed.id) if blamed else ("diff", "HEAD")
        options = ("-U0", "--no-prefix", "--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")
        wanted = line.strip().partition("\0")[0][:_LONGEST_SOUGHT]
        diffs = parse_diff(self._ask(*change, *options, f"-S{wanted}", "--"))
        losers = [diff.old_path for diff in diffs if squeezed(line) in map(squeezed, diff.removed)]
        return [path for path in losers if path != self._path]

    def first_with(self, has_it: Callable[[Content], bool], *, since: float, base: str) -> FileCommit | None:
        """Of the first few commits after a time and after `base`, the one that brought something in."""
        later = [commit for commit in reversed(self.commits) if commit.at >= int(since)]
        if base and later and later[0].at == int(since):  # git counts whole seconds.
            earlier = self._ask("rev-list", f"--since=@{int(since)} +0000", base, "--").split()
            later = [commit for commit in later if commit.id not in earlier]
        for commit in later[:_VERSIONS_TRIED]:
            if has_it(self.version(commit.id, commit.path)):
                return commit
        return None

    def version(self, revision: str, path: str) -> Content:
        name = f"{revision}:{path}"
        if name not in self._versions:
            self._versions[name] = Content.of_text(self._ask("cat-file", "blob", name))
        return self._versions[name]

    def _blame(self, number: int) -> dict[str, str]:
        if number not in self._blames:
            output = self._ask("blame", "-w", "--porcelain", f"-L{number},{number}", "--", self._path)
            first, *others = output.split("\n")
            fields = dict(line.partition(" ")[::2] for line in others)
            self._blames[number] = fields | {"commit": first.partition(" ")[0]}
        return self._blames[number]

    @cached_property
    def _committed_path(self) -> str:
        """Another than its own, if the file was renamed since the last commit."""
        if self._ask("ls-tree", "HEAD", "--", self._path):
            return self._path
        renames = self._ask("diff", "HEAD", "-M", "--diff-filter=R", "--name-status", "-z").split("\0")
        old_names = dict(zip(renames[2::3], renames[1::3], strict=False))
        return old_names.get(self._path, self._path)

    def _ask(self, *arguments: str) -> str:
        return self._checkout.ask(*arguments) if self._checkout else ""
