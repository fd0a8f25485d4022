"""Take in what the hooks did not see, and prepare what makes recall quick."""

import os
import time
from contextlib import suppress
from itertools import chain

from cogniz_hooks.capture import erasing, off_record
from cogniz_hooks.importers.markdown.agent_notes import take_waiting_notes
from cogniz_hooks.operations import proposals
from cogniz_hooks.operations.export_markdown import keep_pages_current
from cogniz_hooks.operations.past import past_imports
from cogniz_hooks.project.handover import leave_notice
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.recall.commit_evidence import read_new_commits
from cogniz_hooks.search.embeddings import Embeddings
from cogniz_hooks.store.backup import drop_old_backups
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import stamp
from cogniz_hooks.system.text import digest

_PROPOSED_IN = "proposals:last session"
_PROPOSED_AT = "proposals:last time"
_TOP_SEEN = "upkeep:top of the project"
_SMALL_STORE, _LARGE_STORE = 100, 2000  # Memories.


def keep_up(workspace: Workspace, store: Store, *, is_thorough: bool = True) -> None:
    """What takes long even with nothing new is left out unless it `is_thorough`, as between sessions."""
    checkout = workspace.checkout
    reached: list[object] = [checkout.moved_at(), checkout.head()] if checkout else []
    if not workspace.is_personal:
        if is_thorough or _stamps_of_the_top(workspace) != store.state.get(_TOP_SEEN):
            _follow_the_set_up(workspace, store)
        _follow_the_folder(workspace, store)
    if _is_time_to_propose(store, is_thorough):
        _propose_rules(workspace, store)
    drop_old_backups(store.path)
    erasing.erase(store)
    try:
        keep_pages_current(workspace, store)
    finally:
        embeddings = Embeddings(store)
        for _ in chain(read_new_commits(workspace, store, reached), embeddings.embed(embeddings.backlog())):
            # These can take minutes. Newer work goes first, and they are taken up again after it.
            if store.jobs.waiting(UPKEEP) or not os.path.exists(store.path):
                break


def _follow_the_set_up(workspace: Workspace, store: Store) -> None:
    # Seldom needed, and 2 MB that the warm process does without.
    from cogniz_hooks.install import exclusions, registration

    store.state.set(_TOP_SEEN, _stamps_of_the_top(workspace))
    with suppress(OSError, ConfigFault):  # `doctor` names a settings file that cannot be used.
        exclusions.keep_current(workspace.place)
        registration.follow_move(workspace.place)


def _stamps_of_the_top(workspace: Workspace) -> list[str]:
    """These change when a project moves, or gains a key file or a packager."""
    stamps = [digest(workspace.root)]
    for root in (workspace.root, workspace.place.main_root):
        for name in (".claude", "package.json", "pyproject.toml"):
            stamps.append(stamp(os.path.join(root, name)))
    return stamps


def _follow_the_folder(workspace: Workspace, store: Store) -> None:
    store.sessions.drop_calls_before(time.time() - DAY)
    take_waiting_notes(workspace, store)
    if workspace.settings.history.enabled and off_record.is_saving(workspace):
        for items in past_imports(workspace, store, only_new=True).values():
            list(items)


def _is_time_to_propose(store: Store, is_thorough: bool) -> bool:
    """That reads all that the user has said, so the more there is, the less often it is done."""
    memories, _ = store.index.totals()
    if memories > _LARGE_STORE and abs(time.time() - store.state.get(_PROPOSED_AT, 0)) < DAY:
        return False
    return is_thorough or memories < _SMALL_STORE


def _propose_rules(workspace: Workspace, store: Store) -> None:
    """At most once for each session."""
    sessions = [memory.session for memory in store.memories.own_turns(1)]
    if sessions != store.state.get(_PROPOSED_IN, []):
        store.state.set(_PROPOSED_IN, sessions)
        store.state.set(_PROPOSED_AT, time.time())
        if count := proposals.propose_what_is_new(workspace, store):
            leave_notice(workspace.project.store_id, "proposals", proposals.invitation(count))
