"""What Copilot can do, and where it keeps its settings. The CLI and VS Code read the same hooks."""

import os
import sys
from pathlib import Path

from cogniz_hooks.agents.copilot import NAME
from cogniz_hooks.agents.descriptor import Agent, Format, HookEvent, Reopening, Slot, has_transcript
from cogniz_hooks.project.locate import Place

_TOOLS = "^(Write|Edit|Read|Bash|WebFetch|WebSearch|Agent|AskUserQuestion|.+-.+)$"


def user_folder() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def vscode_folders() -> list[Path]:
    """Those that exist of the folders in which VS Code keeps a user's settings and workspaces."""
    if sys.platform == "darwin":
        settings = Path.home() / "Library" / "Application Support"
    elif sys.platform == "win32":
        settings = Path.home() / "AppData" / "Roaming"
    else:
        settings = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    folders = [settings / "Code", settings / "Code - Insiders", Path.home() / ".vscode-server" / "data"]
    return [folder / "User" for folder in folders if (folder / "User").is_dir()]


def user_slots() -> list[Slot]:
    slots = _slots(user_folder(), "mcp-config.json")
    return slots + [_vscode_server(folder) for folder in vscode_folders()]


def project_slots(place: Place) -> list[Slot]:
    slots = _slots(Path(place.root, ".github"), "mcp.json")
    if vscode_folders():
        slots.append(_vscode_server(Path(place.root, ".vscode")))
    return slots


def _slots(folder: Path, servers_file: str) -> list[Slot]:
    return [
        Slot(folder / "hooks" / "cogniz-hooks.json", Format.FLAT_JSON_HOOKS),
        Slot(folder / servers_file, Format.JSON_SERVER, server_fields={"type": "stdio", "tools": ["*"]}),
    ]


def _vscode_server(folder: Path) -> Slot:
    return Slot(
        folder / "mcp.json",
        Format.JSON_SERVER,
        servers_at=("servers",),
        server_fields={"type": "stdio"},
        allows_comments=True,
    )


AGENT = Agent(
    name=NAME,
    title="Copilot",
    user_folder=user_folder,
    user_slots=user_slots,
    project_slots=project_slots,
    events={
        "SessionStart": HookEvent("SessionStart"),
        "UserPromptSubmit": HookEvent("UserPromptSubmit"),
        "SubagentStart": HookEvent("SubagentStart"),
        "PreToolUse": HookEvent("PreToolUse", "^(Write|Edit|Bash)$"),
        "PostToolUse": HookEvent("PostToolUse", _TOOLS),
        "Stop": HookEvent("Stop"),
        "SubagentStop": HookEvent("SubagentStop"),
        "PostCompact": HookEvent("PreCompact"),
        "SessionEnd": HookEvent("SessionEnd"),
    },
    trust_step="start `copilot` or VS Code here and trust the folder",
    reopening=Reopening(
        resume=("--resume",),
        first_prompt=("--interactive",),
        has_session=lambda session: has_transcript(user_folder(), f"session-state/{session}/events.jsonl"),
    ),
    shell_variables=("COPILOT_CLI", "COPILOT_AGENT"),  # The second is VS Code's.
    session_variable="COPILOT_AGENT_SESSION_ID",
)
