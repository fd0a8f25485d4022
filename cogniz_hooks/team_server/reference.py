"""The OpenAPI description as a page that needs no script and no other site."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

Json = dict[str, Any]

_STYLE = """
:root { color-scheme: light dark }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h3 { font-family: ui-monospace, monospace; margin: 2rem 0 0; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% }
td { border-top: 1px solid #8884; padding: .25rem 1rem .25rem 0; vertical-align: top }
"""
_BOUNDS = ("default", "minimum", "maximum", "maxLength", "maxItems", "pattern")


def page(api: Json) -> str:
    title = escape(api["info"]["title"])
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{_STYLE}</style><h1>{title}</h1>',
        f'<p>{_prose(api["info"])} For tools: <a href="openapi.json">openapi.json</a>.</p><h2>Routes</h2>',
    ]
    for path, operations in api["paths"].items():
        for method, operation in operations.items():
            parts.append(f"<h3>{method.upper()} {escape(path)}</h3><p>{_prose(operation)}</p>")
            parts.append(_table(_rows_of(operation)))
    parts.append("<h2>Objects</h2>")
    for name, schema in api["components"]["schemas"].items():
        required = schema.get("required", [])
        fields = (_field(field, each, field in required) for field, each in schema["properties"].items())
        parts.append(f'<h3 id="{escape(name)}">{escape(name)}</h3>{_table(fields)}')
    return "\n".join(parts)


def _rows_of(operation: Json) -> Iterator[tuple[str, str, str]]:
    for each in operation.get("parameters", []):
        yield _field(f"{each['name']} ({each['in']})", each["schema"], each["required"])
    if body := operation.get("requestBody"):
        yield _field("body", body["content"]["application/json"]["schema"], is_required=True)
    for status, reply in operation["responses"].items():
        yield f"→ {status}", _type(reply["content"]["application/json"]["schema"]), _prose(reply)


def _field(name: str, schema: Json, is_required: bool) -> tuple[str, str, str]:
    variants = [schema, *schema.get("anyOf", [])]
    bounds = [f"{bound} {each[bound]}" for each in variants for bound in _BOUNDS if each.get(bound)]
    notes = escape(", ".join(["required"] * is_required + bounds))
    return f"<code>{escape(name)}</code>", _type(schema), f"{_prose(schema)} {notes}"


def _type(schema: Json) -> str:
    if reference := schema.get("$ref"):
        name = escape(reference.rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "items" in schema:
        return f"array of {_type(schema['items'])}"
    return escape(" | ".join(schema.get("enum", [])) or schema.get("type", "any"))


def _prose(described: Json) -> str:
    pieces = escape(described.get("description", "")).split("`")
    return "".join(f"<code>{piece}</code>" if at % 2 else piece for at, piece in enumerate(pieces))


def _table(rows: Iterable[tuple[str, str, str]]) -> str:
    return "<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>"
