"""Small named values: when each hook last fired, how far an import has come."""

import json
import sqlite3
from typing import Any

# Set with each deletion and cleared once its traces are purged, so that a kill in between leaves none.
HAS_DELETED_TEXT = "has remains"


class State:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, key: str, default: Any = None) -> Any:
        found = self._db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
        return json.loads(found[0]) if found else default

    def set(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value)))

    def drop_starting_with(self, prefix: str) -> None:
        self._db.execute("DELETE FROM state WHERE substr(key, 1, length(?1)) = ?1", (prefix,))

    def last_fired(self, agent: str, hook: str) -> float | None:
        moment: float | None = self.get(f"fired:{agent}:{hook}")
        return moment

    def note_fired(self, agent: str, hook: str, at: float) -> None:
        self.set(f"fired:{agent}:{hook}", at)

    def note_withdrawn(self, memory_id: str) -> None:
        self.set(f"withdrawn:{memory_id}", True)

    def withdrawn_ids(self) -> list[str]:
        """What teammates have forgotten of their own, as opposed to what was only forgotten here."""
        keys = self._db.execute("SELECT key FROM state WHERE key GLOB 'withdrawn:*'")
        return [key.removeprefix("withdrawn:") for (key,) in keys]

    def checkout(self, root: str) -> dict[str, str]:
        """Its branch, head and last switch, as we last saw them."""
        seen: dict[str, str] = self.get(f"checkout:{root}", {})
        return seen

    def checkout_roots(self) -> list[str]:
        """Every clone and worktree that this project has been worked on in."""
        keys = self._db.execute("SELECT key FROM state WHERE key GLOB 'checkout:*'")
        return [key.removeprefix("checkout:") for (key,) in keys]

    def note_checkout(self, root: str, seen: dict[str, str]) -> None:
        self.set(f"checkout:{root}", seen)
