"""Read this project's past Kilo sessions, which it keeps as OpenCode does."""

from collections.abc import Iterator

from cogniz_hooks.agents.kilo import NAME
from cogniz_hooks.agents.opencode import history
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store


def import_sessions(workspace: Workspace, store: Store) -> Iterator[bool]:
    return history.import_sessions(workspace, store, NAME)
