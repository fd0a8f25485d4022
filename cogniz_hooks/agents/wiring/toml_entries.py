"""Hooks and an MCP server in a TOML settings file."""

from dataclasses import dataclass
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable

from cogniz_hooks.agents.wiring.commands import SERVER_NAME, Groups, is_ours
from cogniz_hooks.agents.wiring.entries import Commands, Entry
from cogniz_hooks.agents.wiring.json_entries import server_commands
from cogniz_hooks.system.errors import ConfigFault


@dataclass
class _TomlEntry(Entry):
    def _parsed(self, text: str, key: str, kind: type) -> Any:
        try:
            document = tomlkit.parse(text.replace("\r\n", "\n"))
        except TOMLKitError as error:
            raise ConfigFault(f"{self.path}: not valid TOML at line {getattr(error, 'line', '?')}") from None
        if not isinstance(document.get(key, kind()), kind):
            raise ConfigFault(f"{self.path}: {key} must be {'a table' if kind is dict else 'a list'}")
        return document

    @staticmethod
    def _written(document: Any, before: str) -> str:
        text = tomlkit.dumps(document).rstrip("\n")
        return text and f"{text}\n".replace("\n", "\r\n" if "\r\n" in before else "\n")


@dataclass
class TomlHooks(_TomlEntry):
    """Flat `[[hooks]]` tables. Any further key in one would make Kimi drop all hooks, the user's too."""

    groups: Groups

    def put(self, text: str) -> str:
        wanted = [
            {"event": event, **{key: group[key] for key in group.keys() - {"hooks"}}}
            | {key: group["hooks"][0][key] for key in ("command", "timeout")}
            for event, (group,) in self.groups.items()
        ]
        if list(filter(is_ours, self._parsed(text, "hooks", list).get("hooks", []))) == wanted:
            return text
        document = self._parsed(self.remove(text), "hooks", list)
        if "hooks" not in document:
            document["hooks"] = wanted
            return self._written(document, text)
        for hook in wanted:
            table = tomlkit.table() if isinstance(document["hooks"], AoT) else tomlkit.inline_table()
            table.update(hook)
            document["hooks"].append(table)
        return self._written(document, text)

    def remove(self, text: str) -> str:
        document = self._parsed(text, "hooks", list)
        if not (ours := [at for at, hook in enumerate(document.get("hooks", [])) if is_ours(hook)]):
            return text
        remarks = "".join(_trailing_remarks(document["hooks"][at]) for at in ours)
        for at in reversed(ours):
            del document["hooks"][at]
        if isinstance(document["hooks"], AoT) and not document["hooks"]:
            del document["hooks"]
        return self._written(tomlkit.parse(tomlkit.dumps(document) + remarks), text)

    def commands(self, text: str) -> Commands:
        hooks = filter(is_ours, self._parsed(text, "hooks", list).unwrap().get("hooks", []))
        return {str(hook.get("event")): [hook["command"]] for hook in hooks}


@dataclass
class TomlServer(_TomlEntry):
    server: dict[str, Any]

    def put(self, text: str) -> str:
        document = self._parsed(text, "mcp_servers", dict)
        present = self._ours(document)
        if present == present | self.server:
            return text
        servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
        if present:
            servers[SERVER_NAME].update(self.server)
        else:
            table = tomlkit.inline_table() if isinstance(servers, InlineTable) else tomlkit.table()
            table.update(self.server)
            servers[SERVER_NAME] = table
        return self._written(document, text)

    def remove(self, text: str) -> str:
        document = self._parsed(text, "mcp_servers", dict)
        if not self._ours(document):
            return text
        remarks = _trailing_remarks(document["mcp_servers"][SERVER_NAME])
        del document["mcp_servers"][SERVER_NAME]
        if not document.get("mcp_servers", True):
            del document["mcp_servers"]
        return self._written(tomlkit.parse(tomlkit.dumps(document) + remarks), text)

    def commands(self, text: str) -> Commands:
        return server_commands(self._ours(self._parsed(text, "mcp_servers", dict)))

    @staticmethod
    def _ours(document: Any) -> dict[str, Any]:
        found = document.unwrap().get("mcp_servers", {}).get(SERVER_NAME)
        return found if isinstance(found, dict) else {}


def _trailing_remarks(table: Any) -> str:
    """Comments that the user wrote below a table of ours count as part of it, and must outlive it."""
    lines = table.as_string().split("\n") if hasattr(table, "as_string") else []
    return "".join(f"{line}\n" for line in lines if line.lstrip().startswith("#"))
