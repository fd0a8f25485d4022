"""Small named values: when each hook last fired, how far an import has come."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import sqlite3
    from typing import Any

# Set with each erasure and cleared once its traces are gone, so that a kill in between leaves none.
HAS_REMAINS = "has remains"


class State:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def get(self, key: str, default: Any = None) -> Any:
        found = self._db.execute("SELECT value FROM state WHERE key = ?", (key,)).fetchone()
        return json.loads(found[0]) if found else default

    def set(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, json.dumps(value)))

    def last_fired(self, agent: str, hook: str) -> float | None:
        moment: float | None = self.get(f"fired:{agent}:{hook}")
        return moment

    def note_fired(self, agent: str, hook: str, at: float) -> None:
        self.set(f"fired:{agent}:{hook}", at)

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
