"""A memory or tombstone as the server holds it, and the rule for when another version may replace it."""

import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from cogniz_hooks.model.memory import ME, TEAM
from cogniz_hooks.team_server import index
from cogniz_hooks.team_server.inputs import as_json
from cogniz_hooks.team_server.replies import Status


@dataclass
class Record:
    id: str
    author: str
    audience: str
    memory_id: str = field(default_factory=lambda: f"mem_{secrets.token_hex(16)}")
    forgotten: bool = False
    edited: bool = False
    content: str = ""
    category: str = ""
    metadata: str = "{}"
    user_label: str = ""
    agent_label: str = ""
    terms: bytes = b""
    size: int = 0
    # The ledger sets the rest.
    project: int = 0
    shelf: int = 0
    place: int | None = None
    arrival: int = 0
    change: int = 0
    token: str = ""
    stored_at: float = 0

    def saying(self, content: str, metadata: dict[str, Any] | None) -> "Record":
        """With None, the metadata stays."""
        as_text = self.metadata if metadata is None else as_json(metadata)
        size = len(content.encode()) + len(as_text.encode())
        return replace(self, content=content, metadata=as_text, terms=index.terms_in(content), size=size)

    def tombstone(self) -> "Record":
        return Record(self.id, self.author, self.audience, self.memory_id, forgotten=True)


def settle(held: Record | None, offered: Record) -> tuple[Status, Record]:
    """The version to keep: `held` itself if nothing changes. Audience only rises, and nothing revives."""
    if held is None:
        return "forgotten" if offered.forgotten else "stored", offered
    rises = (held.audience, offered.audience) == (ME, TEAM)
    if held.forgotten and not rises:
        return "forgotten", held
    if held.forgotten or offered.forgotten:
        return "forgotten", replace(held.tombstone(), audience=TEAM if rises else held.audience)
    if rises:
        return "stored", replace(offered, memory_id=held.memory_id)
    return "exists", held
