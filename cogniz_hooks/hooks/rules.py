"""Give an agent the rules: in a brief, at a subagent's start, and at the command or file that they name."""

import os
from contextlib import suppress

from cogniz_hooks import agents
from cogniz_hooks.capture.notes import arm_hook_for
from cogniz_hooks.hooks.hook_run import HookRun
from cogniz_hooks.hooks.injecting import REFUSAL, RULE, inject, note_as_told
from cogniz_hooks.model.event import AboutToAct, SubagentStarted
from cogniz_hooks.model.standing import Entry, overriding
from cogniz_hooks.parsing import ties
from cogniz_hooks.recall.instructions import Instructions
from cogniz_hooks.recall.render import Quoted, Record, guarded
from cogniz_hooks.recall.rules import AT_THIS_CALL, STANDING, fit_in_brief, rules_in, worded
from cogniz_hooks.system.files import real_path, relative_to

_MOST_AT_A_CALL = 8


def with_standing_rules(run: HookRun, brief: Quoted | None = None) -> Quoted:
    """The brief, opened by those rules that the agent does not have yet."""
    entries = rules_in(run.store, run.personal)
    with suppress(OSError):
        for entry in entries:
            arm_hook_for(entry.rule)  # The store may have been copied here from another machine.
    fit = fit_in_brief(entries, _instructions(run))
    return worded(_untold(run, fit.shown), STANDING, left_out=len(fit.left_out), before=brief)


def brief_subagent(run: HookRun) -> None:
    if run.workspace.settings.session_start.enabled and run.event.takes_context:
        inject(run, with_standing_rules(run), RULE)


def apply_rules(run: HookRun) -> None:
    """Refuse the call if a rule says so, and else show its rules, however often they were shown before."""
    call = run.event.action
    assert isinstance(call, AboutToAct)
    entries = rules_on(run, call)
    if blocking := [entry for entry in entries if entry.blocks]:
        text = "; ".join(f"{entry.memory.text} [{entry.memory.short_id}]" for entry in blocking)
        run.reply.refusal = guarded(f"Refused by the user's rule: {text}\nFollow it; do not work around it.")
        run.reply.log(f"refused by {blocking[0].memory.short_id}")
        note_as_told(run, Quoted(run.reply.refusal, [Record(entry.memory) for entry in blocking]), REFUSAL)
    elif run.event.takes_context:
        inject(run, worded(entries, AT_THIS_CALL), RULE)


def remind_of_rules(run: HookRun, call: AboutToAct, *, only_untold: bool) -> None:
    """After a call: for an agent that takes nothing before one, and for a file that is read to be changed."""
    entries = rules_on(run, call)
    if only_untold:
        entries = _untold(run, entries)
    inject(run, worded(entries, AT_THIS_CALL), RULE)


def with_rules_on_the_subject(run: HookRun, ids: set[str], recalled: Quoted) -> Quoted:
    """What a prompt recalled, opened by the rules that it matched and the agent does not have."""
    entries, instructions = rules_in(run.store, run.personal), _instructions(run)
    matched = [entry for entry in entries if entry.memory.id in ids and not overriding(entry, entries)]
    wanted = [entry for entry in _untold(run, matched) if not instructions.give(entry.memory.text)]
    return worded(wanted[:_MOST_AT_A_CALL], STANDING, before=recalled)


def rules_on(run: HookRun, call: AboutToAct) -> list[Entry]:
    """Those that block come first."""
    entries = rules_in(run.store, run.personal)
    paths = [os.path.normpath(os.path.join(run.event.cwd, path)) for path in call.paths if path]
    if any(entry.rule.files for entry in entries):
        paths += ties.files_changed_by(call.command, run.event.cwd)
    spellings = {spelling for path in paths for spelling in _spellings(path)}
    found = []
    for entry in entries:
        is_run = any(ties.runs(call.command, tie, entry.memory.text) for tie in entry.rule.commands)
        is_changed = any(_is_tied_to(run, entry, path) for path in spellings)
        if (is_run or is_changed) and not overriding(entry, entries):
            found.append(entry)
    found.sort(key=lambda entry: (not entry.blocks, not entry.is_an_instruction))
    return found[:_MOST_AT_A_CALL]


def _spellings(path: str) -> set[str]:
    """As it is given, by its real folder, and as the file that it links to."""
    folder, name = os.path.split(path)
    return {path, os.path.join(real_path(folder), name), real_path(path)}


def _is_tied_to(run: HookRun, entry: Entry, path: str) -> bool:
    """Only a personal rule reaches outside the project."""
    inside = relative_to(path, run.workspace.root)
    for pattern in entry.rule.files:
        if entry.everywhere and pattern.startswith("~/"):
            is_covered = ties.covers(os.path.expanduser(pattern), path)
        elif inside:
            is_covered = ties.covers(pattern, inside)
        else:
            is_covered = entry.everywhere and ties.covers(pattern, os.path.basename(path))
        if is_covered:
            return True
    return False


def _untold(run: HookRun, entries: list[Entry]) -> list[Entry]:
    if not entries:
        return []
    context = run.context()
    told = {each for store in run.stores() for each in store.injections.already_shown(context).shown}
    return [entry for entry in entries if entry.memory.id not in told]


def _instructions(run: HookRun) -> Instructions:
    action = run.event.action
    if isinstance(action, SubagentStarted) and not action.reads_instructions:
        return Instructions()
    return Instructions(agents.instruction_files(run.event.agent, run.workspace.place))
