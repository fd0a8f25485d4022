"""A memory: what is stored, recalled and synced."""

import os
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

from cogniz_hooks.model import turn
from cogniz_hooks.model.rule import Rule
from cogniz_hooks.parsing.fingerprints import Evidence

TURN, COMMIT, NOTE, HANDOFF = "turn", "commit", "note", "handoff"
DECISION, ANTI_PATTERN, SOLUTION = "decision", "anti_pattern", "solution"
PROBLEM, PROGRESS, RULE = "problem", "progress", "rule"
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
    RULE,
)
KINDS = (TURN, COMMIT, *WRITTEN_KINDS)
RULE_KINDS = (DECISION, ANTI_PATTERN)
# Shown when the agent touches a file or runs a command that they name.
GUIDING_KINDS = (*RULE_KINDS, NOTE)

LOCAL, ME, TEAM = "local", "me", "team"
AUDIENCES = (LOCAL, ME, TEAM)

# Leaves room for our footer within the 50,000 characters that Cogniz takes.
MAX_TEXT_LENGTH = 45_000
MAX_FILES, MAX_LINKS = 100, 10
ID_PATTERN = r"[A-Za-z0-9_][A-Za-z0-9_.:/#@+-]{0,127}"


class Origin(Enum):
    """Who made a memory. It never changes, and with the audience it decides what may be uploaded."""

    USER = "user"
    AGENT = "agent"  # On purpose, through MCP.
    CAPTURE = "capture"  # Taken from a session or from an agent's own notes, with nobody choosing it.
    GIT = "git"
    TOOL = "tool"  # Another program that writes to the same back end.


class Route(Enum):
    """How a memory reached this store."""

    HERE = "here"
    FILE = "file"
    REMOTE = "remote"


@dataclass(kw_only=True, eq=False, repr=False)
class Memory:
    id: str
    parts: list[turn.Part]
    created_at: float
    origin: Origin
    kind: str = NOTE
    files: list[str] = field(default_factory=list)
    session: str = ""
    branch: str = ""
    agent: str = ""
    author: str = ""
    audience: str = ME
    task: str = ""  # Of a turn: the id of the turn whose request it serves, which may be its own.
    supersedes: str = ""
    # The versions before the one that it supersedes. They stay hidden if that one is forgotten.
    earlier: list[str] = field(default_factory=list)
    derives_from: list[str] = field(default_factory=list)  # Forgetting one of these forgets this too.
    document: str = ""  # Of a section of a Markdown file: a digest that names the file.
    evidence: Evidence | None = None  # For freshness. None where it has not been gathered.
    rule: Rule | None = None  # Of a rule, and of nothing else.
    extra: dict[str, Any] = field(default_factory=dict)  # A later version's fields, passed on as they came.

    # The rest is this store's own, and does not travel.
    route: Route = Route.HERE
    owner: str = ""  # Empty for this user's own.
    disputed_by: str = ""  # Another owner who has corrected it.
    sealed: bool = True  # False for a turn that is still under way.
    row: int = 0

    @property
    def text(self) -> str:
        return turn.render(self.parts)

    @property
    def short_id(self) -> str:
        return shorten_id(self.id)

    @property
    def is_a_teammates(self) -> bool:
        return bool(self.owner) and self.route is Route.REMOTE

    @property
    def corrected_ids(self) -> list[str]:
        """The versions that it replaces, newest first."""
        if not self.supersedes:
            return []
        return [self.supersedes, *self.earlier[:MAX_LINKS]]


def new_id() -> str:
    return os.urandom(12).hex()


def shorten_id(memory_id: str) -> str:
    """Hexadecimal ids differ early; chosen ones, such as `meeting-0042`, may only differ late."""
    is_hexadecimal = not memory_id.strip("0123456789abcdef-")
    if is_hexadecimal and len(memory_id) >= 12 and not memory_id.startswith("0000"):
        return memory_id[:8]
    return memory_id


def usual_spelling(kind: str) -> str:
    """People also write `Anti-pattern`."""
    return kind.lower().replace("-", "_")
