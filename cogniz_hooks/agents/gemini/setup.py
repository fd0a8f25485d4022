"""Where Gemini CLI keeps its settings, and what we put there."""

import os
from pathlib import Path

from cogniz_hooks.agents.gemini import NAME
from cogniz_hooks.agents.wiring.commands import hook_groups, server_entry
from cogniz_hooks.agents.wiring.entries import Entry
from cogniz_hooks.agents.wiring.json_entries import JsonHooks, JsonServer
from cogniz_hooks.project.locate import Place

TRUST_STEP = "start `gemini` here and trust the folder"

_EVENTS = {
    "SessionStart": ("SessionStart", ""),
    "UserPromptSubmit": ("BeforeAgent", ""),
    "PostToolUse": (
        "AfterTool",
        "^(write_file|replace|read_file|run_shell_command|google_web_search|web_fetch)$",
    ),
    "Stop": ("AfterAgent", ""),
    "SessionEnd": ("SessionEnd", ""),
}


def user_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


def user_entries(flags: list[str]) -> list[Entry]:
    return _entries(user_folder() / "settings.json", flags)


def project_entries(place: Place) -> list[Entry]:
    return _entries(Path(place.root, ".gemini", "settings.json"), [])


def _entries(path: Path, flags: list[str]) -> list[Entry]:
    return [
        JsonHooks(path, hook_groups(NAME, flags, _EVENTS, timeout_unit=1000), allows_comments=True),
        JsonServer(path, ["mcpServers"], server_entry(NAME, flags), allows_comments=True),
    ]
