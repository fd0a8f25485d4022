"""Our harmless MCP tools, in an agent's list of the tools that it runs without a dialog."""

from dataclasses import dataclass

import tomlkit
from tomlkit.items import AoT

from cogniz_hooks.agents.descriptor import Approvals, Format
from cogniz_hooks.install import json_text
from cogniz_hooks.install.entries import BOM, CommandsByEvent, SettingsEntry, exact_text
from cogniz_hooks.install.json_entries import JsonEntry, unless_emptied
from cogniz_hooks.install.toml_entries import TomlEntry, comments_in, dump
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.json_fields import text_in

# They read, or add what the user can undo. `forget` erases, so the agent goes on asking.
HARMLESS_TOOLS = ("recall", "get", "why", "remember", "handoff", "feedback")


@dataclass
class ApprovalEntry(SettingsEntry):
    approvals: Approvals

    @property
    def names(self) -> list[str]:
        return [self.approvals.prefix + tool for tool in HARMLESS_TOOLS]

    def found_in(self, text: str) -> CommandsByEvent:
        return {}  # It holds no command.


class JsonApprovals(ApprovalEntry, JsonEntry):
    def put(self, text: str) -> str:
        if self._would_hide_the_users_list(text):
            return text
        for name in self.names:
            listed = self._listed(text)
            if name not in listed:
                text = json_text.put(self._with_an_object(text), [*self.approvals.keys, len(listed)], name)
        return text

    def remove(self, text: str) -> str:
        before = text
        for position, name in reversed(list(enumerate(self._listed(text)))):
            if name in self.names:
                text = json_text.remove(text, [*self.approvals.keys, position])
        return unless_emptied(text, before)

    def _would_hide_the_users_list(self, text: str) -> bool:
        if not self.approvals.hides_users_list or self._listed(text):
            return False
        users_file = self.commands.agent.user_slots()[0].path
        return bool(self._listed(exact_text(users_file).removeprefix(BOM)))

    def _listed(self, text: str) -> list[object]:
        *outer, last = self.approvals.keys
        listed = self._object_at(text, *outer).get(last, [])
        if not isinstance(listed, list):
            raise ConfigFault(f"{self.path}: {'.'.join(self.approvals.keys)} must be a list")
        return listed


class TomlApprovals(ApprovalEntry, TomlEntry):
    """Kimi's `[[permission.rules]]`. A tool for which the user has a rule is left to that."""

    key, key_type, key_type_name = "permission", dict, "a table"

    def put(self, text: str) -> str:
        document = self._parse(text)
        permission = document.setdefault("permission", tomlkit.table(is_super_table=True))
        rules = permission.setdefault("rules", tomlkit.aot())
        if not isinstance(rules, list):
            raise ConfigFault(f"{self.path}: permission.rules must be a list")
        ruled = [text_in(rule, "pattern") for rule in rules]
        missing = [name for name in self.names if name not in ruled]
        if not missing:
            return text
        for name in missing:
            table = tomlkit.table() if isinstance(rules, AoT) else tomlkit.inline_table()
            table.update({"decision": "allow", "pattern": name})
            rules.append(table)
        return dump(document, like=text)

    def remove(self, text: str) -> str:
        document = self._parse(text)
        rules = document.get("permission", {}).get("rules", [])
        ours = [{"decision": "allow", "pattern": name} for name in self.names]
        positions = [at for at, rule in enumerate(rules) if rule in ours]
        if not positions:
            return text
        comments = "".join(comments_in(rules[at]) for at in positions)
        for at in reversed(positions):
            del rules[at]
        if not rules:
            del document["permission"]["rules"]
        if "permission" in document and not document["permission"]:
            del document["permission"]
        return dump(document, like=text, comments=comments)


def approval_entries(entries: list[SettingsEntry]) -> list[SettingsEntry]:
    """For each file of hooks among the entries, since the agents keep the list in that same file."""
    found: list[SettingsEntry] = []
    for entry in entries:
        approvals = entry.commands.agent.approvals
        if approvals and entry.slot.format is Format.JSON_HOOKS:
            found.append(JsonApprovals(entry.slot, entry.commands, approvals))
        elif approvals and entry.slot.format is Format.TOML_HOOKS:
            found.append(TomlApprovals(entry.slot, entry.commands, approvals))
    return found
