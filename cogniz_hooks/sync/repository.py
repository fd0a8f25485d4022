"""How a record names the repository that it came from, and whether that is this one."""

import re
from dataclasses import dataclass

from cogniz_hooks.project import aliases
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.sync.backends.wire import Received
from cogniz_hooks.system.git import Checkout
from cogniz_hooks.system.text import digest

_FIRST_COMMIT = "first commit"


@dataclass
class Repository:
    """Remotes are normalised, as `host/owner/name`. Any field is empty where there is no such thing."""

    remote: str = ""
    upstream: str = ""
    first_commit: str = ""

    @property
    def forked_from(self) -> str:
        """An `upstream` of another name may be a mere template, which many products start from."""
        if self.upstream.rpartition("/")[2] == self.remote.rpartition("/")[2]:
            return self.upstream
        return ""

    @property
    def origin(self) -> str:
        return origin_of(self.remote or self.first_commit)

    @property
    def history(self) -> str:
        if not self.first_commit:
            return ""
        return f"{origin_of(self.first_commit)}.{origin_of(_path_of(self.remote))}"

    def origins(self) -> set[str]:
        """Each that certainly stands for this repository."""
        found = {self.origin}
        for remote in filter(None, (self.remote, self.forked_from)):
            host = remote.partition("/")[0]
            found |= {origin_of(f"{host}/{_path_of(remote)}"), origin_of(f"{host}/scm/{_path_of(remote)}")}
        return found - {""}

    def is_named_by(self, record: Received) -> bool:
        """By its remote, or by its path and first commit, since one host may have several names."""
        if record.history and record.history == self.history:
            return True
        return record.repository in self.origins()

    def may_be_named_by(self, record: Received) -> bool:
        """Two repositories that were made from one template have the same first commit too."""
        if self.is_named_by(record) or (self.upstream and record.repository == origin_of(self.upstream)):
            return True
        return bool(self.first_commit) and record.history.startswith(f"{origin_of(self.first_commit)}.")


def repository_of(workspace: Workspace, store: Store) -> Repository:
    checkout, remote = workspace.checkout, workspace.project.git_remote
    if not checkout or workspace.is_personal:
        return Repository()
    upstream = aliases.normalised_remote(checkout.ask("remote", "get-url", "upstream"))
    return Repository(remote, "" if upstream == remote else upstream, _first_commit(checkout, store))


def origin_of(source: str) -> str:
    return digest(source, length=8) if source else ""


def _path_of(remote: str) -> str:
    """Bitbucket's own servers put `scm` before the path in HTTPS addresses alone."""
    return re.sub(r"^scm/(?=.+/)", "", remote.partition("/")[2])


def _first_commit(checkout: Checkout, store: Store) -> str:
    """Kept, since the walk takes seconds in a long history."""
    commit: str = store.state.get(_FIRST_COMMIT, "")
    if not commit and not checkout.shallow_commits():
        commit = checkout.ask("rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
        store.state.set(_FIRST_COMMIT, commit)
    return commit
