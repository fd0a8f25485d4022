"""Hooks and an MCP server in a JSON settings file."""

import shlex
from dataclasses import dataclass, field
from typing import Any

from cogniz_hooks.agents.wiring.commands import SERVER_NAME, Groups, is_ours
from cogniz_hooks.agents.wiring.entries import Commands, Entry
from cogniz_hooks.config.sources import parse_json_text
from cogniz_hooks.system import json_text
from cogniz_hooks.system.errors import ConfigFault


@dataclass
class _JsonEntry(Entry):
    allows_comments: bool = field(default=False, kw_only=True)

    def _object_at(self, text: str, steps: list[str]) -> dict[str, Any]:
        found = parse_json_text(self.path, json_text.without_comments(text) if self.allows_comments else text)
        for step in steps:
            if not isinstance(found := found.get(step, {}), dict):
                raise ConfigFault(f"{self.path}: {step} must be an object")
        return found

    def _with_an_object(self, text: str) -> str:
        self._object_at(text, [])
        return text if json_text.without_comments(text).strip() else f"{text}{{}}\n"

    @staticmethod
    def _unless_empty(text: str, before: str) -> str:
        return "" if text != before and text.strip() == "{}" else text


@dataclass
class JsonHooks(_JsonEntry):
    groups: Groups

    def put(self, text: str) -> str:
        text = self._with_an_object(text)
        for event, (wanted,) in self.groups.items():
            groups = self._object_at(text, ["hooks"]).get(event, [])
            if not isinstance(groups, list):
                raise ConfigFault(f"{self.path}: hooks.{event} must be a list")
            # Never inserted ahead of the user's own: Codex would revoke its trust in those.
            at = next((at for at, group in enumerate(groups) if _is_all_ours(group)), len(groups))
            if groups[at : at + 1] != [wanted]:
                text = json_text.put(text, ["hooks", event, at], wanted)
        return self._without_ours(text, kept=self.groups)

    def remove(self, text: str) -> str:
        return self._unless_empty(self._without_ours(text, kept={}), text)

    def commands(self, text: str) -> Commands:
        found: Commands = {}
        for event, _, group in self._groups_in(text):
            for handler in filter(is_ours, _handlers(group)):
                found.setdefault(event, []).append(handler["command"])
        return found

    def _without_ours(self, text: str, kept: Groups) -> str:
        groups = self._groups_in(text)
        for event, at, group in reversed(groups):
            is_first = at == next(each[1] for each in groups if (each[0], each[2]) == (event, group))
            if group in kept.get(event, []) and is_first:
                continue
            if _is_all_ours(group):
                text = json_text.remove(text, ["hooks", event, at])
                continue
            for position, handler in reversed(list(enumerate(_handlers(group)))):
                text = (
                    json_text.remove(text, ["hooks", event, at, "hooks", position])
                    if is_ours(handler)
                    else text
                )
        return text

    def _groups_in(self, text: str) -> list[tuple[str, int, Any]]:
        events = self._object_at(text, ["hooks"]).items()
        return [
            (event, *each)
            for event, groups in events
            if isinstance(groups, list)
            for each in enumerate(groups)
        ]


@dataclass
class JsonServer(_JsonEntry):
    steps: list[str]  # To the object that lists the servers.
    server: dict[str, Any]

    def put(self, text: str) -> str:
        """Keys that the user has added to our entry stay."""
        present = self._object_at(text, [*self.steps, SERVER_NAME])
        if present == present | self.server:
            return text
        return json_text.put(self._with_an_object(text), [*self.steps, SERVER_NAME], present | self.server)

    def remove(self, text: str) -> str:
        if SERVER_NAME not in self._object_at(text, self.steps):
            return text
        return self._unless_empty(json_text.remove(text, [*self.steps, SERVER_NAME]), text)

    def commands(self, text: str) -> Commands:
        return server_commands(self._object_at(text, [*self.steps, SERVER_NAME]))


def server_commands(server: dict[str, Any]) -> Commands:
    arguments = server["args"] if isinstance(server.get("args"), list) else []
    return {"mcp": [shlex.join(map(str, [server.get("command", ""), *arguments]))]} if server else {}


def _handlers(group: Any) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _is_all_ours(group: Any) -> bool:
    return bool(_handlers(group)) and all(map(is_ours, _handlers(group)))
