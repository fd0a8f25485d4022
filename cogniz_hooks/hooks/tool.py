"""Recall on a tool event."""

import os

from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import CommandFailed, CommandPassed, Edited, FileRead
from cogniz_hooks.model.memory import Memory
from cogniz_hooks.parsing import shell
from cogniz_hooks.recall.on_tool import fixes_for, notes_on_command, notes_on_file
from cogniz_hooks.system.files import relative_to

_MOST_PATHS = 5


def recall_for_tool(run: HookRun, action: Edited | FileRead | CommandFailed | CommandPassed) -> None:
    rules = run.workspace.settings.search_memories
    if not rules.enabled or not rules.automatic or not run.event.takes_context:
        return
    fixes = []
    if isinstance(action, CommandFailed) and run.step:
        fixes = fixes_for(run.store, turn.Part(turn.FAILED, run.step.text))
    notes, subjects = _notes(run, action)
    if fixes or notes:
        # Most tool events have nothing to say, and are quicker without the code that quotes.
        from cogniz_hooks.hooks.injecting import inject
        from cogniz_hooks.recall.tool_records import quote_for_tool

        session = run.store.sessions.get(run.event.session)
        quoted = quote_for_tool(run.workspace, run.store, session, fixes, notes, subjects)
        inject(run, quoted, "error" if fixes else "file or command")


def _notes(
    run: HookRun, action: Edited | FileRead | CommandFailed | CommandPassed
) -> tuple[list[Memory], list[str]]:
    """The notes on the file or command, and the names by which they may speak of it."""
    if isinstance(action, Edited | FileRead):
        path = _in_project(run, action.path)
        if not path:
            return [], []
        return notes_on_file(run.store, path), [os.path.basename(path)]
    stages = shell.stages(action.command)
    words = [word for stage in stages for word in stage[:20] if "." in word.strip(".") and len(word) < 200]
    files = [word for word in words[: 4 * _MOST_PATHS] if os.path.isfile(os.path.join(run.event.cwd, word))]
    paths = [path for word in files[:_MOST_PATHS] if (path := _in_project(run, word))]
    subjects = [" ".join(stage[:2]) for stage in stages] + [os.path.basename(path) for path in paths]
    return notes_on_command(run.store, stages, paths), subjects


def _in_project(run: HookRun, path: str) -> str | None:
    return relative_to(os.path.realpath(os.path.join(run.event.cwd, path)), run.workspace.root)
