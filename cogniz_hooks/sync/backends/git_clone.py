"""Our own bare clone of one ref of a remote. The user's repository is never written to.

It is a cache: whatever goes wrong with it, deleting it is safe.
"""

import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from cogniz_hooks.model.memory import new_id
from cogniz_hooks.sync.backends.base import BadKey, Blocked, RemoteFault, Unreachable
from cogniz_hooks.sync.backends.git_address import PROTOCOLS, is_same_repository, own_remote_at
from cogniz_hooks.system import process
from cogniz_hooks.system.files import make_private_folder, remove_tree, write_atomically
from cogniz_hooks.system.git import Checkout, environment_for_git, first_line
from cogniz_hooks.system.lock import Lock

_SECONDS = 120
_MAX_OUTPUT_BYTES = 256_000_000
_DRAFT = "refs/draft"
_MESSAGE = "Update the memories [skip ci]"
_NO_PROMPTS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_SETTINGS = {
    "credential.interactive": "false",
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "",
    "core.logAllRefUpdates": "false",  # A reflog would keep forgotten text alive.
    "gc.auto": "0",
    "maintenance.auto": "false",
    "fetch.pruneTags": "false",
    "push.negotiate": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "30",
}
# What a repository's own configuration may say about reaching its remote.
_ACCESS_SETTINGS = r"^(credential|http|url|ssh|user)\.|^core\.(sshcommand|gitproxy)$"

# What git or ssh says, and what that means. The first that matches counts.
_ACCESS_FAULTS = {
    r"host key": "ssh does not trust the host yet, so run `git ls-remote` on that address once",
    r"authentication|denied \(|could not read (username|password)|error: 401": (
        "git has no access without asking for a password, so set up an SSH agent or a credential helper"
    ),
    r"permission|denied|error: 403": "your account is denied access",
}
_UNTELLING = (
    "hint:",
    "failed to push",
    "Warning",
    "Could not read from remote",
    "Please make",
    "and the repo",
    "@@",
)
_DAMAGE = (
    r"\.lock|corrupt|bad object|is empty|not a git repository:|necessary objects|unresolved delta|\.pack"
)
_RACE = r"stale info|cannot lock|failed to (lock|update ref)|incorrect old value|already exists"


class Outrun(RemoteFault):
    """Someone else has pushed since the last fetch."""


class Rejected(Blocked):
    """The host was reached, and declined the update of the ref."""


class Tip(NamedTuple):
    """What a ref points at. Outside `refs/heads`, that can be any object."""

    name: str = ""
    commit: str = ""  # The name again, if it is a commit's.


class File(NamedTuple):
    blob: str
    size: int


