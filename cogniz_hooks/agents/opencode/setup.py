"""Where OpenCode looks for plugins. Ours also tells it of the MCP server, so no settings file changes."""

import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from cogniz_hooks.agents.opencode import NAME
from cogniz_hooks.agents.wiring.commands import SCRIPTS, hook_arguments, server_arguments
from cogniz_hooks.agents.wiring.entries import Commands, Entry
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.errors import ConfigFault

TRUST_STEP = ""

_PLUGIN = Path("plugins", "cogniz-hooks.js")
_COMMANDS = re.compile(r"^const COMMANDS = (\{.*\})", re.M)


def user_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")


def user_entries(flags: list[str]) -> list[Entry]:
    return [_Plugin(user_folder() / _PLUGIN, flags)]


def project_entries(place: Place) -> list[Entry]:
    return [_Plugin(Path(place.root, ".opencode", _PLUGIN), [])]


@dataclass
class _Plugin(Entry):
    flags: list[str]

    def put(self, text: str) -> str:
        if self.remove(text):
            raise ConfigFault(f"{self.path}: it is not the plugin that cogniz-hooks wrote")
        commands = {script: hook_arguments(NAME, script, self.flags) for script in SCRIPTS}
        commands["mcp"] = server_arguments(NAME, self.flags)
        template = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
        return _COMMANDS.sub(lambda _: f"const COMMANDS = {json.dumps(commands)}", template)

    def remove(self, text: str) -> str:
        return "" if self.commands(text) else text

    def commands(self, text: str) -> Commands:
        found = _COMMANDS.search(text)
        try:
            return {
                name: [shlex.join(words)] for name, words in json.loads(found[1] if found else "{}").items()
            }
        except (ValueError, TypeError):
            return {}
