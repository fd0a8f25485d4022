"""Keep, propose, list, accept, edit and withdraw rules, in a project's store and in the personal one.

Each function takes the workspace and store of the project, and opens the personal store where it needs it.
"""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cogniz_hooks.capture import notes
from cogniz_hooks.model import standing, turn
from cogniz_hooks.model.matter import say_the_same
from cogniz_hooks.model.memory import AUDIENCES, LOCAL, ME, RULE, TEAM, Memory, Origin, new_id
from cogniz_hooks.model.rule import MAX_RULE_LENGTH, MAX_SOURCES, MAX_TIE_LENGTH, MAX_TIES, Rule, RuleState
from cogniz_hooks.model.standing import Draft as Draft
from cogniz_hooks.model.standing import Entry as Entry
from cogniz_hooks.operations.opening import after_a_change, holder_of, opened_personal
from cogniz_hooks.project.workspace import Workspace, has_personal_store
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.files import relative_to
from cogniz_hooks.system.text import clip, one_line


class Outcome(NamedTuple):
    entry: Entry
    said: list[str]  # What the user should be told.


def list_rules(workspace: Workspace, store: Store) -> list[Entry]:
    """Those in force, proposed and rejected: the project's and then the personal ones, each newest first."""
    entries = [Entry(memory, workspace.is_personal) for memory in store.memories.rules()]
    if has_personal_store() and not workspace.is_personal:
        with opened_personal() as (_, personal):
            entries += [Entry(memory, True) for memory in personal.memories.rules()]
    return [entry for entry in entries if entry.rule.state is not RuleState.WITHDRAWAL]


def find_rule(workspace: Workspace, store: Store, prefix: str) -> Entry:
    """The id of an earlier version leads to the latest."""
    with holder_of(workspace, store, prefix) as (home, holder, memory):
        latest = holder.memories.standing_version(memory, memory.owner)
        if latest.rule and latest.rule.state is RuleState.WITHDRAWAL:
            latest = holder.memories.get(latest.supersedes) or memory
    if not latest.rule:
        raise Fault(f"{latest.short_id} is not a rule; `cogniz-hooks rules` lists them")
    return Entry(latest, home.is_personal)


def as_pattern(workspace: Workspace, given: str, *, everywhere: bool) -> str:
    """A path or pattern as it is typed in the workspace's folder, as a pattern from the project's root."""
    given = given.strip().replace("\\", "/")
    is_a_bare_pattern = "/" not in given.rstrip("/") or given.startswith("**/")
    absolute = os.path.normpath(os.path.join(workspace.place.directory, os.path.expanduser(given)))
    if not given.startswith((".", "/", "~")):
        first_step = given.partition("/")[0]
        is_here = os.path.exists(os.path.join(workspace.place.directory, first_step))
        if everywhere or not is_here or (is_a_bare_pattern and not os.path.exists(absolute)):
            return given
    if relative := relative_to(absolute, workspace.root) or relative_to(
        os.path.realpath(absolute), workspace.root
    ):
        return given if is_a_bare_pattern and not os.path.exists(absolute) else relative
    if everywhere and (at_home := relative_to(absolute, os.path.expanduser("~"))):
        return f"~/{at_home}"
    raise Fault(f"{given} is not inside the project at {workspace.root}")


def keep(
    workspace: Workspace,
    store: Store,
    draft: Draft,
    *,
    origin: Origin = Origin.USER,
    agent: str = "",
    audience: str | None = None,
    replaces: Entry | None = None,
) -> Outcome:
    """Put a rule in force as the user's. For an agent's, the caller has checked that the user said so.

    An agent's rule that would block, or would replace one that blocks, is only proposed.
    """
    if replaces and replaces.everywhere != draft.everywhere and origin is Origin.USER:
        outcome = keep(workspace, store, draft, audience=audience)
        _end(workspace, store, replaces, is_moved=True)
        return outcome
    with _home(workspace, store, draft.everywhere) as (home, holder):
        memory = _new_rule(home, draft, RuleState.ACCEPTED, origin, agent)
        memory.audience = _audience(home, origin, audience or _audience_of(replaces, draft))
        entry, known = Entry(memory, draft.everywhere), list_rules(workspace, store)
        displaced = [each for each in known if _is_displaced_by(each, entry)]
        if replaces:
            displaced.insert(0, replaces)
        if origin is not Origin.USER and (draft.blocks or any(each.blocks for each in displaced)):
            return propose(workspace, store, draft, origin=origin, agent=agent)
        older = next((each for each in displaced if each.everywhere == draft.everywhere), None)
        if older and not replaces and say_the_same(older.memory.text, memory.text):
            memory.rule = _with_ties_of(entry.rule, older.rule)
        said = _put_in_force(home, holder, memory, older.memory if older else None)
        for other in known:
            if other.rule.is_in_force and other.everywhere != draft.everywhere:
                said += _about_overriding(entry, other)
        return Outcome(entry, said + after_a_change(home, holder))


