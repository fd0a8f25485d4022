"""Read the user's own store beside a project's, without the cost of its settings."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cogniz_hooks.config.paths import PERSONAL, in_project
from cogniz_hooks.project.workspace import has_personal_store
from cogniz_hooks.store.database import FILE_NAME, Store, explain
from cogniz_hooks.system.errors import StoreFault

_LOCK_WAIT = 1.0


@contextmanager
def personal_store(report: Callable[[str], None] = lambda message: None) -> Iterator[Store | None]:
    """None if there is none. One that cannot be read is reported, and does not stop the project's memory."""
    store = None
    try:
        if has_personal_store():
            store = Store(in_project(PERSONAL, FILE_NAME), _LOCK_WAIT, is_hurried=True)
            store.memories.is_known("")
    except (sqlite3.Error, OSError, StoreFault) as error:
        cause = error if isinstance(error, StoreFault) else explain(error)
        report(f"your personal memory is not working: {cause}. Run `cogniz-hooks doctor`")
        if store:
            store.db.close()
        store = None
    try:
        yield store
    finally:
        if store:
            store.db.close()
