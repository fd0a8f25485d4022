"""The record that is stored, recalled and synced."""

from __future__ import annotations

import os

from cogniz_hooks.system.clock import to_iso

TURN, COMMIT, NOTE, HANDOFF = "turn", "commit", "note", "handoff"
DECISION, ANTI_PATTERN, SOLUTION, PROGRESS = "decision", "anti_pattern", "solution", "progress"
PROBLEM = "problem"
WRITTEN_KINDS = (
    NOTE,
    DECISION,
    HANDOFF,
    "research",
    PROBLEM,
    SOLUTION,
    "plan",
    PROGRESS,
    "pivot",
    "outcome",
    ANTI_PATTERN,
)
KINDS = (TURN, COMMIT, *WRITTEN_KINDS)
RULE_KINDS = (DECISION, ANTI_PATTERN)
# Shown when the agent touches a file or runs a command that they name.
GUIDING_KINDS = (*RULE_KINDS, NOTE)

LOCAL, ME, TEAM = "local", "me", "team"
AUDIENCES = (LOCAL, ME, TEAM)

# The source of notes that an agent wrote into its built-in memory.
AGENT_NOTES = "agent notes"

# Leaves room for our footer within the 50,000 characters that Cogniz takes.
MAX_TEXT_LENGTH = 45_000
MAX_FILES, MAX_EARLIER = 100, 10
ID_PATTERN = r"[A-Za-z0-9_][A-Za-z0-9_.:/#@+-]{0,127}"


def new_id() -> str:
    return os.urandom(12).hex()


class Memory:
    def __init__(
        self,
        *,
        id: str,
        text: str,
        created_at: float,
        kind: str = NOTE,
        files: list[str] | None = None,
        session: str = "",
        branch: str = "",
        agent: str = "",
        author: str = "",
        audience: str = ME,
        supersedes: str = "",
        earlier: str = "",
        source: str = "",
        owner: str = "",
        disputed_by: str = "",
        sealed: bool = True,
        row: int = 0,
    ) -> None:
        self.id = id
        self.text = text
        self.created_at = created_at
        self.kind = kind
        self.files = files or []
        self.session = session
        self.branch = branch
        self.agent = agent
        self.author = author
        self.audience = audience
        self.supersedes = supersedes
        # The ids of the versions before that one, with spaces between. They stay hidden if it is forgotten.
        self.earlier = earlier
        self.source = source  # How it reached this store: session, git, written, file, remote...
        self.owner = owner  # Empty for this user's own.
        self.disputed_by = disputed_by  # Another owner who has corrected it.
        self.sealed = sealed
        self.row = row

    @property
    def short_id(self) -> str:
        """Hexadecimal ids differ early; chosen ones, such as `meeting-0042`, may only differ late."""
        is_random = len(self.id) >= 12 and not self.id.strip("0123456789abcdef-") and self.id[:4] != "0000"
        return self.id[:8] if is_random else self.id

    @property
    def is_a_teammates(self) -> bool:
        return bool(self.owner) and self.source == "remote"

    @property
    def corrected_ids(self) -> list[str]:
        return [self.supersedes, *self.earlier.split()[:MAX_EARLIER]] if self.supersedes else []

    def as_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "kind": self.kind,
            "text": self.text,
            "files": self.files,
            "created_at": to_iso(self.created_at),
            "session": self.session or None,
            "branch": self.branch or None,
            "agent": self.agent or None,
            "author": self.author or None,
            "audience": self.audience,
            "supersedes": self.supersedes or None,
            "earlier": self.corrected_ids[1:],
            "teammate": self.owner if self.is_a_teammates else None,
        }


def usual_spelling(kind: str) -> str:
    """People also write `Anti-pattern`."""
    return kind.lower().replace("-", "_")
