"""Recall on a tool event."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from cogniz_hooks.model import turn
from cogniz_hooks.model.event import CommandFailed, CommandPassed, Edited, FileRead
from cogniz_hooks.recall import on_tool as recall
from cogniz_hooks.system.files import relative_to

if TYPE_CHECKING:
    from cogniz_hooks.hooks.hook_run import HookRun
    from cogniz_hooks.model.memory import Memory

_MOST_NOTES, _MOST_PATHS = 3, 5


def recall_for_tool(run: HookRun, action: Edited | FileRead | CommandFailed | CommandPassed) -> None:
    rules = run.workspace.settings.search_memories
    if not rules.enabled or not rules.automatic or not run.event.takes_context:
        return
    fixes = _fixes(run) if isinstance(action, CommandFailed) else []
    notes = _notes(run, action)
    if not fixes and not notes:
        return
    from cogniz_hooks.hooks.injecting import inject
    from cogniz_hooks.recall.freshness import Freshness
    from cogniz_hooks.recall.render import TOOL_BUDGET, Record, quote

    session = run.store.sessions.get(run.event.session)
    told = run.store.injections.already_shown(session)
    # An agent that was told a fix for this error, or has just made one, needs no other.
    is_known = any(
        fix.id in told.shown or (fix.session == session.id and fix.created_at > session.compacted_at)
        for fix in fixes
    )
    records: list[Record] = [recall.Fix(fixes[0])] if fixes and not is_known else []
    records += [note for note in notes if note.lead.id not in told.settled]
    records[_MOST_NOTES:] = []
    freshness = Freshness(run.workspace, run.store)
    for record in records:
        record.freshness = freshness.label(record.memories)
    inject(run, quote(records, TOOL_BUDGET, shown=told.shown), "error" if fixes else "file or command")


def _fixes(run: HookRun) -> list[Memory]:
    return recall.fixes_for(run.store, turn.Part(turn.FAILED, run.step.text)) if run.step else []


def _notes(run: HookRun, action: Edited | FileRead | CommandFailed | CommandPassed) -> list[recall.Note]:
    if isinstance(action, Edited | FileRead):
        path = _in_project(run, action.path)
        if not path:
            return []
        return [recall.Note(note, [os.path.basename(path)]) for note in recall.notes_on_file(run.store, path)]
    from cogniz_hooks.parsing import shell

    stages = shell.stages(action.command)
    words = [word for stage in stages for word in stage[:20] if "." in word.strip(".") and len(word) < 200]
    files = [word for word in words[: 4 * _MOST_PATHS] if os.path.isfile(os.path.join(run.event.cwd, word))]
    paths = [path for word in files[:_MOST_PATHS] if (path := _in_project(run, word))]
    subjects = [*(" ".join(stage[:2]) for stage in stages), *map(os.path.basename, paths)]
    return [recall.Note(note, subjects) for note in recall.notes_on_command(run.store, stages, paths)]


def _in_project(run: HookRun, path: str) -> str | None:
    return relative_to(os.path.realpath(os.path.join(run.event.cwd, path)), run.workspace.root)
