"""Decide which project a repository or folder belongs to. docs/configuration.md states the rules.

A project is its store. Id files, remotes, folders and names only lead to it, and may all change.
"""

import os
import time
from dataclasses import replace
from typing import NamedTuple

from cogniz_hooks.config.paths import in_project
from cogniz_hooks.model.memory import new_id
from cogniz_hooks.project import aliases, handover, registry
from cogniz_hooks.project.locate import Place, birth_time
from cogniz_hooks.project.registry import Member, ProjectEntry, Registry
from cogniz_hooks.system.git import Checkout
from cogniz_hooks.system.text import clean, one_line

_COMMITS_KEPT = 5
_FOLDER, _SUBFOLDER = "folder:", "\n"  # In a member's key.


class Names(NamedTuple):
    """What the configuration calls things."""

    root: str  # Empty if it gives no name.
    subfolders: dict[str, str]  # By a mapping's directory pattern.


class Identity(NamedTuple):
    store_id: str
    name: str
    is_named: bool
    git_remote: str
    member: str


def identify(place: Place, names: Names, subfolder: str = "", *, may_rename: bool = True) -> Identity:
    """The project of the place's root, or of the subfolder that has that directory pattern.

    Without `may_rename`, a name that was given earlier stays, whatever `names` says.
    """
    with registry.editing() as known:
        if place.checkout:
            member = _recognise_repository(known, place, place.checkout)
        else:
            member = _recognise_folder(known, place)
        if may_rename or not member.given_name:
            _apply_name(known, member, names.root)
        if not member.project:
            member.project = known.add_project(_own_name(member))
        _choose_own_name(known, member)
        _note_arrival(known, member, place)
        _offer_merge_with_namesake(known, member)
        if may_rename:
            _take_back_subfolders(known, member, names)
        remote, key = member.remote, member.key
        if subfolder in names.subfolders:
            member = _subfolder(known, member, subfolder, names.subfolders[subfolder])
        elif (named_earlier := known.members.get(key + _SUBFOLDER + subfolder)) and named_earlier.given_name:
            member = named_earlier
        entry = known.projects[member.project]
        return Identity(member.project, entry.name, bool(entry.given_name), remote, key)


def folder_name(folder: str) -> str:
    return one_line(clean(os.path.basename(folder))).removesuffix(".git") or "root"


def name_after_remote(remote: str) -> str:
    return "-".join(remote.split("/")[1:][-2:])


def _recognise_folder(known: Registry, place: Place) -> Member:
    member = _known_folder(known, place.root) or Member(_FOLDER + new_id())
    known.members[member.key] = member
    _note_address(known, member, place.root, "")
    if born_at := birth_time(place.root):
        member.inode, member.born_at = os.stat(place.root).st_ino, born_at
    return member


def _known_folder(known: Registry, path: str) -> Member | None:
    """A folder keeps its inode and birth time when it is renamed. A new one at its path has another birth."""
    born_at = birth_time(path)
    at_this_path = None
    for member in known.members.values():
        if not member.key.startswith(_FOLDER):
            continue
        if born_at and (member.born_at, member.inode) == (born_at, os.stat(path).st_ino):
            return member
        # Some file systems tell no birth time, and some number their inodes anew at each mount.
        if member.location == path and (not born_at or member.born_at in (0, born_at)):
            at_this_path = member
    return at_this_path


def _recognise_repository(known: Registry, place: Place, checkout: Checkout) -> Member:
    key = aliases.repository_key(checkout, known)
    if key not in known.members:
        known.members[key] = Member(key)
        if folder := _known_folder(known, place.main_root):  # It has become a repository.
            known.members[key] = replace(known.members.pop(folder.key), key=key)
    member = known.members[key]
    remote = aliases.remote_of(checkout)
    if remote is None:
        remote = member.remote or aliases.remote_as_written(checkout)
    if not member.project and (clone := _clone_of(known, member, checkout, remote)):
        member.project = clone.former_project if clone.is_guest else clone.project
        member.location, member.remote = checkout.repository, remote
    if remote != member.remote and _leaves_a_clone_behind(known, member):
        _leave_with_a_copy(known, member, "its remote has changed")
    _note_address(known, member, checkout.repository, remote)
    commit = aliases.early_commit(checkout)
    if commit and commit not in member.commits:
        member.commits = [*member.commits[: _COMMITS_KEPT - 1], commit]
    return member


