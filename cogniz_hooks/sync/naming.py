"""Choose the project's id on the back end. It is fixed at the first sync, and changes only with a given name.

The state of a former id is parked under another address, so that deletions still reach its copies.
"""

from urllib.parse import quote

from cogniz_hooks.config.backends import parked_address
from cogniz_hooks.project import identity, registry
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.outbox import FORGET, STORE
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync.backends.base import Backend, Refused
from cogniz_hooks.sync.repository import repository_of


def folder_project_on_offer(workspace: Workspace, backend: Backend) -> str:
    """A remote project named after this folder, as older Cogniz hooks made them, if it is free to adopt."""
    project, folder = workspace.project, identity.folder_name(workspace.place.main_root)
    if project.is_named or folder == project.name or backend.tells_users_apart:
        return ""
    if registry.read().owner_of_remote_id(folder) not in ("", project.store_id):
        return ""
    try:
        return folder if folder in backend.projects() else ""
    except Refused:
        return ""


def fix_remote_project(workspace: Workspace, store: Store, remote: Remote, adopted: str = "") -> None:
    project = workspace.project
    if project.is_named:
        store.remotes.update(remote, project=project.name, origin="")
        return
    with registry.editing() as known:
        for remote_id in (adopted, project.name, f"{project.name}-{project.store_id[-6:]}"):
            if remote_id and known.owner_of_remote_id(remote_id) in ("", project.store_id):
                break
        if not known.owner_of_remote_id(remote_id):
            known.projects[project.store_id].remote_ids.append(remote_id)
    # Two machines can each derive one name for different repositories; a name that was chosen is shared.
    origin = "" if remote_id == adopted else repository_of(workspace, store).origin
    store.remotes.update(remote, project=remote_id, origin=origin)


def follow_name(workspace: Workspace, store: Store, remote: Remote) -> bool:
    """True if the project has left its id on the back end for another, so that `remote` is out of date."""
    project = workspace.project
    if not remote.project:
        return False
    if project.is_named and remote.project == project.name:
        if remote.origin:
            store.remotes.update(remote, origin="")
        return False
    parked_ids = [former.project for former in former_remotes(store, remote.url)]
    if project.is_named:
        returns_to = [project.name] if project.name in parked_ids else []
    else:
        known = registry.read()
        owner = known.owner_of_remote_id(remote.project)
        was_given = remote.project in known.projects[project.store_id].names_given
        if owner == project.store_id or not (owner or was_given):
            return False
        returns_to = [each for each in parked_ids if known.owner_of_remote_id(each) == project.store_id]
    leave_remote_project(store, remote, returns_to[0] if returns_to else "")
    return True


def leave_remote_project(store: Store, remote: Remote, returns_to: str = "") -> None:
    """Park its state, and queue all that it had or awaited for the next id, which may be a parked one."""
    url, parked = remote.url, _parked(remote.url, remote.project)
    with store.writing():
        store.remotes.move(url, parked)
        if returns_to:
            store.remotes.move(_parked(url, returns_to), url)
        successor = store.remotes.connect(url, remote.connected_at)
        store.remotes.update(successor, key_digest=remote.key_digest, user=remote.user)
        there = {(copy.memory_id, copy.is_tombstone, copy.audience) for copy in store.copies.at(url)}
        # Another machine may have sent the same already, so each counts as possibly there.
        for copy in store.copies.at(parked):
            if (copy.memory_id, copy.is_tombstone, copy.audience) in there:
                continue
            if store.memories.is_forgotten_everywhere(copy.memory_id):
                store.outbox.add(url, copy.memory_id, FORGET, audience=copy.audience, may_have_arrived=True)
            elif not copy.is_tombstone:
                store.outbox.add(url, copy.memory_id, may_have_arrived=True)
        for entry in store.outbox.oldest(parked, -1):
            if entry.action == STORE:
                store.outbox.add(url, entry.memory_id)
                if not entry.may_have_arrived:
                    store.outbox.remove(entry)


def former_remotes(store: Store, url: str) -> list[Remote]:
    """The ids that the project has left on this back end and account."""
    return store.remotes.starting_with(_parked(url, ""))


def move_with_former_remotes(store: Store, url: str, new_url: str) -> None:
    for former in former_remotes(store, url):
        store.remotes.move(former.url, _parked(new_url, former.project))
    store.remotes.move(url, new_url)


def _parked(url: str, remote_id: str) -> str:
    return parked_address(url, "project", quote(remote_id, safe=""))