def propose(
    workspace: Workspace, store: Store, draft: Draft, *, origin: Origin = Origin.CAPTURE, agent: str = ""
) -> Outcome:
    """It reaches no agent and no back end. One that is known, in any state, stays as it is."""
    with _home(workspace, store, draft.everywhere) as (home, holder):
        memory = _new_rule(home, draft._replace(blocks=False), RuleState.PROPOSED, origin, agent)
        for known in list_rules(workspace, store):
            if say_the_same(known.memory.text, memory.text):
                return Outcome(
                    known, [f"{known.memory.short_id} says this, and is {known.rule.state.value}."]
                )
        # Its text is taken from there, so it is forgotten with it.
        memory.derives_from = [source.turn for source in draft.sources[:1] if source.turn]
        holder.memories.add(memory)
    said = f"It is only proposed, until the user runs `cogniz-hooks rules accept {memory.short_id}`."
    return Outcome(Entry(memory, draft.everywhere), [said])


def accept(workspace: Workspace, store: Store, entry: Entry, changed: Draft | None = None) -> Outcome:
    """The user's own act. With `changed`, made from `entry.draft()`, it also edits or moves the rule."""
    draft, memory = changed or entry.draft(), entry.memory
    if memory.is_a_teammates and not entry.everywhere and draft != entry.draft():
        raise Fault(
            f"{memory.short_id} is {memory.owner}'s, so it cannot be changed, block, or apply elsewhere; "
            "write your own with `cogniz-hooks remember --kind rule`"
        )
    if draft.everywhere != entry.everywhere:
        audience = LOCAL if _audience_once_accepted(entry) == LOCAL else ME
        return keep(workspace, store, draft, audience=audience, replaces=entry)
    with _home(workspace, store, entry.everywhere) as (home, holder):
        is_current = not holder.memories.is_hidden(memory.id)
        if draft == entry.draft() and is_current:
            said = _accept_as_it_is(home, holder, memory, entry.rule)
            return Outcome(entry, said + after_a_change(home, holder))
    return keep(workspace, store, draft, replaces=entry)


def reject(workspace: Workspace, store: Store, entry: Entry) -> list[str]:
    """Turn down a proposal or a teammate's rule, or withdraw one's own. It is not proposed again."""
    memory = entry.memory
    if entry.rule.state is RuleState.REJECTED:
        return [f"{memory.short_id} was rejected already."]
    done = "Withdrew" if entry.rule.is_in_force else "Rejected"
    said = _end(workspace, store, entry, is_moved=False)
    if memory.is_a_teammates:
        return [f"{memory.short_id} no longer applies to you. It stays {memory.owner}'s rule.", *said]
    return [f"{done} {memory.short_id}. `cogniz-hooks rules accept {memory.short_id}` undoes that.", *said]


@contextmanager
def _home(workspace: Workspace, store: Store, everywhere: bool) -> Iterator[tuple[Workspace, Store]]:
    if everywhere and not workspace.is_personal:
        with opened_personal(workspace) as personal:
            yield personal
    else:
        yield workspace, store


def _new_rule(home: Workspace, draft: Draft, state: RuleState, origin: Origin, agent: str) -> Memory:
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


def _audience(home: Workspace, origin: Origin, asked: str | None) -> str:
    if home.is_personal:
        return notes.personal_audience(asked)
    if origin is not Origin.USER and asked != LOCAL and home.settings.mcp_audience != TEAM:
        return ME  # The user has not seen it.
    return asked or TEAM


def _audience_of(replaced: Entry | None, draft: Draft) -> str | None:
    if replaced and replaced.everywhere == draft.everywhere:
        return _audience_once_accepted(replaced)
    return None


def _audience_once_accepted(entry: Entry) -> str:
    """A proposal is kept local only because nobody has accepted it."""
    was_accepted = bool(entry.rule.accepted_by) or entry.rule.is_in_force
    if entry.memory.audience == LOCAL and not was_accepted:
        return ME
    return entry.memory.audience


