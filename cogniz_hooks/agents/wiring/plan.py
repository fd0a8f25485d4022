"""Changes to agents' settings files, which can be shown before they are made, and undone to the byte."""

import difflib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cogniz_hooks.agents.wiring.entries import BOM, Entry, exact_text
from cogniz_hooks.config import ledger
from cogniz_hooks.redaction import redact
from cogniz_hooks.system.files import write_atomically
from cogniz_hooks.system.text import common_length, digest

# By file: the folders that we made for it, and how to get from its text without us back to its first.
_LEDGER = "wiring.json"
_LONGEST_REPAIR = 2000


@dataclass
class Change:
    path: Path
    before: str | None  # None for no file.
    after: str | None
    undo: dict[str, Any] | None = None

    def diff(self) -> Iterator[str]:
        """Redacted, since settings files hold keys."""
        old, new = (redact(text or "", []).splitlines() for text in (self.before, self.after))
        old_name, new_name = (
            os.devnull if text is None else str(self.path) for text in (self.before, self.after)
        )
        return difflib.unified_diff(old, new, old_name, new_name, n=1, lineterm="")

    def apply(self) -> None:
        path = self.path.resolve()
        with ledger.editing(_LEDGER) as noted:
            if self.undo is not None:
                noted[str(path)] = self.undo | {
                    "made": [str(each) for each in path.parents if not each.exists()]
                }
            if self.after is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(
                    str(path), self.after, path.stat().st_mode & 0o777 if path.exists() else 0o600
                )
                return
            path.unlink()
            made = {folder for each in noted.values() for folder in each["made"]}
            for folder in path.parents:
                if str(folder) in made and not any(folder.iterdir()):
                    folder.rmdir()


def to_put(entries: list[Entry]) -> list[Change]:
    changes = []
    for path, before, mark, text, own in _files(entries):
        after = text
        for entry in own:
            after = entry.put(after)
        if after != text:
            is_first_time = not any(entry.commands(text) for entry in own)
            undo = _repair(_without(own, after), text, existed=before is not None) if is_first_time else None
            changes.append(Change(path, before, mark + after, undo))
    return changes


def to_remove(entries: list[Entry]) -> list[Change]:
    changes = []
    for path, before, mark, text, own in _files(entries):
        # A file with nothing of ours need not even be valid.
        if "--agent" not in text or (after := _without(own, text)) == text:
            continue
        undo = ledger.read(_LEDGER).get(str(path.resolve()), {})
        if undo.get("of") == digest(after):
            after = after[: undo["start"]] + undo["text"] + after[undo["end"] :]
        changes.append(Change(path, before, mark + after if after or undo.get("existed") else None))
    return changes


def _files(entries: list[Entry]) -> Iterator[tuple[Path, str | None, str, str, list[Entry]]]:
    for path in dict.fromkeys(entry.path for entry in entries):
        whole = exact_text(path)
        mark = BOM if whole.startswith(BOM) else ""
        own = [entry for entry in entries if entry.path == path]
        yield path, whole if path.exists() else None, mark, whole.removeprefix(BOM), own


def _without(entries: list[Entry], text: str) -> str:
    for entry in reversed(entries):
        text = entry.remove(text)
    return text


def _repair(stripped: str, original: str, *, existed: bool) -> dict[str, Any]:
    """Taking our entries out also takes an empty table or a blank line that the user had."""
    start = common_length(stripped, original)
    tail = common_length(stripped[start:][::-1], original[start:][::-1])
    lost = original[start : len(original) - tail]
    if len(lost) > _LONGEST_REPAIR or redact(lost, []) != lost:
        return {"existed": existed}
    return {
        "existed": existed,
        "of": digest(stripped),
        "start": start,
        "end": len(stripped) - tail,
        "text": lost,
    }
