"""What Gemini CLI can do, and where it keeps its settings."""

import os
from pathlib import Path

from cogniz_hooks.agents.descriptor import (
    SERVER_NAME,
    Agent,
    Approvals,
    Format,
    HookEvent,
    Reopening,
    Slot,
    has_transcript,
)
from cogniz_hooks.agents.gemini import NAME

_TOOLS = (
    "^(write_file|replace|read_file|run_shell_command|google_web_search|web_fetch"
    "|ask_user|exit_plan_mode|mcp_.+)$"
)


def user_folder() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


def _slots(folder: Path) -> list[Slot]:
    return [
        Slot(folder / "settings.json", Format.JSON_HOOKS, allows_comments=True),
        Slot(folder / "settings.json", Format.JSON_SERVER, allows_comments=True),
    ]


AGENT = Agent(
    name=NAME,
    title="Gemini CLI",
    user_folder=user_folder,
    user_slots=lambda: _slots(user_folder()),
    project_slots=lambda place: _slots(Path(place.root, ".gemini")),
    events={
        "SessionStart": HookEvent("SessionStart"),
        "UserPromptSubmit": HookEvent("BeforeAgent"),
        "PreToolUse": HookEvent("BeforeTool", "^(write_file|replace|run_shell_command)$"),
        "PostToolUse": HookEvent("AfterTool", _TOOLS),
        "Stop": HookEvent("AfterAgent"),
        "SessionEnd": HookEvent("SessionEnd"),
    },
    timeout_units_per_second=1000,
    trust_step="start `gemini` here and trust the folder",
    reopening=Reopening(
        resume=("--resume",),
        needs_its_folder=True,
        first_prompt=("--prompt-interactive",),
        has_session=lambda session: has_transcript(user_folder() / "tmp", f"*/chats/*{session[:8]}.json*"),
    ),
    approvals=Approvals(("tools", "allowed"), f"mcp_{SERVER_NAME}_", hides_users_list=True),
    shell_variables=("GEMINI_CLI",),
)
