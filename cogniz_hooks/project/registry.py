"""The record of this machine's projects, and of the repositories and folders that belong to each."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from typing import Any

from cogniz_hooks.config import ledger
from cogniz_hooks.config.paths import SNAPSHOTS, in_home
from cogniz_hooks.model.memory import new_id
from cogniz_hooks.system.files import remove_tree
from cogniz_hooks.system.text import digest

_FILE_NAME = "identities.json"


@dataclass
class ProjectEntry:
    """A project. Its key in the registry is its store id, which never changes."""

    own_name: str = ""  # After its remote or folder.
    given_name: str = ""  # By the configuration.
    names_given: list[str] = field(default_factory=list)  # Now or earlier.
    remote_ids: list[str] = field(default_factory=list)  # Its ids on back ends, apart from given names.
    told_of: list[str] = field(default_factory=list)  # The projects that its user was offered to merge.
    merged_into: str = ""
    linked: list[str] = field(default_factory=list)  # The projects that its searches reach too.

    @property
    def name(self) -> str:
        return self.given_name or self.own_name


@dataclass
class Member:
    """A repository with its worktrees, a folder without git, or a subfolder that a mapping names."""

    key: str
    project: str = ""
    location: str = ""  # Its git folder, or else the folder itself.
    given_name: str = ""
    is_guest: bool = False  # It came to another's project by giving its name.
    former_project: str = ""  # The one that it left then.
    remote: str = ""
    commits: list[str] = field(default_factory=list)  # Early ones, which a new clone would have too.
    inode: int = 0  # Of a folder without git.
    born_at: float = 0
    arrivals: dict[str, float] = field(default_factory=dict)  # When it was first seen at each path.

    def is_clone_of(self, other: "Member") -> bool:
        return bool(self.remote) and self.remote == other.remote


@dataclass
class Registry:
    projects: dict[str, ProjectEntry]
    members: dict[str, Member]

    def add_project(self, name: str) -> str:
        store_id = f"{_slug(name)}-{new_id()[:12]}"
        self.projects[store_id] = ProjectEntry()
        return store_id

    def members_of(self, store_id: str) -> list[Member]:
        return [member for member in self.members.values() if member.project == store_id]

    def is_used_by_another(self, name: str, store_id: str) -> bool:
        """Whether another project has that name here, or has it as its id on a back end."""
        for other_id, other in self.projects.items():
            if other_id != store_id and (name == other.name or name in other.remote_ids):
                return True
        return False

    def owner_of_remote_id(self, remote_id: str) -> str:
        for store_id, entry in self.projects.items():
            if remote_id in entry.remote_ids:
                return store_id
        return ""

    def merge(self, source_id: str, target_id: str) -> None:
        """Give the target every alias of the source."""
        source, target = self.projects[source_id], self.projects[target_id]
        target.given_name = target.given_name or source.given_name
        target.remote_ids += source.remote_ids
        target.names_given += source.names_given
        target.linked += source.linked
        self.projects[source_id] = ProjectEntry(merged_into=target_id)
        for entry in self.projects.values():
            if entry.merged_into == source_id:
                entry.merged_into = target_id
        for member in self.members.values():
            if member.project == source_id:
                member.project = target_id
            if member.former_project == source_id:
                member.former_project = target_id
            if member.former_project == member.project:
                member.former_project, member.is_guest = "", False


def read() -> Registry:
    return _parsed(ledger.read(_FILE_NAME))


@contextmanager
def editing() -> Iterator[Registry]:
    with ledger.editing(_FILE_NAME) as stored:
        registry = _parsed(stored)
        before = _assignments(registry)
        yield registry
        after = _assignments(registry)
        if any(after.get(key, assignment) != assignment for key, assignment in before.items()):
            with suppress(OSError):
                remove_tree(in_home(SNAPSHOTS))  # They hold the former store or name.
        stored.update(asdict(registry))


def store_id_made_from(name: str) -> str:
    """Version 0.1 kept no record of a named project, and worked out its store from the name."""
    return f"{_slug(name)}-{digest(name, length=12)}"


def _assignments(registry: Registry) -> dict[str, tuple[str, str]]:
    return {
        key: (member.project, registry.projects[member.project].given_name)
        for key, member in registry.members.items()
    }


def _parsed(stored: dict[str, Any]) -> Registry:
    registry = Registry(
        {store_id: ProjectEntry(**fields) for store_id, fields in stored.get("projects", {}).items()},
        {key: Member(**fields) for key, fields in stored.get("members", {}).items()},
    )
    for store_id, fields in ledger.read(ledger.PROJECTS).items():
        if store_id not in registry.projects:
            _add_older_project(registry, store_id, fields)
    return registry


def _add_older_project(registry: Registry, store_id: str, fields: dict[str, Any]) -> None:
    """Take in an entry of version 0.1's `projects.json`."""
    registry.projects[store_id] = ProjectEntry(own_name=fields["name"], remote_ids=fields["remote_ids"])
    remote = ""
    for alias in fields["aliases"]:
        if alias.startswith("remote:"):
            remote = alias.removeprefix("remote:")
    for alias, location in fields["seen_at"].items():
        if alias in fields["aliases"]:
            root = location.removesuffix(f"{os.sep}.git")
            member = Member(alias, store_id, location, remote=remote, arrivals={root: 0})
            registry.members.setdefault(alias, member)


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-") or "project"
