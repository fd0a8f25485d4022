"""What Qwen Code can do, and where it keeps its settings."""

from pathlib import Path

from cogniz_hooks.agents import qwen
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

_TOOLS = (
    "^(write_file|edit|read_file|run_shell_command|web_search|web_fetch|agent|ask_user_question|mcp__.+)$"
)


def user_folder() -> Path:
    return Path(qwen.user_folder())


def _slots(folder: Path) -> list[Slot]:
    # Qwen otherwise keeps a server's tools from the model until it searches for them.
    fields = {"alwaysLoadTools": True}
    return [
        Slot(folder / "settings.json", Format.JSON_HOOKS, allows_comments=True),
        Slot(folder / "settings.json", Format.JSON_SERVER, server_fields=fields, allows_comments=True),
    ]


AGENT = Agent(
    name=qwen.NAME,
    title="Qwen Code",
    user_folder=user_folder,
    user_slots=lambda: _slots(user_folder()),
    project_slots=lambda place: _slots(Path(place.root, ".qwen")),
    events={
        "SessionStart": HookEvent("SessionStart"),
        "UserPromptSubmit": HookEvent("UserPromptSubmit"),
        "PreToolUse": HookEvent("PreToolUse", "^(write_file|edit|run_shell_command)$"),
        "PostToolUse": HookEvent("PostToolUse", _TOOLS),
        "PostToolUseFailure": HookEvent("PostToolUseFailure", "^run_shell_command$"),
        "Stop": HookEvent("Stop"),
        "PostCompact": HookEvent("PostCompact"),
        "SessionEnd": HookEvent("SessionEnd"),
    },
    timeout_units_per_second=1000,  # Older versions know no other unit, and newer ones tell it by its size.
    trust_step="start `qwen` here and approve the MCP server, or run `qwen mcp approve cogniz-hooks`",
    takes_shell_field=True,  # Its default depends on the terminal, and it garbles quotes for cmd.
    reopening=Reopening(
        resume=("--resume",),
        needs_its_folder=True,
        first_prompt=("--prompt-interactive",),
        has_session=lambda session: has_transcript(user_folder() / "projects", f"*/chats/{session}.jsonl"),
    ),
    approvals=Approvals(("permissions", "allow"), f"mcp__{SERVER_NAME}__"),
    shell_variables=("QWEN_CODE",),
    session_variable="QWEN_CODE_SESSION_ID",
)