class Clone:
    """`checkout` is the repository whose settings and credentials are borrowed, if any."""

    def __init__(self, folder: str, url: str, checkout: Checkout | None) -> None:
        self._folder = folder
        self._url = url
        self._checkout = checkout
        self._borrowed: list[tuple[str, str]] = []
        self._has_borrowed = False

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Every other method but `discard` is called inside this."""
        with Lock(f"{self._folder}.lock", _SECONDS) as acquired:
            if not acquired:
                raise RemoteFault("another process is using the remote")
            if not os.path.isfile(os.path.join(self._folder, "HEAD")):
                self._create()
            if not self._has_borrowed:
                self._borrowed, self._has_borrowed = self._borrowed_settings(), True
            yield

    def discard(self) -> None:
        with suppress(OSError):
            remove_tree(self._folder)

    # The remote

    def remote_refs(self) -> dict[str, str]:
        result = self._run("ls-remote", "--", self._url)
        if result.status != 0:
            raise _fault_of(result, otherwise=Unreachable)
        return {ref: name for name, ref in re.findall(r"(\w+)\t(\S+)", result.output)}

    def fetch(self, refs: list[str], *, in_one_request: bool = False) -> dict[str, Tip]:
        """Returns the tip of each of these refs that the remote has."""
        # With a pattern, a ref that is not there is no error.
        patterns = [f"+{ref}*:{ref}*" for ref in refs]
        options = ["-q", "--prune", "--no-tags", "--no-recurse-submodules"]
        command = ["fetch", *options, "--", self._url, *patterns]
        if in_one_request:  # The older protocol names every ref unasked.
            command = ["-c", "protocol.version=0", *command]
        result = self._run(*command)
        if result.status != 0 and re.search(_DAMAGE, result.error):
            self._create()
            result = self._run(*command)
        if result.status != 0:
            raise _fault_of(result, otherwise=Unreachable)
        tips = {}
        listing = self._read("for-each-ref", "--format=%(refname) %(objecttype) %(objectname)", *refs)
        for ref, kind, name in re.findall(r"(\S+) (\w+) (\w+)", listing):
            tips[ref] = Tip(name, name if kind == "commit" else "")
        return tips

    def push(self, commit: str, ref: str, *, replacing: str) -> None:
        """It takes effect only if the remote's ref is still at `replacing`, which is empty for a new ref."""
        options = ["--porcelain", "--no-verify", "--no-signed", "--no-follow-tags", "--recurse-submodules=no"]
        result = self._run(
            "push", *options, f"--force-with-lease={ref}:{replacing}", "--", self._url, f"{commit}:{ref}"
        )
        if result.status == 0:
            self._read("update-ref", ref, commit)
            return
        verdict = re.search(r"^!\t.*\t(.*rejected\].*)", result.output, re.M)
        if not verdict:
            raise _fault_of(result, otherwise=RemoteFault)
        if re.search(_RACE, verdict[1] + result.error):
            raise Outrun(f"{ref} was changing: {verdict[1]}")
        raise Rejected(f"the host refuses {ref}: {verdict[1]} {_cause(result)}".strip())

    # What has been fetched

    def files(self, commit: str) -> dict[str, File]:
        """By path. Links and submodules are left out."""
        listing = self._read("ls-tree", "-r", "-l", "-z", commit) if commit else ""
        entries = re.findall(r"(?:^|\0)100\d{3} blob (\w+) +(\d+)\t([^\0]+)", listing)
        return {path: File(blob, int(size)) for blob, size, path in entries}

    def has(self, commit: str) -> bool:
        return self._run("cat-file", "-e", commit).status == 0

    def contents(self, files: list[File]) -> list[str]:
        separator = new_id()
        output = self._read(
            "cat-file", f"--batch={separator}", stdin="".join(f"{each.blob}\n" for each in files)
        )
        contents = output.split(f"{separator}\n")[1:]
        if len(contents) != len(files):
            self.discard()
            raise RemoteFault("the local copy of the remote was damaged, and is fetched anew")
        return contents

    def history(self, commit: str) -> list[str]:
        """Newest first."""
        return self._read("rev-list", commit, "--").split() if commit else []

    def commit(self, parent: str, changes: dict[str, str | None]) -> str:
        """`changes` has each path's new content, or None to delete it."""
        lines = [f"from {parent}"] if parent else []
        for path, content in changes.items():
            if content is None:
                lines.append(f"D {path}")
            else:
                lines += [f"M 100644 inline {path}", _data(content)]
        return self._import(lines)

    def without_history(self, commit: str) -> str:
        """A commit with the same files and no parent."""
        tree = self._read("rev-parse", f"{commit}^{{tree}}").strip()
        return self._import([f'M 040000 {tree} ""'])

    def drop_former_history(self, commit: str) -> None:
        """Erase what the ref no longer leads to, if its history has begun anew since the last time."""
        marker = os.path.join(self._folder, "first-commit")
        first = "".join(self.history(commit)[-1:])
        if first != first_line(marker):
            self._read("repack", "-a", "-d", "-q", "-n")
            self._read("prune", "--expire=now")
            write_atomically(marker, first)

    def _import(self, lines: list[str]) -> str:
        """Make the commit that these lines of a fast-import stream describe."""
        committer = f"committer {self._identity()} {int(time.time())} +0000"
        stream = [f"commit {_DRAFT}", "mark :1", committer, _data(_MESSAGE), *lines, "", "get-mark :1", ""]
        commit = self._read("fast-import", "--quiet", "--force", stdin="\n".join(stream)).strip()
        self._read("update-ref", "-d", _DRAFT)
        return commit

    def _identity(self) -> str:
        """The user's own, since some hosts take no other committer."""
        identity = self._run("var", "GIT_COMMITTER_IDENT").output.rpartition(">")[0]
        return f"{identity or 'cogniz-hooks <cogniz-hooks@localhost'}>"

    # Running git

    def _create(self) -> None:
        self.discard()
        make_private_folder(self._folder)
        hashing = self._checkout.ask("config", "extensions.objectFormat") if self._checkout else ""
        self._read("init", "-q", "--bare", "--template=", f"--object-format={hashing or 'sha1'}")

    def _borrowed_settings(self) -> list[tuple[str, str]]:
        """What git would use in the user's repository, and does not already use here."""
        if not self._checkout:
            return []
        query = ("config", "-z", "--get-regexp", _ACCESS_SETTINGS)
        entries = self._checkout.run(*query).output.split("\0")[:-1]
        for entry in self._run(*query).output.split("\0"):
            if entry in entries:
                entries.remove(entry)
        settings = []
        for entry in entries:
            name, has_value, value = entry.partition("\n")
            settings.append((name, value if has_value else "true"))
        if remote := own_remote_at(self._checkout, self._url):
            # In the environment, a token in the address is not shown by `ps`.
            if remote.url_as_written.startswith("http") and remote.url_as_written.rstrip("/") != remote.url:
                settings.append((f"url.{remote.url_as_written}.insteadOf", self._url))
            push_url = self._checkout.ask("config", f"remote.{remote.name}.pushurl")
            if push_url and is_same_repository(push_url, remote.url):
                settings.append((f"url.{push_url}.pushInsteadOf", self._url))
        return settings

    def _read(self, *arguments: str, stdin: str = "") -> str:
        """For a command that needs no remote."""
        result = self._run(*arguments, stdin=stdin)
        if result.status != 0 or result.is_cut:
            self.discard()
            raise RemoteFault(f"git {arguments[0]} failed: {_cause(result) or 'its output is too long'}")
        return result.output

    def _run(self, *arguments: str, stdin: str = "") -> process.Result:
        environment = environment_for_git() | _NO_PROMPTS
        environment |= {"GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS), "LC_ALL": "C"}
        count = int(environment.get("GIT_CONFIG_COUNT") or 0)
        for name, value in (*self._borrowed, *_SETTINGS.items()):
            environment |= {f"GIT_CONFIG_KEY_{count}": name, f"GIT_CONFIG_VALUE_{count}": value}
            count += 1
        environment["GIT_CONFIG_COUNT"] = str(count)
        command = ["git", f"--git-dir={self._folder}", *arguments]
        with process.time_allowance(_SECONDS):
            return process.run(command, environment, stdin=stdin, max_bytes=_MAX_OUTPUT_BYTES)


def _data(text: str) -> str:
    return f"data {len(text.encode())}\n{text}"


def _fault_of(result: process.Result, otherwise: type[RemoteFault]) -> RemoteFault:
    for pattern, meaning in _ACCESS_FAULTS.items():
        if re.search(pattern, result.error, re.IGNORECASE):
            return BadKey(f"{meaning} ({_cause(result)})")
    return otherwise(f"git: {_cause(result)}")


def _cause(result: process.Result) -> str:
    """Git's first lines, which say why. The later ones are advice."""
    lines = [re.sub(r"^((remote|fatal|error): *)+", "", line).strip() for line in result.error.splitlines()]
    telling = [line.rstrip(".") for line in lines if line and not line.startswith(_UNTELLING)]
    return re.sub(r"://[^/\s]*@", "://", "; ".join(telling[:2]))
