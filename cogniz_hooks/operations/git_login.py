"""Choose a git remote for memories, look at what it holds, and log in to it."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from glob import escape, glob
from typing import NamedTuple

from cogniz_hooks.capture.upload_policy import queue_everything
from cogniz_hooks.config import backends
from cogniz_hooks.config.connection import git_logins, keep_login
from cogniz_hooks.config.globs import matches_directory
from cogniz_hooks.config.paths import PERSONAL, in_project
from cogniz_hooks.config.settings import FOLDER, GIT, IS_OWN_REMOTE, IS_PERSONAL, WHOLE_REPOSITORY, Connection
from cogniz_hooks.operations.opening import opened, sync_now
from cogniz_hooks.project import registry
from cogniz_hooks.project.aliases import normalised_remote
from cogniz_hooks.project.locate import locate
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.sync.backends.base import RemoteFault, Target
from cogniz_hooks.sync.backends.git import Git, as_branch, is_a_teams_ref, ref_of
from cogniz_hooks.sync.backends.git_address import (
    OwnRemote,
    checked_address,
    default_remote,
    is_a_fork,
    is_same_repository,
    own_remote_at,
    own_remotes,
)
from cogniz_hooks.sync.engine import SyncResult
from cogniz_hooks.sync.run import cache_name, describe
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import relative_to, remove_tree
from cogniz_hooks.system.git import Checkout

_BY_DEFAULT = "by default"


class Destination(NamedTuple):
    url: str
    options: dict[str, str]  # What the login keeps; see config/settings.py.
    ref: str
    holds_memory: bool  # The ref is there already.
    has_branches: bool  # Other than ours.


def team_destination(workspace: Workspace, given: str = "") -> Destination:
    """The remote that is given by name or address, or else the repository's own. It asks the remote once."""
    checkout = workspace.checkout
    remotes = own_remotes(checkout) if checkout else []
    options = {}
    if own := _chosen_remote(remotes, given):
        url, options[IS_OWN_REMOTE] = own.url, "by name" if given else _BY_DEFAULT
    else:
        url = _given_address(workspace, given)
    if is_same_repository(url, git_logins().get(PERSONAL, "")):
        raise Fault(f"{url} holds your personal memories, which a team must not read; give another --url")
    refs = _refs_at(workspace, url, options)
    if checkout and _is_this_repository(checkout, url, refs):
        options[FOLDER] = _folder_of(workspace)
    return _destination(workspace, url, options, refs)


def personal_destination(personal: Workspace, given: str) -> Destination:
    if not given:
        raise Fault("give the address of a private repository with --url")
    url = _given_address(personal, given)
    options = {IS_PERSONAL: "yes"}
    refusal = Fault(f"{url} is a project's repository, which gets only `team` memories; give a private one")
    checkout = locate(os.getcwd()).checkout
    if (checkout and own_remote_at(checkout, url)) or _is_a_known_projects(url):
        raise refusal
    refs = _refs_at(personal, url, options)
    if any(map(is_a_teams_ref, refs)) or (checkout and _shares_history(checkout, refs)):
        raise refusal
    return _destination(personal, url, options, refs)


def join(
    workspace: Workspace, destination: Destination, *, on_a_branch: bool = False, upload: str | None = None
) -> SyncResult:
    """Make the ref if it is missing, keep the login, and sync. The user must have agreed to the destination.

    Raises RefRefused where the host takes only branches, and keeps nothing then.
    """
    url, options = destination.url, destination.options
    if not destination.holds_memory:
        with _visit(workspace, url, options) as remote:
            remote.prepare(on_a_branch=on_a_branch)
    keep_login(workspace.project.store_id, backend=GIT, url=url, key="", options=options, upload=upload)
    workspace = Workspace(workspace.place)
    connection = workspace.connection
    if not connection or connection.backend != GIT:
        raise Fault(
            "the login is kept, but not in use: another back end is set in the environment or the "
            "project's .claude folder, and takes precedence; remove it there"
        )
    with opened(workspace) as (_, store):
        if workspace.is_personal:
            queue_everything(store, connection)
        return sync_now(workspace, store, connection, by_hand=True)


def other_upstream(workspace: Workspace, url: str) -> str:
    """The address of the remote `upstream`, if there is one and it is another repository."""
    for remote in own_remotes(workspace.checkout) if workspace.checkout else []:
        if remote.name == "upstream" and not is_same_repository(remote.url, url):
            return remote.url
    return ""


def is_upstream_of_a_fork(workspace: Workspace, url: str) -> bool:
    urls = {each.name: each.url for each in own_remotes(workspace.checkout)} if workspace.checkout else {}
    return urls.get("upstream") == url and not is_same_repository(urls.get("origin", url), url)


