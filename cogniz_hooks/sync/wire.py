"""A memory as a back end holds it: its text, and a footer with our own facts.

Metadata may not come back and markup may not survive, so the footer is one line of plain ASCII.
"""

import re
import time
from dataclasses import dataclass
from urllib.parse import quote, unquote

from cogniz_hooks.memory import AUDIENCES, ID_PATTERN, LOCAL, ME, NOTE, TURN, WRITTEN_KINDS, Memory
from cogniz_hooks.sync.backend import Incoming, Outgoing
from cogniz_hooks.text import digest

_SIGN = "cogniz-hooks:"
_FOOTER = re.compile(r"((?: [a-z]+=[^\s=]+)+)\s*")
_TEXT_FACTS = ("session", "branch", "agent", "author", "supersedes")
_FORGOTTEN = "forgotten"
_MAX_FOOTER_FILES = 2500


@dataclass
class Received:
    memory_id: str
    memory: Memory | None  # None for a tombstone.
    origin: str = ""


def outgoing(memory: Memory, text: str, origin: str) -> Outgoing:
    facts = {
        "id": memory.id,
        "kind": memory.kind,
        "at": f"{memory.created_at:.3f}",
        "audience": memory.audience,
        "origin": origin,
        **{name: getattr(memory, name) for name in _TEXT_FACTS},
    }
    files = ",".join(_escaped(path) for path in memory.files)
    if len(files) > _MAX_FOOTER_FILES:
        files = files[:_MAX_FOOTER_FILES].rpartition(",")[0]
    footer = _footer(facts) + (f" files={files}" if files else "")
    metadata = {name: value for name, value in facts.items() if value} | {"files": memory.files}
    return Outgoing(memory.id, f"{text}\n\n{footer}", memory.kind, metadata)


def tombstone(memory_id: str) -> Outgoing:
    facts = {"id": memory_id, "kind": _FORGOTTEN}
    return Outgoing(memory_id, _footer(facts), _FORGOTTEN, facts)


def search_term(memory_id: str) -> str:
    """What a substring search finds a memory's copies and tombstone by."""
    return _escaped(memory_id)


def received(record: Incoming) -> Received:
    text, sign, rest = record.content.rpartition(_SIGN)
    footer = _FOOTER.fullmatch(rest) if sign else None
    facts = dict(pair.split("=") for pair in footer[1].split()) if footer else {}
    memory_id = unquote(facts.get("id", ""))
    if not re.fullmatch(ID_PATTERN, memory_id):
        return _from_another_client(record)
    if facts.get("kind") == _FORGOTTEN:
        return Received(memory_id, None)
    at, audience = facts.get("at", ""), facts.get("audience", ME)
    memory = Memory(
        id=memory_id,
        kind=_kind(facts.get("kind", ""), (TURN, *WRITTEN_KINDS)),
        text=text.strip(),
        files=[unquote(path) for path in facts.get("files", "").split(",") if path],
        created_at=float(at) if re.fullmatch(r"\d+(\.\d+)?", at) else record.stored_at or time.time(),
        audience=audience if audience in AUDIENCES and audience != LOCAL else ME,
        source="remote",
    )
    for name in _TEXT_FACTS:
        setattr(memory, name, unquote(facts.get(name, "")))
    if not re.fullmatch(ID_PATTERN, memory.supersedes):
        memory.supersedes = ""
    return Received(memory_id, memory, facts.get("origin", ""))


def _from_another_client(record: Incoming) -> Received:
    memory = Memory(
        id=digest("remote", record.remote_id),
        kind=_kind(record.category, WRITTEN_KINDS),
        text=record.content,
        created_at=record.stored_at or time.time(),
        source="remote",
    )
    return Received(memory.id, memory)


def _kind(name: str, allowed: tuple[str, ...]) -> str:
    return name if name in allowed else NOTE


def _footer(facts: dict[str, str]) -> str:
    return _SIGN + "".join(f" {name}={_escaped(value)}" for name, value in facts.items() if value)


def _escaped(value: str) -> str:
    return quote(value, safe="/@+#")