def _is_displaced_by(other: Entry, new: Entry) -> bool:
    """Whether the new rule replaces it, or overrides it in this project."""
    if not other.rule.is_in_force or other.memory.owner or (new.everywhere and not other.everywhere):
        return False
    return standing.replaces(new.memory, other.memory)


def _with_ties_of(rule: Rule, older: Rule) -> Rule:
    """Saying a rule again takes nothing from it."""
    return rule._replace(
        commands=tuple(dict.fromkeys(older.commands + rule.commands))[-MAX_TIES:],
        files=rule.files or older.files,
        blocks=rule.blocks or older.blocks,
        sources=(rule.sources + older.sources)[:MAX_SOURCES],
    )


def _about_overriding(new: Entry, other: Entry) -> list[str]:
    named = f'{other.memory.short_id}, "{clip(other.memory.text, 80)}"'
    if standing.overriding(other, [new]):
        return [f"In this project it overrides your personal rule {named}."]
    if standing.overriding(new, [other]):
        return [f"This project has its own rule, which overrides it here: {named}."]
    return []


def _on_the_same_matter(holder: Store, memory: Memory) -> Memory | None:
    """This user's rule in force that the new one replaces."""
    for other in holder.memories.rules():
        is_own = other.rule and other.rule.is_in_force and not other.owner and other.id != memory.id
        if is_own and standing.replaces(memory, other):
            return other
    return None


def _put_in_force(home: Workspace, holder: Store, memory: Memory, older: Memory | None) -> list[str]:
    said = []
    with holder.writing():
        if older:
            notes.link_to_older(holder, memory, older)
            if older.rule and older.rule.state is RuleState.REJECTED:  # Or it would still be listed as such.
                holder.memories.set_rule(older, older.rule._replace(state=RuleState.RECEIVED))
            elif not say_the_same(older.text, memory.text):
                said.append(f'It replaces {older.short_id}, "{clip(older.text, 80)}".')
            if older.rule and older.rule.blocks and memory.rule and not memory.rule.blocks:
                said.append(f"{older.short_id} blocked, and this one does not.")
            if older.audience == TEAM and memory.audience != TEAM:
                said.append(
                    f"The team keeps the old rule until the user runs `cogniz-hooks share {memory.short_id}`."
                )
        notes.add_and_queue(home, holder, memory)
        holder.jobs.add(UPKEEP, "", memory.created_at)
    return said


def _accept_as_it_is(home: Workspace, holder: Store, memory: Memory, rule: Rule) -> list[str]:
    """It keeps its id."""
    accepted = rule._replace(state=RuleState.ACCEPTED, accepted_by=home.author())
    audience = _audience_once_accepted(Entry(memory, home.is_personal))
    if audience == memory.audience:
        with holder.writing():
            holder.memories.set_rule(memory, accepted)
        return []
    with holder.writing():  # A proposal has been nowhere else, so it can be written anew.
        holder.memories.remove(memory)
        memory.rule, memory.audience, memory.created_at = accepted, audience, time.time()
        memory.derives_from = []
        return _put_in_force(home, holder, memory, _on_the_same_matter(holder, memory))


def _end(workspace: Workspace, store: Store, entry: Entry, *, is_moved: bool) -> list[str]:
    memory = entry.memory
    with _home(workspace, store, entry.everywhere) as (home, holder):
        with holder.writing():
            if entry.rule.is_in_force and _widest_audience(holder, memory) != LOCAL and not memory.owner:
                notes.add_and_queue(home, holder, _withdrawal_of(home, holder, memory))
            state = RuleState.WITHDRAWAL if is_moved else RuleState.REJECTED
            holder.memories.set_rule(memory, entry.rule._replace(state=state))
        return after_a_change(home, holder)


def _withdrawal_of(home: Workspace, holder: Store, memory: Memory) -> Memory:
    """Records do not change on a back end, so other machines are sent a later version."""
    draft = Draft(f"The rule {memory.short_id} has been withdrawn.")
    withdrawal = _new_rule(home, draft, RuleState.WITHDRAWAL, Origin.USER, "")
    withdrawal.audience = _widest_audience(holder, memory)
    notes.link_to_older(holder, withdrawal, memory)
    return withdrawal


def _widest_audience(holder: Store, memory: Memory) -> str:
    """Of it and its earlier versions, which others may still have."""
    versions = [memory, *filter(None, map(holder.memories.get, memory.corrected_ids))]
    return max((each.audience for each in versions), key=AUDIENCES.index)
