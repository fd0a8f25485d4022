"""One thing of ours in an agent's settings, as changes to that file's text."""

import json
import re
import shlex
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cogniz_hooks.agents import opencode
from cogniz_hooks.agents.descriptor import Slot
from cogniz_hooks.config.text_files import read_text
from cogniz_hooks.install.commands import SCRIPTS, Commands
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.json_fields import parse_object, texts_in

BOM = "\ufeff"
SERVER_EVENT = "mcp"  # The MCP server is listed as if it were one more event.

_MAX_FILE_BYTES = 50_000_000  # Claude Code keeps its state in the file that lists MCP servers.
_PLUGIN_COMMANDS = re.compile(r"^const COMMANDS = (\{.*\})", re.M)

CommandsByEvent = dict[str, list[str]]


@dataclass
class SettingsEntry(ABC):
    """Methods raise ConfigFault for a text that they cannot make sense of. "" stands for no file."""

    slot: Slot
    commands: Commands

    @property
    def path(self) -> Path:
        return self.slot.path

    @abstractmethod
    def put(self, text: str) -> str:
        """The text with this entry in it, in place of any older one."""

    @abstractmethod
    def remove(self, text: str) -> str:
        """The text without this entry."""

    @abstractmethod
    def found_in(self, text: str) -> CommandsByEvent:
        """Our commands that the text holds."""

    def registered(self) -> CommandsByEvent:
        return self.found_in(exact_text(self.path).removeprefix(BOM))

    def wanted(self) -> CommandsByEvent:
        return self.found_in(self.put(""))

    def server_fields(self) -> dict[str, Any]:
        command, *arguments = self.commands.server()
        return {"command": command, "args": arguments, **self.slot.server_fields}


class Plugin(SettingsEntry):
    def put(self, text: str) -> str:
        if self.remove(text):
            raise ConfigFault(f"{self.path}: it is not the plugin that cogniz-hooks wrote")
        commands = {name: self.commands.script(name) for name in SCRIPTS}
        commands[SERVER_EVENT] = self.commands.server()
        if relay := self.commands.relay():
            commands["relay"] = relay
        template = Path(opencode.__file__).with_name("plugin.js").read_text(encoding="utf-8")
        return _PLUGIN_COMMANDS.sub(lambda _: f"const COMMANDS = {json.dumps(commands)}", template)

    def remove(self, text: str) -> str:
        return "" if self.found_in(text) else text

    def found_in(self, text: str) -> CommandsByEvent:
        line = _PLUGIN_COMMANDS.search(text)
        if not line:
            return {}
        commands = parse_object(line[1])
        return {name: [shlex.join(texts_in(commands, name))] for name in commands}


def command_of_server(server: dict[str, Any]) -> CommandsByEvent:
    if not server:
        return {}
    return {SERVER_EVENT: [shlex.join([str(server.get("command", "")), *texts_in(server, "args")])]}


def exact_text(path: Path) -> str:
    """The file's text with its own line ends and byte order mark."""
    read_text(path, _MAX_FILE_BYTES)  # For its faults.
    return path.read_bytes().decode("utf-8") if path.is_file() else ""
