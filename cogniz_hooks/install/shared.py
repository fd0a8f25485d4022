"""Hooks that a team commits. They name no path of one machine, and run no file of the repository.

Each calls a launcher in the user's home, which only `install` writes, and which acts only in the projects
where that was run.
"""

import json
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cogniz_hooks.agents import SHARED
from cogniz_hooks.agents.descriptor import Agent, Format, Slot
from cogniz_hooks.config.paths import PRODUCT_ROOT
from cogniz_hooks.install.commands import SCRIPTS, Commands
from cogniz_hooks.install.json_entries import FlatJsonHooks, JsonHooks
from cogniz_hooks.project import installed
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import is_within, remove_if_present, write_atomically
from cogniz_hooks.system.git import checkout_at
from cogniz_hooks.system.json_fields import text_in
from cogniz_hooks.system.shells import Shell

# Not below COGNIZ_HOME, since a repository's settings can set that.
_LAUNCHERS = ".cogniz-hooks/launchers"
_ENTRY_TYPES = {Format.JSON_HOOKS: JsonHooks, Format.FLAT_JSON_HOOKS: FlatJsonHooks}


@dataclass(frozen=True)
class _SharedCommands(Commands):
    @property
    def shell(self) -> Shell:
        return Shell.SH

    def shell_line(self, script: str, *, tells_of_failure: bool) -> str:
        on_failure = "cat >/dev/null"
        if tells_of_failure:
            on_failure = f"echo {shlex.quote(json.dumps({'systemMessage': _how_to_get_it()}))}"
        return f'sh "$HOME/{_LAUNCHERS}/{self.agent.name}" {script} 2>/dev/null || {on_failure}'

    def is_ours(self, handler: object) -> bool:
        return f"$HOME/{_LAUNCHERS}/" in text_in(handler, "command")


def hooks_entry(agent: Agent, place: Place) -> JsonHooks | None:
    """None for an agent whose hooks cannot be committed without its MCP server, which is each user's own."""
    slot = _slot(agent, place)
    if not slot or not is_within(str(slot.path.resolve()), place.root):
        return None
    return _ENTRY_TYPES[slot.format](slot, _SharedCommands(agent))


def has_hooks(agent: Agent, place: Place) -> bool:
    entry = hooks_entry(agent, place)
    with suppress(ConfigFault):
        return bool(entry and entry.registered())
    return False


def can_run(agent: Agent) -> bool:
    """Whether the agent's shell on this machine runs the committed hooks."""
    return Commands(agent).shell is Shell.SH


def has_usable_hooks(agent: Agent, place: Place) -> bool:
    return can_run(agent) and has_hooks(agent, place)


def take_part(agent: Agent, place: Place) -> None:
    lines = ["# Written by `cogniz-hooks install`, for the hooks that a team commits.", 'case "$1" in']
    for script in SCRIPTS:
        lines.append(f"{script}) exec {shlex.join([*Commands(agent).hook_command(script), SHARED])} ;;")
    write_atomically(str(_launcher(agent)), "\n".join([*lines, "esac", ""]))
    installed.add(installed.shared_name(agent.name), place)


def is_taking_part(agent: Agent, place: Place) -> bool:
    return installed.is_installed(installed.shared_name(agent.name), place) and _launcher(agent).exists()


def stop_taking_part(agent: Agent, place: Place) -> None:
    name = installed.shared_name(agent.name)
    if installed.is_installed(name, place) and not installed.is_installed_elsewhere(name, place):
        remove_if_present(str(_launcher(agent)))
    installed.remove(name, place)


def _slot(agent: Agent, place: Place) -> Slot | None:
    if not agent.project_slots:
        return None
    hooks, *servers = agent.project_slots(place)
    if agent.shared_hooks_file:
        return replace(hooks, path=Path(place.root, agent.shared_hooks_file))
    if hooks.format in _ENTRY_TYPES and all(server.path != hooks.path for server in servers):
        return hooks
    return None


def _launcher(agent: Agent) -> Path:
    return Path.home() / _LAUNCHERS / agent.name


def _how_to_get_it() -> str:
    clone = checkout_at(PRODUCT_ROOT)
    url = clone.ask("remote", "get-url", "origin") if clone and clone.root == PRODUCT_ROOT else ""
    url = re.sub(r"^(https://)[^/]*@", r"\1", url)
    if not re.fullmatch(r"(https://|ssh://|[\w-]+@)[\w.:/@~-]+", url):
        url = "cogniz-hooks"
    return f"This team's agents share a memory. To get it, clone {url} and run its install.py here."
