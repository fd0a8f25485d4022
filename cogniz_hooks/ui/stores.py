"""Open any project on this machine for one request, also one whose folder is gone."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cogniz_hooks.config.settings import Connection
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations.opening import opened
from cogniz_hooks.operations.projects import ProjectSummary, all_projects, workspace_of
from cogniz_hooks.project.workspace import Workspace, open_workspace
from cogniz_hooks.store.browsing import Browsing
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import ConfigFault, Fault

_WAIT_FOR_A_WRITER = 20


class NotFound(Fault):
    pass


@dataclass
class OpenProject:
    id: str
    name: str
    store: Store
    workspace: Workspace | None = None
    limitation: str = ""  # Why there is no workspace.

    @property
    def browsing(self) -> Browsing:
        return Browsing(self.store.db)

    @property
    def connection(self) -> Connection | None:
        return self.workspace.connection if self.workspace else None

    def memory(self, memory_id: str) -> Memory:
        if memory := self.store.memories.get(memory_id):
            return memory
        is_forgotten = self.store.memories.is_forgotten(memory_id)
        raise NotFound("that memory has been forgotten" if is_forgotten else "no memory here has that id")

    def memories_at(self, rows: list[int]) -> list[Memory]:
        found = self.store.memories.at_rows(rows)
        return [found[row] for row in rows if row in found]

    def needed_workspace(self) -> Workspace:
        if not self.workspace:
            raise Fault(self.limitation)
        return self.workspace


class Stores:
    def __init__(self, directory: str) -> None:
        self._directory = directory
        # Listing counts every store's memories, which is too slow to do for each request.
        self._listed: dict[str, ProjectSummary] = {}
        # The configuration's snapshot is written safely by several processes, but not by several threads.
        self._configuring = threading.Lock()
        with opened(open_workspace(directory)) as (workspace, _):
            self._own_id = workspace.project.store_id

    def listing(self) -> list[dict[str, object]]:
        return [
            {"id": each.id, "name": each.name, "memories": each.memories, "fault": each.fault}
            for each in self._list().values()
        ]

    @contextmanager
    def opened(self, project_id: str) -> Iterator[OpenProject]:
        project_id = project_id or self._own_id
        with self._configuring:
            workspace, limitation = self._workspace(project_id)
        if workspace:
            with opened(workspace) as (_, store):
                yield OpenProject(project_id, workspace.project.name, store, workspace)
        else:
            listed = self._find(project_id)
            with Store(listed.path, _WAIT_FOR_A_WRITER) as store:
                yield OpenProject(project_id, listed.name, store, limitation=limitation)

    def _workspace(self, project_id: str) -> tuple[Workspace | None, str]:
        try:
            if project_id == self._own_id and os.path.isdir(self._directory):
                workspace = open_workspace(self._directory)
                if workspace.project.store_id == project_id:
                    return workspace, ""
            gone = "this project's folder is gone, or now belongs to another project"
            return workspace_of(self._find(project_id)), gone
        except ConfigFault as fault:
            return None, f"this project's configuration is broken: {fault}"

    def _find(self, project_id: str) -> ProjectSummary:
        listed = self._listed.get(project_id) or self._list().get(project_id)
        if not listed or not os.path.exists(listed.path):
            raise NotFound("that project is not on this machine")
        return listed

    def _list(self) -> dict[str, ProjectSummary]:
        self._listed = {each.id: each for each in all_projects()}
        return self._listed
