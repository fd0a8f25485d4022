"""Merge the sources of configuration into the settings of one folder. This is the slow path."""

import getpass
import os
from pathlib import Path
from typing import Any

from cogniz_hooks.config import globs, ledger, settings, trust
from cogniz_hooks.config.connection import (
    choose_connection,
    choose_for_the_personal_store,
    key_pointer,
    login_layer,
)
from cogniz_hooks.config.paths import PERSONAL, PERSONAL_NAME, in_home
from cogniz_hooks.config.schema import Config, Mapping
from cogniz_hooks.config.sources import Layer, flattened, read_dotenv, read_environment, read_json
from cogniz_hooks.project.identity import Identity, Names, identify
from cogniz_hooks.project.locate import Place
from cogniz_hooks.system.git import run_git
from cogniz_hooks.system.text import clean, one_line

# A project's list must not silently lift the exclusions and mappings in the user's own file.
_ADDED_UP = ("hooks.auto_save.exclude_patterns", "projects.mappings")

Values = dict[str, Any]  # By dotted key.


def build_settings(place: Place, subfolder_mapping: int | None) -> settings.Settings:
    """The settings of the root, or of the subfolders that the mapping at that position claims."""
    dotenv_file, json_file = map(Path, place.config_files())
    environment = read_environment()
    as_read = [read_dotenv(dotenv_file), read_json(json_file)]
    at_home = [read_dotenv(Path(in_home(".env"))), read_json(Path(in_home("config.json")))]
    approved, questions = trust.withhold_unapproved(as_read, place.main_root)
    values = _merged([environment, *approved, *at_home])

    mappings = [] if place.is_personal else _mappings(values)
    mapping = _mapping_of_root(place, mappings) if subfolder_mapping is None else mappings[subfolder_mapping]
    names = _names(place, values)
    # A name that awaits approval again, or whose folder is gone, has not been taken back.
    is_complete = names == _names(place, _merged([environment, *as_read, *at_home]))
    pattern = mapping.directory_pattern if mapping else ""
    if place.is_personal:
        identity = Identity(PERSONAL, PERSONAL_NAME, is_named=True, git_remote="", member="")
        choice = choose_for_the_personal_store()
    else:
        identity = identify(place, names, pattern, may_rename=is_complete and os.path.isdir(place.root))
        choice = choose_connection([environment, *approved], login_layer(identity.store_id), at_home, as_read)

    file_types = values["hooks.auto_save.file_types"]
    title, directories = identity.name, None
    if mapping:
        title = mapping.cogniz_project_name or identity.name
        directories = globs.compile_directory_pattern(pattern)
        if mapping.save_files is not None:
            file_types = mapping.save_files
    every_layer = [environment, *as_read, *at_home, *map(login_layer, ledger.read(ledger.LOGINS))]
    return settings.Settings(
        project=settings.Project(
            **identity._asdict(),
            title=title,
            subfolder=pattern if pattern in names.subfolders else "",
            directories=directories,
            file_types=globs.compile_file_types(file_types),
            configured_backend=choice.configured_backend,
            configured_scopes=choice.configured_scopes,
            configured_urls=choice.configured_urls,
            questions=questions + choice.questions,
            warnings=choice.warnings,
        ),
        connection=choice.connection,
        personal_connection=choice.personal_connection,
        session_start=settings.SessionStart(**_section(values, "hooks.session_start.")),
        auto_save=_auto_save(_section(values, "hooks.auto_save.")),
        search_memories=settings.SearchMemories(**_section(values, "hooks.search_memories.")),
        history=settings.History(**_section(values, "history.")),
        disabled=values.get("disable", False),
        debug=values.get("debug", False),
        show_status=values["hooks.show_status"],
        adopts_folder_project=values["projects.auto-detect"],
        markdown_folder="" if place.is_personal else values.get("export.markdown", ""),
        mcp_audience=values["mcp.audience"],
        author=_author(place),
        keys=[key_pointer(layer) for layer in every_layer if "cogniz.api_key" in layer.values],
        files=[layer.origin for layer in (*as_read, *at_home) if layer.values],
        directory_patterns=_directory_patterns(mappings),
    )


def _merged(layers: list[Layer]) -> Values:
    """The layers are given highest first."""
    values = flattened(Config().model_dump(by_alias=True))
    for layer in reversed(layers):
        values.update(layer.values)
    for key in _ADDED_UP:
        values[key] = []
        for layer in layers:
            values[key] += layer.values.get(key, [])
    return values


def _mappings(values: Values) -> list[Mapping]:
    return [Mapping.model_validate(fields) for fields in values["projects.mappings"]]


def _directory_patterns(mappings: list[Mapping]) -> list[list[globs.Glob]]:
    return [globs.compile_directory_pattern(mapping.directory_pattern) for mapping in mappings]


def _mapping_of_root(place: Place, mappings: list[Mapping]) -> Mapping | None:
    position = globs.first_matching_directory(_directory_patterns(mappings), place.main_root)
    return None if position is None else mappings[position]


def _names(place: Place, values: Values) -> Names:
    if "project_id" in values:
        return Names(values["project_id"], {})
    root_name = ""
    if not values["projects.auto-detect"]:
        root_name = values.get("cogniz.default_project", "")
    mappings = _mappings(values)
    root_mapping = _mapping_of_root(place, mappings)
    subfolders: dict[str, str] = {}
    for mapping in mappings:
        if mapping is root_mapping:  # It claims every subfolder that no earlier one does.
            return Names(mapping.cogniz_project_id or root_name, subfolders)
        if mapping.cogniz_project_id:
            subfolders.setdefault(mapping.directory_pattern, mapping.cogniz_project_id)
    return Names(root_name, subfolders)


def _section(values: Values, prefix: str) -> Values:
    return {key.removeprefix(prefix): value for key, value in values.items() if key.startswith(prefix)}


def _auto_save(section: Values) -> settings.AutoSave:
    return settings.AutoSave(
        enabled=section["enabled"],
        min_content_length=section["min_content_length"],
        max_content_length=section["max_content_length"],
        excluded=globs.compile_globs(section["exclude_patterns"]),
        sensitive=globs.compile_globs(globs.SENSITIVE, ignore_case=True),
        generated=globs.compile_globs(globs.GENERATED),
    )


def _author(place: Place) -> str:
    if place.checkout and (name := place.checkout.ask("config", "user.name")):
        return one_line(clean(name))
    if place.is_personal and (name := run_git(os.sep, "config", "--global", "user.name").output.strip()):
        return one_line(clean(name))
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container's user may have no name. Windows lacks `pwd`.
        return ""
