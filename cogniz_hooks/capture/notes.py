"""Memories written on purpose, and the checks on any memory that arrives whole from a file or a back end."""

import json
import os
import re
import time
from collections.abc import Sequence
from typing import Any

from cogniz_hooks.capture.filters import may_be_kept
from cogniz_hooks.capture.upload_policy import queue_upload
from cogniz_hooks.config.paths import TIED_RULES, in_home
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import (
    HANDOFF,
    LOCAL,
    MAX_FILES,
    MAX_TEXT_LENGTH,
    ME,
    NOTE,
    RULE,
    TEAM,
    WRITTEN_KINDS,
    Memory,
    Origin,
    Route,
    new_id,
)
from cogniz_hooks.model.rule import (
    MAX_RULE_LENGTH,
    MAX_SOURCE_LENGTH,
    MAX_SOURCES,
    MAX_TIE_LENGTH,
    MAX_TIES,
    Rule,
    RuleState,
    Source,
)
from cogniz_hooks.parsing.fingerprints import MAX_FILE_BYTES, Evidence, evidence_of_file
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import create_private_file, read_inside, real_path, relative_to
from cogniz_hooks.system.text import clip, one_line, without_frames

_NAME_LENGTH, _EXTRA_LENGTH, _SAMPLED_LENGTH = 200, 4000, 20_000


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
    origin: Origin = Origin.USER,
) -> Memory:
    """`files` are absolute, or relative to the workspace's folder."""
    if len(text) > MAX_TEXT_LENGTH:
        raise Fault(f"the text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
    if kind == RULE or (supersedes and supersedes.rule and not supersedes.is_a_teammates):
        raise Fault("a rule is written or replaced with `cogniz-hooks remember --kind rule`")
    if workspace.is_personal:
        if files or kind == HANDOFF:
            raise Fault(
                "a handoff, or a note on a file, belongs to one project, and cannot be kept everywhere"
            )
        audience = personal_audience(audience or (supersedes.audience if supersedes else None))
    memory = Memory(
        id=new_id(),
        kind=kind or NOTE,
        parts=turn.plain(text),
        files=[_in_project(workspace, path) for path in files],
        created_at=time.time(),
        origin=origin,
        branch=workspace.branch(),
        agent=agent,
        author=workspace.author(),
        audience=audience or (ME if kind == HANDOFF else TEAM),
    )
    if supersedes:
        _make_a_correction(store, memory, supersedes, kind, audience)
    if origin is Origin.AGENT and memory.audience == TEAM and workspace.settings.mcp_audience != TEAM:
        memory.audience = ME  # The user has not seen it.
    make_safe(workspace, memory)
    if not memory.text:
        raise Fault("there is no text to remember")
    memory.evidence = _files_as_they_are(workspace, memory.files)
    add_and_queue(workspace, store, memory)
    return memory


def personal_audience(asked: str | None) -> str:
    if asked == TEAM:
        raise Fault("what is kept everywhere is yours alone, and cannot be for the team")
    return asked or ME


def add_and_queue(workspace: Workspace, store: Store, memory: Memory) -> None:
    with store.writing():
        store.memories.add(memory)
        queue_upload(workspace, store, memory, happened_at=memory.created_at)
        if memory.supersedes and not workspace.connection and memory.audience != LOCAL:
            # Whoever has the old text must get the new, once the user is logged in again.
            for url in store.copies.urls_holding(memory.corrected_ids):
                store.outbox.add(url, memory.id)


def _make_a_correction(
    store: Store, memory: Memory, corrected: Memory, kind: str | None, audience: str | None
) -> None:
    if audience not in (None, corrected.audience):
        raise Fault(f"a correction keeps the audience of what it corrects, here `{corrected.audience}`")
    memory.audience = corrected.audience
    link_to_older(store, memory, corrected)
    memory.files = memory.files or corrected.files
    if not kind and corrected.kind in WRITTEN_KINDS and not corrected.rule:
        memory.kind = corrected.kind


def link_to_older(store: Store, memory: Memory, corrected: Memory) -> None:
    """Correcting an old version again corrects the one that stands, so that only one is left standing."""
    latest = store.memories.standing_version(corrected, owner="")
    memory.supersedes = latest.id
    memory.earlier = [
        each for each in dict.fromkeys([corrected.id, *latest.corrected_ids]) if each != latest.id
    ]


def make_safe(
    workspace: Workspace, memory: Memory, owner: str | None = None, *, is_personal: bool = False
) -> None:
    """Redact every field, and hold it to the limits.

    `owner` is given where a back end settles it, and `is_personal` where that is the user's own back end.
    """
    memory.parts = _safe_parts(workspace, memory.parts)
    paths = (workspace.redact_line(path).replace("\\", "/") for path in memory.files[:MAX_FILES])
    memory.files = [path for path in dict.fromkeys(paths) if is_inside(path)]
    if memory.evidence:
        memory.evidence = {path: memory.evidence[path] for path in memory.files if path in memory.evidence}
    for name in ("session", "branch", "agent", "author", "task", "document"):
        setattr(memory, name, workspace.redact_line(getattr(memory, name))[:_NAME_LENGTH])
    memory.earlier = [each for each in memory.corrected_ids[1:] if workspace.redact(each) == each]
    memory.derives_from = [each for each in memory.derives_from if workspace.redact(each) == each]
    memory.extra = _safe_extra(workspace, memory.extra)
    memory.owner = "" if memory.author == workspace.author() else memory.author
    if owner is not None:
        memory.owner = owner
    # A date in the future would keep a memory at the top of every brief.
    memory.created_at = min(max(memory.created_at, 0), time.time())
    if workspace.is_personal and memory.audience == TEAM:
        memory.audience = ME
    if memory.rule:
        memory.parts = turn.plain(clip(one_line(memory.text), MAX_RULE_LENGTH))
        arm_hook_for(memory.rule)  # Here, since every rule comes this way before it is stored.
        memory.rule = _as_far_as_trusted(workspace, memory, _safe_rule(workspace, memory.rule), is_personal)


def arm_hook_for(rule: Rule) -> None:
    if rule.is_tied:
        create_private_file(in_home(TIED_RULES))


def _safe_rule(workspace: Workspace, rule: Rule) -> Rule:
    def safe_ties(ties: tuple[str, ...]) -> tuple[str, ...]:
        lines = [workspace.redact_line(tie)[:MAX_TIE_LENGTH] for tie in ties[:MAX_TIES]]
        return tuple(dict.fromkeys(filter(None, lines)))

    sources = []
    for source in rule.sources[:MAX_SOURCES]:
        words = clip(one_line(without_frames(workspace.redact(source.words))), MAX_SOURCE_LENGTH)
        at = source.at if 0 < source.at <= time.time() else 0
        sources.append(
            Source(words, workspace.redact_line(source.session), at, workspace.redact_line(source.turn))
        )
    return rule._replace(
        commands=safe_ties(rule.commands),
        files=safe_ties(rule.files),
        sources=tuple(sources),
        accepted_by=workspace.redact_line(rule.accepted_by)[:_NAME_LENGTH],
    )


def _as_far_as_trusted(workspace: Workspace, memory: Memory, rule: Rule, is_personal: bool) -> Rule:
    """No record can claim this user's consent, unless it is their own from their personal back end."""
    if memory.route is Route.HERE:
        return rule
    if is_personal and not memory.owner and rule.state is not RuleState.RECEIVED:
        return rule
    if not workspace.is_personal:
        return rule.without_consent()
    # It would otherwise reach every project.
    state = RuleState.PROPOSED if rule.is_in_force else rule.state
    return rule.without_consent()._replace(state=state)


def is_inside(path: str) -> bool:
    """Whether a path from a record stays inside the project."""
    return bool(path) and not re.match(r"[/~]|.:", path) and ".." not in path.split("/")


def _safe_parts(workspace: Workspace, parts: list[turn.Part]) -> list[turn.Part]:
    """Part by part, so that an unclosed secret in one does not swallow the next."""
    safe, room = [], MAX_TEXT_LENGTH
    for part in parts:
        text = without_frames(workspace.redact(part.text))
        if len(parts) == 1:
            text = text.strip()
        excess = len(str(turn.Part(part.kind, text))) - room
        if excess > 0:
            text = text[:-excess]
        if text:
            safe.append(turn.Part(part.kind, text))
            room -= len(str(safe[-1])) + 1
    return safe


def _safe_extra(workspace: Workspace, extra: dict[str, Any]) -> dict[str, Any]:
    """Unknown fields cannot be mended, so one is dropped if it holds a secret or is too long."""
    safe: dict[str, Any] = {}
    for name, value in extra.items():
        if len(json.dumps(safe | {name: value})) > _EXTRA_LENGTH:
            continue
        as_text = json.dumps({name: value}, ensure_ascii=False).replace("\\n", "\n").replace('\\"', '"')
        if workspace.redact(as_text) == as_text:
            safe[name] = value
    return safe


def _files_as_they_are(workspace: Workspace, paths: list[str]) -> Evidence:
    evidence = {}
    for path in paths:
        data = read_inside(workspace.root, path, MAX_FILE_BYTES)
        if data is not None and may_be_kept(workspace, path):
            evidence[path] = evidence_of_file(
                workspace.redact_and_clip(data.decode("utf-8-sig", "replace"), _SAMPLED_LENGTH), data
            )
    return evidence


def _in_project(workspace: Workspace, path: str) -> str:
    absolute = os.path.join(workspace.place.directory, path)
    # Records name files from the root, and an agent in a subfolder copies those names.
    if not os.path.exists(absolute) and os.path.exists(os.path.join(workspace.root, path)):
        absolute = os.path.join(workspace.root, path)
    relative = relative_to(real_path(absolute), workspace.root)
    if not relative:
        raise Fault(f"{path} is not inside the project at {workspace.root}")
    return relative
