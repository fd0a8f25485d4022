"""Hooks and an MCP server in a TOML settings file."""

from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable

from cogniz_hooks.agents.descriptor import SERVER_NAME
from cogniz_hooks.install.entries import CommandsByEvent, SettingsEntry, command_of_server
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.json_fields import object_in


class TomlEntry(SettingsEntry):
    key: str
    key_type: type
    key_type_name: str

    def _parse(self, text: str) -> Any:
        try:
            document = tomlkit.parse(text.replace("\r\n", "\n"))
        except TOMLKitError as error:
            raise ConfigFault(f"{self.path}: not valid TOML at line {getattr(error, 'line', '?')}") from None
        if self.key in document and not isinstance(document[self.key], self.key_type):
            raise ConfigFault(f"{self.path}: {self.key} must be {self.key_type_name}")
        return document


class TomlHooks(TomlEntry):
    """Any further key in one of these tables would make Kimi drop all hooks, the user's too."""

    key, key_type, key_type_name = "hooks", list, "a list"

    def put(self, text: str) -> str:
        wanted = []
        for hook in self.commands.hooks():
            wanted.append({key: value for key, value in hook._asdict().items() if value})
        if self._ours(text) == wanted:
            return text
        document = self._parse(self.remove(text))
        hooks = document.setdefault("hooks", tomlkit.aot())
        for fields in wanted:
            table = tomlkit.table() if isinstance(hooks, AoT) else tomlkit.inline_table()
            table.update(fields)
            hooks.append(table)
        return dump(document, like=text)

    def remove(self, text: str) -> str:
        document = self._parse(text)
        hooks = document.get("hooks", [])
        positions = [at for at, hook in enumerate(hooks) if self.commands.is_ours(hook)]
        if not positions:
            return text
        comments = "".join(comments_in(hooks[at]) for at in positions)
        for at in reversed(positions):
            del hooks[at]
        if isinstance(hooks, AoT) and not hooks:
            del document["hooks"]
        return dump(document, like=text, comments=comments)

    def found_in(self, text: str) -> CommandsByEvent:
        return {str(hook.get("event")): [hook["command"]] for hook in self._ours(text)}

    def _ours(self, text: str) -> list[Any]:
        return list(filter(self.commands.is_ours, self._parse(text).unwrap().get("hooks", [])))


class TomlServer(TomlEntry):
    key, key_type, key_type_name = "mcp_servers", dict, "a table"

    def put(self, text: str) -> str:
        """Keys that the user has added to our entry stay."""
        present = self._ours(text)
        if present == present | self.server_fields():
            return text
        document = self._parse(text)
        servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
        if present:
            servers[SERVER_NAME].update(self.server_fields())
        else:
            table = tomlkit.inline_table() if isinstance(servers, InlineTable) else tomlkit.table()
            table.update(self.server_fields())
            servers[SERVER_NAME] = table
        return dump(document, like=text)

    def remove(self, text: str) -> str:
        if not self._ours(text):
            return text
        document = self._parse(text)
        comments = comments_in(document["mcp_servers"][SERVER_NAME])
        del document["mcp_servers"][SERVER_NAME]
        if "mcp_servers" in document and not document["mcp_servers"]:
            del document["mcp_servers"]
        return dump(document, like=text, comments=comments)

    def found_in(self, text: str) -> CommandsByEvent:
        return command_of_server(self._ours(text))

    def _ours(self, text: str) -> dict[str, Any]:
        return object_in(self._parse(text).unwrap().get("mcp_servers"), SERVER_NAME)


def dump(document: Any, like: str, comments: str = "") -> str:
    """The document's text, with the line ends of `like`."""
    text = (tomlkit.dumps(document) + comments).rstrip("\n")
    if not text:
        return ""
    newline = "\r\n" if "\r\n" in like else "\n"
    return f"{text}\n".replace("\n", newline)


def comments_in(table: Any) -> str:
    """Comments that the user wrote below a table of ours count as part of it, and must outlive it."""
    if not hasattr(table, "as_string"):
        return ""
    return "".join(f"{line}\n" for line in table.as_string().split("\n") if line.lstrip().startswith("#"))
