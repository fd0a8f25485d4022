"""Find what a project already has: decision records, and its share of a claude-mem database."""

import os
import posixpath
import re
import shlex
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from cogniz_hooks.agents.claude.history import session_folders
from cogniz_hooks.agents.transcripts import roots_of, workspace_at
from cogniz_hooks.capture import off_record
from cogniz_hooks.capture.filters import is_excluded
from cogniz_hooks.capture.notes import is_inside, make_safe
from cogniz_hooks.config.globs import matches
from cogniz_hooks.importers import claude_mem
from cogniz_hooks.importers.claude_mem import PastSession, Row
from cogniz_hooks.importers.markdown.files import SUFFIXES, followed_paths
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import Action, Event
from cogniz_hooks.model.memory import LOCAL, Memory, Origin, Route
from cogniz_hooks.project.tenancy import Tenancy
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import read_inside, relative_to
from cogniz_hooks.system.text import counted, digest

_RECORDS = r"(?i)\.?(?:adrs?|(?:architectur(?:e|al)[-_ ])?decisions?(?:[-_ ](?:log|records?))?)"
_NOT_THE_PROJECTS = frozenset("examples fixtures node_modules test testdata tests third_party vendor".split())
_LEAST_FILES_TO_JUDGE = 3


def decision_records(workspace: Workspace, store: Store) -> list[Path]:
    """The folders and files that seem to hold some, and are not imported yet."""
    root = Path(workspace.root)
    # adr-tools names its folder in this file.
    named = (read_inside(workspace.root, ".adr-dir", 1000) or b"").decode("utf-8-sig", "replace").strip()
    followed, found = set(followed_paths(workspace, store)), set()
    for name in _markdown_files(workspace):
        steps = name.split("/")
        if _NOT_THE_PROJECTS.intersection(steps) or root / name in followed or is_excluded(workspace, name):
            continue
        for depth, step in enumerate([*steps[:-1], Path(name).stem], 1):
            place = "/".join(steps[:depth])
            if re.fullmatch(_RECORDS, step) or place == posixpath.normpath(named):
                found.add(root / place)
                break
    places = []
    for path in sorted(found):
        is_ours = path.exists() and path.resolve() == path and workspace_at(workspace, _folder_of(path))
        if is_ours and not any(path in each.parents for each in followed):
            places.append(path)
    return places


def _folder_of(path: Path) -> str:
    return str(path if path.is_dir() else path.parent)


def _markdown_files(workspace: Workspace) -> list[str]:
    if workspace.checkout:
        names = workspace.checkout.ask("ls-files", "-z", "-co", "--exclude-standard").split("\0")
    else:
        root = Path(workspace.root)
        paths = [path for pattern in ("*", "*/*", "doc*/*/*", "doc*/*/*/*") for path in root.glob(pattern)]
        names = [path.relative_to(root).as_posix() for path in paths]
    return [name for name in names if name.lower().endswith(SUFFIXES)]


class Share(NamedTuple):
    """Of a claude-mem database."""

    memories: list[Memory]
    in_doubt: int  # Rows under this folder's name that may be another project's.

    def doubts(self, database: Path) -> str:
        return (
            f"Left out {counted(self.in_doubt, 'record')} of claude-mem that may be another project's of "
            "the same name. "
            f"If they are this one's, run: cogniz-hooks import --claim {shlex.quote(str(database))}"
        )


class _Whose(Enum):
    OURS = auto()
    ANOTHERS = auto()
    DOUBTFUL = auto()  # It may be ours from before a move.
    UNTOLD = auto()


def share_of(workspace: Workspace, store: Store, database: Path, *, claim: bool = False) -> Share:
    """claude-mem knows a project only by its folder's name, and many folders are called `api`.

    So each session is judged too. With `claim`, only those of a folder that still exists elsewhere stay out.
    """
    roots = roots_of(workspace)
    sessions = claude_mem.sessions_named(database, set(map(os.path.basename, roots)))
    folders = session_folders({session.id for session in sessions})
    verdicts = [_whose(workspace, store, roots, each, folders.get(each.id, "")) for each in sessions]
    admitted = {_Whose.OURS}
    if claim:
        admitted |= {_Whose.DOUBTFUL, _Whose.UNTOLD}
    elif {_Whose.ANOTHERS, _Whose.DOUBTFUL}.isdisjoint(verdicts) and not workspace.project.directories:
        admitted.add(_Whose.UNTOLD)

    tenancy, pauses = Tenancy(workspace, store), off_record.past_pauses(workspace)
    memories: list[Memory] = []
    in_doubt = 0
    for session, whose in zip(sessions, verdicts, strict=True):
        event = Event(Action(), session.agent, session.id, 0, "")
        if whose is _Whose.ANOTHERS or off_record.covers_some_of_the_session(event):
            continue  # Any of its rows may retell a turn that was paused or forgotten.
        for row in session.rows:
            if whose not in admitted or not (claim or tenancy.admits_note(row.at)):
                in_doubt += 1
            elif not off_record.falls_in(pauses, row.at):
                memories += filter(None, [_memory_of(workspace, roots, row)])
    return Share(memories, in_doubt)


def _whose(workspace: Workspace, store: Store, roots: list[str], session: PastSession, folder: str) -> _Whose:
    if store.sessions.is_known(session.id):
        return _Whose.OURS
    if folder := folder or next(iter(session.folders), ""):
        if os.path.isdir(folder):
            return _Whose.OURS if workspace_at(workspace, folder) else _Whose.ANOTHERS
        if not _from_the_root(roots, f"{folder}/."):
            return _Whose.DOUBTFUL
    paths = {path for row in session.rows for path in (*row.changed, *row.read)}
    elsewhere = [path for path in paths if not _from_the_root(roots, path)]
    if any(os.path.basename(workspace.place.main_root) in re.split(r"[/\\]", path) for path in elsewhere):
        return _Whose.DOUBTFUL
    own = paths.difference(elsewhere)
    if any(map(os.path.isabs, own)) and not workspace.project.directories:
        return _Whose.OURS
    is_known = any(os.path.exists(os.path.join(workspace.root, path)) for path in own)
    if len(own) >= _LEAST_FILES_TO_JUDGE and not is_known:
        return _Whose.DOUBTFUL
    return _Whose.UNTOLD


def _from_the_root(roots: list[str], path: str) -> str:
    """Empty for a path outside the project."""
    for root in reversed(roots):
        if relative := relative_to(path, root):
            path = relative
            break
    path = posixpath.normpath(path.replace("\\", "/"))
    return path if is_inside(path) else ""


def _memory_of(workspace: Workspace, roots: list[str], row: Row) -> Memory | None:
    """None for a row about a sensitive file, or only about files that are excluded."""
    named = [_from_the_root(roots, path) or path.lstrip("/") for path in (*row.changed, *row.read)]
    excluded = [path for path in named if is_excluded(workspace, path)]
    sensitive = workspace.settings.auto_save.sensitive
    if excluded and (excluded == named or any(matches(sensitive, path) for path in excluded)):
        return None
    files = [_from_the_root(roots, path) for path in row.changed or row.read]
    memory = Memory(
        id=digest(claude_mem.NAME, row.at, row.text),
        kind=row.kind,
        parts=turn.plain(row.text),
        files=[path for path in files if path not in excluded],
        created_at=row.at,
        agent=claude_mem.NAME,
        origin=Origin.TOOL,
        route=Route.FILE,
        audience=LOCAL,  # A model wrote it, and nobody has read it.
        document=digest(claude_mem.NAME),  # So it is not briefed as recent work.
    )
    make_safe(workspace, memory)
    return memory if memory.text else None