def split_warnings(workspace: Workspace) -> list[str]:
    """A fork that was given its `upstream` after the login still syncs with the fork."""
    connection, checkout = workspace.connection, workspace.checkout
    if not connection or not checkout or connection.options.get(IS_OWN_REMOTE) != _BY_DEFAULT:
        return []
    url = backends.url_in(connection.url)
    upstream = other_upstream(workspace, url)
    if not upstream or not is_a_fork(url, upstream):
        return []
    return [
        f"you may be missing your team's memories, as this is a fork of {upstream}. Run "
        "`cogniz-hooks login --backend git && cogniz-hooks sync --all` to move there, "
        "or log in with `--url origin` to stay"
    ]


def drop_clones_of(connection: Connection, workspace: Workspace) -> None:
    """They would keep the text of what is forgotten later."""
    pattern = os.path.join(
        escape(in_project("")), "*" if connection.is_personal else escape(workspace.project.store_id)
    )
    for folder in glob(os.path.join(pattern, cache_name(connection))):
        with suppress(OSError):
            remove_tree(folder)


def _chosen_remote(remotes: list[OwnRemote], given: str) -> OwnRemote | None:
    """None if what is given is not the name of a remote."""
    if given:
        chosen = next((remote for remote in remotes if remote.name == given), None)
    elif remotes:
        chosen = default_remote(remotes)
    else:
        raise Fault("this project has no git remote; add one, or give an address with --url")
    if chosen and not chosen.url:
        raise Fault(f"the remote {chosen.name!r} is not reached by HTTP, SSH or a path; give another --url")
    return chosen


def _is_this_repository(checkout: Checkout, url: str, refs: dict[str, str]) -> bool:
    """A remote of another name may be one that only holds memories, which teammates give by its address."""
    remotes = own_remotes(checkout)
    for remote in remotes:
        is_main = remote.name in ("origin", "upstream") or remote == default_remote(remotes)
        if is_main and is_same_repository(remote.url, url):
            return True
    return _shares_history(checkout, refs)


def _shares_history(checkout: Checkout, refs: dict[str, str]) -> bool:
    """Whether one of these branches has a first commit of ours, however the address is spelt."""
    # Without `--missing`, a partial clone would fetch each commit that it lacks.
    first_commits = ("rev-list", "--max-parents=0", "--ignore-missing", "--missing=allow-any", "--stdin")
    tips = "".join(f"{commit}\n" for commit in _branches(refs).values())
    theirs = set(checkout.run(*first_commits, stdin=tips).output.split())
    return bool(theirs) and not theirs.isdisjoint(checkout.run(*first_commits, stdin="HEAD\n").output.split())


def _branches(refs: dict[str, str]) -> dict[str, str]:
    return {ref: commit for ref, commit in refs.items() if re.match(r"refs/heads/(?!cogniz-hooks/)", ref)}


def _is_a_known_projects(url: str) -> bool:
    """Whether a project of this machine has it as its remote, or keeps its team's memory there."""
    for store_id, logged_in_at in git_logins().items():
        if store_id != PERSONAL and is_same_repository(url, logged_in_at):
            return True
    remotes = {member.remote for member in registry.read().members.values() if member.remote}
    return normalised_remote(url) in remotes


def _given_address(workspace: Workspace, given: str) -> str:
    url = checked_address(given, os.getcwd())
    if url.startswith("http") and "@" in url and workspace.redact(url) != url:
        raise Fault("the address holds a token; leave that to git's credential helper, or use SSH")
    return url


def _folder_of(workspace: Workspace) -> str:
    """What a project of a monorepo is known by: its folder, since each teammate may name it differently."""
    project, place = workspace.project, workspace.place
    if not project.subfolder or not project.directories:
        return WHOLE_REPOSITORY
    core = os.path.expanduser(project.subfolder).removeprefix(place.main_root).strip("*/")
    if "*" in core or "?" in core:  # It spans several folders.
        return core
    folder = place.main_directory
    while matches_directory(project.directories, os.path.dirname(folder)) and folder != place.main_root:
        folder = os.path.dirname(folder)
    return relative_to(folder, place.main_root) or WHOLE_REPOSITORY


def _destination(
    workspace: Workspace, url: str, options: dict[str, str], refs: dict[str, str]
) -> Destination:
    ref = ref_of(workspace.project.name, options)
    if ref not in refs and as_branch(ref) in refs:
        ref = as_branch(ref)
    return Destination(url, options, ref, ref in refs, bool(_branches(refs)))


def _refs_at(workspace: Workspace, url: str, options: dict[str, str]) -> dict[str, str]:
    with _visit(workspace, url, options) as remote:
        return remote.remote_refs()


@contextmanager
def _visit(workspace: Workspace, url: str, options: dict[str, str]) -> Iterator[Git]:
    """A remote that there is no login for, so that nothing of it is kept."""
    with tempfile.TemporaryDirectory() as folder:
        cache = os.path.join(folder, "clone")
        target = Target(
            url, "", workspace.project.name, options=options, checkout=workspace.checkout, cache=cache
        )
        try:
            with closing(Git(target)) as remote:
                yield remote
        except RemoteFault as fault:
            fault.args = (describe(workspace, fault),)
            raise
