"""Erase the traces of deleted text from a store's files: at once if it is small, or else in the background.

A deletion takes the text out of every query's reach, and marks the store in the same transaction. The mark
stays until the index and the file have been rewritten, so whoever opens the store next resumes after a kill.
"""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.store.database import FILE_NAME, Store, is_busy
from cogniz_hooks.store.state import HAS_DELETED_TEXT
from cogniz_hooks.system.clock import MINUTE
from cogniz_hooks.system.errors import StoreFault
from cogniz_hooks.system.files import names_in
from cogniz_hooks.system.lock import Lock, is_free
from cogniz_hooks.system.process import start_detached

ERASING_LOCK, FORGETTING_LOCK = "erasing.lock", "forgetting.lock"
_FAILED_AT = "erasing:failed at"
_ERASER = (
    "import sys; sys.path.insert(0, sys.argv[1]); from cogniz_hooks.worker import erase; erase(sys.argv[2])"
)

# A store of this size is rewritten in about a quarter of a second.
_SMALL_STORE_BYTES = 8_000_000
_STEPS_BETWEEN_LOOKS = 5000  # Of SQLite's machine, which come to some tens of milliseconds.
_LOCK_WAIT = 0.05
_WAIT_FOR_ANOTHER = 20
_WAIT_FOR_READERS = 0.5  # Less than a hook's wait, which may be behind it.
_PAUSE = 1
_PATIENCE = MINUTE
_PAUSE_AFTER_A_FAILURE = 10 * MINUTE


@contextmanager
def about_to_delete(store: Store) -> Iterator[None]:
    """Hold the eraser off, so that the deletion need not wait for it. Follow it with `erase`.

    The eraser is started first and waits for the lock, so it does its work even if this process is killed.
    """
    with Lock(_beside(store, FORGETTING_LOCK), _PATIENCE):
        if not _is_small(store):
            _start_eraser(store)
        yield


def erase(store: Store) -> bool:
    """False if it goes on in the background."""
    if not store.has_deleted_text():
        return True
    _erase_what_others_quoted(store)
    if _is_small(store) and store.purge_deleted_text():
        return True
    _start_eraser(store)
    return False


def resume(store: Store) -> None:
    """Take up an erasure that a kill has cut short."""
    if (
        store.has_deleted_text()
        and abs(time.time() - store.state.get(_FAILED_AT, 0)) > _PAUSE_AFTER_A_FAILURE
    ):
        _start_eraser(store)


def erase_patiently(store: Store) -> None:
    """The eraser's work. It looks for more after unlocking, so that no deletion is missed."""
    deadline = time.monotonic() + _PATIENCE
    while time.monotonic() < deadline and os.path.exists(store.path):
        with Lock(_beside(store, FORGETTING_LOCK), _PATIENCE):
            if not store.has_deleted_text():
                return
        with Lock(_beside(store, ERASING_LOCK), _LOCK_WAIT) as acquired:
            if not acquired:
                return
            time.sleep(_PAUSE)  # The deletion may go on to tell a back end, or be the first of several.
            if not os.path.exists(store.path):
                return
            _erase_what_others_quoted(store)
            if not _purge_unless_in_the_way(store):
                deadline = time.monotonic() + _PATIENCE


def other_stores(store: Store) -> list[str]:
    """The paths of this machine's other stores."""
    projects = os.path.dirname(os.path.dirname(store.path))
    paths = [os.path.join(projects, name, FILE_NAME) for name in names_in(projects)]
    return [path for path in paths if os.path.exists(path) and not os.path.samefile(path, store.path)]


def _erase_what_others_quoted(store: Store) -> None:
    """An agent in one project is also told of the user's own memories, and of a linked project's."""
    forgotten_ids = store.memories.forgotten_ids()
    for path in other_stores(store):
        # `forget` names a store that cannot be opened, and each later erasure tries it again.
        with (
            suppress(sqlite3.Error, OSError, StoreFault),
            Store(path, _WAIT_FOR_ANOTHER, is_hurried=True) as other,
        ):
            if borrowed := other.injections.borrowed_among(forgotten_ids):
                with about_to_delete(other), other.writing():
                    for memory_id in borrowed:
                        other.injections.erase_passages(memory_id)
                    other.state.set(HAS_DELETED_TEXT, time.time())
                erase(other)


def _purge_unless_in_the_way(store: Store) -> bool:
    """False if it gave way to a further deletion, after which it would have had to start again anyway."""
    forgetting_lock = _beside(store, FORGETTING_LOCK)
    store.db.set_progress_handler(lambda: not is_free(forgetting_lock), _STEPS_BETWEEN_LOOKS)
    try:
        store.purge_deleted_text(wait_for_readers=_WAIT_FOR_READERS)
    except sqlite3.OperationalError as error:
        if str(error) == "interrupted":
            return False
        if not is_busy(error):
            store.state.set(_FAILED_AT, time.time())  # On a full disk, each hook would start another try.
            raise
    finally:
        store.db.set_progress_handler(None, 0)
    return True


def _start_eraser(store: Store) -> None:
    if is_free(_beside(store, ERASING_LOCK)):
        command = [sys.executable, "-I", "-X", "utf8", "-c", _ERASER, PRODUCT_ROOT, store.path]
        start_detached(command, dict(os.environ))


def _is_small(store: Store) -> bool:
    return store.size() <= _SMALL_STORE_BYTES


def _beside(store: Store, name: str) -> str:
    return os.path.join(os.path.dirname(store.path), name)