def _clone_of(known: Registry, member: Member, checkout: Checkout, remote: str) -> Member | None:
    """A repository that has this remote now. Failing that, one that is gone, had it last, and is related."""
    gone = None
    for other in known.members.values():
        if other is member or not remote:
            continue
        if not aliases.is_in_place(other):
            if other.remote == remote and aliases.may_share_history(checkout, other):
                gone = other
        elif aliases.has_remote_now(other, remote):
            is_about_to_leave = other.remote != remote and _leaves_a_clone_behind(known, other)
            if not is_about_to_leave:
                return other
    return gone


def _leaves_a_clone_behind(known: Registry, member: Member) -> bool:
    """Whether another clone in its project still has the remote that this one was last seen with."""
    if member.given_name:
        return False
    for other in known.members_of(member.project):
        is_clone = other is not member and other.is_clone_of(member) and aliases.is_in_place(other)
        if is_clone and aliases.has_remote_now(other, member.remote):
            return True
    return False


def _note_address(known: Registry, member: Member, location: str, remote: str) -> None:
    former_name = _own_name(member)
    member.location, member.remote = location, remote
    if member.project and _own_name(member) != former_name:
        known.projects[member.project].own_name = ""


def _own_name(member: Member) -> str:
    """`owner-repo`, or else the folder's name."""
    if member.remote:
        return name_after_remote(member.remote)
    parent, name = os.path.split(member.location)
    is_git_folder = name.startswith(".") and not member.key.startswith(_FOLDER)
    return folder_name(parent if is_git_folder else member.location)


def _choose_own_name(known: Registry, member: Member) -> None:
    entry = known.projects[member.project]
    if entry.own_name or entry.given_name:
        return
    entry.own_name = _own_name(member)
    if known.is_used_by_another(entry.own_name, member.project):
        entry.own_name += f"-{member.project[-6:]}"


def _apply_name(known: Registry, member: Member, name: str) -> None:
    if name == member.given_name:
        return
    left = member.project
    holder = _project_named(known, name, member) if name else ""
    is_joining = holder not in ("", left)
    if is_joining:
        _join(known, member, holder)
    elif not holder and _shares_a_name(known, member):
        _leave_shared_name(known, member, name or _own_name(member))
    elif not left:
        member.project = known.add_project(name)
    member.given_name = name
    entry = known.projects[member.project]
    if not name:
        _drop_unused_name(known, member.project)
    elif not is_joining or not entry.given_name:
        entry.given_name = name
    if left and left != member.project:
        _drop_unused_name(known, left)
    if name and name not in entry.names_given:
        entry.names_given.append(name)


def _drop_unused_name(known: Registry, store_id: str) -> None:
    """A project that has members is named only while one of them gives a name."""
    names = [member.given_name for member in known.members_of(store_id)]
    entry = known.projects[store_id]
    if names and (not entry.given_name or entry.given_name not in names):
        entry.given_name = max(names)


def _project_named(known: Registry, name: str, member: Member) -> str:
    for store_id, entry in known.projects.items():
        if entry.given_name == name:
            return store_id
    for other in known.members.values():
        if other.given_name == name:
            return other.project
    older_id = registry.store_id_made_from(name)
    if older_id in known.projects and older_id != member.project:
        # It was renamed or merged before this other user of its name was seen again.
        return known.projects[older_id].merged_into or _copy_of(known, older_id, name)
    if os.path.isdir(in_project(older_id)):
        known.projects.setdefault(older_id, ProjectEntry())
        return older_id
    for store_id, entry in known.projects.items():
        if entry.name == name:
            return store_id
    return ""


def _join(known: Registry, member: Member, store_id: str) -> None:
    hosts = known.members_of(store_id)
    is_at_home = any(member.is_clone_of(host) and not host.is_guest for host in hosts)
    left = member.project
    if store_id == member.former_project:
        member.former_project, is_at_home = "", True
    elif not member.is_guest:
        member.former_project = left
    member.is_guest = bool(hosts) and not is_at_home
    _move(known, member, store_id)


