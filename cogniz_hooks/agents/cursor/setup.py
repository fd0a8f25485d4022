"""What Cursor can do, and where it keeps its settings."""

from pathlib import Path

from cogniz_hooks.agents.cursor import NAME
from cogniz_hooks.agents.descriptor import Agent, Format, HookEvent, Reopening, Slot


def user_folder() -> Path:
    return Path.home() / ".cursor"


def _slots(folder: Path) -> list[Slot]:
    # It may start a server in the home folder, and name no roots.
    fields = {"type": "stdio", "env": {"CURSOR_PROJECT_DIR": "${workspaceFolder}"}}
    return [
        Slot(folder / "hooks.json", Format.FLAT_JSON_HOOKS, allows_comments=True),
        Slot(folder / "mcp.json", Format.JSON_SERVER, server_fields=fields, allows_comments=True),
    ]


AGENT = Agent(
    name=NAME,
    title="Cursor (untested)",
    user_folder=user_folder,
    user_slots=lambda: _slots(user_folder()),
    project_slots=lambda place: _slots(Path(place.root, ".cursor")),
    events={
        "SessionStart": HookEvent("sessionStart"),
        "UserPromptSubmit": HookEvent("beforeSubmitPrompt"),
        "PreToolUse": HookEvent("preToolUse", "Shell|Write|Delete"),
        "PostToolUse": HookEvent("postToolUse"),
        "PostToolUseFailure": HookEvent("postToolUseFailure", "Shell"),
        "Stop": HookEvent("stop"),
        "PostCompact": HookEvent("preCompact"),
        "SessionEnd": HookEvent("sessionEnd"),
    },
    further_events=("afterFileEdit", "afterAgentResponse"),
    trust_step="open this folder in Cursor and trust it",
    # Only the sessions of its CLI can be resumed by a command.
    reopening=Reopening(
        resume=("--resume",),
        needs_its_folder=True,
        has_session=lambda session: any(user_folder().glob(f"chats/*/{session}")),
        program="cursor-agent",
    ),
    shell_variables=("CURSOR_AGENT",),
)
