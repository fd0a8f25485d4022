"""Memories written on purpose, and the ones that arrive whole from a file or a back end."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cogniz_hooks.capture.filters import may_be_kept
from cogniz_hooks.capture.uploads import queue_upload
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import (
    HANDOFF,
    ID_PATTERN,
    MAX_FILES,
    MAX_TEXT_LENGTH,
    ME,
    NOTE,
    SOLUTION,
    TEAM,
    TURN,
    WRITTEN_KINDS,
    Memory,
    new_id,
)
from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES, evidence_of_file
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.evidence import EvidenceTable
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import read_inside, relative_to
from cogniz_hooks.system.text import without_frames

if TYPE_CHECKING:
    from cogniz_hooks.parsing.fingerprints import Evidence


def remember(
    workspace: Workspace,
    store: Store,
    text: str,
    *,
    kind: str | None = None,
    files: Sequence[str] = (),
    audience: str | None = None,
    supersedes: Memory | None = None,
    agent: str = "",
) -> Memory:
    """`files` are absolute, or relative to the workspace's folder."""
    if len(text) > MAX_TEXT_LENGTH:
        raise Fault(f"the text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
    if supersedes and audience not in (None, supersedes.audience):
        raise Fault(f"a correction keeps the audience of what it corrects, here `{supersedes.audience}`")
    if supersedes and not kind and supersedes.kind in WRITTEN_KINDS:
        kind = supersedes.kind
    paths = [_in_project(workspace, path) for path in files]
    memory = Memory(
        id=new_id(),
        kind=kind or NOTE,
        text=text,
        files=paths or (supersedes.files if supersedes else []),
        created_at=time.time(),
        branch=workspace.branch(),
        agent=agent,
        author=workspace.author(),
        audience=supersedes.audience if supersedes else audience or (ME if kind == HANDOFF else TEAM),
        supersedes=supersedes.id if supersedes else "",
        earlier=" ".join(supersedes.corrected_ids) if supersedes else "",
        source="written",
    )
    make_safe(workspace, memory)
    if not memory.text:
        raise Fault("there is no text to remember")
    evidence = _files_as_they_are(workspace, memory.files)
    with store.writing():
        store.memories.add(memory)
        EvidenceTable(store.db).put(memory.id, evidence)
        queue_upload(workspace, store, memory, happened_at=memory.created_at)
    return memory


def make_safe(workspace: Workspace, memory: Memory) -> None:
    """Redact every field, then hold it to the limits."""
    if memory.kind in (TURN, SOLUTION):
        # Part by part, so that an unclosed secret in one does not swallow the next.
        parts = [turn.Part(part.label, workspace.redact(part.text)) for part in turn.parse(memory.text)]
        text = turn.render(parts)
    else:
        text = workspace.redact(memory.text)
    memory.text = without_frames(text).strip()[:MAX_TEXT_LENGTH]
    paths = (workspace.redact_line(path).replace("\\", "/") for path in memory.files[:MAX_FILES])
    memory.files = [path for path in dict.fromkeys(paths) if is_inside(path)]
    for field in ("session", "branch", "agent", "author"):
        setattr(memory, field, workspace.redact_line(getattr(memory, field))[:200])
    ids = (each for each in memory.corrected_ids[1:] if re.fullmatch(ID_PATTERN, each))
    memory.earlier = " ".join(each for each in ids if workspace.redact(each) == each)
    memory.owner = "" if memory.author == workspace.author() else memory.author
    # A date in the future would keep a memory at the top of every brief.
    memory.created_at = min(max(memory.created_at, 0), time.time())


def is_inside(path: str) -> bool:
    return bool(path) and path[0] not in "/~" and path[1:2] != ":" and ".." not in path.split("/")


def _files_as_they_are(workspace: Workspace, paths: list[str]) -> Evidence:
    evidence = {}
    for path in paths:
        data = read_inside(workspace.root, path, MAX_FILE_BYTES)
        if data is not None and may_be_kept(workspace, path):
            evidence[path] = evidence_of_file(
                workspace.redact_and_clip(data.decode("utf-8-sig", "replace"), 20_000), data
            )
    return evidence


def _in_project(workspace: Workspace, path: str) -> str:
    # Records name files from the root, and an agent in a subfolder copies those names.
    readings = [os.path.join(folder, path) for folder in (workspace.place.directory, workspace.root)]
    relative = relative_to(
        os.path.realpath(next(filter(os.path.exists, readings), readings[0])), workspace.root
    )
    if not relative:
        raise Fault(f"{path} is not inside the project at {workspace.root}")
    return relative
