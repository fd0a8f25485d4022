"""Choose the project's id on the back end. It is fixed at the first sync."""

from cogniz_hooks.project import registry
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.remotes import Remote
from cogniz_hooks.sync.backends.base import Backend, Refused
from cogniz_hooks.system.text import digest


def folder_project_on_offer(workspace: Workspace, backend: Backend) -> str:
    """A remote project named after this folder, as older Cogniz hooks made them, if it is free to adopt."""
    project, folder = workspace.project, registry.folder_name(workspace.place)
    if project.is_named or folder == project.name or not registry.is_remote_id_free(project.store_id, folder):
        return ""
    try:
        return folder if folder in backend.projects() else ""
    except Refused:
        return ""


def fix_remote_project(workspace: Workspace, store: Store, remote: Remote, adopted: str = "") -> None:
    project = workspace.project
    candidates = [adopted, project.name, f"{project.name}-{project.store_id[-6:]}"]
    if project.is_named:
        remote_id = project.name
    else:
        remote_id = next(
            each for each in candidates if each and registry.claim_remote_id(project.store_id, each)
        )
    # Two machines can each derive one name for different repositories; a name that was chosen is shared.
    origin = "" if project.is_named or remote_id == adopted else _origin(workspace)
    store.remotes.update(remote, project=remote_id, origin=origin)


def _origin(workspace: Workspace) -> str:
    identity = workspace.project.git_remote
    if not identity and workspace.checkout:
        identity = workspace.checkout.ask("rev-list", "--max-parents=0", "--first-parent", "HEAD")
    return digest(identity, length=8) if identity else ""
