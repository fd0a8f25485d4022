"""Write the reference of settings in docs/configuration.md, and of commands in docs/commands.md."""

import inspect
import json
import re
from pathlib import Path
from typing import Literal, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from cogniz_hooks.cli import commands
from cogniz_hooks.config.schema import Account, Config, Variables, fields_of

_DOCS = Path(__file__).resolve().parents[1] / "docs"


def current_pages() -> dict[Path, str]:
    """Each page, with its generated parts as the code gives them now."""
    generated = {
        "configuration.md": {"variables": _table(_variable_rows()), "keys": _table(_key_rows())},
        "commands.md": {"commands": _subcommands(click.Context(commands, info_name="cogniz-hooks"))},
    }
    pages = {}
    for file, parts in generated.items():
        page = (_DOCS / file).read_text(encoding="utf-8")
        for name, part in parts.items():
            start, end = f"<!-- {name}: written by scripts/references.py -->\n", f"<!-- end of {name} -->"
            page = page[: page.index(start)] + start + part + page[page.index(end) :]
        pages[_DOCS / file] = page
    return pages


def _table(rows: list[tuple[str, ...]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def _subcommands(context: click.Context) -> str:
    """A section for each command below this one."""
    group, text = context.command, ""
    if isinstance(group, click.Group):
        for name in group.list_commands(context):
            command = group.get_command(context, name)
            if not command.hidden:
                inner = click.Context(command, context, name)
                text += _command_section(inner) + _subcommands(inner)
    return text


def _command_section(context: click.Context) -> str:
    command = context.command
    title = context.command_path.removeprefix("cogniz-hooks ")
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    text = f"\n### {title}\n\n`{usage}`\n\n{inspect.cleandoc(command.help)}\n"
    rows = []
    for option in command.params:
        if isinstance(option, click.Option) and not option.hidden:
            assert option.help, f"{option.opts[0]} of {title} needs a help text"
            spelling, meaning = (
                re.sub(r"\s+", " ", each).replace("|", r"\|") for each in option.get_help_record(context)
            )
            rows.append((f"`{spelling}`", meaning.replace("<=", "≤").replace(">=", "≥")))
    if rows:
        text += "\n" + _table([("Option", "Meaning"), ("---", "---"), *rows])
    return text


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
    for path, page in current_pages().items():
        path.write_text(page, encoding="utf-8")
