"""Check a rule as it was asked for, and make a memory of it."""

import os
import time

from cogniz_hooks.capture import notes
from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import LOCAL, ME, RULE, TEAM, Memory, Origin, new_id
from cogniz_hooks.model.rule import MAX_RULE_LENGTH, MAX_SOURCES, MAX_TIE_LENGTH, MAX_TIES, Rule, RuleState
from cogniz_hooks.model.standing import Draft, Entry
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import real_path, relative_to
from cogniz_hooks.system.text import one_line


def as_pattern(workspace: Workspace, given: str, *, everywhere: bool) -> str:
    """A path or pattern as it is typed in the workspace's folder, as a pattern from the project's root."""
    given, folder = given.strip().replace("\\", "/"), workspace.place.directory
    if not given.startswith(("./", "../", "/", "~")):
        starts_here = os.path.exists(os.path.join(folder, given.partition("/")[0]))
        if everywhere or not starts_here or not given:
            return given
    absolute = os.path.normpath(os.path.join(folder, os.path.expanduser(given)))
    for path in (absolute, real_path(absolute)):
        if relative := relative_to(path, workspace.root):
            return relative
    if everywhere and (at_home := relative_to(absolute, os.path.expanduser("~"))):
        return f"~/{at_home}"
    raise Fault(f"{given} is not inside the project at {workspace.root}")


def new_rule(home: Workspace, draft: Draft, state: RuleState, origin: Origin, agent: str) -> Memory:
    _check(draft)
    accepted_by = home.author() if state is RuleState.ACCEPTED else ""
    rule = Rule(
        state, tuple(draft.commands), tuple(draft.files), draft.blocks, tuple(draft.sources), accepted_by
    )
    memory = Memory(
        id=new_id(),
        kind=RULE,
        parts=turn.plain(draft.text),
        files=list(draft.files),  # A release that knows no rules shows these beside the text.
        created_at=time.time(),
        origin=origin,
        agent=agent,
        author=home.author(),
        audience=LOCAL,
        rule=rule,
    )
    notes.make_safe(home, memory)
    if not memory.text:
        raise Fault("there is no text to remember")
    return memory


def _check(draft: Draft) -> None:
    if (length := len(one_line(draft.text))) > MAX_RULE_LENGTH:
        raise Fault(
            f"a rule has at most {MAX_RULE_LENGTH} characters, not {length:,}; keep the rest as a note"
        )
    if draft.blocks and not (draft.commands or draft.files):
        raise Fault("a rule that blocks needs a command or a file to refuse")
    if max(len(draft.commands), len(draft.files)) > MAX_TIES:
        raise Fault(f"a rule has at most {MAX_TIES} commands and {MAX_TIES} files")
    if any(pattern.startswith("!") for pattern in draft.files):
        raise Fault("a rule's file cannot start with `!`; name the files that it is for")
    for tie in (*draft.commands, *draft.files):
        if not tie.strip() or len(tie) > MAX_TIE_LENGTH:
            raise Fault(f"a rule's command or file must have 1 to {MAX_TIE_LENGTH} characters")


def audience_for(home: Workspace, origin: Origin, asked: str | None) -> str:
    if home.is_personal:
        return notes.personal_audience(asked)
    if origin is not Origin.USER and asked != LOCAL and home.settings.mcp_audience != TEAM:
        return ME  # The user has not seen it.
    return asked or TEAM


def audience_once_accepted(entry: Entry) -> str:
    """A proposal is kept local only because nobody has accepted it."""
    was_accepted = bool(entry.rule.accepted_by) or entry.rule.is_in_force
    if entry.memory.audience == LOCAL and not was_accepted:
        return ME
    return entry.memory.audience


def with_ties_of(rule: Rule, older: Rule) -> Rule:
    """Saying a rule again takes nothing from it."""
    return rule._replace(
        commands=tuple(dict.fromkeys(older.commands + rule.commands))[-MAX_TIES:],
        files=rule.files or older.files,
        blocks=rule.blocks or older.blocks,
        sources=(rule.sources + older.sources)[:MAX_SOURCES],
    )
