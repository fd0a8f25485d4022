"""Where Kimi Code keeps its settings, and what we put there."""

from pathlib import Path

from cogniz_hooks.agents.kimi import NAME, wire
from cogniz_hooks.agents.wiring.commands import hook_groups, server_entry
from cogniz_hooks.agents.wiring.entries import Entry
from cogniz_hooks.agents.wiring.json_entries import JsonServer
from cogniz_hooks.agents.wiring.toml_entries import TomlHooks
from cogniz_hooks.project.locate import Place

TRUST_STEP = ""

_EVENTS = {
    **{
        name: (name, "") for name in ("SessionStart", "UserPromptSubmit", "Stop", "PostCompact", "SessionEnd")
    },
    "PostToolUse": ("PostToolUse", "^(Write|Edit|Bash|WebSearch|FetchURL|Agent)$"),
    "PostToolUseFailure": ("PostToolUseFailure", "^Bash$"),
}


def user_folder() -> Path:
    return Path(wire.user_folder())


def user_entries(flags: list[str]) -> list[Entry]:
    return [
        TomlHooks(user_folder() / "config.toml", hook_groups(NAME, flags, _EVENTS)),
        JsonServer(user_folder() / "mcp.json", ["mcpServers"], server_entry(NAME, flags)),
    ]


def project_entries(place: Place) -> list[Entry]:
    return []