def _shares_a_name(known: Registry, member: Member) -> bool:
    """Whether a name is all that ties it to some other member of its project."""
    for other in known.members_of(member.project):
        if other is not member and not other.is_clone_of(member) and (member.is_guest or other.is_guest):
            return True
    return False


def _leave_shared_name(known: Registry, member: Member, new_name: str) -> None:
    if not member.is_guest:
        _leave_with_a_copy(known, member, "its name has changed")
        return
    store_id = member.former_project
    if not store_id:
        store_id = known.add_project(new_name)
        handover.copy_login(member.project, store_id)
    member.former_project, member.is_guest = "", False
    _move(known, member, store_id)


def _leave_with_a_copy(known: Registry, member: Member, cause: str) -> None:
    left = member.project
    name = known.projects[left].name
    member.project = _copy_of(known, left, name)
    _offer_merge(known, left, member.project, f"as {cause}, this folder goes on with its own copy of {name}")


def _copy_of(known: Registry, store_id: str, name: str) -> str:
    copy_id = known.add_project(name)
    known.projects[copy_id].names_given = list(known.projects[store_id].names_given)
    handover.copy_project(store_id, copy_id)
    return copy_id


def _move(known: Registry, member: Member, store_id: str) -> None:
    left, member.project = member.project, store_id
    if left:
        handover.inherit(left, store_id)
        notice = f"this folder has changed projects. Its earlier memories stay in {known.projects[left].name}"
        _offer_merge(known, left, store_id, notice)


def _subfolder(known: Registry, parent: Member, pattern: str, name: str) -> Member:
    key = parent.key + _SUBFOLDER + pattern
    member = known.members.setdefault(key, Member(key))
    member.remote = parent.remote and parent.remote + _SUBFOLDER + pattern
    was_the_parents = not member.given_name
    _apply_name(known, member, name)
    if was_the_parents and member.project != parent.project:
        handover.inherit(parent.project, member.project)
    return member


def _take_back_subfolders(known: Registry, parent: Member, names: Names) -> None:
    """What was forgotten or paused in a subfolder stays so when no mapping names it any more."""
    for key, member in known.members.items():
        parent_key, _, pattern = key.partition(_SUBFOLDER)
        if parent_key != parent.key or not pattern or pattern in names.subfolders or not member.given_name:
            continue
        if member.project != parent.project:
            handover.inherit(member.project, parent.project)
            notice = f"no mapping names {pattern} any more, and its memories stay in {member.given_name}"
            _offer_merge(known, member.project, parent.project, notice)
        member.given_name = ""


def _note_arrival(known: Registry, member: Member, place: Place) -> None:
    for path in {place.main_root, place.root}:
        others = [other for other in known.members.values() if other is not member and path in other.arrivals]
        last = max(others, key=lambda other: other.arrivals[path], default=None)
        arrived_at = member.arrivals.get(path, 0)
        if arrived_at and (not last or last.arrivals[path] <= arrived_at):
            continue
        if last and path == place.main_root and path not in member.arrivals:
            name = known.projects[last.project].name
            _offer_merge(known, last.project, member.project, f"the project {name} was at this path before")
        member.arrivals[path] = time.time()


def _offer_merge_with_namesake(known: Registry, member: Member) -> None:
    for other in known.members.values():
        if other.is_clone_of(member) and not other.given_name and not member.given_name:
            name = known.projects[other.project].name
            _offer_merge(known, other.project, member.project, f"the project {name} had this remote too")


def _offer_merge(known: Registry, other_id: str, store_id: str, cause: str) -> None:
    """Once for each pair of projects."""
    entry = known.projects[store_id]
    if other_id == store_id or other_id in entry.told_of or not handover.has_store(other_id):
        return
    entry.told_of.append(other_id)
    command = f"cogniz-hooks projects merge {other_id} {store_id}"
    handover.leave_notice(store_id, other_id, f"{cause}. If they should be one, run `{command}`")
