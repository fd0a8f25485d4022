"""The record: a memory as JSON, for export, import and every back end.

A reader needs only the fields of version 1, so fields are added and never changed. Whatever a later
version adds is kept in `Memory.extra` and written out again.
"""

import re
import time

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import (
    AUDIENCES,
    COMMIT,
    HANDOFF,
    ID_PATTERN,
    MAX_LINKS,
    ME,
    NOTE,
    RULE,
    SOLUTION,
    TURN,
    Memory,
    Origin,
    Route,
)
from cogniz_hooks.model.rule import rule_from_json, rule_to_json
from cogniz_hooks.parsing.fingerprints import checked_evidence
from cogniz_hooks.system.clock import from_iso, to_iso
from cogniz_hooks.system.json_fields import JsonObject, object_in, text_in, texts_in

VERSION = 2
KIND_PATTERN = r"[a-z][a-z_]{0,39}"

FIRST_FIELDS = "id kind text files created_at session branch agent author audience supersedes earlier".split()
_KNOWN_FIELDS = {
    *FIRST_FIELDS,
    "teammate",
    "version",
    "origin",
    "parts",
    "task",
    "derives_from",
    "evidence",
    "document",
    "rule",
}
_ORIGINS = {origin.value: origin for origin in Origin}


def summary_of(memory: Memory) -> JsonObject:
    """The fields that `--json` and the page show."""
    summary: JsonObject = {
        "id": memory.id,
        "kind": memory.kind,
        "text": memory.text,
        "files": memory.files,
        "created_at": to_iso(memory.created_at),
        "session": memory.session or None,
        "branch": memory.branch or None,
        "agent": memory.agent or None,
        "author": memory.author or None,
        "audience": memory.audience,
        "supersedes": memory.supersedes or None,
        "earlier": memory.corrected_ids[1:],
        "teammate": memory.owner if memory.is_a_teammates else None,
        "origin": memory.origin.value,
        "task": memory.task or None,
        "derives_from": memory.derives_from,
    }
    if memory.rule:
        summary["rule"] = rule_to_json(memory.rule)
    return summary


def to_record(memory: Memory) -> JsonObject:
    return {
        **summary_of(memory),
        "version": VERSION,
        "parts": [part.kind for part in memory.parts],
        "evidence": checked_evidence(memory.evidence or {}) or None,
        "document": memory.document or None,
        **memory.extra,
    }


def from_record(record: JsonObject, route: Route) -> Memory:
    """The record must have an id. Any other field that is missing or malformed gets its default."""
    memory = Memory(
        id=record["id"],
        parts=turn.plain(text_in(record, "text").strip()),
        created_at=_moment(text_in(record, "created_at")),
        origin=Origin.CAPTURE,
        files=texts_in(record, "files"),
        session=text_in(record, "session"),
        branch=text_in(record, "branch"),
        agent=text_in(record, "agent"),
        author=text_in(record, "author"),
        task=_id_in(record, "task"),
        document=_id_in(record, "document"),
        supersedes=_id_in(record, "supersedes"),
        earlier=_ids_in(record, "earlier"),
        derives_from=_ids_in(record, "derives_from"),
        evidence=checked_evidence(object_in(record, "evidence")) or None,
        extra={name: value for name, value in record.items() if name not in _KNOWN_FIELDS},
        route=route,
    )
    kind, audience, origin = text_in(record, "kind"), text_in(record, "audience"), text_in(record, "origin")
    memory.kind = kind if re.fullmatch(KIND_PATTERN, kind) else NOTE
    memory.audience = audience if audience in AUDIENCES else ME
    if memory.kind == RULE:
        memory.rule = rule_from_json(object_in(record, "rule") or {"files": memory.files})
    part_kinds = texts_in(record, "parts")
    if memory.kind in (TURN, SOLUTION) or part_kinds not in ([], [turn.PLAIN]):
        memory.parts = _parts_of(memory.text, part_kinds)

    if not origin or memory.kind in (TURN, COMMIT):
        memory.origin = _likely_origin(memory)
    elif origin in _ORIGINS:
        memory.origin = _ORIGINS[origin]
    else:
        memory.extra["origin"] = origin  # Until we know it, it is as private as what is captured.
    return memory


def _likely_origin(memory: Memory) -> Origin:
    """For a record of version 1, which does not say. In doubt it is captured, which uploads the least."""
    if memory.kind == COMMIT:
        return Origin.GIT
    if memory.kind == TURN or (memory.kind in (SOLUTION, HANDOFF) and memory.session):
        return Origin.CAPTURE
    if not memory.agent:
        return Origin.USER
    # An agent's own notes have no author.
    return Origin.AGENT if memory.author else Origin.CAPTURE


def _parts_of(text: str, kinds: list[str]) -> list[turn.Part]:
    """Split the text at its labels. `kinds` counts only if it still fits, since people edit the text."""
    parts = _split_at_labels(text)
    if len(kinds) != len(parts):
        return parts
    typed = []
    for part, kind in zip(parts, kinds, strict=True):
        if kind in turn.LABELS and turn.LABELS[kind] == turn.LABELS.get(part.kind):
            typed.append(turn.Part(kind, part.text))
        elif kind not in turn.LABELS and re.fullmatch(KIND_PATTERN, kind):
            typed.append(turn.Part(kind, str(part)))
        else:
            typed.append(part)
    return typed


def _split_at_labels(text: str) -> list[turn.Part]:
    blocks: list[tuple[str, list[str]]] = []
    kind = ""
    for line in text.split("\n"):
        label, separator, rest = line.partition(": ")
        if separator and label in turn.KINDS_BY_LABEL:
            kind = turn.KINDS_BY_LABEL[label]
            blocks.append((kind, [rest]))
        elif not kind or (kind == turn.CHANGED and line[:1] not in ("", " ", "+", "-")):
            # Changes may be uploaded, so nothing that is not plainly an excerpt counts as one.
            kind = turn.PLAIN
            blocks.append((kind, [line]))
        elif kind == turn.PLAIN:
            blocks[-1][1].append(line)
        else:
            blocks[-1][1].append(line.removeprefix("  "))
    return [turn.Part(kind, "\n".join(lines)) for kind, lines in blocks]


def _moment(text: str) -> float:
    try:
        return from_iso(text)
    except ValueError:
        return time.time()


def _id_in(record: JsonObject, name: str) -> str:
    value = text_in(record, name)
    return value if re.fullmatch(ID_PATTERN, value) else ""


def _ids_in(record: JsonObject, name: str) -> list[str]:
    return [each for each in texts_in(record, name)[:MAX_LINKS] if re.fullmatch(ID_PATTERN, each)]
