"""Tell this project's past sessions from those of whatever was at its path before.

Agents file their sessions and notes by path alone, and people reuse paths.
"""

import os
import sqlite3
import time
from collections.abc import Iterable
from functools import cached_property

from cogniz_hooks.config.paths import in_project
from cogniz_hooks.model.event import Edited, Event, FileRead
from cogniz_hooks.project import handover, registry
from cogniz_hooks.project.locate import birth_time
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import FILE_NAME, Store
from cogniz_hooks.system.clock import DAY
from cogniz_hooks.system.errors import StoreFault
from cogniz_hooks.system.files import is_within, names_in, relative_to
from cogniz_hooks.system.text import counted

EVENTS_JUDGED = 300  # A session is judged by its beginning.

# In the state: the sessions that were left out, and the time up to which the user has claimed all.
_SKIPPED, _CLAIMED_UNTIL = "tenancy:skipped", "tenancy:claimed until"
_NOTICE = "skipped sessions"
_CLOCK_SLACK = 2  # Seconds, since agents round their times.
_AT_WORK_SECONDS = 30 * DAY
_LOCK_WAIT = 3
_FILES_SOUGHT = 30
# Having these in common says nothing about two repositories.
_USUAL_BRANCHES = (None, "", "HEAD", "main", "master", "dev", "develop", "trunk")
_USUAL_FILES = ("README.md", "CLAUDE.md", "AGENTS.md", "Makefile", "package.json", "pyproject.toml")


