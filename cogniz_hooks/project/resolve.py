"""Merge the sources of configuration into what a snapshot holds. This is the slow path."""

import getpass
from pathlib import Path
from typing import Any

from cogniz_hooks.config import globs, ledger, trust
from cogniz_hooks.config.connection import choose_connection, key_pointer, login_layer
from cogniz_hooks.config.paths import in_home
from cogniz_hooks.config.schema import Config, Mapping
from cogniz_hooks.config.sources import Layer, flattened, read_dotenv, read_environment, read_json
from cogniz_hooks.project import registry
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.text import clean, one_line

# A project's list must not silently lift the exclusions and mappings in the user's own file.
_ADDED_UP = ("hooks.auto_save.exclude_patterns", "projects.mappings")


def build_settings(place: Place, project_files: list[str]) -> dict[str, Any]:
    in_project = [read_dotenv(Path(project_files[0])), read_json(Path(project_files[1]))]
    at_home = [read_dotenv(Path(in_home(".env"))), read_json(Path(in_home("config.json")))]
    environment = read_environment()
    vetted = [trust.withhold_unapproved(layer, place) for layer in in_project]
    above_login = [environment, *(layer for layer, _ in vetted)]
    values = _merged([*above_login, *at_home])
    every_layer = [environment, *in_project, *at_home, *map(login_layer, ledger.read(ledger.LOGINS))]

    def project(identity: registry.Identity, mapping: Mapping | None, *, is_named: bool) -> dict[str, Any]:
        file_types = values["hooks.auto_save.file_types"]
        if mapping and mapping.save_files is not None:
            file_types = mapping.save_files
        choice = choose_connection(above_login, login_layer(identity.store_id), at_home, as_read=in_project)
        return {
            **vars(identity),
            "title": (mapping and mapping.cogniz_project_name) or identity.name,
            "is_named": is_named,
            "directories": mapping and globs.compile_directory_pattern(mapping.directory_pattern),
            "file_types": globs.compile_file_types(file_types),
            "configured_backend": choice.configured_backend,
            "configured_scopes": choice.configured_scopes,
            "configured_urls": choice.configured_urls,
            "connection": choice.connection,
            "questions": [question for _, question in vetted if question] + choice.questions,
            "warnings": choice.warnings,
        }

    forced = values.get("project_id", "")
    fallback_name = forced or ("" if values["projects.auto-detect"] else values.get("cogniz.default_project"))
    fallback = registry.named(fallback_name) if fallback_name else registry.detected(place)
    choices = []
    for mapping in map(Mapping.model_validate, values["projects.mappings"]):
        name = forced or mapping.cogniz_project_id
        identity = registry.named(name) if name else fallback
        choices.append(project(identity, mapping, is_named=bool(name or fallback_name)))
    choices.append(project(fallback, None, is_named=bool(fallback_name)))

    return {
        "disabled": values.get("disable", False),
        "debug": values.get("debug", False),
        "show_status": values["hooks.show_status"],
        "adopts_folder_project": values["projects.auto-detect"],
        "markdown_folder": values.get("export.markdown", ""),
        "mcp_audience": values["mcp.audience"],
        "author": _author(place),
        "keys": [key_pointer(layer) for layer in every_layer if "cogniz.api_key" in layer.values],
        "files": [layer.origin for layer in (*in_project, *at_home) if layer.values],
        "session_start": _section(values, "hooks.session_start."),
        "search_memories": _section(values, "hooks.search_memories."),
        "history": _section(values, "history."),
        "auto_save": {
            **_section(values, "hooks.auto_save."),
            "excluded": globs.compile_globs(values["hooks.auto_save.exclude_patterns"]),
            "sensitive": globs.compile_globs(globs.SENSITIVE, ignore_case=True),
            "generated": globs.compile_globs(globs.GENERATED),
        },
        "projects": choices,
    }


def _merged(layers: list[Layer]) -> dict[str, Any]:
    values = flattened(Config().model_dump(by_alias=True))
    for layer in reversed(layers):
        values.update(layer.values)
    for key in _ADDED_UP:
        values[key] = [item for layer in layers for item in layer.values.get(key, [])]
    return values


def _section(values: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {key.removeprefix(prefix): value for key, value in values.items() if key.startswith(prefix)}


def _author(place: Place) -> str:
    if place.checkout and (name := place.checkout.ask("config", "user.name")):
        return one_line(clean(name))
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
