"""Changes to agents' settings files, which can be shown before they are made, and undone to the byte."""

import difflib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cogniz_hooks.agents.descriptor import SERVER_NAME
from cogniz_hooks.config import ledger
from cogniz_hooks.install.entries import BOM, SettingsEntry, exact_text
from cogniz_hooks.redaction import redact
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.files import remove_if_present, write_atomically
from cogniz_hooks.system.text import common_length, digest

# By file: the folders that we made for it, and how to get from its text without us back to its first.
UNDO_LEDGER = "wiring.json"
_LONGEST_REPAIR = 2000


@dataclass
class FileChange:
    path: Path
    before: str | None  # None stands for no file, here and in `after`.
    after: str | None
    undo: dict[str, Any] | None = None

    def diff(self) -> Iterator[str]:
        """Redacted, since settings files hold keys."""
        old_name, old_lines = self._shown(self.before)
        new_name, new_lines = self._shown(self.after)
        return difflib.unified_diff(old_lines, new_lines, old_name, new_name, n=1, lineterm="")

    def apply(self) -> None:
        path = self.path.resolve()
        with ledger.editing(UNDO_LEDGER) as undos:
            if self.undo is not None:
                missing = [str(folder) for folder in path.parents if not folder.exists()]
                undos[str(path)] = self.undo | {"made": missing}
            if self.after is None:
                remove_if_present(str(path))
                for folder in path.parents:
                    is_ours = any(str(folder) in undo["made"] for undo in undos.values())
                    if is_ours and not any(folder.iterdir()):
                        folder.rmdir()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                mode = path.stat().st_mode & 0o777 if path.exists() else 0o600
                write_atomically(str(path), self.after, mode)

    def _shown(self, text: str | None) -> tuple[str, list[str]]:
        if text is None:
            return os.devnull, []
        return str(self.path), redact(text, []).splitlines()


class _SettingsFile:
    def __init__(self, path: Path, entries: list[SettingsEntry]) -> None:
        self.path = path
        self.entries = [entry for entry in entries if entry.path == path]
        whole = exact_text(path)
        self.before = whole if path.exists() else None
        self.bom = BOM if whole.startswith(BOM) else ""
        self.text = whole.removeprefix(BOM)

    def with_ours(self) -> FileChange | None:
        after = self.text
        for entry in self.entries:
            if self.bom and not entry.slot.allows_bom:
                title = entry.commands.agent.title
                raise ConfigFault(f"{self.path}: {title} ignores a file that starts with a byte order mark")
            after = entry.put(after)
        if after == self.text:
            return None
        if not after:
            return FileChange(self.path, self.before, None)
        change = FileChange(self.path, self.before, self.bom + after)
        if not any(entry.found_in(self.text) for entry in self.entries):
            change.undo = {"existed": self.before is not None} | _repair(self._stripped(after), self.text)
        return change

    def without_ours(self) -> FileChange | None:
        # A file with nothing of ours need not even be valid.
        if "--agent" not in self.text and SERVER_NAME not in self.text:
            return None
        after = self._stripped(self.text)
        if after == self.text:
            return None
        undo = ledger.read(UNDO_LEDGER).get(str(self.path.resolve()), {})
        if undo.get("of") == digest(after):
            after = after[: undo["start"]] + undo["text"] + after[undo["end"] :]
        if not after and not undo.get("existed"):
            return FileChange(self.path, self.before, None)
        return FileChange(self.path, self.before, self.bom + after)

    def _stripped(self, text: str) -> str:
        for entry in reversed(self.entries):
            text = entry.remove(text)
        return text


def to_put(entries: list[SettingsEntry]) -> list[FileChange]:
    return list(filter(None, (file.with_ours() for file in _files_of(entries))))


def to_remove(entries: list[SettingsEntry]) -> list[FileChange]:
    return list(filter(None, (file.without_ours() for file in _files_of(entries))))


def _files_of(entries: list[SettingsEntry]) -> list[_SettingsFile]:
    paths = dict.fromkeys(entry.path for entry in entries)
    return [_SettingsFile(path, entries) for path in paths]


def _repair(stripped: str, original: str) -> dict[str, Any]:
    """What to put back, as taking our entries out also takes an empty table or blank line of the user's."""
    start = common_length(stripped, original)
    tail = common_length(stripped[start:][::-1], original[start:][::-1])
    lost = original[start : len(original) - tail]
    if len(lost) > _LONGEST_REPAIR or redact(lost, []) != lost:
        return {}
    return {"of": digest(stripped), "start": start, "end": len(stripped) - tail, "text": lost}
