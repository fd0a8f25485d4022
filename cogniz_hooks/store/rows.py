"""A memory as a row of the table `memories`."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any

from cogniz_hooks.model import turn
from cogniz_hooks.model.memory import PROGRESS, RULE, TURN, Memory, Origin, Route
from cogniz_hooks.model.rule import rule_from_json, rule_to_json
from cogniz_hooks.system.json_fields import parse_object

_PLAIN_COLUMNS = """id kind created_at session branch agent author audience task supersedes document
    owner disputed_by sealed""".split()
_JSON_COLUMNS = ["files", "earlier", "derives_from", "evidence", "extra"]
COLUMNS = ["row", "origin", "route", "parts", "rule", *_PLAIN_COLUMNS, *_JSON_COLUMNS]


def to_row(memory: Memory) -> dict[str, Any]:
    """By column, without `row`, which SQLite chooses."""
    row = {name: getattr(memory, name) for name in _PLAIN_COLUMNS}
    for name in _JSON_COLUMNS:
        row[name] = json.dumps(getattr(memory, name))
    row["parts"] = json.dumps([[part.kind, part.text] for part in memory.parts], ensure_ascii=False)
    row["rule"] = json.dumps(rule_to_json(memory.rule) if memory.rule else {})
    row["origin"] = memory.origin.value
    row["route"] = memory.route.value
    row["is_bare"] = is_bare(memory)
    return row


def from_row(row: Mapping[str, Any]) -> Memory:
    fields = {name: row[name] for name in _PLAIN_COLUMNS}
    try:
        for name in _JSON_COLUMNS:
            fields[name] = json.loads(row[name])
        parts = [turn.Part(kind, text) for kind, text in json.loads(row["parts"])]
        origin, route = Origin(row["origin"]), Route(row["route"])
    except (ValueError, TypeError):
        raise sqlite3.DatabaseError("a memory is damaged") from None
    if row["kind"] == RULE:
        fields["rule"] = rule_from_json(parse_object(row["rule"]))
    return Memory(row=row["row"], parts=parts, origin=origin, route=route, **fields)


def is_bare(memory: Memory) -> bool:
    """Whether it could answer no question: a mere prompt, a switch of branch, or a rule not in force."""
    if memory.rule:
        return not memory.rule.is_in_force
    if memory.kind == PROGRESS:
        return memory.origin is Origin.GIT
    return memory.kind == TURN and turn.is_only_a_request(memory.parts)
