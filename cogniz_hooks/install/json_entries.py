"""Hooks and an MCP server in a JSON settings file."""

from typing import Any

from cogniz_hooks.agents.descriptor import SERVER_NAME
from cogniz_hooks.config.text_files import parse_json_text
from cogniz_hooks.install import json_text
from cogniz_hooks.install.entries import CommandsByEvent, SettingsEntry, command_of_server
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.json_fields import JsonObject, field_in


class JsonEntry(SettingsEntry):
    def _object_at(self, text: str, *steps: str) -> JsonObject:
        if self.slot.allows_comments:
            text = json_text.without_comments(text)
        found = parse_json_text(self.path, text)
        for step in steps:
            found = found.get(step, {})
            if not isinstance(found, dict):
                raise ConfigFault(f"{self.path}: {step} must be an object")
        return found

    def _with_an_object(self, text: str) -> str:
        self._object_at(text)  # For its faults.
        if json_text.without_comments(text).strip():
            return text
        return text + "{}\n"


class JsonHooks(JsonEntry):
    def put(self, text: str) -> str:
        if not self.commands.has_hooks:
            return self.remove(text)
        text = self._with_an_object(text)
        kept = {}
        for hook in self.commands.hooks():
            handler = {"type": "command", "command": hook.command, "timeout": hook.timeout}
            handler |= self.commands.handler_fields()
            wanted: JsonObject = {"matcher": hook.matcher} if hook.matcher else {}
            wanted |= self._group_of(handler)
            groups = self._object_at(text, "hooks").get(hook.event, [])
            if not isinstance(groups, list):
                raise ConfigFault(f"{self.path}: hooks.{hook.event} must be a list")
            # Never inserted ahead of the user's own: Codex would revoke its trust in those.
            position = next((at for at, group in enumerate(groups) if self._is_all_ours(group)), len(groups))
            if groups[position : position + 1] != [wanted]:
                text = json_text.put(text, ["hooks", hook.event, position], wanted)
            kept[hook.event] = position
        return self._without_ours(text, kept)

    def remove(self, text: str) -> str:
        return unless_emptied(self._without_ours(text, kept={}), before=text)

    def found_in(self, text: str) -> CommandsByEvent:
        found: CommandsByEvent = {}
        for event, _, group in self._groups_in(text):
            for handler in filter(self.commands.is_ours, _handlers(group)):
                found.setdefault(event, []).append(handler["command"])
        return found

    def _group_of(self, handler: JsonObject) -> JsonObject:
        return {"hooks": [handler]}

    def _without_ours(self, text: str, kept: dict[str, int]) -> str:
        """`kept` has, by event, the position of a group that stays. Going backwards keeps positions true."""
        for event, position, group in reversed(self._groups_in(text)):
            if kept.get(event) == position:
                continue
            if self._is_all_ours(group):
                text = json_text.remove(text, ["hooks", event, position])
                continue
            for at, handler in reversed(list(enumerate(_handlers(group)))):
                if self.commands.is_ours(handler):
                    text = json_text.remove(text, ["hooks", event, position, "hooks", at])
        return text

    def _is_all_ours(self, group: object) -> bool:
        handlers = _handlers(group)
        return bool(handlers) and all(map(self.commands.is_ours, handlers))

    def _groups_in(self, text: str) -> list[tuple[str, int, Any]]:
        found = []
        for event, groups in self._object_at(text, "hooks").items():
            if isinstance(groups, list):
                found += [(event, position, group) for position, group in enumerate(groups)]
        return found


class FlatJsonHooks(JsonHooks):
    """Each handler stands for a group of its own."""

    def put(self, text: str) -> str:
        if "version" not in self._object_at(text):
            text = json_text.put(self._with_an_object(text), ["version"], 1)
        return super().put(text)

    def remove(self, text: str) -> str:
        rest = super().remove(text)
        if rest != text and list(self._object_at(rest)) == ["version"]:
            return unless_emptied(json_text.remove(rest, ["version"]), before=text)
        return rest

    def _group_of(self, handler: JsonObject) -> JsonObject:
        return handler


class JsonServer(JsonEntry):
    def put(self, text: str) -> str:
        """Keys that the user has added to our entry stay."""
        present = self._ours(text)
        wanted = present | self.server_fields()
        if present == wanted:
            return text
        return json_text.put(self._with_an_object(text), [*self.slot.servers_at, SERVER_NAME], wanted)

    def remove(self, text: str) -> str:
        if SERVER_NAME not in self._object_at(text, *self.slot.servers_at):
            return text
        return unless_emptied(json_text.remove(text, [*self.slot.servers_at, SERVER_NAME]), before=text)

    def found_in(self, text: str) -> CommandsByEvent:
        return command_of_server(self._ours(text))

    def _ours(self, text: str) -> JsonObject:
        return self._object_at(text, *self.slot.servers_at, SERVER_NAME)


def unless_emptied(text: str, before: str) -> str:
    if text != before and text.strip() == "{}":
        return ""
    return text


def _handlers(group: object) -> list[Any]:
    handlers = field_in(group, "hooks")
    return handlers if isinstance(handlers, list) else [group]