class Tenancy:
    """What is known of the path where a session ran. Give it the workspace of that folder."""

    def __init__(self, workspace: Workspace, store: Store) -> None:
        self._workspace = workspace
        self._store = store
        known, root = registry.read(), workspace.root
        member = known.members.get(workspace.project.member)
        self._arrivals = member.arrivals if member else {}
        self._arrived_at = self._arrivals.get(root, 0)
        self._former: dict[str, float] = {}  # When each other project was first seen at this path.
        self._enclosing: set[str] = set()  # The projects of folders further up.
        for other in known.members.values():
            if other is member or other.project == workspace.project.store_id:
                continue
            for path, arrived_at in other.arrivals.items():
                if not is_within(workspace.place.directory, path):
                    continue
                if is_within(path, root):
                    self._former[other.project] = arrived_at
                else:
                    self._enclosing.add(other.project)

    @cached_property
    def _folder_made_at(self) -> float:
        return birth_time(self._workspace.root)

    @cached_property
    def _repository_made_at(self) -> float:
        checkout = self._workspace.checkout
        return birth_time(checkout.git_dir) if checkout else self._folder_made_at

    def admits_session(self, events: list[Event], transcript: str) -> bool:
        """Judge a session by its first events, and its file if it has one. The user hears of one left out."""
        first = events[0]
        if first.at <= self._store.state.get(_CLAIMED_UNTIL, -1):
            return True
        if not self._is_anothers(first) and self._belongs_here(events, transcript):
            return True
        skipped = self._store.state.get(_SKIPPED, {})
        if first.session not in skipped:
            self._store.state.set(_SKIPPED, skipped | {first.session: first.at})
            handover.leave_notice(self._workspace.project.store_id, _NOTICE, skipped_in_words(self._store))
        return False

    def admits_note(self, changed_at: float) -> bool:
        """An agent's note that is older than the folder shares the fate of the sessions of its time."""
        if changed_at <= self._store.state.get(_CLAIMED_UNTIL, -1):
            return True
        if self._former:
            return changed_at >= self._taken_over_at()
        return not self._store.state.get(_SKIPPED) or changed_at >= self._folder_made_at - _CLOCK_SLACK

    def claim_all(self) -> None:
        """Let the next import take every past session, but for what was forgotten or paused at the time."""
        for store_id in {*self._former, *self._enclosing}:
            handover.inherit(store_id, self._workspace.project.store_id, goes_on_paused=False)
        with self._store.writing():
            self._store.state.set(_CLAIMED_UNTIL, time.time())
            self._store.state.set(_SKIPPED, {})
            self._store.state.drop_starting_with("transcript:")

    def _is_anothers(self, first: Event) -> bool:
        if self._former and first.at < self._taken_over_at():
            return True
        others = set(self._former)
        if first.at < self._arrived_at + _CLOCK_SLACK:
            others |= self._enclosing
        if self._store.sessions.is_known(first.session):
            return False
        return any(_project_has_seen(store_id, first.session) for store_id in others)

    def _taken_over_at(self) -> float:
        """When it was made, if that was here. If it may have moved here, when it was first seen here."""
        made_at = self._repository_made_at
        seen_elsewhere = [at for at in self._arrivals.values() if at < self._arrived_at]
        if made_at > max(*self._former.values(), *seen_elsewhere, 0):
            return made_at
        return self._arrived_at

    def _belongs_here(self, events: list[Event], transcript: str) -> bool:
        checkout, first = self._workspace.checkout, events[0]
        if self._store.sessions.is_known(first.session):
            return True
        made_at = self._folder_made_at
        if checkout and first.branch not in (
            None,
            "",
            "HEAD",
        ):  # It ran in a repository, maybe an earlier one.
            made_at = max(made_at, self._repository_made_at)
        if first.at > made_at + _CLOCK_SLACK:
            return True
        if transcript and 0 < birth_time(transcript) < made_at:
            # Something else stood at this path then. Was it another clone of this?
            if self._has_its_files_or_branch(events):
                return True
            files = self._telling_files(events)
            return (not files or bool(self._known_among(files))) and self._was_at_work_before(first.at)
        if first.at >= made_at - _CLOCK_SLACK:
            return True
        return self._has_its_files_or_branch(events) or self._may_be_about_this(events)

    def _has_its_files_or_branch(self, events: list[Event]) -> bool:
        checkout, first = self._workspace.checkout, events[0]
        files = self._telling_files(events)
        found = self._known_among(files)
        if found and 2 * len(found) >= len(files):
            return True
        if checkout and first.branch not in _USUAL_BRANCHES:
            refs = (f"refs/heads/{first.branch}", f"refs/remotes/*/{first.branch}")
            return bool(checkout.ask("for-each-ref", "--count=1", *refs))
        return False

    def _was_at_work_before(self, moment: float) -> bool:
        """Whether the user committed to this history in the weeks before that moment."""
        checkout = self._workspace.checkout
        if not checkout:
            return False
        own = ("--fixed-strings", f"--author={self._workspace.settings.author} <")
        period = (f"--max-age={int(moment - _AT_WORK_SECONDS)}", f"--min-age={int(moment)}")
        return bool(checkout.ask("rev-list", "-1", "--all", *own, *period, "--"))

    def _may_be_about_this(self, events: list[Event]) -> bool:
        """For an older session whose file came after the folder, as when both moved from another machine."""
        checkout, first = self._workspace.checkout, events[0]
        files = self._telling_files(events)
        if all(name.startswith(".") for name in names_in(self._workspace.root)):
            # With no files to compare, only a start from nothing speaks against a session that had some.
            return not files or bool(checkout and checkout.head())
        if files and not self._known_among(files):
            return False
        return bool(checkout and checkout.ask("rev-list", "-1", "--all", f"--min-age={int(first.at)}", "--"))

    def _telling_files(self, events: Iterable[Event]) -> list[str]:
        files = []
        for event in events:
            if isinstance(event.action, Edited | FileRead):
                absolute = os.path.normpath(os.path.join(event.cwd, event.action.path))
                path = relative_to(absolute, self._workspace.root)
                if path and path.isprintable() and not path.startswith(".") and path not in _USUAL_FILES:
                    files.append(path)
        return list(dict.fromkeys(files))[:_FILES_SOUGHT]

    def _known_among(self, files: list[str]) -> set[str]:
        """Those that exist, or are in the repository's history."""
        found = {path for path in files if os.path.exists(os.path.join(self._workspace.root, path))}
        if self._workspace.checkout and 2 * len(found) < len(files):
            missing = [f":(literal){path}" for path in files if path not in found]
            log = ("log", "--all", "--no-renames", "--name-only", "-z", "--format=", "-200", "--", *missing)
            found.update(set(self._workspace.checkout.ask(*log).split("\0")).intersection(files))
        return found


def skipped_in_words(store: Store) -> str:
    """Empty if no session was left out."""
    skipped = store.state.get(_SKIPPED)
    if not skipped:
        return ""
    latest = time.strftime("%Y-%m-%d", time.localtime(max(skipped.values())))
    return (
        f"left out {counted(len(skipped), 'past session')} (up to {latest}) of what seems to have been "
        "another project at this path. If it was this one, run `cogniz-hooks import --claim`"
    )


def tell_of_skipped(workspace: Workspace, store: Store) -> str:
    """The same, for a command that shows it now, so that no hook shows it again."""
    handover.drop_notice(workspace.project.store_id, _NOTICE)
    return skipped_in_words(store)


def _project_has_seen(store_id: str, session: str) -> bool:
    if not handover.has_store(store_id):
        return False
    try:
        with Store(in_project(store_id, FILE_NAME), _LOCK_WAIT) as store:
            return store.sessions.is_known(session)
    except (sqlite3.Error, StoreFault):  # Another project's damage must not stop this one's import.
        return False
