"""Read JSON that another program wrote, in which any field may be missing or of another type."""

import json
from typing import Any

JsonObject = dict[str, Any]


def parse_object(data: bytes | str) -> JsonObject:
    """An empty object for anything else, such as a half-written line."""
    if isinstance(data, bytes):
        data = data.decode("utf-8-sig", "replace")
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def field_in(data: object, name: str) -> Any:
    return data.get(name) if isinstance(data, dict) else None


def text_in(data: object, name: str) -> str:
    value = field_in(data, name)
    return value if isinstance(value, str) else ""


def number_in(data: object, name: str) -> float | None:
    value = field_in(data, name)
    return value if type(value) in (int, float) else None


def object_in(data: object, name: str) -> JsonObject:
    value = field_in(data, name)
    return value if isinstance(value, dict) else {}


def objects_in(data: object, name: str) -> list[JsonObject]:
    return only_objects(field_in(data, name))


def texts_in(data: object, name: str) -> list[str]:
    items = field_in(data, name)
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, str)]


def only_objects(items: object) -> list[JsonObject]:
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, dict)]
