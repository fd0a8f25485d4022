"""Where Codex keeps its settings, and what we put there."""

import os
from pathlib import Path

from cogniz_hooks.agents.codex import NAME
from cogniz_hooks.agents.wiring.commands import hook_groups, server_entry
from cogniz_hooks.agents.wiring.entries import BOM, Entry, exact_text
from cogniz_hooks.agents.wiring.json_entries import JsonHooks
from cogniz_hooks.agents.wiring.toml_entries import TomlServer
from cogniz_hooks.config.schema import Variables
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import ConfigFault

TRUST_STEP = (
    "start `codex` here, and trust the folder and the hooks when it asks (or in /hooks); "
    "until then it skips them without a word"
)

_EVENTS = {
    **{
        name: (name, "")
        for name in ("SessionStart", "UserPromptSubmit", "Stop", "SubagentStop", "SessionEnd")
    },
    "PostToolUse": ("PostToolUse", "Bash|apply_patch"),
}


def user_folder() -> Path:
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")


def user_entries(flags: list[str]) -> list[Entry]:
    return _entries(user_folder(), flags)


def project_entries(place: Place) -> list[Entry]:
    return _entries(Path(place.root, ".codex"), [])


class _Hooks(JsonHooks):
    def put(self, text: str) -> str:
        if text and exact_text(self.path).startswith(BOM):
            raise ConfigFault(f"{self.path}: Codex ignores a file that starts with a byte order mark")
        return super().put(text)


def _entries(folder: Path, flags: list[str]) -> list[Entry]:
    # Codex gives a server only the variables that are named.
    variables = [f"COGNIZ_{name.upper()}" for name in ("home", *Variables.model_fields)]
    return [
        _Hooks(folder / "hooks.json", hook_groups(NAME, flags, _EVENTS)),
        TomlServer(folder / "config.toml", server_entry(NAME, flags) | {"env_vars": variables}),
    ]
