"""Choose where each agent's hooks and MCP server are registered, and plan the changes that this takes."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from cogniz_hooks.agents import DEFAULT_AGENT, INSTALLED_ONLY
from cogniz_hooks.agents.descriptor import Agent, Format, Slot, describe
from cogniz_hooks.config import ledger
from cogniz_hooks.install import changes, shared
from cogniz_hooks.install.commands import Commands
from cogniz_hooks.install.entries import CommandsByEvent, Plugin, SettingsEntry
from cogniz_hooks.install.json_entries import FlatJsonHooks, JsonHooks, JsonServer
from cogniz_hooks.install.toml_entries import TomlHooks, TomlServer
from cogniz_hooks.install.tool_approvals import approval_entries
from cogniz_hooks.project.installed import is_installed, is_installed_elsewhere
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import is_within
from cogniz_hooks.system.git import checkout_at

_ENTRY_TYPES: dict[Format, type[SettingsEntry]] = {
    Format.JSON_HOOKS: JsonHooks,
    Format.FLAT_JSON_HOOKS: FlatJsonHooks,
    Format.JSON_SERVER: JsonServer,
    Format.TOML_HOOKS: TomlHooks,
    Format.TOML_SERVER: TomlServer,
    Format.PLUGIN: Plugin,
}


@dataclass
class Plan:
    entries: list[SettingsEntry]
    changes: list[changes.FileChange]
    obstacle: str  # Why a project's hooks must go in the user's own settings, if they must.


def user_entries(agent: Agent, *, is_installed_only: bool = False) -> list[SettingsEntry]:
    return _entries(agent.user_slots(), Commands(agent, is_installed_only))


def project_entries(agent: Agent, place: Place) -> list[SettingsEntry]:
    if agent.project_slots is None:
        return []
    commands = Commands(agent, has_hooks=not shared.has_usable_hooks(agent, place))
    return _entries(agent.project_slots(place), commands)


def registered_hooks(entries: list[SettingsEntry]) -> CommandsByEvent:
    """Empty also for a file that cannot be read, since the agent cannot read it either."""
    try:
        return entries[0].registered() if entries else {}
    except ConfigFault:
        return {}


def is_present(agent: Agent) -> bool:
    return agent.name == DEFAULT_AGENT or bool(shutil.which(agent.name)) or agent.user_folder().is_dir()


def acts_everywhere(agent: Agent) -> bool:
    """Whether the agent is registered for all of the user's projects."""
    for commands in registered_hooks(user_entries(agent)).values():
        if any(INSTALLED_ONLY not in command for command in commands):
            return True
    return False


def plan_install(agent: Agent, place: Place, *, for_user: bool, approves_tools: bool = False) -> Plan:
    obstacle = ""
    if for_user:
        entries = user_entries(agent)
    elif obstacle := _why_not_in_the_project(agent, place):
        entries = user_entries(agent, is_installed_only=True)
    else:
        entries = project_entries(agent, place)
    approvals = approval_entries(entries) if approves_tools else []
    return Plan(entries, changes.to_put(entries + approvals), obstacle)


def plan_uninstall(agent: Agent, place: Place, *, for_user: bool) -> list[changes.FileChange]:
    entries = user_entries(agent) if for_user else project_entries(agent, place)
    is_last = is_installed(agent.name, place) and not is_installed_elsewhere(agent.name, place)
    if is_last and not for_user and not acts_everywhere(agent):
        entries += user_entries(agent)
    return changes.to_remove(entries + approval_entries(entries))


def follow_move(place: Place) -> None:
    """Register the MCP server of a project that has moved, as Claude Code lists it under the old path."""
    agent = describe(DEFAULT_AGENT)
    hooks, server = project_entries(agent, place)
    path = hooks.path.resolve()
    if str(path) in ledger.read(changes.UNDO_LEDGER):
        return
    # Another installation's hooks, such as a teammate's committed ones, are not ours to complete.
    wanted = hooks.wanted().get("SessionStart")
    is_ours = wanted and registered_hooks([hooks]).get("SessionStart") == wanted
    if not is_ours and not shared.is_taking_part(agent, place):
        return
    for change in changes.to_put([server]):
        change.apply()
    with ledger.editing(changes.UNDO_LEDGER) as undos:
        undos[str(path)] = {"made": [str(path.parent)]}
        # A project that moves back to one of these paths must be followed again.
        left = [Path(name) for name in undos if Path(name).name == path.name and not Path(name).exists()]
        for old_path in left:
            del undos[str(old_path)]
    for old_path in left:
        old_root = str(old_path.parent.parent)
        for change in changes.to_remove(project_entries(agent, Place(old_root, old_root, None))):
            change.apply()


def _entries(slots: list[Slot], commands: Commands) -> list[SettingsEntry]:
    return [_ENTRY_TYPES[slot.format](slot, commands) for slot in slots]


def _why_not_in_the_project(agent: Agent, place: Place) -> str:
    if agent.project_slots is None:
        return f"{agent.title} reads only user-level settings"
    if agent.name == DEFAULT_AGENT:  # Its file is meant for one machine.
        return ""
    if shared.has_hooks(agent, place) and not shared.can_run(agent):
        return f"{agent.title} cannot run the team's committed hooks on Windows"
    checkout = checkout_at(place.root)
    # Our commands name paths of this machine, which must not be committed.
    slots = agent.project_slots(place)
    for slot in slots[1:] if shared.has_hooks(agent, place) else slots:
        path = str(slot.path.resolve())
        if not is_within(path, place.root) or (
            checkout and checkout.ask("ls-files", "--", f":(literal){path}")
        ):
            return f"{slot.path} is part of the repository"
    return ""
