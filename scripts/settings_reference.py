"""Write the tables of settings in docs/configuration.md from cogniz_hooks/config/schema.py."""

import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from cogniz_hooks.config.schema import Account, Config, Variables, fields_of

PAGE = Path(__file__).resolve().parents[1] / "docs" / "configuration.md"


def current_page() -> str:
    """The page with both tables as the schema gives them."""
    page = PAGE.read_text(encoding="utf-8")
    for name, rows in (("variables", _variable_rows()), ("keys", _key_rows())):
        start, end = f"<!-- {name}: written by scripts/settings_reference.py -->\n", f"<!-- end of {name} -->"
        before, _, rest = page.partition(start)
        page = before + start + "".join(f"| {' | '.join(row)} |\n" for row in rows) + rest[rest.index(end) :]
    return page


def _variable_rows() -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Variable", "Meaning"), ("---", "---")]
    for name, field in Variables.model_fields.items():
        meaning = f"As `cogniz.{name}`." if name in Account.model_fields else _meaning(field)
        rows.append((f"`COGNIZ_{name.upper()}`", meaning))
    return rows


def _key_rows() -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("Key", "Default", "Meaning"), ("---", "---", "---")]
    fields = fields_of(Config)
    sections = {path[:-1] for path in fields}
    for path, field in fields.items():
        if path not in sections:
            key = ".".join(path).replace("mappings.", "mappings[].")
            rows.append((f"`{key}`", _default(field), _meaning(field)))
    return rows


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, "", []):
        return ""
    if isinstance(field.default, list):
        return ", ".join(field.default)
    return "`" + json.dumps(field.default).strip('"') + "`"


def _meaning(field: FieldInfo) -> str:
    assert field.description, "every setting needs a docstring"
    meaning = re.sub(r"\s+", " ", field.description)
    if get_origin(field.annotation) is Literal:
        meaning += " Either " + " or ".join(f"`{value}`" for value in get_args(field.annotation)) + "."
    limits = {
        name: getattr(each, name) for each in field.metadata for name in ("ge", "le") if hasattr(each, name)
    }
    if "le" in limits:
        meaning += f" From {limits['ge']:,} to {limits['le']:,}."
    return meaning


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
