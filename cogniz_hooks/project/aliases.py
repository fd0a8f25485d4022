"""What a repository can be recognised by: its id file, its remote and its early commits."""

import os
import re
from pathlib import Path

from cogniz_hooks.model.memory import new_id
from cogniz_hooks.project.registry import Member, Registry
from cogniz_hooks.system.git import Checkout, first_line
from cogniz_hooks.system.process import run
from cogniz_hooks.system.text import clean, one_line

# Kept inside .git, where it moves with the repository and is never committed.
_ID_FILE = "cogniz-hooks-id"
_ID_PREFIX = "mark:"
_URL = r"[\w+]+://(?:[^/]*@)?([^/:@]+)(?::\d*)?/([^?#]+).*"
_SCP_ADDRESS = r"(?:[^/@]+@)?([^/:@\\]{2,}):(?!//)(.+)"
_REMOTE_SETTING = r'(?m)^\[remote "(.+)"\](?:\n[^\[\n]*)*?\n\s*url *= *"?([^\s"]+)'
_COMMITS_WALKED = 1000


def repository_key(checkout: Checkout, registry: Registry) -> str:
    """The repository's key in the registry. A new repository, or a copy of a known one, is given an id."""
    key = _key_at(checkout.repository)
    known = registry.members.get(key)
    is_copy = known and known.location != checkout.repository and is_in_place(known)
    if key and not is_copy:
        return key
    try:
        Path(checkout.repository, _ID_FILE).write_text(new_id() + "\n", encoding="ascii")
    except OSError:
        return f"repository:{checkout.repository}"
    return _key_at(checkout.repository)


def is_in_place(repository: Member) -> bool:
    """Whether it is still where it was last seen."""
    if repository.key == f"repository:{repository.location}":
        return os.path.isdir(repository.location)
    return _key_at(repository.location) == repository.key


def has_remote_now(repository: Member, remote: str) -> bool:
    """Ask a repository that is in place, since its remote may have changed while no hook ran."""
    # This spares asking git in every repository.
    if remote.rpartition("/")[2] not in _settings_in(repository.location).lower():
        return False
    checkout = Checkout(repository.location, repository.location)
    found = remote_of(checkout)
    if found is None:
        found = remote_as_written(checkout)
    return found == remote


def remote_of(checkout: Checkout) -> str | None:
    """`host/owner/repo` in lower case; "" for no remote or a local path; None if git does not answer."""
    listing = checkout.run("remote")
    if listing.status != 0:
        return None
    names = listing.output.split()
    if not names:
        return ""
    answer = checkout.run("remote", "get-url", "--", "origin" if "origin" in names else names[0])
    if answer.status != 0:
        return None
    return normalised_remote(answer.output.strip())


def remote_as_written(checkout: Checkout) -> str:
    """For when git does not answer. It heeds no `include` or `insteadOf`."""
    urls = dict(re.findall(_REMOTE_SETTING, _settings_in(checkout.repository)))
    if not urls:
        return ""
    return normalised_remote(urls.get("origin") or urls[min(urls)])


def early_commit(checkout: Checkout) -> str:
    """The root commit. In a long history it is merely an old one, as the walk would take seconds."""
    commits = checkout.ask("rev-list", "--first-parent", f"--max-count={_COMMITS_WALKED}", "HEAD", "--")
    return commits.rpartition("\n")[2]


def may_share_history(checkout: Checkout, repository: Member) -> bool:
    if not repository.commits or checkout.shallow_commits():
        return True
    return bool(checkout.ask("rev-list", "--no-walk", "--ignore-missing", *repository.commits, "--"))


def _settings_in(git_folder: str) -> str:
    try:
        return Path(git_folder, "config").read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def _key_at(git_folder: str) -> str:
    repository_id = first_line(os.path.join(git_folder, _ID_FILE))
    return _ID_PREFIX + repository_id if repository_id else ""


def normalised_remote(url: str) -> str:
    """The SSH and HTTPS addresses of one repository give the same result, without credentials."""
    found = re.fullmatch(_URL, url) or re.fullmatch(_SCP_ADDRESS, url)
    if not found:
        return ""
    host, path = found.groups()
    if not url.startswith("http"):
        host = _host_behind_alias(host)
    # Hosts put SSH on a subdomain, and Azure DevOps adds a step to each of its two forms.
    host = re.sub(r"^(ssh|altssh|www)\.", "", host.lower())
    path = re.sub(r"^v3/|(?<=/)_git/", "", path.strip("/").removesuffix(".git"))
    return f"{host}/{one_line(clean(path))}".lower()


def _host_behind_alias(host: str) -> str:
    """People with two accounts on one host name it differently in their SSH settings."""
    settings = os.path.expanduser("~/.ssh/config")
    if not os.path.isfile(settings):
        return host
    output = run(["ssh", "-G", "-F", settings, "--", host]).output
    found = re.search(r"^hostname (\S+)", output, re.M)
    return found[1] if found else host
