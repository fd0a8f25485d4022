"""A record as a back end holds it: its text, and our own facts as metadata and as a footer.

Metadata may not come back and markup may not survive, so the footer is one line of plain ASCII. The
record's first fields stand in it by name. All later ones are in `more`, as base64 of JSON, which a reader
of version 1 passes over.
"""

import json
import re
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import dataclass, replace
from urllib.parse import quote, unquote

from cogniz_hooks.model.memory import (
    COMMIT,
    ID_PATTERN,
    ME,
    NOTE,
    TEAM,
    WRITTEN_KINDS,
    Memory,
    Origin,
    Route,
    new_id,
)
from cogniz_hooks.model.record import FIRST_FIELDS, KIND_PATTERN, from_record, to_record
from cogniz_hooks.sync.backends.base import Incoming, Outgoing, Proof
from cogniz_hooks.system.json_fields import JsonObject, object_in, parse_object, text_in, texts_in
from cogniz_hooks.system.text import digest

_SIGN = "cogniz-hooks:"
_FOOTER = re.compile(r"((?: [a-z]+=[^\s=]+)+)\s*")
_TEXT_FACTS = ("session", "branch", "agent", "author", "supersedes")
_HEADER_FACTS = ("id", "kind", "at", "audience", "origin", "project")
_FORGOTTEN, _REPOSITORY = "forgotten", "repository"
_MAX_FOOTER_FILES = 2500
_MAX_CONTENT, _ROOM_FOR_A_SCOPE = 50_000, 100
# Some back ends embed the footer with the text, so only a sample of the evidence is sent.
_MAX_EVIDENCE_LENGTH, _FINGERPRINTS_OF_A_FILE = 900, 4
# It opens the text, so that it survives where the footer is cut off.
_PROBE_PREFIX = "cogniz-hooks-probe-"
_PROBE = re.compile(rf"\s*{_PROBE_PREFIX}[0-9a-f]{{24}}\b")


@dataclass
class Received:
    memory_id: str
    memory: Memory | None  # None for a tombstone.
    audience: str = ME
    repository: str = ""  # A digest that tells apart two repositories with one project name.
    history: str = ""  # Digests of the repository's first commit and of its path on its host.


def outgoing(memory: Memory, repository: str, history: str = "", *, has_footer: bool = True) -> Outgoing:
    """`memory` is as the upload policy lets it go. Without a footer, the metadata carries everything."""
    facts = {
        "id": memory.id,
        "kind": memory.kind,
        "at": f"{memory.created_at:.3f}",
        "audience": memory.audience,
        "origin": repository,
        "history": history,
        **{name: getattr(memory, name) for name in _TEXT_FACTS},
        "earlier": " ".join(memory.corrected_ids[1:]),
    }
    files = ",".join(_escaped(path) for path in memory.files)
    if len(files) > _MAX_FOOTER_FILES:
        files = files[:_MAX_FOOTER_FILES].rpartition(",")[0]
    footer = _footer(facts)
    if files:
        footer += f" files={files}"
    more = _later_fields(memory, room=_MAX_CONTENT - _ROOM_FOR_A_SCOPE - len(memory.text) - len(footer))
    metadata = {name: value for name, value in facts.items() if value} | {"files": _paths(files)}
    if has_footer:
        footer += f" more={more}"
    else:
        metadata["more"] = more
    record = {name: value for name, value in to_record(memory).items() if value not in (None, [])}
    if repository:
        record[_REPOSITORY] = {"origin": repository, "history": history}
    return Outgoing(
        memory.id, memory.text, footer, memory.kind, memory.audience, memory.created_at, metadata, record
    )


def tombstone(memory_id: str, audience: str) -> Outgoing:
    facts = {"id": memory_id, "kind": _FORGOTTEN}
    return Outgoing(memory_id, "", _footer(facts), _FORGOTTEN, TEAM if audience == TEAM else ME, 0, facts)


def probe(text: str) -> Outgoing:
    """A record for testing a back end. No machine takes it for a memory."""
    probe_id = _PROBE_PREFIX + new_id()
    facts = {"id": probe_id, "kind": NOTE}
    text = f"{probe_id} {text}"
    return Outgoing(probe_id, text, _footer(facts), NOTE, ME, time.time(), facts, facts | {"text": text})


def with_fact(record: Outgoing, name: str, value: str) -> Outgoing:
    return replace(record, footer=f"{record.footer} {name}={_escaped(value)}")


def footer_of(content: str) -> tuple[str, dict[str, str]]:
    """The text before the footer, and its facts, still escaped. Another tool's record has no facts."""
    text, sign, rest = content.rpartition(_SIGN)
    footer = _FOOTER.fullmatch(rest)
    if not sign or not footer:
        return content, {}
    return text, dict(pair.split("=") for pair in footer[1].split())


def with_header(content: str) -> str:
    """Repeat the footer's main facts in a first line, for a back end that may cut off the end."""
    _, facts = footer_of(content)
    pairs = [f"{name}={facts[name]}" for name in _HEADER_FACTS if name in facts]
    return f"{_SIGN} {' '.join(pairs)}\n{content}"


