"""What Codex can do, and where it keeps its settings."""

import os
from pathlib import Path

from cogniz_hooks.agents.codex import NAME
from cogniz_hooks.agents.descriptor import Agent, Format, HookEvent, Reopening, Slot, has_transcript
from cogniz_hooks.config.settings import VARIABLES
from cogniz_hooks.system.shells import Shell


def user_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def _slots(folder: Path) -> list[Slot]:
    # Codex gives a server only the variables that are named.
    return [
        Slot(folder / "hooks.json", Format.JSON_HOOKS, allows_bom=False),
        Slot(folder / "config.toml", Format.TOML_SERVER, server_fields={"env_vars": list(VARIABLES)}),
    ]


AGENT = Agent(
    name=NAME,
    title="Codex",
    user_folder=user_folder,
    user_slots=lambda: _slots(user_folder()),
    project_slots=lambda place: _slots(Path(place.root, ".codex")),
    events={
        "SessionStart": HookEvent("SessionStart"),
        "UserPromptSubmit": HookEvent("UserPromptSubmit"),
        "PreToolUse": HookEvent("PreToolUse", "Bash|apply_patch"),
        "PostToolUse": HookEvent("PostToolUse", "Bash|apply_patch"),
        "Stop": HookEvent("Stop"),
        "SubagentStart": HookEvent("SubagentStart"),
        "SubagentStop": HookEvent("SubagentStop"),
        "SessionEnd": HookEvent("SessionEnd"),
    },
    windows_shell=Shell.POWERSHELL_OR_CMD,  # The session's shell, and cmd where it knows of none.
    trust_step=(
        "start `codex` here, and trust the folder and the hooks when it asks (or in /hooks); "
        "until then it skips them without a word"
    ),
    reopening=Reopening(
        resume=("resume",),
        first_prompt=(),
        has_session=lambda session: has_transcript(user_folder() / "sessions", f"**/*{session}.jsonl*"),
    ),
    shell_variables=("CODEX_THREAD_ID",),
    session_variable="CODEX_SESSION_ID",
)
