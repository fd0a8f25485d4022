"""What Claude Code can do, and where it keeps its settings."""

import os
from pathlib import Path

from cogniz_hooks.agents.claude import NAME
from cogniz_hooks.agents.descriptor import (
    SERVER_NAME,
    Agent,
    Approvals,
    Format,
    Reopening,
    Slot,
    has_transcript,
)
from cogniz_hooks.config.text_files import parse_json
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.git import checkout_at
from cogniz_hooks.system.json_fields import object_in
from cogniz_hooks.system.shells import Shell


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def user_slots() -> list[Slot]:
    return [Slot(user_folder() / "settings.json", Format.JSON_HOOKS), _server_slot()]


def project_slots(place: Place) -> list[Slot]:
    """The server is at local scope, which needs no approval."""
    root = _root(place)
    hooks = Slot(root / ".claude" / "settings.local.json", Format.JSON_HOOKS)
    return [hooks, _server_slot("projects", root.as_posix())]


AGENT = Agent(
    name=NAME,
    title="Claude Code",
    user_folder=user_folder,
    user_slots=user_slots,
    project_slots=project_slots,
    windows_shell=Shell.SH,
    takes_shell_field=True,
    shared_hooks_file=".claude/settings.json",
    trust_step="start Claude Code here and trust the folder",
    reopening=Reopening(
        resume=("--resume",),
        first_prompt=(),
        has_session=lambda session: has_transcript(user_folder() / "projects", f"*/{session}.jsonl"),
    ),
    approvals=Approvals(("permissions", "allow"), f"mcp__{SERVER_NAME}__"),
    shell_variables=("CLAUDECODE",),
    session_variable="CLAUDE_CODE_SESSION_ID",
)


def files_that_switch_hooks_off(place: Place) -> list[Path]:
    return [path for path in _settings_files(place) if parse_json(path).get("disableAllHooks") is True]


def has_our_plugin(place: Place) -> bool:
    plugins = {}
    for path in _settings_files(place):
        plugins.update(object_in(parse_json(path), "enabledPlugins"))
    return any(is_on for name, is_on in plugins.items() if name.startswith(f"{SERVER_NAME}@"))


def _settings_files(place: Place) -> list[Path]:
    in_project = _root(place) / ".claude"
    return [user_folder() / "settings.json", in_project / "settings.json", in_project / "settings.local.json"]


def _root(place: Place) -> Path:
    """Claude Code reads the main checkout's settings from subfolders and worktrees too."""
    if checkout_at(place.main_root):
        return Path(place.main_root)
    return Path(place.root)


def _server_slot(*scope: str) -> Slot:
    state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    return Slot(state, Format.JSON_SERVER, servers_at=(*scope, "mcpServers"), server_fields={"type": "stdio"})