def without_header(content: str) -> str:
    """The content as it was. If its footer was cut, the header takes that place."""
    header, _, rest = content.partition("\n")
    before, facts = footer_of(header)
    if before or "id" not in facts or not rest.strip():
        return content
    if facts.items() <= footer_of(rest)[1].items():
        return rest
    text = rest.partition(f"\n\n{_SIGN} id=")[0]
    return f"{text.rstrip()}…\n\n{header}"


def search_term(memory_id: str) -> str:
    """What a substring search finds a memory's copies and tombstone by."""
    return _escaped(memory_id)


def received(record: Incoming) -> Received:
    if _PROBE.match(record.content):
        return Received(_id_for_a_foreign(record), None)
    if record.record:
        return _whole(record.record)
    if record.proof:
        return _proven(record, record.proof)
    text, escaped_facts = footer_of(record.content)
    facts = {name: unquote(value) for name, value in escaped_facts.items()}
    if not re.fullmatch(ID_PATTERN, facts.get("id", "")):
        return _arrival(record, record.content, {"id": _id_for_a_foreign(record)}, [])
    if facts.get("kind") == _FORGOTTEN:
        return Received(facts["id"], None)
    return _arrival(record, text, facts, _paths(escaped_facts.get("files", "")))


def _whole(record: JsonObject) -> Received:
    if "text" not in record:
        return Received(record["id"], None)
    fields = {name: value for name, value in record.items() if name != _REPOSITORY}
    fields["audience"] = TEAM if record.get("audience") == TEAM else ME
    if record.get("kind") == COMMIT:
        fields["kind"] = NOTE
    memory = from_record(fields, Route.REMOTE)
    repository = object_in(record, _REPOSITORY)
    return Received(
        memory.id, memory, memory.audience, text_in(repository, "origin"), text_in(repository, "history")
    )


def _proven(record: Incoming, proof: Proof) -> Received:
    """What the server proves counts. The metadata is only what its writer claimed."""
    memory_id = proof.memory_id if re.fullmatch(ID_PATTERN, proof.memory_id) else _id_for_a_foreign(record)
    if proof.is_forgotten:
        return Received(memory_id, None, proof.audience)
    facts = {name: value for name, value in record.metadata.items() if isinstance(value, str)}
    # A personal back end keeps the user's `team` memories as private ones.
    is_for_the_team = proof.is_mine and facts.get("audience") == TEAM
    facts |= {
        "id": memory_id,
        "audience": TEAM if is_for_the_team else proof.audience,
        "author": proof.author,
    }
    return _arrival(record, record.content, facts, texts_in(record.metadata, "files"))


def _arrival(record: Incoming, text: str, facts: dict[str, str], files: list[str]) -> Received:
    kind = text_in(facts, "kind")
    is_ours = "at" in facts
    if kind == COMMIT or not re.fullmatch(KIND_PATTERN, kind):
        kind = record.category if record.category in WRITTEN_KINDS else NOTE
    fields = _decoded(text_in(facts, "more"))
    fields |= {name: text_in(facts, name) for name in ("id", *_TEXT_FACTS)}
    fields |= {"kind": kind, "text": text, "files": files, "earlier": text_in(facts, "earlier").split()}
    fields["audience"] = TEAM if facts.get("audience") == TEAM else ME
    memory = from_record(fields, Route.REMOTE)
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text_in(facts, "at")):
        memory.created_at = float(facts["at"])
    else:
        memory.created_at = record.stored_at or time.time()
    if not is_ours and memory.origin is Origin.USER:
        memory.origin = Origin.TOOL
    return Received(memory.id, memory, memory.audience, text_in(facts, "origin"), text_in(facts, "history"))


def _later_fields(memory: Memory, room: int) -> str:
    """Encoded. Where the room is short, the least needed go first; the origin always stays."""
    record = to_record(memory)
    fields = {
        name: value for name, value in record.items() if name not in FIRST_FIELDS and value not in (None, [])
    }
    if "evidence" in fields:
        fields["evidence"] = _sample_of(fields["evidence"])
    for name in ("evidence", *memory.extra.keys() - {"origin"}, "parts", "derives_from"):
        if len(_encoded(fields)) <= room:
            break
        fields.pop(name, None)
    return _encoded(fields)


def _sample_of(evidence: JsonObject) -> JsonObject:
    sample: JsonObject = {}
    for path, fingerprints in evidence.items():
        sample[path] = dict(fingerprints)
        sample[path].pop("traces", None)
        for name in fingerprints.keys() & {"added", "removed"}:
            sample[path][name] = fingerprints[name][:_FINGERPRINTS_OF_A_FILE]
        if len(json.dumps(sample)) > _MAX_EVIDENCE_LENGTH:
            del sample[path]
    return sample


def _encoded(fields: JsonObject) -> str:
    return urlsafe_b64encode(json.dumps(fields, separators=(",", ":")).encode()).decode().rstrip("=")


def _decoded(more: str) -> JsonObject:
    try:
        return parse_object(urlsafe_b64decode(more + "=="))
    except ValueError:
        return {}


def _id_for_a_foreign(record: Incoming) -> str:
    return digest("remote", record.remote_id)


def _paths(joined: str) -> list[str]:
    return [unquote(path) for path in joined.split(",") if path]


def _footer(facts: dict[str, str]) -> str:
    return _SIGN + "".join(f" {name}={_escaped(value)}" for name, value in facts.items() if value)


def _escaped(value: str) -> str:
    return quote(value, safe="/@+#")
