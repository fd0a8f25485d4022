"""Keep, propose, list, accept, edit and withdraw rules, in a project's store and in the personal one.

Each function takes the workspace and store of the project, and opens the personal store where it needs it.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from cogniz_hooks.capture import notes
from cogniz_hooks.learning.announcements import replaced_by
from cogniz_hooks.model import standing, turn
from cogniz_hooks.model.matter import say_the_same
from cogniz_hooks.model.memory import AUDIENCES, LOCAL, ME, TEAM, Memory, Origin
from cogniz_hooks.model.rule import Rule, RuleState
from cogniz_hooks.model.standing import Draft as Draft
from cogniz_hooks.model.standing import Entry as Entry
from cogniz_hooks.operations.opening import after_a_change, holder_of, opened_personal
from cogniz_hooks.operations.rule_drafts import audience_for, audience_once_accepted, new_rule, with_ties_of
from cogniz_hooks.project.workspace import Workspace, has_personal_store
from cogniz_hooks.store.database import Store
from cogniz_hooks.store.jobs import UPKEEP
from cogniz_hooks.system.errors import Fault
from cogniz_hooks.system.text import clip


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
    """An earlier id leads to the rule as it is now, unless other words have taken its place."""
    with holder_of(workspace, store, prefix) as (home, holder, memory):
        found = Entry(memory, home.is_personal)
        latest = holder.memories.standing_version(memory, memory.owner)
        ids = {memory.id, latest.id, latest.supersedes}
    if not memory.rule:
        raise Fault(f"{memory.short_id} is not a rule; `cogniz-hooks rules` lists them")
    for entry in list_rules(workspace, store):
        is_a_version = entry.memory.id in ids and say_the_same(entry.memory.text, memory.text)
        is_moved_from_it = found.rule.state is RuleState.WITHDRAWAL or say_the_same(
            entry.memory.text, memory.text
        )
        if is_a_version or (ids.intersection(entry.memory.derives_from) and is_moved_from_it):
            return entry
    if found.rule.state is RuleState.WITHDRAWAL:
        raise Fault(f"{memory.short_id} is no longer a rule; `cogniz-hooks rules` lists them")
    return found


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
    is_moved = replaces is not None and replaces.everywhere != draft.everywhere
    if replaces and not is_moved:
        audience = audience or audience_once_accepted(replaces)
    with _home(workspace, store, draft.everywhere) as (home, holder):
        entry = Entry(new_rule(home, draft, RuleState.ACCEPTED, origin, agent), draft.everywhere)
        entry.memory.audience = audience_for(home, origin, audience)
        known = [each for each in list_rules(workspace, store) if not _is_the_same(each, replaces)]
        displaced = [each for each in known if _is_displaced_by(each, entry)]
        for older in displaced:
            if not replaces and say_the_same(older.memory.text, draft.text):
                entry.memory.rule = with_ties_of(entry.rule, older.rule)
        if replaces:
            displaced.insert(0, replaces)
        if origin is not Origin.USER and (draft.blocks or is_moved or any(each.blocks for each in displaced)):
            return propose(workspace, store, draft, origin=origin, agent=agent)
        if replaces and is_moved:
            entry.memory.derives_from = [replaces.memory.id]
        said = _put_in_force(home, holder, entry, displaced) + _about_overriding(entry, known)
        said += after_a_change(home, holder)
    if replaces and is_moved:
        _end(workspace, store, replaces, is_moved=True)
    return Outcome(entry, said)


def propose(
    workspace: Workspace, store: Store, draft: Draft, *, origin: Origin = Origin.CAPTURE, agent: str = ""
) -> Outcome:
    """It reaches no agent and no back end. One that is known, in any state, stays as it is."""
    with _home(workspace, store, draft.everywhere) as (home, holder):
        memory = new_rule(home, draft._replace(blocks=False), RuleState.PROPOSED, origin, agent)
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
        audience = LOCAL if audience_once_accepted(entry) == LOCAL else ME
        return keep(workspace, store, draft, audience=audience, replaces=entry)
    with _home(workspace, store, entry.everywhere) as (home, holder):
        if draft == entry.draft() and not holder.memories.is_hidden(memory.id):
            said = _accept_as_it_is(home, holder, entry, list_rules(workspace, store))
            if said is not None:
                return Outcome(entry, said + after_a_change(home, holder))
        is_beside_another = _has_another_come_back(holder, memory)
    if is_beside_another:
        return keep(workspace, store, draft, audience=audience_once_accepted(entry))
    return keep(workspace, store, draft, replaces=entry)


def reject(workspace: Workspace, store: Store, entry: Entry) -> list[str]:
    """Turn down a proposal or a teammate's rule, or withdraw one's own. It is not proposed again."""
    memory = entry.memory
    if entry.rule.state is RuleState.REJECTED:
        return [f"{memory.short_id} was rejected already."]
    with _home(workspace, store, entry.everywhere) as (_, holder):
        if holder.memories.is_hidden(memory.id):
            raise Fault(
                f"{memory.short_id} has been replaced or withdrawn; `cogniz-hooks rules` lists those in force"
            )
        replaced = replaced_by(holder, memory)
    done = "Withdrew" if entry.rule.is_in_force else "Rejected"
    said = _end(workspace, store, entry, is_moved=False)
    if memory.is_a_teammates:
        return [f"{memory.short_id} no longer applies to you. It stays {memory.owner}'s rule.", *said]
    for before in replaced:
        older = Entry(before, entry.everywhere)
        # Undoing what an agent did must not cost the user the rules that they had.
        if memory.origin is Origin.AGENT and older.is_an_instruction:
            restored = accept(workspace, store, older).entry.memory
            said.append(f'The rule that it replaced holds again: {restored.short_id}, "{restored.text}".')
    return [f"{done} {memory.short_id}. `cogniz-hooks rules accept {memory.short_id}` undoes that.", *said]


@contextmanager
def _home(workspace: Workspace, store: Store, everywhere: bool) -> Iterator[tuple[Workspace, Store]]:
    if everywhere and not workspace.is_personal:
        with opened_personal(workspace) as personal:
            yield personal
    else:
        yield workspace, store


def _is_displaced_by(other: Entry, new: Entry) -> bool:
    """Whether the new rule replaces it, or overrides it in this project."""
    if not other.rule.is_in_force or other.memory.owner or (new.everywhere and not other.everywhere):
        return False
    return standing.replaces(new.memory, other.memory)


def _has_another_come_back(holder: Store, replaced: Memory) -> bool:
    """One rule can replace two. The second that is brought back must not take the place of the first."""
    latest = holder.memories.standing_version(replaced, replaced.owner)
    if say_the_same(latest.text, replaced.text):
        return False
    versions = filter(None, map(holder.memories.get, latest.earlier))
    return any(say_the_same(each.text, latest.text) for each in versions)


def _is_the_same(entry: Entry, other: Entry | None) -> bool:
    return other is not None and entry.memory.id == other.memory.id


def _about_overriding(new: Entry, known: list[Entry]) -> list[str]:
    said = []
    for other in known:
        if not other.rule.is_in_force or other.everywhere == new.everywhere:
            continue
        if standing.overriding(other, [new]):
            said.append(f"In this project it overrides your personal rule {_named(other.memory)}.")
        elif standing.overriding(new, [other]):
            said.append(f"This project has its own rule, which overrides it here: {_named(other.memory)}.")
    return said


def _named(memory: Memory) -> str:
    return f'{memory.short_id}, "{clip(memory.text, 80)}"'


def _put_in_force(home: Workspace, holder: Store, entry: Entry, displaced: list[Entry]) -> list[str]:
    """It supersedes those of the displaced rules that are in its own store."""
    memory, said, older_ids = entry.memory, [], []
    with holder.writing():
        for older in displaced:
            if older.everywhere != entry.everywhere:
                continue
            notes.link_to_older(holder, memory, older.memory)
            older_ids += memory.corrected_ids
            if older.rule.state is RuleState.REJECTED:  # Or it would still be listed as such.
                holder.memories.set_rule(older.memory, older.rule._replace(state=RuleState.RECEIVED))
            said += _about_replacing(entry, older)
        if older_ids:
            # The displaced ones first, since a memory names only so many versions.
            direct_ids = [each.memory.id for each in displaced if each.memory.id in older_ids]
            memory.supersedes, *memory.earlier = dict.fromkeys([older_ids[0], *direct_ids, *older_ids])
        notes.add_and_queue(home, holder, memory)
        holder.jobs.add(UPKEEP, "", memory.created_at)
    return list(dict.fromkeys(said))


def _about_replacing(new: Entry, older: Entry) -> list[str]:
    said = []
    if not say_the_same(older.memory.text, new.memory.text):
        said.append(f"It replaces {_named(older.memory)}.")
    if older.blocks and not new.blocks:
        said.append(f"{older.memory.short_id} blocked, and this one does not.")
    if older.memory.audience == TEAM and new.memory.audience != TEAM:
        said.append(
            f"The team keeps the old rule until the user runs `cogniz-hooks share {new.memory.short_id}`."
        )
    return said


def _accept_as_it_is(home: Workspace, holder: Store, entry: Entry, known: list[Entry]) -> list[str] | None:
    """It keeps its id. None if it cannot, because it has to supersede another and may have been sent."""
    memory = entry.memory
    displaced = [each for each in known if not _is_the_same(each, entry) and _is_displaced_by(each, entry)]
    accepted = entry.rule._replace(state=RuleState.ACCEPTED, accepted_by=home.author())
    audience = audience_once_accepted(entry)
    with holder.writing():
        if audience != memory.audience:  # A proposal has been nowhere else, so it can be written anew.
            holder.memories.remove(memory)
            memory.rule, memory.audience, memory.created_at = accepted, audience, time.time()
            memory.derives_from = []
            return _put_in_force(home, holder, entry, displaced) + _about_overriding(entry, known)
        if not memory.owner and any(each.everywhere == entry.everywhere for each in displaced):
            return None
        holder.memories.set_rule(memory, accepted)
    return []


def _end(workspace: Workspace, store: Store, entry: Entry, *, is_moved: bool) -> list[str]:
    memory = entry.memory
    with _home(workspace, store, entry.everywhere) as (home, holder):
        with holder.writing():
            if entry.rule.is_in_force and _widest_audience(holder, memory) != LOCAL and not memory.owner:
                notes.add_and_queue(home, holder, _withdrawal_of(home, holder, memory))
            if is_moved:  # Its words are then only where it went, for `forget` to find.
                memory.parts = turn.plain(f"The rule {memory.short_id} has been withdrawn.")
                holder.memories.set_rule(memory, Rule(RuleState.WITHDRAWAL))
            else:
                holder.memories.set_rule(memory, entry.rule._replace(state=RuleState.REJECTED))
        return after_a_change(home, holder)


def _withdrawal_of(home: Workspace, holder: Store, memory: Memory) -> Memory:
    """Records do not change on a back end, so other machines are sent a later version."""
    draft = Draft(f"The rule {memory.short_id} has been withdrawn.")
    withdrawal = new_rule(home, draft, RuleState.WITHDRAWAL, Origin.USER, "")
    withdrawal.audience = _widest_audience(holder, memory)
    notes.link_to_older(holder, withdrawal, memory)
    return withdrawal


def _widest_audience(holder: Store, memory: Memory) -> str:
    """Of it and its earlier versions, which others may still have."""
    versions = [memory, *filter(None, map(holder.memories.get, memory.corrected_ids))]
    return max((each.audience for each in versions), key=AUDIENCES.index)
