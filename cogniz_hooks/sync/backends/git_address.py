"""The addresses of git remotes: which are safe to give to git, and which are a repository's own."""

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from cogniz_hooks.project.aliases import normalised_remote
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.git import Checkout

# Any other makes git start a helper, and `ext::` runs whatever follows it.
PROTOCOLS = ("https", "http", "ssh", "git", "file")

_HOST = r"(?:[^/@:-][^/@:]*@)?(?:\w[\w.-]*|\[[0-9A-Fa-f:.]+\])"
_URL = rf"(?:https?|ssh|git)://{_HOST}(?::\d+)?/.*"
_SCP_ADDRESS = rf"{_HOST}:(?![-:]|//).+"
_FORMS = "give an https:// or ssh:// address, user@host:path, or the path of a repository"


class OwnRemote(NamedTuple):
    name: str
    url: str  # Safe to keep and to show.
    url_as_written: str  # It may hold a token, as in many CI jobs.


def checked_address(url: str, folder: str) -> str:
    """The address as it is kept. A path is made absolute, from `folder`."""
    if not url or not url.isprintable() or url.startswith("-") or "#" in url:
        raise Fault(f"that is not the address of a git remote; {_FORMS}")
    if re.match(r"\w+://[^/]*:[^/]*@", url):
        raise Fault("the address holds a password; leave that to git's credential helper, or use SSH")
    if url.startswith("file:///"):
        return os.path.realpath(unquote(url.removeprefix("file://")))
    if os.path.isabs(url) or not re.match(r"[^/]*:", url):
        return os.path.realpath(os.path.join(folder, os.path.expanduser(url)))
    if not re.fullmatch(_URL, url) and not re.fullmatch(_SCP_ADDRESS, url):
        raise Fault(f"that is not the address of a git remote; {_FORMS}")
    return url.rstrip("/")


def own_remotes(checkout: Checkout) -> list[OwnRemote]:
    """One with an address that is not safe to use has an empty `url`."""
    found: dict[str, OwnRemote] = {}
    for setting in checkout.ask("config", "-z", "--get-regexp", r"^remote\..*\.url$").split("\0")[:-1]:
        key, _, written = setting.partition("\n")
        name = key.removeprefix("remote.").removesuffix(".url")
        try:
            url = checked_address(re.sub(r"^(https?://)[^/]*@", r"\1", written), checkout.main_root)
        except Fault:
            url = ""
        found.setdefault(name, OwnRemote(name, url, written))
    return list(found.values())


def own_remote_at(checkout: Checkout, url: str) -> OwnRemote | None:
    """The remote that leads to the same repository, in that spelling or else in another."""
    remotes = [remote for remote in own_remotes(checkout) if remote.url]
    for remote in remotes:
        if remote.url == url:
            return remote
    return next((remote for remote in remotes if is_same_repository(remote.url, url)), None)


def default_remote(remotes: list[OwnRemote]) -> OwnRemote:
    """Where a team meets, unless it is told otherwise. There must be at least one remote."""
    by_name = {remote.name: remote for remote in remotes}
    origin, upstream = by_name.get("origin", remotes[0]), by_name.get("upstream")
    if upstream and is_a_fork(origin.url, upstream.url):
        return upstream
    return origin


def is_a_fork(url: str, upstream_url: str) -> bool:
    """A fork keeps the name. Under another, `upstream` may be the template that the project began from."""
    return _last_step(url) == _last_step(upstream_url)


def is_same_repository(url: str, other: str) -> bool:
    return (normalised_remote(url) or url) == (normalised_remote(other) or other)


def _last_step(url: str) -> str:
    return re.split(r"[/:\\]", url.removesuffix(".git").rstrip("/\\").lower())[-1]
