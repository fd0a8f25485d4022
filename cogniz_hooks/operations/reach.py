"""The stores that a search reaches beside the project's: the personal one, linked projects, or all."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from cogniz_hooks.config.paths import PERSONAL, in_home, in_project
from cogniz_hooks.project import handover, registry
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import FILE_NAME, Store
from cogniz_hooks.system.errors import Fault, StoreFault
from cogniz_hooks.system.files import names_in

_LOCK_WAIT = 3


@contextmanager
def other_stores(
    workspace: Workspace, *, of_all_projects: bool = False, warn: Callable[[str], None] = lambda message: None
) -> Iterator[dict[str, Store]]:
    """By the name that their records are shown under. One that cannot be read is left out."""
    known = registry.read()
    store_ids = names_in(in_home("projects")) if of_all_projects else linked_ids(workspace)
    stores: dict[str, Store] = {}
    with ExitStack() as stack:
        for store_id in dict.fromkeys([PERSONAL, *store_ids]):
            if store_id == workspace.project.store_id or not handover.has_store(store_id):
                continue
            name = known.projects.get(store_id, registry.ProjectEntry()).name or store_id
            if store_id != PERSONAL and name in (PERSONAL, *stores):
                name = store_id
            try:
                store = stack.enter_context(Store(in_project(store_id, FILE_NAME), _LOCK_WAIT))
                store.index.totals()
                stores[name] = store
            except (sqlite3.Error, OSError, StoreFault):
                warn(f"The store of {name} cannot be read, and was left out.")
        yield stores


def find_holder(own: Store, others: Mapping[str, Store], prefix: str) -> tuple[str, Store]:
    """The store that has an id with this start, and its name. Failing that, the project's own, with none."""
    for name, store in (("", own), *others.items()):
        if store.memories.starting_with(prefix.strip().strip("[]"), 1):
            return name, store
    return "", own


def linked_ids(workspace: Workspace) -> list[str]:
    entry = registry.read().projects.get(workspace.project.store_id)
    return entry.linked if entry else []


def set_link(workspace: Workspace, store_id: str, *, is_linked: bool) -> None:
    """A link leads one way: from this project's searches into the other's store."""
    if store_id == workspace.project.store_id:
        raise Fault("that is this project; name another one")
    with registry.editing() as known:
        entry = known.projects[workspace.project.store_id]
        entry.linked = [each for each in entry.linked if each != store_id]
        if is_linked:
            entry.linked.append(store_id)
