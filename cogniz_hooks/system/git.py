"""A git checkout. What every hook needs is read from its files, and the rest is asked of git.

Every call of git in a checkout goes through `run_git`, which keeps it off the network and within a deadline.
"""

import os

from cogniz_hooks.system import process
from cogniz_hooks.system.errors import GitFault
from cogniz_hooks.system.files import names_in

# These are set when we run below a git hook, where they would point git elsewhere or change its reading.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_LITERAL_PATHSPECS",
)
# A partial clone fetches any object that it lacks. Older versions of git heed only the second variable.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_TERMINAL_PROMPT": "0"}
_SETTINGS = (
    "core.fsmonitor=",  # It would start a daemon. Older versions of git take `false` for a program's name.
    # These bound git's memory.
    "core.bigFileThreshold=1m",
    "core.packedGitLimit=32m",
    "core.packedGitWindowSize=8m",
    "core.deltaBaseCacheLimit=16m",
    # The user's settings must not change the output that we read.
    "core.quotePath=false",
    "diff.submodule=short",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
)
_REFTABLE_PLACEHOLDER = ".invalid"
_USUAL_INDEXES = (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3")  # Version 4 abbreviates its names.
_SMALL_INDEX_BYTES, _LONGEST_NAME = 1_000_000, 256
_DETACHED = "(detached in "


def run_git(
    folder: str, *arguments: str, stdin: str = "", max_bytes: int = process.MAX_OUTPUT_BYTES
) -> process.Result:
    command = ["git", "-C", folder, "--no-optional-locks"]
    for setting in _SETTINGS:
        command += ["-c", setting]
    environment = environment_for_git() | _OFFLINE
    return process.run([*command, *arguments], environment, stdin=stdin, max_bytes=max_bytes)


def environment_for_git() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def fault_of(result: process.Result) -> GitFault:
    cause = result.error.strip().partition("\n")[0].removeprefix("fatal: ")
    return GitFault(cause or f"git ended with status {result.status}")


def yes_or_no(result: process.Result) -> bool:
    """The answer of a git command that gives it as its exit status. Raises GitFault if it gave none."""
    if result.status not in (0, 1):
        raise fault_of(result)
    return result.status == 0


class Checkout:
    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.repository = git_dir  # The folder that all worktrees share.
        if shared := first_line(os.path.join(git_dir, "commondir")):
            self.repository = os.path.realpath(os.path.join(git_dir, shared))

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
        """The commit that is checked out, or "" before the first one."""
        line = self._head_line()
        if line.endswith(_REFTABLE_PLACEHOLDER):
            return self.ask("rev-parse", "-q", "--verify", "HEAD")
        if line.startswith("ref: "):
            return self.commit_of(line.removeprefix("ref: "))
        return line

    def commit_of(self, ref: str) -> str:
        if loose := first_line(os.path.join(self.repository, ref)):
            return loose if loose.isalnum() else ""
        if os.path.isdir(os.path.join(self.repository, "reftable")):
            return self.ask("rev-parse", "-q", "--verify", ref)
        before, found, _ = _read(os.path.join(self.repository, "packed-refs")).partition(f" {ref}\n")
        return before.rpartition("\n")[2] if found else ""

    def may_have_other_tips(self) -> bool:
        """False only if git's files show that every branch, local or remote, stands at the head."""
        if os.path.isdir(os.path.join(self.repository, "reftable")):
            return True
        head = self.head()
        for kind in ("heads", "remotes"):
            for folder, _, names in os.walk(os.path.join(self.repository, "refs", kind)):
                for name in names:
                    tip = first_line(os.path.join(folder, name))
                    if tip != head and not tip.startswith("ref: refs/remotes/"):
                        return True
        for line in _read(os.path.join(self.repository, "packed-refs")).splitlines():
            tip, _, ref = line.partition(" ")
            is_a_branch = ref.startswith(("refs/heads/", "refs/remotes/"))
            if is_a_branch and tip != head and not os.path.isfile(os.path.join(self.repository, ref)):
                return True
        return False

    def shallow_commits(self) -> list[str]:
        """The commits whose parents a shallow clone lacks."""
        return _read(os.path.join(self.repository, "shallow")).split()

    def moved_at(self) -> float:
        """When the last commit or switch happened here."""
        log = os.path.join(self.git_dir, "logs", "HEAD")
        return os.path.getmtime(log) if os.path.exists(log) else 0

    def siblings(self) -> list["Checkout"]:
        """The repository's other worktrees."""
        roots = {self.main_root}
        worktrees = os.path.join(self.repository, "worktrees")
        for name in names_in(worktrees):
            folder = os.path.join(worktrees, name)
            # The link is relative to its own folder where `worktree.useRelativePaths` is set.
            if link := first_line(os.path.join(folder, "gitdir")):
                roots.add(os.path.dirname(os.path.realpath(os.path.join(folder, link))))
        roots.discard(self.root)
        return [other for other in map(checkout_at, sorted(roots)) if other]

    def run(
        self, *arguments: str, stdin: str = "", max_bytes: int = process.MAX_OUTPUT_BYTES
    ) -> process.Result:
        return run_git(self.root, *arguments, stdin=stdin, max_bytes=max_bytes)

    def read(self, *arguments: str, stdin: str = "") -> str:
        """What git prints, up to the limit on output. Raises GitFault if it fails."""
        result = self.run(*arguments, stdin=stdin)
        if result.status != 0:
            raise fault_of(result)
        return result.output

    def ask(self, *arguments: str) -> str:
        """What git prints, or "" if it fails."""
        result = self.run(*arguments)
        return result.output.strip() if result.status == 0 else ""

    def ignores(self, path: str) -> bool:
        """Raises GitFault if git cannot tell."""
        if self._is_surely_tracked(path):
            return False
        # The index is slow to read in a large repository, and only matters once a pattern matches.
        if not yes_or_no(self.run("check-ignore", "-q", "--no-index", "--", f"./{path}")):
            return False
        return yes_or_no(self.run("check-ignore", "-q", "--", f"./{path}"))

    def tracked_files(self, path: str) -> list[str]:
        """The file itself, or those in the folder. Raises GitFault if git cannot tell."""
        return self.read("ls-files", "-z", "--", f":(literal){path}").split("\0")[:-1]

    def uncommitted(self, *options: str) -> list[tuple[str, str]]:
        """The two status letters and the path of each file that differs from HEAD. Raises GitFault."""
        status = self.read("status", "--porcelain", "-z", "-uall", "--no-renames", *options)
        return [(entry[:2], entry[3:]) for entry in status.split("\0")[:-1]]

    def _is_surely_tracked(self, path: str) -> bool:
        """Whether a small index of the usual format has an entry for it: its length, then itself."""
        index, name = os.path.join(self.git_dir, "index"), os.fsencode(path)
        try:
            if len(name) >= _LONGEST_NAME or os.path.getsize(index) > _SMALL_INDEX_BYTES:
                return False
            with open(index, "rb") as file:
                data = file.read()
        except OSError:
            return False
        return data.startswith(_USUAL_INDEXES) and len(name).to_bytes(2, "big") + name + b"\0" in data

    def _head_line(self) -> str:
        return first_line(os.path.join(self.git_dir, "HEAD"))


def checkout_at(folder: str) -> Checkout | None:
    git_dir = os.path.join(folder, ".git")
    if os.path.isfile(git_dir):
        link = first_line(git_dir).removeprefix("gitdir: ")
        git_dir = os.path.realpath(os.path.join(folder, link))
    if not os.path.isfile(os.path.join(git_dir, "HEAD")):
        return None
    return Checkout(folder, git_dir)


def checkouts_holding(root: str, path: str) -> list[tuple[Checkout, str]]:
    """The checkouts from `root` down to a file, outermost first, each with the file's path inside it."""
    names = path.split("/")
    found = []
    for depth in range(len(names)):
        if checkout := checkout_at(os.path.join(root, *names[:depth])):
            found.append((checkout, "/".join(names[depth:])))
    return found


def first_line(path: str) -> str:
    """Of one of git's small files, or "" if it cannot be read."""
    return _read(path).partition("\n")[0].strip()


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
