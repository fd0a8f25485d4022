"""Show the OpenAPI description as a page. FastAPI's own page would load scripts from another site."""

import json
from html import escape
from typing import Any

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>cogniz-hooks team server</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="font: 16px/1.5 system-ui; max-width: 60rem; margin: 2rem auto; padding: 0 1rem">
<h1>cogniz-hooks team server</h1><p>For tools: <a href="openapi.json">openapi.json</a>.</p>"""


def render(api: dict[str, Any]) -> str:
    lines = [_HEAD, f"<p>{escape(api['info']['description'])}</p><h2>Routes</h2>"]
    for path, operations in api["paths"].items():
        for method, operation in operations.items():
            lines.append(f"<h3>{method.upper()} {escape(path)}</h3><p>{escape(operation['description'])}</p>")
            for parameter in operation.get("parameters", []):
                name = f"{parameter['name']} ({parameter['in']})"
                lines.append(_field(name, parameter["schema"], parameter["required"]))
            for name, body in {"body": operation.get("requestBody"), **operation["responses"]}.items():
                if body:
                    lines.append(_field(name, body["content"]["application/json"]["schema"], False))
    lines.append("<h2>Objects</h2>")
    for name, schema in api["components"]["schemas"].items():
        lines.append(f'<h3 id="{escape(name)}">{escape(name)}</h3>')
        for field, field_schema in schema["properties"].items():
            lines.append(_field(field, field_schema, field in schema.get("required", [])))
    return "\n".join(lines)


def _field(name: str, schema: dict[str, Any], is_required: bool) -> str:
    facts = json.dumps({key: value for key, value in schema.items() if key != "title"})
    facts = facts.replace("#/components/schemas/", "")
    if is_required:
        name += ", required"
    return f"<div><b>{escape(name)}</b> <code>{escape(facts)}</code></div>"
