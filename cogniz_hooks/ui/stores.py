"""Open any project on this machine for one request, also one whose folder is gone."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.config.settings import Connection
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.operations.narrowing import by_author, with_its_commits
from cogniz_hooks.operations.opening import opened
from cogniz_hooks.operations.projects import ProjectSummary, all_projects, workspace_of
from cogniz_hooks.parsing.periods import read_period
from cogniz_hooks.project.locate import locate
from cogniz_hooks.project.workspace import Workspace, has_personal_store, open_workspace, personal_workspace
from cogniz_hooks.store.browsing import Browsing
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.selection import Selection
from cogniz_hooks.sync.repository import repository_of
from cogniz_hooks.system.errors import ConfigFault, Fault
from cogniz_hooks.system.files import is_within
from cogniz_hooks.ui.inputs import Filters

_WAIT_FOR_A_WRITER = 20
_PERSONAL_NAME = "Personal, for all projects"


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

    @property
    def connections(self) -> list[Connection]:
        return list(self.workspace.connections) if self.workspace else []

    @cached_property
    def history(self) -> str:
        """What each upload says of the repository's history. Finding it may start git."""
        return repository_of(self.workspace, self.store).history if self.workspace else ""

    def selection(self, given: Filters) -> Selection:
        among = Selection(given.kind, given.agent, given.branch, given.file, session=given.session)
        if given.when:
            among = among.during(read_period(given.when))
        return by_author(self.store, with_its_commits(self.workspace, self.store, among), given.author)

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
        try:
            with opened(open_workspace(directory)) as (workspace, _):
                self._own_id = workspace.project.store_id
        except ConfigFault:
            self._own_id = self._last_used_here()

    def listing(self) -> list[dict[str, object]]:
        listed: list[dict[str, object]] = [
            {"id": each.id, "name": each.name, "memories": each.memories, "fault": each.fault}
            for each in self._list().values()
        ]
        if has_personal_store():
            listed.append({"id": PERSONAL, "name": _PERSONAL_NAME})
        return listed

    @contextmanager
    def opened(self, project_id: str) -> Iterator[OpenProject]:
        with self._configuring:
            # Without an id so far, this raises the configuration's fault until that is mended.
            if not project_id and not self._own_id:
                self._own_id = open_workspace(self._directory).project.store_id
            project_id = project_id or self._own_id
            workspace, limitation = self._workspace(project_id)
        if workspace:
            name = _PERSONAL_NAME if workspace.is_personal else workspace.project.name
            with opened(workspace) as (_, store):
                yield OpenProject(project_id, name, store, workspace)
        else:
            listed = self._find(project_id)
            with Store(listed.path, _WAIT_FOR_A_WRITER) as store:
                yield OpenProject(project_id, listed.name, store, limitation=limitation)

    def _workspace(self, project_id: str) -> tuple[Workspace | None, str]:
        try:
            if project_id == PERSONAL and has_personal_store():
                return personal_workspace(), ""
            if project_id == self._own_id and os.path.isdir(self._directory):
                workspace = open_workspace(self._directory)
                if workspace.project.store_id == project_id:
                    return workspace, ""
            gone = "this project's folder is gone, or now belongs to another project"
            return workspace_of(self._find(project_id)), gone
        except ConfigFault as fault:
            return None, f"this project's configuration is broken: {fault}"

    def _last_used_here(self) -> str:
        """The project of this folder, as far as that can be told without its configuration."""
        place = locate(self._directory)
        holders = []
        for project in self._list().values():
            if is_within(project.folder, place.main_root) and is_within(place.main_directory, project.folder):
                holders.append(project)
        return max(holders, key=lambda project: len(project.folder)).id if holders else ""

    def _find(self, project_id: str) -> ProjectSummary:
        listed = self._listed.get(project_id) or self._list().get(project_id)
        if not listed or not os.path.exists(listed.path):
            raise NotFound("that project is not on this machine")
        return listed

    def _list(self) -> dict[str, ProjectSummary]:
        self._listed = {each.id: each for each in all_projects()}
        return self._listed
