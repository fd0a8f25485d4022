"""Give each repository or folder a store of its own, and find it again after a move or a new remote."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cogniz_hooks.config import ledger
from cogniz_hooks.model.memory import new_id
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.git import Checkout
from cogniz_hooks.system.process import run
from cogniz_hooks.system.text import clean, digest, one_line

# Kept inside .git, where it moves with the repository and is never committed.
MARK_NAME = "cogniz-hooks-id"


@dataclass
class Identity:
    store_id: str
    name: str
    git_remote: str = ""


def named(name: str) -> Identity:
    """A project that the configuration names: one store, whichever folder uses the name."""
    return Identity(f"{_slug(name)}-{digest(name, length=12)}", name)


def detected(place: Place) -> Identity:
    remote = remote_of(place.checkout) if place.checkout else ""
    name = "-".join(remote.lower().split("/")[1:][-2:]) or folder_name(place)
    with ledger.editing(ledger.PROJECTS) as projects:
        folder = f"folder:{place.main_root}"
        own = _mark_of(place.checkout, projects) if place.checkout else folder
        aliases = [own, *([f"remote:{remote.lower()}"] if remote else [])]
        store_id = _holder(projects, *aliases, folder) or f"{_slug(name)}-{new_id()[:12]}"
        entry = projects.setdefault(store_id, {"aliases": [], "remote_ids": []})
        # A folder that became a repository hands over its store; a later one at that path is unrelated.
        kept = [alias for alias in entry["aliases"] if alias != folder]
        entry["aliases"] = kept
        entry["aliases"] = kept + [alias for alias in aliases if not _holder(projects, alias)]
        entry["seen_at"] = {**entry.get("seen_at", {}), own: _location(place)}
        entry["name"] = f"{name}-{store_id[-6:]}" if _is_taken(projects, name, store_id) else name
        return Identity(store_id, entry["name"], remote.lower())


def folder_name(place: Place) -> str:
    return one_line(clean(os.path.basename(place.main_root))).removesuffix(".git") or "root"


def claim_remote_id(store_id: str, remote_id: str) -> bool:
    """False if this machine has given that remote project to another repository."""
    with ledger.editing(ledger.PROJECTS) as projects:
        if _is_given_away(projects, remote_id, store_id):
            return False
        if store_id in projects and remote_id not in projects[store_id]["remote_ids"]:
            projects[store_id]["remote_ids"].append(remote_id)
        return True


def is_remote_id_free(store_id: str, remote_id: str) -> bool:
    return not _is_given_away(ledger.read(ledger.PROJECTS), remote_id, store_id)


def remote_of(checkout: Checkout) -> str:
    """`host/owner/repo`, alike for SSH and HTTPS and with no credentials; "" for none or a local path."""
    names = checkout.ask("remote").split()
    if not names:
        return ""
    url = checkout.ask("remote", "get-url", "--", "origin" if "origin" in names else names[0])
    found = re.fullmatch(r"[\w+]+://(?:[^/]*@)?([^/:@]+)(?::\d*)?/([^?#]+).*", url) or re.fullmatch(
        r"(?:[^/@]+@)?([^/:@\\]{2,}):(?!//)(.+)", url
    )
    if not found:
        return ""
    # Hosts put SSH on a subdomain, and Azure DevOps adds a step to each of its two forms.
    host = re.sub(
        r"^(ssh|altssh|www)\.", "", (found[1] if url.startswith("http") else _behind_alias(found[1])).lower()
    )
    path = re.sub(r"^v3/|(?<=/)_git/", "", found[2].strip("/").removesuffix(".git"))
    return f"{host}/{one_line(clean(path))}"


def _behind_alias(host: str) -> str:
    """People with two accounts on one host name it differently in their SSH settings."""
    settings = os.path.expanduser("~/.ssh/config")
    if not os.path.isfile(settings):
        return host
    output = run(["ssh", "-G", "-F", settings, "--", host]).output
    found = re.search(r"^hostname (\S+)", output, re.M)
    return found[1] if found else host


def _mark_of(checkout: Checkout, projects: dict[str, Any]) -> str:
    path = Path(checkout.repository, MARK_NAME)
    mark = _read_mark(path)
    last_seen = next((each["seen_at"][mark] for each in projects.values() if mark in each["seen_at"]), "")
    is_copy = last_seen not in ("", checkout.repository) and _read_mark(Path(last_seen, MARK_NAME)) == mark
    if mark and not is_copy:
        return mark
    try:
        path.write_text(new_id() + "\n", encoding="ascii")
    except OSError:
        return f"repository:{checkout.repository}"
    return _read_mark(path)


def _read_mark(path: Path) -> str:
    try:
        return "mark:" + path.read_text(encoding="ascii", errors="replace").strip()
    except OSError:
        return ""


def _location(place: Place) -> str:
    return place.checkout.repository if place.checkout else place.root


def _holder(projects: dict[str, Any], *aliases: str) -> str:
    return next((key for alias in aliases for key, each in projects.items() if alias in each["aliases"]), "")


def _is_taken(projects: dict[str, Any], name: str, store_id: str) -> bool:
    has_namesake = any(key != store_id and each["name"] == name for key, each in projects.items())
    return has_namesake or _is_given_away(projects, name, store_id)


def _is_given_away(projects: dict[str, Any], remote_id: str, store_id: str) -> bool:
    return any(key != store_id and remote_id in each["remote_ids"] for key, each in projects.items())


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "project"
