"""What Kimi Code can do, and where it keeps its settings."""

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
from cogniz_hooks.agents.kimi import NAME, wire
from cogniz_hooks.system.shells import Shell

_TOOLS = "^(Write|Edit|Bash|WebSearch|FetchURL|Agent|AskUserQuestion|mcp__.+)$"


def user_folder() -> Path:
    return Path(wire.user_folder())


def user_slots() -> list[Slot]:
    return [
        Slot(user_folder() / "config.toml", Format.TOML_HOOKS),
        Slot(user_folder() / "mcp.json", Format.JSON_SERVER),
    ]


AGENT = Agent(
    name=NAME,
    title="Kimi Code",
    user_folder=user_folder,
    user_slots=user_slots,
    project_slots=None,
    events={
        "SessionStart": HookEvent("SessionStart"),
        "UserPromptSubmit": HookEvent("UserPromptSubmit"),
        "PreToolUse": HookEvent("PreToolUse", "^(Write|Edit|Bash)$"),
        "PostToolUse": HookEvent("PostToolUse", _TOOLS),
        "PostToolUseFailure": HookEvent("PostToolUseFailure", "^Bash$"),
        "Stop": HookEvent("Stop"),
        "PostCompact": HookEvent("PostCompact"),
        "SessionEnd": HookEvent("SessionEnd"),
    },
    windows_shell=Shell.CMD,
    reopening=Reopening(
        resume=("--session",),
        needs_its_folder=True,
        has_session=lambda session: has_transcript(user_folder() / "sessions", f"*/{session}"),
    ),
    approvals=Approvals(("permission", "rules"), f"mcp__{SERVER_NAME}__"),
)
