"""The view Rules: listing, accepting, editing and withdrawing them."""

from cogniz_hooks.config.paths import PERSONAL
from cogniz_hooks.model.rule import RuleState, rule_to_json
from cogniz_hooks.model.standing import Draft, Entry, overriding
from cogniz_hooks.operations import rules
from cogniz_hooks.operations.agent_rules import check_is_the_user
from cogniz_hooks.project.workspace import Workspace
from cogniz_hooks.system.clock import to_iso
from cogniz_hooks.ui import inputs
from cogniz_hooks.ui.cards import Json, mention
from cogniz_hooks.ui.stores import OpenProject


def listing(project: OpenProject, given: inputs.InProject) -> Json:
    entries = entries_of(project)
    items = [_described(project, entry, entries) for entry in entries]
    return {"items": items, "can_change": bool(project.workspace)}


def entries_of(project: OpenProject) -> list[Entry]:
    if project.workspace:
        return rules.list_rules(project.workspace, project.store)
    entries = [Entry(memory, False) for memory in project.store.memories.rules()]
    return [entry for entry in entries if entry.rule.state is not RuleState.WITHDRAWAL]


def accept(project: OpenProject, given: inputs.OneMemory) -> Json:
    workspace = _as_the_user(project)
    return _told(rules.accept(workspace, project.store, rules.find_rule(workspace, project.store, given.id)))


def save(project: OpenProject, given: inputs.RuleDraft) -> Json:
    workspace = _as_the_user(project)
    everywhere = given.everywhere or workspace.is_personal
    draft = Draft(given.text, tuple(given.commands), tuple(given.files), given.blocks, everywhere)
    if not given.id:
        return _told(rules.keep(workspace, project.store, draft))
    entry = rules.find_rule(workspace, project.store, given.id)
    return _told(rules.accept(workspace, project.store, entry, draft._replace(sources=entry.rule.sources)))


def reject(project: OpenProject, given: inputs.OneMemory) -> Json:
    workspace = _as_the_user(project)
    return {
        "said": rules.reject(workspace, project.store, rules.find_rule(workspace, project.store, given.id))
    }


def _as_the_user(project: OpenProject) -> Workspace:
    """An agent that started the page has its address, and must not make its own rules through it."""
    check_is_the_user(project.store, "change rules in the page")
    return project.needed_workspace()


def _told(outcome: rules.Outcome) -> Json:
    memory = outcome.entry.memory
    where = "in all your projects" if outcome.entry.everywhere else "in this project"
    return {"id": memory.id, "said": [f"{memory.short_id} is in force {where}.", *outcome.said]}


def _described(project: OpenProject, entry: Entry, entries: list[Entry]) -> Json:
    memory = entry.memory
    overrider = overriding(entry, entries) if entry.rule.is_in_force else None
    sources = [source._asdict() | {"at": source.at and to_iso(source.at)} for source in entry.rule.sources]
    return {
        **mention(memory),
        **rule_to_json(entry.rule),
        "text": memory.text,
        "agent": memory.agent,
        "created_at": to_iso(memory.created_at),
        "sources": sources,
        "everywhere": entry.everywhere,
        "project": PERSONAL if entry.everywhere else project.id,
        "is_a_teammates": memory.is_a_teammates,
        "overridden_by": overrider and mention(overrider.memory),
    }
