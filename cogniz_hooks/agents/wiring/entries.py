"""One thing of ours in an agent's settings, as changes to that file's text."""

from dataclasses import dataclass
from pathlib import Path

from cogniz_hooks.config.sources import read_text

_MAX_FILE_BYTES = 50_000_000  # Claude Code keeps its state in the file that lists MCP servers.
BOM = "\ufeff"

Commands = dict[str, list[str]]


@dataclass
class Entry:
    """Methods raise ConfigFault for a text that they cannot make sense of. "" stands for no file."""

    path: Path

    def put(self, text: str) -> str:
        raise NotImplementedError

    def remove(self, text: str) -> str:
        raise NotImplementedError

    def commands(self, text: str) -> Commands:
        """Ours that are there, by event. The MCP server counts as the event `mcp`."""
        raise NotImplementedError

    def registered(self) -> Commands:
        return self.commands(exact_text(self.path).removeprefix(BOM))

    def wanted(self) -> Commands:
        return self.commands(self.put(""))


def exact_text(path: Path) -> str:
    """With its own line ends and byte order mark."""
    read_text(path, _MAX_FILE_BYTES)  # For its faults.
    return path.read_bytes().decode("utf-8") if path.is_file() else ""
