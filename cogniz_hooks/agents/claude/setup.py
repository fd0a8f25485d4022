"""Where Claude Code keeps its settings, and what we put there."""

import os
from pathlib import Path

from cogniz_hooks.agents.claude import NAME
from cogniz_hooks.agents.wiring.commands import SERVER_NAME, hook_groups, server_entry
from cogniz_hooks.agents.wiring.entries import Entry
from cogniz_hooks.agents.wiring.json_entries import JsonHooks, JsonServer
from cogniz_hooks.config.sources import parse_json
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.git import checkout_at

TRUST_STEP = "start Claude Code here and trust the folder"


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def user_entries(flags: list[str]) -> list[Entry]:
    return [JsonHooks(user_folder() / "settings.json", hook_groups(NAME, flags)), _server([], flags)]


def project_entries(place: Place) -> list[Entry]:
    """The server is at local scope, which needs no approval."""
    hooks = JsonHooks(_root(place) / ".claude" / "settings.local.json", hook_groups(NAME, []))
    return [hooks, _server(["projects", _root(place).as_posix()], [])]


def files_that_switch_hooks_off(place: Place) -> list[Path]:
    return [path for path in _settings_files(place) if parse_json(path).get("disableAllHooks") is True]


def has_our_plugin(place: Place) -> bool:
    lists = (parse_json(path).get("enabledPlugins") for path in _settings_files(place))
    states = {name: is_on for each in lists if isinstance(each, dict) for name, is_on in each.items()}
    return any(is_on for name, is_on in states.items() if name.startswith(f"{SERVER_NAME}@"))


def _settings_files(place: Place) -> list[Path]:
    in_project = _root(place) / ".claude"
    return [user_folder() / "settings.json", in_project / "settings.json", in_project / "settings.local.json"]


def _root(place: Place) -> Path:
    """Claude Code reads the main checkout's settings from subfolders and worktrees too."""
    return Path(place.main_root if checkout_at(place.main_root) else place.root)


def _server(scope: list[str], flags: list[str]) -> Entry:
    state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    return JsonServer(state, [*scope, "mcpServers"], {"type": "stdio", **server_entry(NAME, flags)})
