"""Read and validate each source of configuration on its own, so that a fault can name its file."""

import difflib
import io
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from dotenv.parser import parse_stream
from pydantic import BaseModel, ValidationError

from cogniz_hooks.config.schema import Account, Config, Variables, fields_of
from cogniz_hooks.config.text_files import parse_json, read_text
from cogniz_hooks.system.errors import ConfigFault
from cogniz_hooks.system.text import clip, one_line

ENVIRONMENT = "the environment"

_PREFIX = "COGNIZ_"
_VARIABLE_KEYS = {name: f"cogniz.{name}" for name in Account.model_fields}
_VARIABLES = {_PREFIX + name.upper(): name for name in Variables.model_fields}
_REMARKS = ("_", "$", "//", "#", "comment", "description")

Model = TypeVar("Model", bound=BaseModel)


@dataclass
class Layer:
    """What one source sets, by dotted key. The variables with no JSON twin keep their bare names."""

    origin: str
    values: dict[str, Any] = field(default_factory=dict)


def read_environment() -> Layer:
    given = {name: os.environ[name] for name in _VARIABLES if os.environ.get(name)}
    return _variables_layer(ENVIRONMENT, given)


def read_dotenv(path: Path) -> Layer:
    given = {}
    for binding in parse_stream(io.StringIO(read_text(path))):
        source = binding.original.string
        if (binding.error or (binding.key and binding.value is None)) and _PREFIX in source.upper():
            blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
            raise ConfigFault(f"{path}: line {binding.original.line + blank_lines} is not NAME=value")
        name = (binding.key or "").upper()
        if name == "COGNIZ_HOME" and binding.value:
            raise ConfigFault(f"{path}: COGNIZ_HOME can only be set in the environment")
        if binding.value and _is_meant_for_us(name):
            given[name] = binding.value
    return _variables_layer(str(path), given)


def read_json(path: Path) -> Layer:
    def without_remarks(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        kept: dict[str, Any] = {}
        for key, value in pairs:
            if key in kept:
                raise ConfigFault(f'{path}: "{key}" is given twice')
            if value is not None and not key.startswith(_REMARKS):
                kept[key] = value
        return kept

    config = _validated(str(path), Config, parse_json(path, without_remarks))
    return Layer(str(path), flattened(config.model_dump(by_alias=True, exclude_unset=True)))


def flattened(tree: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Empty strings count as unset."""
    flat = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            flat.update(flattened(value, f"{prefix}{key}."))
        elif value != "":
            flat[prefix + key] = value
    return flat


def _is_meant_for_us(name: str) -> bool:
    """Other Cogniz clients have variables of their own, so only near misses count as ours."""
    return name != "COGNIZ_PROJECT_NAME" and bool(difflib.get_close_matches(name, _VARIABLES, cutoff=0.85))


def _variables_layer(origin: str, given: dict[str, str]) -> Layer:
    fields = {}
    for name, value in given.items():
        if name not in _VARIABLES:
            raise ConfigFault(f"{origin}: unknown variable {name}{_suggestion(name, _VARIABLES)}")
        fields[_VARIABLES[name]] = value
    values = flattened(_validated(origin, Variables, fields).model_dump(exclude_unset=True))
    return Layer(origin, {_VARIABLE_KEYS.get(name, name): value for name, value in values.items()})


def _validated(origin: str, model: type[Model], data: Mapping[str, object]) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        problems = error.errors()
    # A misspelling explains the "missing key" that may come with it. No value is shown: it may be a key.
    for problem in problems:
        if problem["type"] == "extra_forbidden":
            raise ConfigFault(
                f"{origin}: unknown key {_dotted(problem['loc'])}{_nearest_key(problem['loc'])}"
            )
    key, cause = _dotted(problems[0]["loc"]), problems[0]["msg"].removeprefix("Value error, ")
    if problems[0]["type"] == "model_type":
        cause = "must be an object"
    if model is Variables:
        key = _PREFIX + key.upper()
    raise ConfigFault(f"{origin}: {key}: {cause}")


def _dotted(location: tuple[int | str, ...]) -> str:
    return clip(one_line(".".join(map(str, location))), 100)


def _nearest_key(location: tuple[int | str, ...]) -> str:
    *section, name = (step for step in location if isinstance(step, str))
    keys = list(fields_of(Config))
    elsewhere = [".".join(key) for key in keys if key[-1] == name]
    if len(elsewhere) == 1:
        return f"; did you mean {elsewhere[0]}?"
    return _suggestion(name, [key[-1] for key in keys if list(key[:-1]) == section])


def _suggestion(name: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(name, list(known), n=1, cutoff=0)
    return f"; did you mean {nearest[0]}?" if nearest else ""
