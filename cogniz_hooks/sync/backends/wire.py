"""A memory as a back end holds it: its text, and a footer with our own facts.

Metadata may not come back and markup may not survive, so the footer is one line of plain ASCII.
"""

import re
import time
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from cogniz_hooks.model.memory import ID_PATTERN, ME, NOTE, TEAM, TURN, WRITTEN_KINDS, Memory, new_id
from cogniz_hooks.sync.backends.base import Incoming, Outgoing, Proof
from cogniz_hooks.system.text import digest

_SIGN = "cogniz-hooks:"
_FOOTER = re.compile(r"((?: [a-z]+=[^\s=]+)+)\s*")
_TEXT_FACTS = ("session", "branch", "agent", "author", "supersedes", "earlier")
_FORGOTTEN = "forgotten"
_MAX_FOOTER_FILES = 2500
# It opens the text, so that it survives where the footer is cut off.
_PROBE_MARK = "cogniz-hooks-probe-"
_PROBE = re.compile(rf"\s*{_PROBE_MARK}[0-9a-f]{{24}}\b")


@dataclass
class Received:
    memory_id: str
    memory: Memory | None  # None for a tombstone.
    audience: str = ME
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
    metadata = {name: value for name, value in facts.items() if value} | {"files": _paths(files)}
    return Outgoing(memory.id, text, footer, memory.kind, memory.audience, memory.created_at, metadata)


def tombstone(memory_id: str, audience: str) -> Outgoing:
    facts = {"id": memory_id, "kind": _FORGOTTEN}
    return Outgoing(memory_id, "", _footer(facts), _FORGOTTEN, TEAM if audience == TEAM else ME, 0, facts)


def probe(text: str) -> Outgoing:
    """A record for testing a back end. No machine takes it for a memory."""
    probe_id = _PROBE_MARK + new_id()
    facts = {"id": probe_id, "kind": NOTE}
    return Outgoing(probe_id, f"{probe_id} {text}", _footer(facts), NOTE, ME, time.time(), facts)


def with_fact(record: Outgoing, name: str, value: str) -> Outgoing:
    return replace(record, footer=f"{record.footer} {name}={_escaped(value)}")


def footer_of(content: str) -> tuple[str, dict[str, str]]:
    """The text before the footer and its facts, still escaped. There are none in another tool's record."""
    text, sign, rest = content.rpartition(_SIGN)
    footer = _FOOTER.fullmatch(rest) if sign else None
    return (text, dict(pair.split("=") for pair in footer[1].split())) if footer else (content, {})


def search_term(memory_id: str) -> str:
    """What a substring search finds a memory's copies and tombstone by."""
    return _escaped(memory_id)


def received(record: Incoming) -> Received:
    if _PROBE.match(record.content):
        return Received(digest("remote", record.remote_id), None)
    if record.proof:
        return _proven(record, record.proof)
    text, pairs = footer_of(record.content)
    facts = {name: unquote(value) for name, value in pairs.items()}
    if not re.fullmatch(ID_PATTERN, facts.get("id", "")):
        return _arrival(record, record.content, {"id": digest("remote", record.remote_id)}, [])
    if facts.get("kind") == _FORGOTTEN:
        return Received(facts["id"], None)
    return _arrival(record, text, facts, _paths(pairs.get("files", "")))


def _proven(record: Incoming, proof: Proof) -> Received:
    """The metadata is whatever its writer claimed."""
    is_an_id = re.fullmatch(ID_PATTERN, proof.memory_id)
    memory_id = proof.memory_id if is_an_id else digest("remote", record.remote_id)
    if proof.is_forgotten:
        return Received(memory_id, None, proof.audience)
    facts = {name: value for name, value in record.metadata.items() if isinstance(value, str)}
    files = record.metadata.get("files")
    paths = [path for path in files if isinstance(path, str)] if isinstance(files, list) else []
    facts |= {"id": memory_id, "audience": proof.audience, "author": proof.author}
    return _arrival(record, record.content, facts, paths)


def _arrival(record: Incoming, text: str, facts: dict[str, str], files: list[str]) -> Received:
    at, kind = facts.get("at", ""), facts.get("kind", "")
    if kind not in (TURN, *WRITTEN_KINDS):
        kind = record.category if record.category in WRITTEN_KINDS else NOTE
    memory = Memory(
        id=facts["id"],
        kind=kind,
        text=text.strip(),
        files=files,
        created_at=float(at) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", at) else record.stored_at or time.time(),
        audience=TEAM if facts.get("audience") == TEAM else ME,
        source="remote",
    )
    for name in _TEXT_FACTS:
        setattr(memory, name, facts.get(name, ""))
    if not re.fullmatch(ID_PATTERN, memory.supersedes):
        memory.supersedes = ""
    return Received(memory.id, memory, memory.audience, facts.get("origin", ""))


def _paths(joined: str) -> list[str]:
    return [unquote(path) for path in joined.split(",") if path]


def _footer(facts: dict[str, str]) -> str:
    return _SIGN + "".join(f" {name}={_escaped(value)}" for name, value in facts.items() if value)


def _escaped(value: str) -> str:
    return quote(value, safe="/@+#")
