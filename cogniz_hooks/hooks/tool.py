"""Recall on a tool event."""

import os

from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.model import turn
from cogniz_hooks.model.event import AboutToAct, CommandFailed, CommandPassed, Edited, FileRead
from cogniz_hooks.model.memory import SOLUTION, Memory
from cogniz_hooks.parsing import shell
from cogniz_hooks.recall.on_tool import fixes_for, is_for_the_toolchain, notes_on_command, notes_on_file
from cogniz_hooks.store.database import Store
from cogniz_hooks.system.files import real_path, relative_to

_MOST_PATHS = 5


def recall_for_tool(run: HookRun, action: Edited | FileRead | CommandFailed | CommandPassed) -> None:
    if not run.event.takes_context:
        return
    _remind_of_rules(run, action)
    if isinstance(action, CommandPassed) and run.step:
        _offer_to_keep_the_fix(run, run.step.at)
    settings = run.workspace.settings.search_memories
    if not settings.enabled or not settings.automatic:
        return
    fixes, notes = [], []
    for store in run.stores():
        if isinstance(action, CommandFailed) and run.step:
            fixes += fixes_for(store, turn.Part(turn.FAILED, run.step.text))
        found, subjects = _notes(run, store, action)
        notes += found
    if fixes or notes:
        # Most tool events have nothing to say, and are quicker without the code that quotes.
        from cogniz_hooks.hooks.injecting import inject
        from cogniz_hooks.recall.tool_records import quote_for_tool

        quoted = quote_for_tool(run.workspace, run.store, run.context(), fixes, notes, subjects, run.personal)
        has_a_fix = any(record.lead in fixes for record in quoted.records)
        inject(run, quoted, "error" if has_a_fix else "file or command")


def _remind_of_rules(run: HookRun, action: Edited | FileRead | CommandFailed | CommandPassed) -> None:
    is_read = isinstance(action, FileRead)
    if (is_read or run.event.carries_rules) and any(
        store.memories.has_tied_rules() for store in run.stores()
    ):
        from cogniz_hooks.hooks.rules import remind_of_rules

        if isinstance(action, Edited | FileRead):
            remind_of_rules(run, AboutToAct(paths=[action.path]), only_untold=is_read)
        else:
            remind_of_rules(run, AboutToAct(action.command), only_untold=False)


def _offer_to_keep_the_fix(run: HookRun, passed_at: float) -> None:
    for fix in run.store.memories.made_at(SOLUTION, passed_at):
        if is_for_the_toolchain(fix.parts):
            command = f"cogniz-hooks share {fix.short_id} --everywhere"
            run.reply.report(f"that fix was to this machine's tools. For all your projects, run `{command}`")


def _notes(
    run: HookRun, store: Store, action: Edited | FileRead | CommandFailed | CommandPassed
) -> tuple[list[Memory], list[str]]:
    """The notes on the file or command, and the names by which they may speak of it."""
    if isinstance(action, Edited | FileRead):
        path = _in_project(run, action.path)
        if not path:
            return [], []
        return notes_on_file(store, path), [os.path.basename(path)]
    stages = shell.stages(action.command)
    words = [word for stage in stages for word in stage[:20] if "." in word.strip(".") and len(word) < 200]
    files = [word for word in words[: 4 * _MOST_PATHS] if os.path.isfile(os.path.join(run.event.cwd, word))]
    paths = [path for word in files[:_MOST_PATHS] if (path := _in_project(run, word))]
    subjects = [" ".join(stage[:2]) for stage in stages] + [os.path.basename(path) for path in paths]
    return notes_on_command(store, stages, paths), subjects


def _in_project(run: HookRun, path: str) -> str | None:
    return relative_to(real_path(os.path.join(run.event.cwd, path)), run.workspace.root)
