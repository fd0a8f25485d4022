"""The files of instructions that Claude Code reads by itself."""

import os
import re

from cogniz_hooks.system.files import ancestors, read_inside

_OWN_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md")
_READS_AGENTS_MD = [2, 1, 358]  # The oldest version that was seen to.
_LARGEST_SETTINGS = 1_000_000


def instruction_files(folder: str) -> list[str]:
    names = ("AGENTS.md",) if _falls_back_on_agents_md(folder) else _OWN_FILES
    return [os.path.join(folder, name) for name in names]


def user_instruction_files() -> list[str]:
    return [os.path.join(_user_folder(), "CLAUDE.md")]


def _falls_back_on_agents_md(folder: str) -> bool:
    """It does where a project has no CLAUDE.md. In doubt it does not, which at worst repeats a rule."""
    version = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    if not version or list(map(int, version.groups())) < _READS_AGENTS_MD:
        return False
    folders = ancestors(os.environ.get("CLAUDE_PROJECT_DIR") or folder)
    own = {os.path.join(each, name) for each in folders for name in _OWN_FILES}
    if any(map(os.path.exists, own.difference(user_instruction_files()))):
        return False
    for settings_folder in (_user_folder(), *(os.path.join(each, ".claude") for each in folders)):
        for name in ("settings.json", "settings.local.json"):
            if b"instructionFiles" in (read_inside(settings_folder, name, _LARGEST_SETTINGS) or b""):
                return False
    return True


def _user_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
